package transform

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/internal/transform/unroll"
	"github.com/tilecfg/tilecfg/internal/transform/verify"
)

// The loops of nest.ll.
const outer, inner = 0, 1

func findLoops(t testing.TB, f *llvmir.Function) *unroll.Loops {
	t.Helper()
	loops, err := unroll.Find(f)
	require.NoError(t, err)
	return loops
}

func unrolled(t testing.TB, f *llvmir.Function, requests ...unroll.Request) *llvmir.Function {
	t.Helper()
	loops := findLoops(t, f)
	after, err := loops.Unroll(requests)
	require.NoError(t, err)
	require.NoError(t, verify.Unrolled(f, after), "%s", after)
	blocksOf := func(l *unroll.Loops) int { return l.Size(l.Nest.Order...) }
	require.Equal(t, loops.Growth(requests, llvmir.None), blocksOf(findLoops(t, after))-blocksOf(loops))
	return after
}

func unrollText(t testing.TB, text string, requests ...unroll.Request) string {
	t.Helper()
	return rewrite(t, text, func(f *llvmir.Function) *llvmir.Function { return unrolled(t, f, requests...) })
}

func TestUnrollNest(t *testing.T) {
	text := unrollText(t, readFile(t, "nest.ll"), unroll.Request{Loop: inner, Factor: 3}, unroll.Request{Loop: outer, Factor: 2})
	assert.Equal(t, 6, strings.Count(text, "= call x86_amx @llvm.x86.tdpbssd"))
	assert.Equal(t, 2, strings.Count(text, ", !llvm.loop"), "only the real back edges keep their metadata")
	requireValid(t, text)
}

func TestCopiesNameTheirOriginalLines(t *testing.T) {
	f := parse(t, readFile(t, "nest.ll"))
	after := unrolled(t, f, unroll.Request{Loop: inner, Factor: 2})
	line := func(f *llvmir.Function, name string) int {
		definition, found := f.Lookup(name)
		require.True(t, found, name)
		return f.Place(f.Instrs[definition.Instr].Keyword).Line
	}
	assert.Equal(t, line(f, "%sum"), line(after, "%trip.1.sum"))
	assert.Equal(t, line(f, "%result"), line(after, "%result"))
}

func TestWhatForbidsUnrolling(t *testing.T) {
	inLoop := func(instr string) []string { return []string{"  %k.next =", instr + "\n  %k.next ="} }
	hint := func(node string) []string { return []string{`!"llvm.loop.mustprogress"`, node} }
	text := readFile(t, "nest.ll")
	mayUnroll := func(change []string) bool {
		return findLoops(t, parse(t, replace(t, text, change...))).MayUnroll(inner)
	}
	assert.True(t, mayUnroll(inLoop("call void @plain()")))
	for name, change := range map[string][]string{
		"optsize":            {"{ nounwind }", "{ optsize }"},
		"minsize":            {"{ nounwind }", "{ minsize }"},
		"optnone":            {") #0 {", ") noinline optnone {"},
		"nounroll":           hint(`!"llvm.loop.unroll.disable"`),
		"a count":            hint(`!"llvm.loop.unroll.count", i32 1`),
		"an inline hint":     {"!{!0, !1}", `!{!0, !{!"llvm.loop.unroll.disable"}}`},
		"convergent":         inLoop("call void @barrier()"),
		"noduplicate":        inLoop("call void @once()"),
		"noduplicate call":   inLoop("call void @plain() #1"),
		"assembly":           inLoop(`call void asm "here:", ""()`),
		"a token":            inLoop("%token = call token @llvm.coro.save(ptr null)"),
		"a block address":    inLoop("store ptr blockaddress(@nest, %latch), ptr %out"),
		"a computed goto in": {"br label %inner", "indirectbr ptr %in, [label %inner]"},
		"a second entry":     {"br label %inner", "br i1 undef, label %inner, label %latch"},
	} {
		assert.False(t, mayUnroll(change), name)
	}
}

