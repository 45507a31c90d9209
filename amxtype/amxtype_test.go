package amxtype_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg/amxtype"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/tileir"
)

var shorthand = strings.NewReplacer(
	"\t", "",
	"LOAD(", "call x86_amx @llvm.x86.tileloadd64.internal(",
	"ZERO(", "call x86_amx @llvm.x86.tilezero.internal(",
	"DOT(", "call x86_amx @llvm.x86.tdpbssd.internal(",
	"STORE(", "call void @llvm.x86.tilestored64.internal(",
	"TILE(", "call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> ",
	"VECTOR(", "call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx ",
	"VEC", "<256 x i32>",
)

const declarations = `
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>)
declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)
declare <16 x i32> @llvm.x86.cast.tile.to.vector.v16i32(x86_amx)
declare i32 @personality(...)
declare void @opaque()
`

const pairType = "%pair = type { i32, i32 } "

func function(name, body string) string {
	return "define void @" + name + "(ptr %p, ptr %q, i16 %m, i16 %n, i1 %c) personality ptr @personality {\nentry:\n" +
		shorthand.Replace(body) + "\nret void\n}\n"
}

// module puts a body, which starts on line 3, into a function.
func module(body string) string { return pairType + function("f", body) + declarations }

func lower(t testing.TB, text string, volatile bool) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, amxtype.Lower(&out, strings.NewReader(text), amxtype.Options{Volatile: volatile}))
	return out.String()
}

var (
	movesData = regexp.MustCompile(`(?P<slot>alloca \[)|call \w+ @llvm.x86.(?:(?P<tileload>tileloadd)|(?P<tilestore>tilestored)|(?P<tilezero>tilezero)|(?P<dot>tdp))|` +
		`(?P<tilephi>phi x86_amx)|(?P<phi>phi <)|(?P<load>load (?:volatile )?<)|(?P<store>store (?:volatile )?<)`)
	anyCast     = regexp.MustCompile(`@llvm.x86.cast|bitcast x86_amx|to x86_amx`)
	indentation = regexp.MustCompile(`(?m)^ +`)
)

// summary lists the instructions that move tiles or vectors.
func summary(ir string) string {
	var names []string
	for _, match := range movesData.FindAllStringSubmatch(ir, -1) {
		for group, name := range movesData.SubexpNames() {
			if name != "" && match[group] != "" {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, " ")
}

func TestLowering(t *testing.T) {
	for _, c := range lowerings {
		t.Run(c.name, func(t *testing.T) {
			out := lower(t, module(c.body), false)
			assert.Equal(t, c.code, summary(out), out)
			assert.NotRegexp(t, anyCast, out)
			for _, piece := range c.has {
				assert.Contains(t, indentation.ReplaceAllString(out, ""), shorthand.Replace(piece))
			}
			assert.Equal(t, out, lower(t, out, false), "lowering again")
			assert.NotContains(t, summary(lower(t, module(c.body), true)), "tilephi")
		})
	}
}

func TestLLVMAcceptsTheOutput(t *testing.T) {
	all := pairType + declarations
	for i, c := range lowerings {
		all += function(fmt.Sprint("f", i), c.body)
	}
	for _, version := range llvmtest.Versions {
		t.Run(version, func(t *testing.T) {
			verify(t, version, lower(t, all, true))
			llvmtest.Run(t, "llc-"+version, lower(t, all, false), "-mtriple=x86_64", "-mattr=+amx-int8,+avx512f", "-stop-before=x86-cf-opt", "-verify-machineinstrs")
		})
	}
}

func verify(t *testing.T, version, ir string) {
	t.Helper()
	assert.NotRegexp(t, anyCast, regexp.MustCompile(`(?m)^;.*`).ReplaceAllString(ir, ""))
	llvmtest.Run(t, "opt-"+version, ir, "-passes=verify", "-disable-output")
}

func TestLLVMsOwnTests(t *testing.T) {
	const folder = "../../shared/upstream-tests"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("LLVM's tests are not beside the repository")
	}
	for _, name := range []string{"amx-type", "amx-combine", "amx-combine-undef", "lat-combine-amx-bitcast", "lat-transform-amx-bitcast"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(folder, name+".ll"))
			require.NoError(t, err)
			verify(t, "22", lower(t, string(text), false))
			verify(t, "22", lower(t, string(text), true))
		})
	}
}

