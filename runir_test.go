package tilecfg_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

var irStrategies = []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast, tilecfg.Area}

func filterIR(t testing.TB, input string, options tilecfg.Options) string {
	t.Helper()
	var output strings.Builder
	_, err := tilecfg.RunIR(&output, strings.NewReader(input), options)
	require.NoError(t, err)
	return output.String()
}

func checkIR(before, after string, options tilecfg.Options) error {
	return tilecfg.CheckIR(tilecfg.Input{Name: "before.ll", Reader: strings.NewReader(before)}, tilecfg.Input{Name: "after.ll", Reader: strings.NewReader(after)}, options)
}

func readIR(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata/ir", name))
	require.NoError(t, err)
	return string(text)
}

// definitionOf returns the text of a function.
func definitionOf(module, name string) string {
	for definition := range strings.SplitSeq(module, "\ndefine ") {
		if header, _, _ := strings.Cut(definition, "\n"); strings.Contains(header, " @"+name+"(") {
			body, _, _ := strings.Cut(definition, "\n}")
			return body
		}
	}
	return ""
}

// The output is run as it is, and once more after LLVM has optimised it. ThinLTO's input has coroutines that are not split yet.
func TestRunIROnTheEmulator(t *testing.T) {
	llvm := emu.Require(t, 22)
	paths, err := emu.Files("testdata/ir")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var flags []string
			if strings.HasSuffix(path, ".cpp") {
				flags = append(flags, "-std=c++20")
			}
			module, err := llvm.Load(path, flags...)
			require.NoError(t, err)
			early, err := llvm.IR(path, append(flags, "-g", "-flto=thin")...)
			require.NoError(t, err)
			for _, strategy := range irStrategies[:2] {
				options := tilecfg.Options{Strategy: strategy}
				output := filterIR(t, module.IR, options)
				require.NoError(t, checkIR(module.IR, output, options))
				assert.NotContains(t, output, "x86_amx")
				again, err := emu.Pipe(filterIR(t, early, options), llvm.Opt, "-O2", "-S")
				require.NoError(t, err)
				for _, ir := range []string{output, again} {
					assembly, err := llvm.Compile(ir, emu.O2)
					require.NoError(t, err)
					_, err = module.With(emu.Rules{NoIdleAMX: true}).Check(assembly)
					require.NoError(t, err, strategy)
				}
			}
		})
	}
}

// For these processors LLVM schedules once more after register allocation, and renames registers that it takes for dead.
func TestTilesAreNotRenamed(t *testing.T) {
	llvm := emu.Require(t, 22)
	module, err := llvm.Load("testdata/frontends/mlir_peeled_tails.ll")
	require.NoError(t, err)
	for _, attribute := range []string{"", `"tune-cpu"="znver4" `} {
		input := strings.ReplaceAll(module.IR, `"target-features"`, attribute+`"target-features"`)
		assembly, err := emu.Pipe(filterIR(t, input, tilecfg.Options{}), llvm.LLC, "-O2", "-mcpu=znver2")
		require.NoError(t, err)
		_, err = module.Check(assembly)
		assert.NoError(t, err)
	}
}

func TestWindowsFuncletsCompile(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, level := range []emu.Level{emu.O0, emu.O2} {
		input, err := llvm.IR("testdata/ir/funclets.windows.cpp", "--target=x86_64-pc-windows-msvc", "-fexceptions", "-fcxx-exceptions", string(level))
		require.NoError(t, err)
		for _, strategy := range irStrategies {
			for _, border := range []tilecfg.OnReturn{tilecfg.Release, tilecfg.Restore, tilecfg.Keep} {
				output := filterIR(t, input, tilecfg.Options{Strategy: strategy, OnReturn: border})
				assembly, err := llvm.Compile(output, level)
				require.NoError(t, err)
				// Code generation drops a call that is in a funclet without its bundle.
				assert.GreaterOrEqual(t, strings.Count(assembly, "\ttdpbssd"), strings.Count(output, "call void @llvm.x86.tdpbssd("))
			}
		}
	}
}

