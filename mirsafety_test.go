package tilecfg_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
)

// between is a harmless instruction among the loads of a sample and their uses.
const between = "%between:gr32 = MOV32ri 7"

func runMIR(t *testing.T, text string) (string, tilecfg.Stats) {
	t.Helper()
	var out strings.Builder
	results, err := tilecfg.Run(&out, strings.NewReader(text), tilecfg.Options{})
	require.NoError(t, err)
	return out.String(), results[0].Stats
}

// A file whose first line is "# LINE n: cause" must be refused so; any other must pass unchanged.
func TestMIRThatLLCWouldMisreadIsRefused(t *testing.T) {
	paths, err := filepath.Glob("testdata/lossy/*.mir")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		var out strings.Builder
		_, err = tilecfg.Run(&out, strings.NewReader(string(text)), tilecfg.Options{})
		want := regexp.MustCompile(`^# LINE (\d+): (.*)`).FindStringSubmatch(string(text))
		if want == nil {
			require.NoError(t, err, path)
			assert.Equal(t, string(text), out.String())
			continue
		}
		var located *tilecfg.Error
		require.ErrorAs(t, err, &located, path)
		assert.Equal(t, want[1], strconv.Itoa(located.Line), path)
		assert.Contains(t, located.Cause, want[2])
		assert.Empty(t, out.String())
	}
}

func TestNoLoadIsRepeatedFromMemoryThatMayHaveEnded(t *testing.T) {
	input := sampleText(t, "nine-loads")
	for _, effect := range []string{
		"$rsp = COPY %p",
		"WRPKRUr implicit undef $eax, implicit undef $ecx, implicit undef $edx",
		"CLZERO64r implicit undef $rax",
		"LIFETIME_END %stack.0",
		"NOT_AN_OPCODE_YET",
	} {
		_, stats := runMIR(t, strings.Replace(input, between, effect, 1))
		assert.Positive(t, stats.Spills, effect)
	}
}

func TestAssemblyInBytesCountsAsACall(t *testing.T) {
	input := sampleText(t, "nine-loads")
	for assembly, configs := range map[string]int{"pause": 1, ".byte 0xc4, 0xe2, 0x78, 0x49, 0xc0": 2, ".long 0x4978e2c4": 2} {
		_, stats := runMIR(t, strings.Replace(input, between, `INLINEASM &"`+assembly+`", 1`, 1))
		assert.Equal(t, configs, stats.Configs, assembly)
	}
}

func TestRowInstructionsAreSpelledForTheLLVMOfTheInput(t *testing.T) {
	input := sampleText(t, "rows")
	for savePoint, opcode := range map[string]string{"frameInfo:\n  savePoint: ''\n": "rre", "": "rte"} {
		out, _ := runMIR(t, strings.Replace(input, "body:", savePoint+"body:", 1))
		assert.Regexp(t, `= T\w+`+opcode+` `, out)
	}
}

func TestTilesArePinnedWhereLLCWouldRenameThem(t *testing.T) {
	for attributes, pinned := range map[string]bool{
		`"target-cpu"="znver4"`: true, `"target-cpu"="sapphirerapids" "tune-cpu"="tremont"`: true,
		`"target-cpu"="znver4" "tune-cpu"="generic"`: false, `nounwind`: false,
	} {
		module := "--- |\n  define void @straight() #0 { ret void }\n  attributes #0 = { " + attributes + " }\n...\n"
		out, _ := runMIR(t, module+sampleText(t, "straight"))
		assert.Equal(t, pinned, strings.Contains(out, "$noreg, implicit-def $tmm"), attributes)
	}
}

func TestOnlyTheLibrarysOwnRoutinesKeepTheTiles(t *testing.T) {
	const declared = "declare float @expf(float)"
	for _, c := range []struct {
		module, call string
		configs      int
	}{
		{declared, "@expf, csr_64, implicit $xmm0", 1},
		{declared, "@expf, csr_64, implicit $rdi", 2},
		{declared + ` "no-builtins"`, "@expf, csr_64, implicit $xmm0", 2},
		{declared + ` "no-builtins"`, "&expf, csr_64, implicit $xmm0", 1},
		{"@expf = alias float (float), ptr @call", "@expf, csr_64, implicit $xmm0", 2},
	} {
		_, stats := runMIR(t, "--- |\n  "+c.module+"\n...\n"+strings.Replace(sampleText(t, "call"), "&opaque, csr_64", c.call, 1))
		assert.Equal(t, c.configs, stats.Configs, "%s in %s", c.call, c.module)
	}
}

func TestAReleaseAloneDoesNotMakeFunctionsRestore(t *testing.T) {
	for fixed, restores := range map[string]bool{"TILERELEASE implicit-def $tmm0": false, "$tmm0 = TILEZERO": true} {
		out, _ := runMIR(t, sampleText(t, "straight")+"---\nname: other\nbody: |\n  bb.0:\n    "+fixed+"\n    RET 0\n...\n")
		assert.Equal(t, restores, strings.Contains(out, "STTILECFG"), fixed)
	}
	for fixed, restores := range map[string]bool{
		"call void @llvm.x86.tilerelease()": false, `call void asm sideeffect "tilerelease", "~{tmm0}"()`: false, "call void @llvm.x86.tilezero(i8 0)": true,
	} {
		var out strings.Builder
		_, err := tilecfg.RunIR(&out, strings.NewReader(copyFunction+"define void @other() {\n  "+fixed+"\n  ret void\n}\n"), tilecfg.Options{})
		require.NoError(t, err)
		assert.Equal(t, restores, strings.Contains(out.String(), "sttilecfg"), fixed)
	}
}
