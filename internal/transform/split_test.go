package transform

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/internal/transform/split"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
)

// splitAll splits every loop that can be, and returns the parts of each block.
func splitAll(t testing.TB, f *llvmir.Function) (after *llvmir.Function, parts []int) {
	t.Helper()
	var loops []split.Loop
	parts = make([]int, len(f.Blocks))
	for block := range graph.Node(len(f.Blocks)) {
		if loop, ok := split.Divide(f, block); ok {
			loops, parts[block] = append(loops, loop), loop.Parts
		}
	}
	after, err := split.Apply(f, loops)
	require.NoError(t, err)
	require.NoError(t, verify.Split(f, after, parts), "%s", after)
	return after, parts
}

func splitText(t testing.TB, text string) string {
	t.Helper()
	return rewrite(t, text, func(f *llvmir.Function) *llvmir.Function {
		after, _ := splitAll(t, f)
		return after
	})
}

func TestSplitKeepsSumsThatShareFactorsTogether(t *testing.T) {
	text := splitText(t, readFile(t, "sums.ll"))
	assert.Equal(t, "part.0.a0 part.0.b0 part.0.b1 part.0.c00 part.0.c01 part.0.a1 part.0.c10 part.0.c11 a0 b2 c02 a1 c12 "+
		"!part.0.c00 !part.0.c01 !c02 !part.0.c10 !part.0.c11 !c12", outline(parse(t, text)))
	requireValid(t, text)
}

func TestLoopWithEffectsIsNotSplit(t *testing.T) {
	for _, instr := range []string{
		"store i8 0, ptr %out", "%v = load volatile i8, ptr %in", "%v = load atomic i8, ptr %in monotonic, align 1",
		"call void @opaque()", "%v = freeze i64 poison", "%v = call i64 @llvm.readcyclecounter()",
	} {
		text := replace(t, readFile(t, "sums.ll"), "  %next =", instr+"\n  %next =")
		assert.Equal(t, text, splitText(t, text), instr)
	}
}

func TestSplitRandomPrograms(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(100) {
		p := randprog.Random(seed, randprog.AllForIR)
		p.Features |= randprog.ManySums
		programs = append(programs, p)
	}
	text := splitText(t, randprog.IR(programs...))
	assert.Greater(t, strings.Count(text, "\npart.0."), 10)
	requireValid(t, text)
}

func TestCheckerRejectsWrongSplits(t *testing.T) {
	text := readFile(t, "sums.ll")
	before, good := parse(t, text), splitText(t, text)
	_, parts := splitAll(t, before)
	for name, change := range map[string][]string{
		"a factor from the other part":  {"x86_amx %s02, x86_amx %a0", "x86_amx %s02, x86_amx %part.0.a0"},
		"the counter goes on":           {"[ 0, %part.0.loop ]", "[ %part.0.next, %part.0.loop ]"},
		"a part is skipped":             {"br label %part.0.loop", "br label %loop"},
		"the first part leaves":         {"label %part.0.loop, label %loop", "label %part.0.loop, label %exit"},
		"another trip count":            {"%part.0.next, %n", "%part.0.next, 64"},
		"another sum is stored":         {"i64 64, x86_amx %part.0.c00)", "i64 64, x86_amx %part.0.c01)"},
		"a load is lost":                {"  %b2 =", "  ; "},
		"the exit names the wrong part": {"[ %next, %loop ]\n  call", "[ %next, %part.0.loop ]\n  call"},
	} {
		var failure *verify.Error
		assert.ErrorAs(t, verify.Split(before, parse(t, replace(t, good, change...)), parts), &failure, name)
	}
	const plain, volatile = "load i64", "load volatile i64"
	err := verify.Split(parse(t, strings.ReplaceAll(text, plain, volatile)), parse(t, strings.ReplaceAll(good, plain, volatile)), parts)
	assert.ErrorContains(t, err, "runs more often")
}