func TestScopesOfOneTripAreDropped(t *testing.T) {
	const declaration = "call void @llvm.experimental.noalias.scope.decl(metadata !2)\n"
	text := replace(t, readFile(t, "nest.ll"), "addrspace(1)>, ptr %in", "addrspace(1)>, ptr %in, !alias.scope !2")
	request := unroll.Request{Loop: inner, Factor: 2}
	assert.NotContains(t, unrollText(t, replace(t, text, "  %key =", declaration+"%key ="), request), "!alias.scope")
	assert.Equal(t, 2, strings.Count(unrollText(t, replace(t, text, "  %zero =", declaration+"%zero ="), request), "!alias.scope"))
}

func TestDebugInfoAddsNoPhi(t *testing.T) {
	const record = "#dbg_value(x86_amx %a, !5, !DIExpression(), !6)\n  "
	text, request := readFile(t, "nest.ll"), unroll.Request{Loop: inner, Factor: 2}
	with := unrollText(t, replace(t, text, "%j.next = ", record+"%j.next = "), request)
	assert.Equal(t, strings.Count(unrollText(t, text, request), " phi "), strings.Count(with, " phi "))
	assert.Contains(t, with, "#dbg_value(x86_amx poison")
}

func TestTypeThatSharesANameIsSeen(t *testing.T) {
	text := readFile(t, "nest.ll")
	assert.False(t, parse(t, text).ShadowsType())
	assert.True(t, parse(t, strings.ReplaceAll(text, "%pair", "%0")).ShadowsType())
}

func TestUnrollRandomPrograms(t *testing.T) {
	var programs []randprog.Program
	for seed := range uint64(150) {
		programs = append(programs, randprog.Random(seed, randprog.AllForIR))
	}
	random, count := rand.New(rand.NewPCG(1, 2)), 0
	text := rewrite(t, randprog.IR(programs...), func(f *llvmir.Function) *llvmir.Function {
		loops := findLoops(t, f)
		var requests []unroll.Request
		for loop := range int32(len(loops.Nest.Loops)) {
			if loops.MayUnroll(loop) && random.IntN(4) > 0 {
				requests = append(requests, unroll.Request{Loop: loop, Factor: 2 + random.Int32N(2), WithTail: loops.Tail(loop) != llvmir.None && random.IntN(2) > 0})
			}
		}
		count += len(requests)
		return unrolled(t, f, requests...)
	})
	assert.Greater(t, count, 100)
	requireValid(t, text)
}

func TestCheckerRejectsWrongUnrolling(t *testing.T) {
	text := readFile(t, "nest.ll")
	before, good := parse(t, text), unrollText(t, text, unroll.Request{Loop: inner, Factor: 2})
	for name, change := range map[string][]string{
		"a stale operand":          {"x86_amx %trip.1.a,", "x86_amx %a,"},
		"another operand":          {"x86_amx %trip.1.a,", "x86_amx %trip.1.b,"},
		"a stale phi input":        {"[ %trip.1.sum, %trip.1.latch ]", "[ %sum, %trip.1.latch ]"},
		"a phi of the same trip":   {"[ %idle, %latch ]", "[ %trip.1.idle, %latch ]"},
		"a phi input is missing":   {", [ %trip.1.k.next, %trip.1.latch ]", ""},
		"a use misses the merge":   {"%j.next = add i64 %j, %trip.", "%j.next = add i64 %j, %k ; "},
		"a merge of two values":    {"[ %trip.1.vector,", "[ %trip.1.key,"},
		"an exit test is dropped":  {"br i1 %more, label %trip.1.inner, label %done", "br label %trip.1.inner"},
		"the targets are swapped":  {"label %trip.1.inner, label %done", "label %done, label %trip.1.inner"},
		"a constant changes":       {"add i64 %trip.1.k, 64", "add i64 %trip.1.k, 128"},
		"a flag is added":          {"add i64 %trip.1.k", "add nuw i64 %trip.1.k"},
		"metadata is added":        {"addrspace(1)>, ptr %in", "addrspace(1)>, ptr %in, !noalias !2"},
		"an instruction is added":  {"  %trip.1.more =", "  call void @plain()\n  %trip.1.more ="},
		"an instruction is gone":   {"  call void @llvm.x86.tilestored64", "  ; "},
		"the signature is changed": {"i64 %n) #0", "i64 inreg %n) #0"},
	} {
		var failure *verify.Error
		assert.ErrorAs(t, verify.Unrolled(before, parse(t, replace(t, good, change...))), &failure, name)
	}
}
