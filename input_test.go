package tilecfg_test

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/internal/testing/randprog"
	"github.com/tilecfg/tilecfg/mir"
)

func sampleNames(t testing.TB) (names []string) {
	paths, err := filepath.Glob("testdata/mir/*.mir")
	require.NoError(t, err)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".mir"))
	}
	return names
}

func runText(input string, options tilecfg.Options) (string, error) {
	var output strings.Builder
	_, err := tilecfg.Run(&output, strings.NewReader(input), options)
	return output.String(), err
}

func TestBadInputIsLocated(t *testing.T) {
	for _, row := range []struct {
		name, file, old, new string
		at, cause            string // at is what the caret points to
	}{
		{"use before definition", "straight", "%z, %a, %b", "%z, %a, %sum", "%sum", "does not dominate"},
		{"use on one path", "undefined", "4096, $noreg, %nothing", "4096, $noreg, %some", "%some", "does not dominate"},
		{"integer use on one path", "cold-call", "SUB32ri %i", "SUB32ri %left", "%left, 16", "does not dominate"},
		{"no definition", "straight", "%z, %a, %b", "%z, %a, %4000000000", "%4000000000", "never defined"},
		{"two definitions", "straight", "%b:tile", "%a:tile", "%a:tile", "defined twice"},
		{"missing block", "loop", "JCC_1 %bb.1", "JCC_1 %bb.7", "JCC_1", "no block bb.7"},
		{"huge block number", "loop", "bb.2:", "bb.4000000000:", "bb.4", "block label"},
		{"block twice", "loop", "bb.2:", "bb.1:", "bb.1", "defined twice"},
		{"phi from a stranger", "loop", "%z, %bb.0", "%z, %bb.2", "%bb.2", "not a predecessor"},
		{"phi without an input", "loop", "%z, %bb.0, ", "", "%acc", "no input from its predecessor bb.0"},
		{"phi with two inputs", "loop", "%z, %bb.0, ", "%z, %bb.0, %z, %bb.1, ", "%bb.1", "two values"},
		{"too few operands", "straight", "%z, %a, %b", "%z, %a", "%sum", "takes 6 operands, not 5"},
		{"integer as a tile", "straight", "%z, %a, %b", "%z, %a, %n", "%n", "not a virtual tile"},
		{"constant as a shape", "straight", "PTILEZEROV %r", "PTILEZEROV 16", "16", "not a virtual general register"},
		{"unknown opcode", "straight", "PTDPBSSDV", "PTDPNEWV", "%sum", "not a known AMX pseudo"},
		{"17 rows", "straight", "MOV16ri 16", "MOV16ri 17", "%a:tile", "17 rows"},
		{"rows that only look right in a byte", "straight", "MOV16ri 16", "MOV16ri 272", "%a:tile", "272 rows"},
		{"6 bytes a row", "straight", "MOV16ri 64", "MOV16ri 6", "%a:tile", "6 bytes per row"},
		{"use under another shape", "many-shapes", "PTILESTOREDV %r3", "PTILESTOREDV %r2", "PTILESTOREDV", "%t3 is used as 2x64 but was defined as 3x64"},
		{"allocated already", "straight", "%z:tile = PTILEZEROV", "$tmm0 = PTILEZEROV", "$tmm0", "-stop-before=x86-cf-opt"},
		{"fixed tile across ours", "fixed-then-virtual", "    RET 0", "    $tmm1 = TILEZERO\n    RET 0", "$tmm1", "wipes all registers"},
		{"pseudo in a bundle", "inline-asm", "NOOP\n", "%u:tile = PTILEZEROV %r, %c\n", "%u", "inside a bundle"},
		{"cut inside an instruction", "straight", "2048, $noreg, %sum\n    RET 0\n...\n", "2048, ", "", "truncated"},
		{"cut after an instruction", "straight", "    RET 0\n...\n", "", "", "truncated"},
	} {
		t.Run(row.name, func(t *testing.T) {
			text := sampleText(t, row.file)
			require.Contains(t, text, row.old)
			output, err := runText(strings.Replace(text, row.old, row.new, 1), tilecfg.Options{FileName: "in.mir"})
			var located *tilecfg.Error
			require.ErrorAs(t, err, &located)
			assert.Regexp(t, `^in\.mir:\d+:\d+: in \w+: `, err.Error())
			assert.Contains(t, err.Error(), row.cause)
			assert.True(t, strings.HasPrefix(located.Source[located.Column-1:], row.at), located.Excerpt())
			assert.NotEmpty(t, located.Advice)
			assert.Empty(t, output)
		})
	}
}

func TestOtherFormatsGetTheCommandToUse(t *testing.T) {
	for input, cause := range map[string]string{
		"": "no MIR",
		"; ModuleID = 'k.c'\ndefine void @k() {\n  ret void\n}\n": "LLVM IR",
		"BC\xc0\xde\x35\x14\x00\x00":                              "bitcode",
		"---\nname: k\nmachineFunctionInfo:\n  amxProgModel: ManagedRA\nbody: |\n  bb.0:\n    LDTILECFG $rsp, 1, $noreg, 0, $noreg\n    RET64\n...\n": "after register allocation",
	} {
		_, err := runText(input, tilecfg.Options{})
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, "llc -O2 -stop-before=x86-cf-opt")
	}
}