const (
	plainFunction = "define   i32 @plain(i32) {  ; odd spacing\n\tadd i32 %0, 1   ret i32 %2 }\n"
	copyFunction  = `define void @copy(ptr %in, ptr %out, i16 %rows) {
  %t = call x86_amx @llvm.x86.tileloadd64.internal(i16 %rows, i16 64, ptr %in, i64 64)
  store i32 1, ptr %out
  call void @opaque()
  call void @llvm.x86.tilestored64.internal(i16 %rows, i16 64, ptr %out, i64 64, x86_amx %t)
  ret void
}
declare void @opaque()
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
`
)

func TestRunIRCopiesFunctionsWithoutTiles(t *testing.T) {
	assert.Equal(t, plainFunction, filterIR(t, plainFunction, tilecfg.Options{}))
	output := filterIR(t, plainFunction+copyFunction, tilecfg.Options{})
	assert.True(t, strings.HasPrefix(output, plainFunction))
	assert.Equal(t, output, filterIR(t, output, tilecfg.Options{}), "a second run has nothing to do")
}

func TestRunIRTakesFilesAsTheyAreSaved(t *testing.T) {
	want := strings.Fields(filterIR(t, copyFunction, tilecfg.Options{}))
	for name, input := range map[string]string{
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(copyFunction, "\n", "\r\n"),
		"no last newline": strings.TrimSpace(copyFunction),
		"lone CRs":        strings.ReplaceAll(copyFunction, "\n", " ;note\r"),
		"one line":        strings.ReplaceAll(copyFunction, "\n", " "),
		"comments":        strings.ReplaceAll(copyFunction, "\n", " ;note\n"),
	} {
		assert.Equal(t, want, strings.Fields(strings.ReplaceAll(filterIR(t, input, tilecfg.Options{}), ";note", "")), name)
	}
}

func TestRunIRLocatesErrorsAndWritesNothing(t *testing.T) {
	bad := strings.ReplaceAll(copyFunction, "i16 %rows, i16 64", "i16 17, i16 64")
	withLines := strings.Replace(bad, "ptr %in, i64 64)", "ptr %in, i64 64), !dbg !1", 1) +
		"!1 = !DILocation(line: 12, column: 3, scope: !2)\n!2 = distinct !DISubprogram(name: \"copy\", file: !3)\n!3 = !DIFile(filename: \"copy.c\", directory: \"\")\n"
	unknown := strings.ReplaceAll(withLines, "tileloadd64", "ttransposed") // which lowering refuses
	for input, place := range map[string]string{bad: "k.ll:4:3: in copy", withLines: "copy.c:12:3: in copy", unknown: "copy.c:12:3: in copy"} {
		var output strings.Builder
		_, err := tilecfg.RunIR(&output, strings.NewReader(plainFunction+input), tilecfg.Options{FileName: "k.ll"})
		var located *tilecfg.Error
		require.ErrorAs(t, err, &located)
		assert.Contains(t, located.Error(), place)
		assert.Empty(t, output.String())
	}
}

func TestRunIRRefusesOverhead(t *testing.T) {
	var output strings.Builder
	results, err := tilecfg.RunIR(&output, strings.NewReader(copyFunction), tilecfg.Options{FailOn: tilecfg.AnySpill, FileName: "k.ll"})
	var refusal *tilecfg.OverheadError
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "k.ll", refusal.At.File)
	require.Len(t, results, 1)
	assert.Equal(t, 1, results[0].Stats.Spills)
	assert.Empty(t, output.String())
}

func TestCheckIRRejectsDamage(t *testing.T) {
	input := plainFunction + copyFunction
	output := filterIR(t, input, tilecfg.Options{})
	require.NoError(t, checkIR(input, output, tilecfg.Options{}))
	for name, change := range map[string][2]string{
		"another function changed": {"add i32 %0, 1", "add i32 %0, 2"},
		"a function added":         {"declare void @opaque()", "define void @opaque() { ret void }"},
		"may be inlined":           {" noinline ", " "},
		"may be renamed":           {`"generic"`, `"znver4"`},
		"a store dropped":          {"store i32 1, ptr %out", ""},
		"a store added":            {"ret void", "store i8 0, ptr %out\nret void"},
		"another address":          {"ptr %out, i64 64", "ptr %in, i64 64"},
		"no release":               {"call void @llvm.x86.tilerelease()", ""},
		"a size that is poison":    {"freeze i8", "add i8 0,"},
		"a short slot":             {"[1024 x i8]", "[512 x i8]"},
		"another slot stride":      {"slot0, i64 64", "slot0, i64 32"},
	} {
		require.Contains(t, output, change[0], name)
		assert.Error(t, checkIR(input, strings.Replace(output, change[0], change[1], 1), tilecfg.Options{}), name)
	}
	assert.Error(t, checkIR(input, input, tilecfg.Options{}), "nothing allocated")
}