func TestVolatilePhisSwapAsVectors(t *testing.T) {
	out := lower(t, module(`%a = LOAD(i16 8, i16 32, ptr %p, i64 64)
		br label %loop
		loop:
		%x = phi x86_amx [ %a, %entry ], [ %y, %loop ]
		%y = phi x86_amx [ %a, %entry ], [ %x, %loop ]
		%d = DOT(i16 8, i16 32, i16 32, x86_amx %x, x86_amx %y, x86_amx %a)
		br i1 %c, label %loop, label %done
		done:`), true)
	assert.Equal(t, "slot slot slot slot tileload tilestore load load phi phi store store tileload tileload tileload dot tilestore", summary(out))
}

func TestDebugInfoDoesNotChangeTheCode(t *testing.T) {
	out := lower(t, module(`%v = load VEC, ptr %p, !dbg !7
		#dbg_value(VEC %v, !5, !DIExpression(), !7)
		%t = TILE(%v)
		call void @llvm.dbg.value(metadata x86_amx %t, metadata !5, metadata !DIExpression())
		STORE(i16 %m, i16 64, ptr %q, i64 64, x86_amx %t), !dbg !8`), false)
	assert.Equal(t, "tileload tilestore", summary(out))
	assert.Contains(t, out, "#dbg_value(<256 x i32> poison,")
	assert.Contains(t, out, "metadata x86_amx poison,")
	assert.Contains(t, out, "ptr %p, i64 64), !dbg !7")
}

func TestOtherFunctionsComeOutUnchanged(t *testing.T) {
	others := "@s = constant [8 x i8] c\"define {\" ; x86_amx {\r\n" +
		"define { i8 } @scalar( ) prefix { i8 } { i8 1 } {\n\tnew_opcode 1 ret { i8 } undef }\n" +
		function("tiles", "%t   = ZERO(i16 1, i16 4) ; kept")
	assert.True(t, strings.HasPrefix(lower(t, others+module(lowerings[0].body), false), others))
}

func TestSpellingDoesNotChangeTheCode(t *testing.T) {
	comments := regexp.MustCompile(`; a comment.*|/\* another \*/`)
	for _, c := range lowerings {
		text := module(c.body)
		want := strings.Fields(lower(t, text, false))
		for _, variant := range []string{
			"\ufeff" + text,
			strings.TrimSpace(text),
			strings.ReplaceAll(text, "\n", "\r\n"),
			strings.ReplaceAll(text, "\n", " ; a comment with \" and {\n"),
			strings.ReplaceAll(text, "\n", " /* another */ "),
		} {
			assert.Equal(t, want, strings.Fields(comments.ReplaceAllString(lower(t, variant, false), "")), c.name)
		}
	}
}

var faults = []struct {
	text, cause string
	line        int
}{
	{"int main(void) {}", "not LLVM IR", 1},
	{"BC\xc0\xde", "not LLVM IR", 1},
	{"@a = global i8 0\n\x00", "textual LLVM IR", 2},
	{"@s = constant [1 x i8] c\"", "never ends", 1},
	{"\ndefine void @f() {\nret void", "never closed", 2},
	{"define void @f()", "no body", 1},
	{module("%t = TILE(%missing)"), "not a value", 3},
	{module("%t = TILE(%v)\n%v = VECTOR(%t)"), "not defined on every path", 3},
	{module("%t = ZERO(i16 1, i16 4)\n%t = ZERO(i16 1, i16 4)"), "defined twice", 4},
	{module("%t = ZERO(i16 1, i16 4)\n%u = TILE(%t)"), "not defined as that", 4},
	{module("%t = ZERO(i16 1, i16 4)\nbr label %nowhere"), "not a block", 4},
	{module("%t = ZERO(i16 1, i16 4)\nnext:"), "no terminator", 4},
	{module("%t = ZERO(i16 1)"), "shapes of the tiles", 3},
	{module("%t = call x86_amx @llvm.x86.ttransposed.internal(i16 4, i16 32, x86_amx undef)"), "@llvm.x86.ttransposed.internal", 3},
	{module("%t = call x86_amx %p()"), "only AMX intrinsics", 3},
	{module("%t = bitcast i8192 0 to x86_amx"), "between a tile and a vector", 3},
	{module("%t = phi x86_amx [ undef ]"), "incomplete", 3},
}

func TestFaultsAreLocated(t *testing.T) {
	for _, c := range faults {
		t.Run(c.cause, func(t *testing.T) {
			var out strings.Builder
			var fault *tileir.Error
			require.ErrorAs(t, amxtype.Lower(&out, strings.NewReader(c.text), amxtype.Options{Name: "k.ll"}), &fault)
			assert.Contains(t, fault.Cause, c.cause)
			assert.Equal(t, "k.ll", fault.File)
			assert.Equal(t, c.line, fault.Line)
			assert.NotEmpty(t, fault.Advice)
			assert.Empty(t, out.String())
		})
	}
}

