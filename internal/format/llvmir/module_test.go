package llvmir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/internal/format/source"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

const oddModule = `source_filename = "define {"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop; }"
$f = comdat any
%T = type x86_amx
%word = type i16
%v = type <256 x i32>
%"struct.a b" = type { %word, target("x") }
@g = global [2 x i8] c"]{", section "s", !note !0
@"a\20b" = alias i8, ptr @g
declare !note !0 extern_weak void @weak(ptr) #0 "key"="noreturn"
declare %T @llvm.x86.tilezero.internal(%word, %word)
define internal { i8 } @data() #0 prefix { i8 } { i8 1 } !prof !{!"function_entry_count", i64 1} {
  /* } */ ret { i8 } zeroinitializer
}
define dso_local %word @f(%word %word, ptr %T) comdat {
  %t = call %T @llvm.x86.tilezero.internal(%word %word, %word 4)
  %sum = add %word %word, %word
  %v = load %v, ptr %T
  call void @weak(ptr %T) noinline [ "tag"(i8 1) ]
  call void asm sideeffect "nop", "r"(ptr %T), !note !07
  br label %next
next:
  %w = phi %v [ %v, %0 ]
  ret %word %word
}
uselistorder ptr @g, { 1, 0 }
attributes #0 = { nounwind memory(argmem: read) "target-features"="+amx-tile" }
!list = !{!0}
!0 = !{!"}"}
!7 = distinct !{!0}
!4000000000 = !DIFile(filename: "(", directory: ";")
`

func index(t testing.TB, text string) *llvmir.Module {
	t.Helper()
	m, err := llvmir.Index(source.New("m.ll", text))
	require.NoError(t, err)
	return m
}

func TestIndexDoesNotDependOnLines(t *testing.T) {
	for _, text := range []string{oddModule, strings.ReplaceAll(oddModule, "\n", " "), strings.ReplaceAll(oddModule, "\n", " ; \"{\r\n")} {
		m := index(t, text)
		found := func(span llvmir.Span, ok bool) string { require.True(t, ok); return m.Text(span) }
		var names []string
		for _, s := range append(m.Globals, m.Functions...) {
			names = append(names, fmt.Sprint(s.Name, " ", s.IsDefinition()))
		}
		assert.Equal(t, []string{"g false", "a b false", "weak false", "llvm.x86.tilezero.internal false", "data true", "f true"}, names)
		assert.Equal(t, `@g = global [2 x i8] c"]{", section "s", !note !0`, m.Text(m.Globals[0].Span))
		assert.Contains(t, m.Text(m.Functions[2].Body), "ret { i8 }")
		assert.Equal(t, "x86_64-unknown-linux-gnu", m.Triple)
		assert.Equal(t, `"nop; }"`, m.Text(m.Assembly[0]))
		assert.Equal(t, "uselistorder ptr @g, { 1, 0 }", m.Text(m.UseListOrders[0]))
		assert.Equal(t, `!{!"}"}`, found(m.Metadata("!0")))
		assert.Equal(t, `!DIFile(filename: "(", directory: ";")`, found(m.Metadata("!4000000000")))
		assert.Equal(t, "!{!0}", found(m.NamedMetadata("!list")))
		assert.Equal(t, `{ %word, target("x") }`, found(m.Type(`%"struct.a b"`)))
	}
}

func TestHeaders(t *testing.T) {
	m := index(t, oddModule)
	var f llvmir.Function
	require.NoError(t, m.ReadHeader(m.Functions[0], &f))
	assert.Equal(t, "extern_weak", f.Linkage())
	for name, want := range map[string]string{"nounwind": "", "memory": "argmem: read", `"target-features"`: `"+amx-tile"`, `"key"`: `"noreturn"`} {
		argument, ok := f.Attribute(f.Attributes(), name)
		assert.True(t, ok, name)
		assert.Equal(t, want, argument)
	}
	for _, absent := range []string{"read", "noreturn", `"noreturn"`} {
		_, ok := f.Attribute(f.Attributes(), absent)
		assert.False(t, ok, absent)
	}
	require.NoError(t, m.ReadHeader(m.Functions[3], &f))
	assert.True(t, f.HasPrefix("dso_local"))
	assert.Equal(t, "i16 %word, ptr %T", strings.Join(strings.Fields(f.Source(f.Params())), " "))
}