func TestFalseAttributesGo(t *testing.T) {
	output := filterIR(t, readIR(t, "false-attributes.ll"), tilecfg.Options{})
	for _, name := range []string{"first", "through", "kernel"} {
		definition := definitionOf(output, name)
		assert.Contains(t, definition, "noinline")
		for _, promise := range []string{"memory(", "alwaysinline", "#1", "#2"} {
			assert.NotContains(t, definition, promise, name)
		}
	}
	assert.Contains(t, definitionOf(output, "first"), "alignstack(32)")
}

func TestCallsThatWipeStayInPlace(t *testing.T) {
	for memory, stays := range map[string]bool{"none": false, "argmem: read": false, "read": true, "inaccessiblemem: readwrite": true} {
		attribute := "memory(" + memory + ")"
		output := filterIR(t, strings.ReplaceAll(copyFunction, "@opaque()", "@opaque() "+attribute), tilecfg.Options{})
		assert.Contains(t, output, "call void @opaque() noinline")
		assert.Equal(t, stays, strings.Contains(output, attribute), memory)
	}
}

func TestCallerWithoutAMXIsLeftAlone(t *testing.T) {
	input := readIR(t, "dispatch-without-amx.ll")
	assert.Equal(t, definitionOf(input, "kernel"), definitionOf(filterIR(t, input, tilecfg.Options{}), "kernel"))
}

func TestNameWithTheTileTypeIsNoTile(t *testing.T) {
	input := strings.ReplaceAll(readIR(t, "dispatch-without-amx.ll"), `"target-features"="+sse2"`, "#0")
	_, input, _ = strings.Cut(input, "\n}\n")
	input, _, _ = strings.Cut(input, "declare x86_amx")
	input += "define internal void @copy(ptr, ptr) #0 {\n  call void @has_x86_amx()\n  ret void\n}\ndeclare void @has_x86_amx()\n" +
		`attributes #0 = { "target-features"="+amx-tile" }`
	assert.Equal(t, input, filterIR(t, input, tilecfg.Options{}))
}

func TestMicrokernelIsConfiguredOnce(t *testing.T) {
	llvm := emu.Require(t, 22)
	for _, linkage := range []string{"internal ", ""} {
		input := strings.NewReplacer(`"target-features"="+sse2"`, "#0", "internal void", linkage+"void").Replace(readIR(t, "dispatch-without-amx.ll"))
		module, err := llvm.Prepare(input)
		require.NoError(t, err)
		assembly, err := llvm.Compile(filterIR(t, input, tilecfg.Options{}), emu.O2)
		require.NoError(t, err)
		counts, err := module.Check(assembly)
		require.NoError(t, err)
		assert.Equal(t, [3]int{3, 1, 1}, [3]int{counts.Loads, counts.Configs, counts.Releases})
	}
}

func FuzzRunIR(f *testing.F) {
	f.Add(plainFunction+copyFunction, uint8(0))
	for _, pattern := range []string{"testdata/ir/*.ll", "testdata/reports/*.ll"} {
		paths, _ := filepath.Glob(pattern)
		for i, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(f, err)
			f.Add(string(text), uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, input string, choice uint8) {
		options := tilecfg.Options{Strategy: irStrategies[choice%3], OnReturn: tilecfg.OnReturn(choice / 3 % 4)}
		var output strings.Builder
		_, err := tilecfg.RunIR(&output, strings.NewReader(input), options)
		if err != nil {
			assert.Empty(t, output.String())
		} else {
			// This may fail where the input is not valid, as where it defines a name twice.
			err = checkIR(input, output.String(), options)
		}
		bug, failed := errors.AsType[*tilecfg.BugError](err)
		if !failed {
			return
		}
		require.NotContains(t, bug.Error(), "panic:")
		// The reader checks only what it needs, so text that LLVM refuses may get as far as the proof.
		_, invalid := emu.Pipe(input, emu.Require(t, 22).Opt, "-passes=verify", "-disable-output")
		assert.Error(t, invalid, bug)
	})
}
