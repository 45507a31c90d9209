package check_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
)

func parse(t *testing.T, name, text string) *mir.Function {
	t.Helper()
	functions, err := mir.Parse(name, text)
	require.NoError(t, err)
	return functions[0]
}

func TestRejectsWithTheReason(t *testing.T) {
	const line = `.*\n`
	for _, row := range []struct {
		name, file  string
		strategy    tilecfg.Strategy
		old, new    string // the first match of old in the output is replaced
		wantInError string
		inInput     bool // the fault is that nothing stands before an instruction of the input
	}{
		{name: "no config", file: "straight", old: ` *LDTILECFG` + line, wantInError: "needs the config in the slot to be loaded"},
		{name: "no release", file: "straight", old: ` *TILERELEASE` + line, wantInError: "needs the tile unit to be released", inInput: true},
		{name: "no dot product", file: "straight", old: `.*= TDP` + line, wantInError: "should"},
		{name: "one register twice", file: "straight", old: `undef \$tmm\d, undef (\$tmm\d)\n`, new: "undef $1, undef $1\n", wantInError: "three different registers"},
		{name: "swapped sources", file: "straight", old: `(undef \$tmm\d), (undef \$tmm\d)\n`, new: "$2, $1\n", wantInError: "puts something else there"},
		{name: "fewer rows", file: "straight", old: `48, \$noreg, 16`, new: "48, $$noreg, 8", wantInError: "needs the rows of tmm0 to be 16"},
		{name: "reserved byte", file: "straight", old: `48, \$noreg, 16`, new: "56, $$noreg, 16", wantInError: "should write the rows of a tile"},
		{name: "uncleared config", file: "straight", old: ` *MOV64mi32` + line, wantInError: "cleared"},
		{name: "other code changed", file: "loop", old: `SUB32ri %i, 16`, new: "SUB32ri %i, 8", wantInError: "stands where `%left"},
		{name: "phi changed", file: "loop", old: `PHI %n`, new: "PHI %left", wantInError: "should take %n"},
		{name: "no spill", file: "call", old: ` *TILESTORED %stack` + line, wantInError: "to hold %t"},
		{name: "no reload", file: "call", old: `.*TILELOADD %stack` + line, wantInError: "wipes it"},
		{name: "load repeated after a call", file: "call", old: `TILELOADD %stack.*`, new: "TILELOADD %p, 1, %stride, 0, $$noreg", wantInError: "may write memory"},
		{name: "narrow stride", file: "call", old: `MOV32ri64 64`, new: "MOV32ri64 32", wantInError: "stride of 64"},
		{name: "lost copy", file: "swap", strategy: tilecfg.Fast, old: `(?s)(bb.3:.*?) *TILESTORED %stack[^\n]*\n`, new: "$1", wantInError: "to hold"},
		{name: "unclamped shape", file: "guarded-shape", old: `(?s)AND8rr (%\d+)[^\n]*(.*)AND8rr (%\d+)[^\n]*`, new: "COPY $1${2}COPY $3", wantInError: "may be invalid here"},
		{name: "guard blind to the palette", file: "varying-shape", old: `OR8rr %\d+, (%\d+)`, new: "COPY $1 ;", wantInError: "bb."},
		{name: "flags lost", file: "varying-shape", old: ` *\$eflags = COPY` + line, wantInError: "changed $eflags"},
		{name: "shape flagged as dead", file: "varying-shape", old: `COPY %least.sub_16bit`, new: "COPY killed %least.sub_16bit", wantInError: "as killed"},
		{name: "stale jump table", file: "jump-table", old: `'%bb.3'`, new: "'%bb.2'", wantInError: "jump tables"},
		{name: "undefined tile of 33 bytes", file: "undefined", strategy: tilecfg.Fast, old: `(?s)(bb.5:.*?16, \$noreg), 64`, new: "$1, 33", wantInError: "a valid constant"},
	} {
		t.Run(row.name, func(t *testing.T) {
			text, err := os.ReadFile("../testdata/mir/" + row.file + ".mir")
			require.NoError(t, err)
			before := parse(t, "before", string(text))
			result, err := tilecfg.Allocate(before, tilecfg.Options{Strategy: row.strategy})
			require.NoError(t, err)
			output := result.Func.String()
			require.NoError(t, check.Function(before, parse(t, "after", output), check.Options{}))

			pattern := regexp.MustCompile(row.old)
			at := pattern.FindStringSubmatchIndex(output)
			require.NotNil(t, at, output)
			broken := output[:at[0]] + string(pattern.ExpandString(nil, row.new, output, at)) + output[at[1]:]
			var failure *check.Error
			require.ErrorAs(t, check.Function(before, parse(t, "after", broken), check.Options{}), &failure, broken)
			assert.Contains(t, failure.Error(), row.wantInError)
			assert.Equal(t, row.inInput, failure.At.File == "before")
		})
	}
}

func TestRejectsAnUnallocatedOutput(t *testing.T) {
	text, err := os.ReadFile("../testdata/mir/straight.mir")
	require.NoError(t, err)
	f := parse(t, "same", string(text))
	assert.ErrorContains(t, check.Function(f, f, check.Options{}), "is still a pseudo")
	assert.Error(t, check.Function(f, nil, check.Options{}))
}