func TestAliasesAreSpelledOutButValuesOfTheSameNameAreNot(t *testing.T) {
	m := index(t, oddModule)
	var f llvmir.Function
	require.True(t, m.MayHaveTiles(m.Functions[3]))
	require.NoError(t, m.Read(m.Functions[3], &f))
	text := strings.Join(strings.Fields(f.String()), " ")
	for _, piece := range []string{"call x86_amx @", "add i16 %word, %word", "load <256 x i32> , ptr %T", "phi <256 x i32> [ %v, %0 ]", "ret i16 %word"} {
		assert.Contains(t, text, piece)
	}

	call, _ := f.CallSite(&f.Instrs[3])
	assert.Equal(t, []string{"weak", "void", "ptr %T", "noinline", `"tag"(i8 1)`},
		[]string{call.Name, f.Text(call.Result), f.Source(call.Args), f.Source(call.Attributes), f.Bundle(call, `"tag"`)})
	call, _ = f.CallSite(&f.Instrs[4])
	assert.True(t, call.Asm)
	assert.Equal(t, "distinct !{!0}", f.Attachment(&f.Instrs[4], "!note"))

	var edits llvmir.Edits
	edits.Insert(f.Tokens[f.Instrs[1].First].Start, "fence acquire\n\n  ")
	require.NoError(t, f.Apply(edits))
	assert.Equal(t, []int{17, 18, 18, 19}, []int{
		f.Place(f.Instrs[0].First).Line, f.Place(f.Instrs[1].First).Line, f.Place(f.Instrs[2].First).Line, f.Place(f.Instrs[3].First).Line,
	})
}

func TestIntegers(t *testing.T) {
	for text, want := range map[string]int64{"16": 16, "016": 16, "-3": -3, "u0x40": 64, "s0x10": -16, "s0x0": 0, "true": 1, "zeroinitializer": 0} {
		n, ok := llvmir.ParseInt(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, n, text)
	}
	for _, text := range []string{"", "%1", "undef", "0x40", "1.0", "-"} {
		_, ok := llvmir.ParseInt(text)
		assert.False(t, ok, text)
	}
}

func TestLLVMKnowsEveryIntrinsic(t *testing.T) {
	var module string
	for intrinsic := range (llvmir.IntrinsicSet{1<<64 - 1, 1<<64 - 1, 1<<64 - 1}).All() {
		if intrinsic.Name() == "" {
			continue
		}
		found, _ := llvmir.FindIntrinsic(intrinsic.Name())
		require.Equal(t, intrinsic, found)
		module += intrinsic.Declaration()
	}
	// LLVM gives attributes only to the intrinsics that it knows.
	assert.Equal(t, strings.Count(module, "\n"), strings.Count(llvmtest.Run(t, "opt-22", module, "-S"), "; Function Attrs:"))
	assert.True(t, llvmir.IsUnknownAMX("llvm.x86.ttransposed.internal"))
	assert.True(t, llvmir.IsUnknownAMX("llvm.x86.t2rpntlvwz0"))
	assert.False(t, llvmir.IsUnknownAMX("llvm.x86.tpause"))
}

func BenchmarkIndex(b *testing.B) {
	var text strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&text, "define void @f%d(ptr %%p) #0 !dbg !%d {\n%s  ret void\n}\n", i, i, strings.Repeat("  store i32 1, ptr %p, align 4, !dbg !12\n", 30))
	}
	for i := range 300000 {
		fmt.Fprintf(&text, "!%d = !DILocalVariable(name: \"x\", scope: !1234, file: !1, line: 12, type: !99)\n", i)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		index(b, text.String())
	}
}
