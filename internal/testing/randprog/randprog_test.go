package randprog

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

var programCount = flag.Int("programs", 60, "how many random programs go through LLVM")

func sample(count int, allowed Features) []Program {
	programs := make([]Program, count)
	for i := range programs {
		programs[i] = Random(uint64(i), allowed)
	}
	return programs
}

// Prepare fails on a fault in the reference: a wrong shape, an access out of bounds, or a hang.
func TestProgramsAreValid(t *testing.T) {
	llvm := emu.Require(t, 22)
	for style, count := range map[Features]int{0: *programCount, VectorCasts: *programCount / 6} {
		module, err := llvm.Prepare(IR(sample(count, AllForIR|style)...))
		require.NoError(t, err)
		require.Len(t, module.Kernels, count)
		idle := filter(module.Kernels, func(k emu.Kernel) bool { return k.Source.Stores == 0 })
		assert.LessOrEqual(t, len(idle), count/10, "programs that store no tile")
	}
}

func TestLLVMAcceptsBothForms(t *testing.T) {
	for _, version := range []int{19, 22} {
		t.Run(fmt.Sprint("LLVM ", version), func(t *testing.T) {
			t.Parallel()
			llvm := emu.Require(t, version)
			assert.NoError(t, llvm.Verify(MIR(sample(*programCount, AllForMIR|DebugValues)...)))
			_, err := emu.Pipe(IR(sample(*programCount, AllForIR|VectorCasts)...), llvm.Opt, "-passes=verify", "-disable-output")
			assert.NoError(t, err)
			for level, style := range map[emu.Level]Features{emu.O2: 0, emu.O0: OptNone} {
				_, err := llvm.ToCut(IR(sample(*programCount, All|style)...), level, "-verify-machineinstrs")
				assert.NoError(t, err, level)
			}
		})
	}
}

// llc allocates the tiles here, so the sample is small and tame enough for it to get right.
func TestMIRComputesWhatIRDoes(t *testing.T) {
	llvm := emu.Require(t, 22)
	programs := sample(40, Branches|Loops|NestedLoops|ZeroTripLoops|IrreducibleLoops|Switches|CriticalEdges|
		EarlyReturns|RotatingPhis|Overwrites|LiveFlags|HotCalls|TailCalls)
	module, err := llvm.Prepare(IR(programs...))
	require.NoError(t, err)
	assembly, err := llvm.FromCut(MIR(programs...), emu.O2)
	require.NoError(t, err)
	_, err = module.Check(assembly)
	assert.NoError(t, err)
}

func TestSomeRunsAreIdle(t *testing.T) {
	programs := sample(10, All&^AsmClobbers)
	for i := range programs {
		programs[i].Features |= IdlePaths
	}
	// Each kernel's first run is the idle one.
	firstRuns := regexp.MustCompile(`(; ARGS: .*\n)(; ARGS: .*\n)+`).ReplaceAllString(IR(programs...), "$1")
	module, err := emu.Require(t, 22).Prepare(firstRuns)
	require.NoError(t, err)
	for _, kernel := range module.Kernels {
		assert.Zero(t, kernel.Source, kernel.Symbol)
	}
}

func TestEqualRecipesGiveEqualText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Generator(AllForIR|VectorCasts).Draw(t, "program")
		assert.Equal(t, IR(p), p.IR())
		assert.Equal(t, MIR(p), p.MIR())
	})
}

func TestDebugValuesChangeNothingElse(t *testing.T) {
	debugLine := regexp.MustCompile(`    DBG_VALUE .*\n`)
	rapid.Check(t, func(t *rapid.T) {
		p := Generator(All).Draw(t, "program")
		plain := p.MIR()
		p.Features |= DebugValues
		require.Regexp(t, debugLine, p.MIR())
		assert.Equal(t, plain, debugLine.ReplaceAllString(p.MIR(), ""))
	})
}

func TestEverySwitchMatters(t *testing.T) {
	require.Equal(t, Features(1)<<(len(featureNames)-1), OptNone)
	for feature := Features(1); feature <= OptNone; feature <<= 1 {
		changes := func(p Program) bool {
			with, without := p, p
			with.Features, without.Features = p.Features|feature, p.Features&^feature
			_, irWith, _ := strings.Cut(with.IR(), "; KERNEL")
			_, irWithout, _ := strings.Cut(without.IR(), "; KERNEL")
			return irWith != irWithout || with.MIR() != without.MIR()
		}
		assert.True(t, slices.ContainsFunc(sample(50, AllForIR|VectorCasts), changes), feature)
	}
}

func TestFeaturesAppearOnlyWhenSwitchedOn(t *testing.T) {
	hasCriticalEdge := func(v *value) bool {
		return len(v.block.succs) > 1 && slices.ContainsFunc(v.block.succs, func(b *block) bool { return len(b.preds) > 1 })
	}
	is := func(o op) func(*value) bool { return func(v *value) bool { return v.op == o } }
	for features, sign := range map[Features]func(*value) bool{
		Switches:             is(opSwitch),
		UndefinedInputs:      is(opUndefined),
		TileCopies:           is(opTileCopy),
		HotCalls | ColdCalls: is(opCall),
		TailCalls:            is(opTailCall),
		AsmClobbers:          is(opAsmClobber),
		Overwrites:           is(opFill),
		ShapeAliases:         is(opWiden),
		CriticalEdges:        hasCriticalEdge,
		LiveFlags:            func(v *value) bool { return v.block.flagsLiveIn },
		PhiShapes:            func(v *value) bool { return v.op == opPhi && v.kind == shapeKind },
	} {
		shows := func(p Program) bool { return slices.ContainsFunc(slices.Collect(p.generate("kernel").all), sign) }
		assert.True(t, slices.ContainsFunc(sample(100, All), shows), features)
		assert.False(t, slices.ContainsFunc(sample(100, All&^features), shows), features)
	}
}

func BenchmarkMIR(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		Random(seed, All).MIR()
	}
}
