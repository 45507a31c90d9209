package tileconfig_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileconfig"
)

var programCount = flag.Int("programs", 20, "random programs to run on the emulator; ten times as many are only configured")

// function puts the first line of a body on line 7. CONFIG stands for a PLDTILECFGV, and ADDRESS for an address.
func function(body string) string {
	return "name: f\nstack:\n  - { id: 0, size: 64 }\n  - { id: 1, size: 2 }\nbody: |\n  bb.0:\n    " + strings.NewReplacer(
		"; ", "\n    ", "CONFIG", "PLDTILECFGV %stack.0, 1, $noreg, 0, $noreg", "ADDRESS", "$rdi, 1, $rsi, 0, $noreg",
	).Replace(body) + "\n...\n"
}

func configure(text string) (string, error) {
	docs, err := mir.Read("f.mir", strings.NewReader(text))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for i := range docs {
		if !docs[i].IsFunction() {
			out.WriteString(docs[i].Text())
			continue
		}
		f, err := docs[i].Parse()
		if err == nil {
			f, err = tileconfig.Run(f)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(f.String())
	}
	return out.String(), nil
}

const (
	constants = "%r:gr16 = MOV16ri 16; %c:gr16 = MOV16ri 64; "
	spilled   = "MOV16mr %stack.1, 1, $noreg, 0, $noreg, $dx; "
	reloaded  = "$dx = MOV16rm %stack.1, 1, $noreg, 0, $noreg; "
)

func TestConfigsHoldTheShapes(t *testing.T) {
	for name, c := range map[string]struct {
		body  string
		want  []string
		avoid string
	}{
		"constants defined after the config": {
			body: "CONFIG; " + constants + "$tmm3 = PTILEZEROV %r, %c; RET 0",
			want: []string{"51, $noreg, 16", "22, $noreg, 64", "$tmm3 = TILEZERO\n    TILERELEASE", "DirectReg"},
		},
		"a shape that is certain to be used": {
			body: constants + "%n:gr32 = COPY $edx; %m:gr16 = COPY killed %n.sub_16bit; CONFIG; $tmm0 = PTILEZEROV %m, %c; RET 0",
			want: []string{"gr8 = COPY %n.sub_8bit", "COPY %n.sub_16bit"}, avoid: "SETCCr",
		},
		"a shape behind a branch, with live flags": {
			body: constants + "%m:gr16 = COPY $dx; TEST16rr %m, %m, implicit-def $eflags; CONFIG; JCC_1 %bb.2, 4, implicit $eflags; bb.1:; $tmm0 = PTILEZEROV %m, %c; bb.2:; RET 0",
			want: []string{"= COPY $eflags", "SETCCr", "$eflags = COPY"},
		},
		"a phi of shapes with a config on each path": {
			body: constants + "%h:gr16 = MOV16ri 8; CONFIG; JCC_1 %bb.2, 4, implicit undef $eflags; bb.1:; CONFIG; bb.2:; %m:gr16 = PHI %r, %bb.0, %h, %bb.1; $tmm0 = PTILEZEROV %m, %c; RET 0",
			want: []string{"48, $noreg, 16", "48, $noreg, 8"},
		},
		"sources that nothing defines": {
			body: constants + "%k:gr16 = MOV16ri 32; CONFIG; $tmm0 = PTDPBSSDV %r, %c, %k, $tmm0, $tmm1, $tmm2; RET 0",
			want: []string{"18, $noreg, 32", "50, $noreg, 8", "TDPBSSD undef $tmm0, undef $tmm1, undef $tmm2"},
		},
		"physical registers that are redefined": {
			body: "CONFIG; $ax = COPY $dx; $dx = MOV16ri 64; $tmm0 = PTILELOADDV $ax, $dx, $r16, 1, $rsi, 0, $noreg; RET 0",
			want: []string{"48, $noreg, $dl", "16, $noreg, 64", "TILELOADD_EVEX $r16"},
		},
		"a reload while $al is free": {
			body: spilled + "CONFIG; " + reloaded + "$ax = MOV16ri 64; $tmm0 = PTILEZEROV $dx, $ax; RET 0",
			want: []string{"$al = MOV8rm %stack.1", "48, $noreg, $al"}, avoid: "63, $noreg",
		},
		"a reload while $al is live": {
			body: spilled + "CONFIG; " + reloaded + "$tmm0 = PTILEZEROV $dx, $ax; RET 0",
			want: []string{"63, $noreg, $al", "$al = MOV8rm %stack.0, 1, $noreg, 63", "63, $noreg, 0"},
		},
		"a phi of a part of a register and of nothing": {
			body: constants + "%n:gr32 = COPY $edx; CONFIG; JCC_1 %bb.2, 4, implicit undef $eflags; bb.1:; CONFIG; bb.2:; %m:gr16 = PHI undef %r, %bb.0, %n.sub_16bit, %bb.1; $tmm0 = PTILEZEROV %m, %c; RET 0",
			want: []string{"gr8 = COPY %n.sub_8bit"}, avoid: "SETCCr",
		},
		"a quarter of a phi, taken after the config": {
			body: constants + "%n:gr8 = COPY $dl; CONFIG; bb.1:; %k:gr8 = PHI %n, %bb.0; %q:gr8 = SHR8ri %k, 2, implicit-def dead $eflags; $tmm0 = PTILEZEROV %q, %c; RET 0",
			want: []string{"SHR8ri %n, 2"},
		},
		"a quarter of a quarter": {
			body: constants + "%n:gr8 = COPY $dl; %k:gr8 = SHR8ri %n, 2; CONFIG; %q:gr8 = SHR8ri %k, 2; $tmm0 = PTILEZEROV %q, %c; RET 0",
			want: []string{"SHR8ri %k, 2, implicit-def dead $eflags"},
		},
		"a quarter of a quarter of a constant": {
			body: constants + "%k:gr8 = SHR8ri %c, 2; CONFIG; %q:gr8 = SHR8ri %k, 2; $tmm0 = PTILEZEROV %q, %c; RET 0",
			want: []string{"48, $noreg, 4"},
		},
		"uses that name one shape by several integers, on paths that are not in the order of the text": {
			body: constants + "%a:gr16 = COPY $dx; %b:gr16 = COPY $cx; %d:gr16 = COPY $si; CONFIG; JCC_1 %bb.2, 4; bb.1:; JMP_1 %bb.4; " +
				"bb.2:; JMP_1 %bb.4; bb.3:; PTILESTOREDV %d, %c, ADDRESS, $tmm0; RET 0; " +
				"bb.4:; %m:gr16 = PHI %a, %bb.1, %b, %bb.2; PTILESTOREDV %m, %c, ADDRESS, $tmm0; JMP_1 %bb.3",
			want: []string{"COPY %b.sub_8bit"}, avoid: "COPY %d.sub_8bit",
		},
		"a shape in $ax that no block lists as live": {
			body: spilled + "CONFIG; bb.1:; " + reloaded + "$tmm0 = PTILEZEROV $dx, $ax; RET 0",
			want: []string{"63, $noreg, $al"},
		},
		"a zero with a debug location": {
			body: constants + "CONFIG; $tmm0 = PTILEZEROV %r, %c, debug-location !7; RET 0",
			want: []string{"TILEZERO debug-location !7"},
		},
		"physical registers across blocks": {
			body: "CONFIG; bb.1:; $tmm0 = PTILEZEROV $r8w, $cx; JCC_1 %bb.1, 4, implicit undef $eflags; bb.2:; RET 0",
			want: []string{"48, $noreg, $r8b", "16, $noreg, $cl"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := configure(function(c.body))
			require.NoError(t, err)
			for _, want := range c.want {
				assert.Contains(t, output, want)
			}
			if c.avoid != "" {
				assert.NotContains(t, output, c.avoid)
			}
		})
	}
}

func TestFaultsAreLocated(t *testing.T) {
	const zero = "$tmm0 = PTILEZEROV %r, %c; "
	for _, c := range []struct {
		body  string
		line  int
		cause string
	}{
		{constants + "CONFIG; " + zero + "$tmm0 = PTILEZEROV %r, %r", 11, "$tmm0 is 16x16 here but 16x64 on line 10"},
		{constants + "CONFIG; " + zero + "PTILESTOREDV %r, %r, ADDRESS, $tmm0", 11, "$tmm0 is 16x16 here but 16x64 on line 10"},
		{"CONFIG; %r:gr16 = COPY $dx; $tmm0 = PTILEZEROV %r, %r", 9, "not available at its config on line 7"},
		{"CONFIG; $dx = INC16r $dx; $tmm0 = PTILEZEROV $dx, $cx", 9, "not available"},
		{"$rbx = LEA64r %stack.1, 1, $noreg, 0, $noreg; CONFIG; " + reloaded + "$tmm0 = PTILEZEROV $dx, $cx", 10, "not available"},
		{"CONFIG; JCC_1 %bb.2, 4; bb.1:; $tmm0 = PTILEZEROV $dx, $cx; bb.2:", 10, "is in physical registers"},
		{constants + zero, 9, "no config loaded"},
		{constants + "CONFIG; CALL64pcrel32 &g, csr_64; " + zero, 11, "no config loaded"},
		{constants + "INLINEASM_BR &\"\", 1, %bb.2; CONFIG; bb.1:; RET 0; bb.2 (inlineasm-br-indirect-target):; " + zero, 14, "no config loaded"},
		{constants + "CONFIG; $tmm0 = PTILEZEROV %c, %c", 10, "64 rows"},
		{"$dx = MOV16ri 6; CONFIG; $tmm0 = PTILELOADDV $dx, $dx, ADDRESS", 9, "6 bytes per row"},
		{constants + "%t:tile = PTILEZEROV %r, %c", 9, "virtual tile"},
		{constants + "CONFIG; $tmm0 = PTDPBSSDV %r, %c, %c, $tmm0, $tmm1, $tmm1", 10, "rejects these registers"},
		{"CONFIG; $tmm0 = COPY $tmm1", 8, "can copy a tile"},
		{"CONFIG; $tmm0 = PTILEZEROV 16, 64", 8, "not a general register"},
		{"PLDTILECFGV %stack.1, 1, $noreg, 0, $noreg", 7, "stack slot of 64 bytes"},
		{"%r:gr16 = COPY %c; %c:gr16 = COPY %r; CONFIG; " + zero, 7, "not defined on every path"},
	} {
		_, err := configure(function(c.body))
		var located *mir.Error
		require.ErrorAs(t, err, &located, c.body)
		assert.Equal(t, c.line, located.Line, c.body)
		assert.Contains(t, located.Cause, c.cause)
		assert.NotEmpty(t, located.Advice, c.body)
	}
}

func TestNothingToDo(t *testing.T) {
	functions, err := mir.Parse("f.mir", function("$tmm0 = TILEZERO; RET 0"))
	require.NoError(t, err)
	f, err := tileconfig.Run(functions[0])
	require.NoError(t, err)
	assert.Same(t, functions[0], f)
	_, err = tileconfig.Run(nil)
	assert.Error(t, err)
}

func afterRegAlloc(t *testing.T, input string, strategy tilecfg.Strategy) string {
	var allocated strings.Builder
	_, err := tilecfg.Run(&allocated, strings.NewReader(input), tilecfg.Options{Strategy: strategy, StopAfter: tilecfg.RegAlloc})
	require.NoError(t, err)
	return allocated.String()
}

func TestAcceptsWhatRegAllocLeaves(t *testing.T) {
	for seed := range uint64(10 * *programCount) {
		input := randprog.Random(seed, randprog.All).MIR()
		for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
			_, err := configure(afterRegAlloc(t, input, strategy))
			assert.NoError(t, err, "seed %d, %v", seed, strategy)
		}
	}
}

