package endtoend

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/internal/testing/emu"
)

// fault is an input that was once mishandled, under one version of LLVM at one level.
type fault struct {
	*testing.T
	llvm  *emu.LLVM
	path  string
	level string
}

// faultTests has the right result of each input for which the emulator's is not, or is not all.
var faultTests = map[string]func(f fault){
	"reload-past-wrpkru.c": func(f fault) {
		for instruction, flags := range map[string][]string{"wrpkru": {"-mpku"}, "clzero": {"-mclzero", "-DCLZERO"}} {
			if f.level == "-O2" {
				// The first tile's source is the first argument, which nothing may read later.
				before, after, found := strings.Cut(f.compile(flags...), "\t"+instruction)
				require.True(f, found)
				assert.Contains(f, before, "tileloadd\t(%rdi")
				assert.NotContains(f, after, "tileloadd\t(%rdi")
				assert.Regexp(f, `tilestored[^:]*ldtilecfg[^:]*tileloadd`, after, "a spill and a reload around the new config")
			} else {
				assert.Contains(f, f.compile(flags...), instruction)
			}
		}
	},
	"transposed-llvm21.ll": func(f fault) {
		_, err := emu.Pipe("", command(f.T), "lower", f.path)
		require.Error(f, err)
		assert.Regexp(f, `transposed-llvm21.ll:5\b.*ttransposed`, err.Error())
	},
	"byte-vector-llvm23.ll": func(f fault) {
		lowered, err := emu.Pipe("", command(f.T), "lower", f.path)
		require.NoError(f, err)
		assert.NotRegexp(f, `call .*@llvm.x86.cast`, lowered)
	},
	"inline-attachment.ll":      func(f fault) { f.assertConfigures(f.compile()) },
	"type-alias.ll":             func(f fault) { f.assertConfigures(f.compile()) },
	"debug-shared-slot.c":       func(f fault) { f.assemble(f.compile("-g")) },
	"debug-llc-out-of-memory.c": func(f fault) { f.compileInShell(`ulimit -v 4000000; "$@"`, "--", "-g") },
	"apx-loop-offset.c":         func(f fault) { f.assertConfigures(f.compile(f.diamondRapids()...)) },
	"row-ops-llvm20-21.c": func(f fault) {
		if f.llvm.Version < 20 {
			f.Skip("row instructions came with LLVM 20")
		}
		assembly := f.compile(f.diamondRapids()...)
		assert.Equal(f, 2, strings.Count(assembly, "tilemovrow"))
		assert.Equal(f, 3, strings.Count(assembly, "tcvtrow"))
	},
	"roundtrip-preserve-none.c": func(f fault) {
		if f.llvm.Version == 19 {
			f.Skip("clang 19's own build of this program crashes, with or without its tiles")
		}
		assert.Equal(f, "14\n", f.execute())
	},
	"roundtrip-tailcc.ll": func(f fault) { assert.Equal(f, "1\n11\n", f.execute()) },
	"roundtrip-windows-alloca.c": func(f fault) {
		_, allocates, _ := strings.Cut(f.compile("--target=x86_64-w64-mingw32", "-ffreestanding"), "\nf:")
		assert.Contains(f, allocates, "___chkstk_ms")
	},
	"stack-protector-layout.c": func(f fault) {
		_, code, _ := strings.Cut(f.compile("-fstack-protector-strong"), "\ng:")
		objects := regexp.MustCompile(`(?:leaq\t(-?\d+)\(%r[sb]p\)|movq\t%rsp), %rdi`).FindAllStringSubmatch(code, -1)
		require.Len(f, objects, 2, code)
		record, _ := strconv.Atoi(objects[0][1]) // no displacement is 0
		buffer, _ := strconv.Atoi(objects[1][1])
		assert.Greater(f, buffer, record, "the canary is above both")
	},
	"tiles-behind-a-pointer.c": func(f fault) { f.assertSaysInMemory(`\bs\b`) },
	"tiles-in-indexed-array.c": func(f fault) { f.assertSaysInMemory(`index`) },
}

func (f fault) compile(clangFlags ...string) string {
	assembly, err := f.llvm.CompileWith(command(f.T), f.path, append([]string{f.level, "--"}, clangFlags...)...)
	require.NoError(f, err)
	return assembly
}

// compileInShell runs a script whose arguments are the compile command, and returns what it prints.
func (f fault) compileInShell(script string, args ...string) string {
	compile := []string{command(f.T), "compile", f.path, f.level, "-o", filepath.Join(f.TempDir(), "out.o"), "--clang", f.llvm.Clang}
	output, err := emu.Pipe("", "sh", slices.Concat([]string{"-c", script, "sh"}, compile, args, emu.ClangFeatures)...)
	require.NoError(f, err)
	return output
}

func (f fault) assertConfigures(assembly string) {
	assert.Regexp(f, `(?s)ldtilecfg.*tilestored`, assembly)
	assert.Contains(f, assembly, "tilerelease")
	f.assemble(assembly)
}

func (f fault) diamondRapids() []string {
	if f.llvm.Version < 20 {
		return []string{"-march=graniterapids", "-mapxf"}
	}
	return []string{"-march=diamondrapids"}
}

func (f fault) assemble(assembly string) string {
	object := filepath.Join(f.TempDir(), "out.o")
	_, err := emu.Pipe(assembly, f.llvm.Clang, "-x", "assembler", "-c", "-", "-o", object)
	require.NoError(f, err)
	return object
}

// execute runs a program whose main executes no tile instruction, and returns what it prints.
func (f fault) execute() string {
	program := filepath.Join(f.TempDir(), "program")
	_, err := emu.Pipe("", f.llvm.Clang, "-no-pie", f.assemble(f.compile()), "-o", program)
	require.NoError(f, err)
	output, err := emu.Pipe("", program)
	require.NoError(f, err)
	return output
}

func (f fault) assertSaysInMemory(cause string) {
	if f.level == "-O0" {
		f.Skip("without optimisation every variable is in memory")
	}
	said := f.compileInShell(`"$@" 2>&1`, "--stats", "--")
	assert.Regexp(f, `memory`, said)
	assert.Regexp(f, cause, strings.ReplaceAll(said, filepath.Base(f.path), ""))
}

func TestFaultsBeyondTheEmulator(t *testing.T) {
	var paths []string
	for name := range faultTests {
		paths = append(paths, testdata+"faults/"+name)
	}
	slices.Sort(paths)
	ways := []way{{22, []string{"-O0"}}, {19, []string{"-O2"}}, {19, []string{"-O0"}}}
	eachFile(t, "each", paths, func(t *testing.T, i int) {
		for _, w := range append([]way{{22, []string{"-O2"}}}, inTurn(ways, i, 1)...) {
			t.Run(strconv.Itoa(w.version)+w.args[0], func(t *testing.T) {
				faultTests[filepath.Base(paths[i])](fault{t, emu.Require(t, w.version), paths[i], w.args[0]})
			})
		}
	})
}

func TestEveryFaultOfTheIndexHasATest(t *testing.T) {
	index, err := os.ReadFile(testdata + "faults/INDEX.tsv")
	require.NoError(t, err)
	kernels := filesIn(t, "faults")
	_, rows, _ := strings.Cut(string(index), "\n")
	for row := range strings.Lines(rows) {
		name, _, _ := strings.Cut(row, "\t")
		assert.True(t, faultTests[name] != nil || slices.Contains(kernels, testdata+"faults/"+name), name)
	}
}