func TestBadShapesCanBeWarnings(t *testing.T) {
	var output strings.Builder
	input := strings.Replace(sampleText(t, "call"), "MOV16ri 16", "MOV16ri 64", 1)
	results, err := tilecfg.Run(&output, strings.NewReader(input), tilecfg.Options{AllowBadShapes: true})
	require.NoError(t, err)
	assert.Contains(t, results[0].Warnings[0].Cause, "64 rows")
	assert.Contains(t, output.String(), "48, $noreg, 64")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	layout := regexp.MustCompile(`(?m)^#.*\n|^\.\.\.\n?| ; (note|a comment).*|[ \t\r]+$`)
	code := func(output string) []string { return strings.Fields(layout.ReplaceAllString(output, "")) }
	inBody := func(text, old, new string) string {
		head, body, _ := strings.Cut(text, "  bb.0:\n")
		return head + "  bb.0:\n" + strings.ReplaceAll(strings.TrimSuffix(body, "...\n"), old, new) + "...\n"
	}
	for name, save := range map[string]func(string) string{
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":             func(text string) string { return "\ufeff" + text },
		"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", " \t\n") },
		"comments":        func(text string) string { return inBody(text, "\n", " ; note: %9, $eflags {\n") },
		"comment lines":   func(text string) string { return inBody(text, "\n", "\n    ; note: RET 0\n\n") },
		"lit header":      func(text string) string { return "# RUN: llc -o - %s | FileCheck %s\n" + text },
		"no end marker":   func(text string) string { return strings.TrimSuffix(text, "...\n") },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n...\n") },
	} {
		for _, sample := range sampleNames(t) {
			want, err := runText(sampleText(t, sample), tilecfg.Options{})
			require.NoError(t, err)
			got, err := runText(save(sampleText(t, sample)), tilecfg.Options{})
			require.NoError(t, err, "%s with %s", sample, name)
			assert.Equal(t, code(want), code(got), "%s with %s", sample, name)
		}
	}
}

func TestWhatHasNoVirtualTilesPassesThrough(t *testing.T) {
	const untouched = "# header\r\n--- |\n  define void @f() { ret void }\n...\n---\nname:   f  \nunknownKey: [ 1,\n  2 ]\nbody: |\n  bb.0:\n" +
		"    LDTILECFG $rdi, 1, $noreg, 0, $noreg ; theirs\n    $tmm0   = TILEZERO\n    NEWOPCODE 3\n    RET 0\n...\n"
	output, err := runText(untouched+sampleText(t, "straight")+untouched[strings.Index(untouched, "---\n"):], tilecfg.Options{})
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(output, untouched))
	assert.True(t, strings.HasSuffix(output, untouched[strings.Index(untouched, "---\n"):]))
	assert.NotContains(t, output, ":tile")
}

// FuzzRun wants a result that passes the check, or an error that blames the input.
func FuzzRun(f *testing.F) {
	for i, name := range sampleNames(f) {
		f.Add(sampleText(f, name), uint8(i))
	}
	for seed := range uint64(8) {
		f.Add(randprog.Program{Seed: seed, Features: randprog.All, Tiles: 3, Size: 4}.MIR(), uint8(0))
	}
	f.Fuzz(func(t *testing.T, input string, choices uint8) {
		options := tilecfg.Options{Strategy: tilecfg.Strategy(choices % 4 % 3), AllowBadShapes: choices&4 != 0, Explain: choices&8 != 0}
		_, err := tilecfg.Run(io.Discard, strings.NewReader(input), options)
		if _, isBug := errors.AsType[*tilecfg.BugError](err); isBug {
			t.Fatal(err)
		}
		if err != nil {
			require.ErrorAs(t, err, new(*tilecfg.Error))
		}
	})
}

func TestZeroValuesAreErrorsOrHarmless(t *testing.T) {
	empty := new(mir.Function)
	result, err := tilecfg.Allocate(empty, tilecfg.Options{})
	require.NoError(t, err)
	assert.Empty(t, result.Func.String())
	_, err = tilecfg.Analyze(empty, tilecfg.Options{})
	assert.Error(t, err)
	_, err = tilecfg.Apply(new(tilecfg.Plan), tilecfg.Options{})
	assert.Error(t, err)
	_, err = new(mir.Document).Parse()
	assert.Error(t, err)
	assert.NoError(t, tilecfg.Check(make([]mir.Document, 1), nil, check.Options{}))

	functions, err := mir.Parse("in", sampleText(t, "straight"))
	require.NoError(t, err)
	assert.Error(t, check.Function(functions[0], empty, check.Options{}))
	assert.Error(t, check.Files([]*mir.Function{nil}, functions, check.Options{}))
}