func TestRunsRightAfterRegAlloc(t *testing.T) {
	llvm := emu.Require(t, 22)
	programs := make([]randprog.Program, *programCount)
	for i := range programs {
		programs[i] = randprog.Random(uint64(i), randprog.All)
	}
	module, err := llvm.Prepare(randprog.IR(programs...))
	require.NoError(t, err)
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		output, err := configure(afterRegAlloc(t, randprog.MIR(programs...), strategy))
		require.NoError(t, err, strategy)
		assembly, err := llvm.FromCut(output, emu.O2)
		require.NoError(t, err, strategy)
		_, err = module.Check(assembly)
		assert.NoError(t, err, strategy)
	}
}

func TestRunsRightAfterLLCsAllocation(t *testing.T) {
	for version, pass := range map[int]string{22: "x86-fast-tile-config", 19: "fasttileconfig"} {
		for _, kernel := range []string{"runtime_shapes", "calls_in_loops"} {
			t.Run(fmt.Sprint(kernel, version), func(t *testing.T) {
				llvm := emu.Require(t, version)
				module, err := llvm.Load("../testdata/kernels/"+kernel+".c", "-O0")
				require.NoError(t, err)
				allocated, err := emu.Pipe(module.IR, llvm.LLC, "-O0", "-stop-before="+pass, "-o", "-")
				require.NoError(t, err)
				output, err := configure(allocated)
				require.NoError(t, err)
				assembly, err := emu.Pipe(output, llvm.LLC, "-O0", "-x", "mir", "-start-after="+pass, "-verify-machineinstrs", "-o", "-")
				require.NoError(t, err)
				_, err = module.Check(assembly)
				assert.NoError(t, err)
			})
		}
	}
}

func FuzzRun(f *testing.F) {
	f.Add(function(constants + "CONFIG; JCC_1 %bb.2, 4; bb.1:; %h:gr8 = SHR8ri %c, 2; CONFIG; bb.2:; %m:gr16 = PHI %r, %bb.0, %h, %bb.1; $tmm0 = PTILEZEROV %m, %c; RET 0"))
	f.Add(function(spilled + "CONFIG; bb.1:; " + reloaded + "$ax = COPY $cx; $tmm0 = PTDPBSSDV $dx, $ax, $si, $tmm0, $tmm1, $tmm2; RET 0"))
	f.Fuzz(func(t *testing.T, text string) {
		if output, err := configure(text); err != nil {
			var located *mir.Error
			require.ErrorAs(t, err, &located)
			require.NotErrorAs(t, err, new(*check.Error))
		} else {
			_, err = mir.Parse("output.mir", output)
			require.NoError(t, err)
		}
	})
}
