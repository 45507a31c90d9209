package tilecfg_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
)

func TestCheckWholeFiles(t *testing.T) {
	const scalar = "---\nname: scalar\nbody: |\n  bb.0:\n    $eax = MOV32ri 1\n    RET 0\n...\n"
	var input, output strings.Builder
	for i := range 40 {
		input.WriteString(strings.Replace(sampleText(t, "call"), "name: call", fmt.Sprint("name: f", i), 1))
	}
	_, err := tilecfg.Run(&output, strings.NewReader(input.String()), tilecfg.Options{})
	require.NoError(t, err)
	before, after := input.String(), output.String()

	for _, test := range []struct{ name, before, after, fault string }{
		{"in another order", before + scalar, scalar + after, ""},
		{"not allocated", before, before, "in f0:"},
		{"the first of many faults", before, strings.ReplaceAll(after, "TILERELEASE", "NOOP"), "in f0:"},
		{"scalar code changed", before + scalar, after + strings.Replace(scalar, "ri 1", "ri 2", 1), "in scalar:"},
		{"function lost", before + scalar, after, "in scalar: the output lacks this function"},
		{"function gained", before + scalar, after + scalar + scalar, "in scalar: the input lacks this function"},
	} {
		t.Run(test.name, func(t *testing.T) {
			before, err := mir.Read("before", strings.NewReader(test.before))
			require.NoError(t, err)
			after, err := mir.Read("after", strings.NewReader(test.after))
			require.NoError(t, err)
			if err := tilecfg.Check(before, after, check.Options{}); test.fault == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.fault)
			}
		})
	}
}