func FuzzLower(f *testing.F) {
	for i, c := range lowerings {
		f.Add(function("f", c.body), i%2 == 0)
	}
	for _, c := range faults {
		f.Add(c.text, false)
	}
	f.Add("%T = type x86_amx\n%p = type <256 x i32>\n"+function("f", "%v = load %p, ptr %p\n%t = bitcast %p %v to %T")+
		"uselistorder ptr @f, { 1, 0 }\nattributes #0 = { nounwind }\n!0 = !{!0}\nmodule asm \"\"\ntarget triple = \"x\"", false)
	f.Fuzz(func(t *testing.T, text string, volatile bool) {
		lowersOrLocates(t, text, volatile)
	})
}

func lowersOrLocates(t require.TestingT, text string, volatile bool) {
	if err := amxtype.Lower(io.Discard, strings.NewReader(text), amxtype.Options{Volatile: volatile}); err != nil {
		var fault *tileir.Error
		require.ErrorAs(t, err, &fault)
		require.Positive(t, fault.Line)
	}
}

// Changing whole tokens gets past the lexer far more often than the fuzzer's changes of bytes do.
func TestDamagedFunctionsAreLoweredOrRefused(t *testing.T) {
	token := regexp.MustCompile(`<[^>]*>|[^\s,()\[\]]+|\S`)
	rapid.Check(t, func(t *rapid.T) {
		tokens := token.FindAllString(function("f", rapid.SampledFrom(lowerings).Draw(t, "case").body), -1)
		place := rapid.IntRange(0, len(tokens)-1)
		for range 20 {
			damaged := slices.Clone(tokens)
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				at := place.Draw(t, "at")
				clear(damaged[at:min(at+rapid.IntRange(1, 6).Draw(t, "length"), len(damaged))])
				if rapid.Bool().Draw(t, "replace") {
					damaged[at] = tokens[place.Draw(t, "by")]
				}
			}
			lowersOrLocates(t, strings.Join(damaged, " "), rapid.Bool().Draw(t, "volatile"))
		}
	})
}

// loops returns a body of accumulating loops, one after the other, as clang writes them.
func loops(count int) string {
	var body strings.Builder
	body.WriteString("%z = ZERO(i16 %m, i16 64)\n%next0 = VECTOR(%z)\nbr label %loop0\nloop0:\nbr label %loop1\n")
	for i := 1; i <= count; i++ {
		body.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "<", fmt.Sprint(i-1), ">", fmt.Sprint(i+1)).Replace(`loop#:
			%sum# = phi VEC [ %next<, %loop< ], [ %next#, %loop# ]
			%at# = getelementptr inbounds i8, ptr %p, i64 #
			%a# = LOAD(i16 %m, i16 64, ptr %at#, i64 64)
			%av# = VECTOR(%a#)
			%bv# = load VEC, ptr %at#, align 64
			%ct# = TILE(%sum#)
			%att# = TILE(%av#)
			%bt# = TILE(%bv#)
			%d# = DOT(i16 %m, i16 64, i16 64, x86_amx %ct#, x86_amx %att#, x86_amx %bt#)
			%next# = VECTOR(%d#)
			br i1 %c, label %loop#, label %loop>
			`))
	}
	return body.String() + fmt.Sprintf("loop%d:\nstore VEC %%next%d, ptr %%q", count+1, count)
}

func TestLongWebsStayInTiles(t *testing.T) {
	const count = 2000
	want := "tilezero " + strings.Repeat("tilephi tileload tileload dot ", count) + "tilestore"
	assert.Equal(t, want, summary(lower(t, module(loops(count)), false)))
}

func BenchmarkLower(b *testing.B) {
	for _, size := range []struct{ functions, loops int }{{1, 1000}, {1, 10000}, {1000, 10}} {
		b.Run(fmt.Sprintf("functions=%d/loops=%d", size.functions, size.loops), func(b *testing.B) {
			var text strings.Builder
			for i := range size.functions {
				text.WriteString(function(fmt.Sprint("f", i), loops(size.loops)))
			}
			b.SetBytes(int64(text.Len()))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, amxtype.Lower(io.Discard, strings.NewReader(text.String()), amxtype.Options{}))
			}
		})
	}
}
