package benchinput_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/benchinput"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

func TestMIRFormsHaveTheSizeAskedFor(t *testing.T) {
	for _, form := range benchinput.MIRForms {
		count, err := benchinput.CountInstructions(strings.NewReader(form.Text(10_000)))
		require.NoError(t, err)
		assert.InEpsilon(t, 10_000, count, 0.1, form.Name)
	}
}

func TestMIRFormsAreValid(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, form := range benchinput.MIRForms {
		assert.NoError(t, llvm.Verify(form.Text(2100)), form.Name)
	}
}

func TestIRFormsReachTheCut(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, form := range benchinput.IRForms {
		for style, level := range map[benchinput.IRStyle]emu.Level{benchinput.Optimized: emu.O2, benchinput.OptNone: emu.O0, benchinput.VectorCasts: emu.O2} {
			var ir strings.Builder
			form.Write(&ir, 10, style)
			mir, err := llvm.ToCut(ir.String(), level)
			require.NoError(t, err, form.Name)
			assert.Contains(t, mir, "PTDPBSSDV")
		}
	}
}

func TestScaleFormsAreValid(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, form := range benchinput.ScaleForms {
		var ir strings.Builder
		form.Write(&ir, max(1, form.Units/10_000), benchinput.Optimized)
		verified, err := emu.Pipe(ir.String(), llvm.Opt, "-S", "-passes=verify")
		require.NoError(t, err, form.Name)
		if form.Unit == "MB" {
			assert.InEpsilon(t, 1e6, ir.Len(), 0.1)
			assert.Contains(t, verified, "#dbg_value", "opt drops debug information that is not valid")
		}
	}
}
