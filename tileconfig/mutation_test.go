package tileconfig_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/check"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileconfig"
)

const (
	// virtualShapes has a clamp under live flags, a quarter, a phi, tiles that nothing defines, and two exits.
	virtualShapes = constants + "%m:gr16 = COPY $dx; %k:gr16 = COPY $cx; TEST16rr %m, %m, implicit-def $eflags; CONFIG; JCC_1 %bb.3, 4, implicit $eflags; " +
		"bb.1:; $tmm0 = PTILEZEROV %m, %c; JCC_1 %bb.3, 4, implicit undef $eflags; bb.2:; RET 0; " +
		"bb.3:; %p:gr16 = PHI %m, %bb.0, %r, %bb.1; CONFIG; $tmm3 = PTILELOADDV %p, %c, ADDRESS; " +
		"$tmm3 = PTDPBSSDV %p, %c, %k, $tmm3, $tmm4, $tmm5; PTILESTOREDV %p, %c, ADDRESS, $tmm3; RET 0"
	// physicalShapes has a shape in a slot, one in the $ax that loading it borrows, and a quarter.
	physicalShapes = spilled + "CONFIG; bb.1:; " + reloaded + "$tmm0 = PTILEZEROV $dx, $ax; $tmm0 = PTDPBSSDV $dx, $ax, $cx, $tmm0, $tmm1, $tmm2; RET 0"
	// liveResult has an $al that is no shape.
	liveResult = spilled + "CONFIG; " + reloaded + "$tmm0 = PTILEZEROV $dx, $cx; RET 0, $eax"
)

func prove(t *testing.T, input, output string) error {
	before, err := mir.Parse("before.mir", input)
	require.NoError(t, err)
	after, err := mir.Parse("after.mir", output)
	require.NoError(t, err)
	return tileconfig.Prove(before[0], after[0])
}

func TestCheckRefusesDamage(t *testing.T) {
	for name, c := range map[string]struct{ body, pattern, damage, cause string }{
		"a wrong constant":            {virtualShapes, `22, \$noreg, 64`, `22, $$noreg, 32`, "needs tmm3 to be %p x 64, but a config gives it %p x 32"},
		"a wrong integer":             {virtualShapes, `COPY %p.sub_8bit`, `COPY %k.sub_8bit`, "needs tmm3 to be %p x 64"},
		"no quarter":                  {virtualShapes, `SHR8ri (%\d+),.*`, `COPY $1`, "needs tmm5 to have its shape"},
		"no clamp":                    {virtualShapes, `(?s)(%\d+)(:gr8 = COPY %m.sub_8bit.* 48, \$noreg, )%\d+(.*? 16, \$noreg, )%\d+`, `$1$2$1${3}64`, "is not clamped"},
		"half a clamp":                {virtualShapes, `( 16, \$noreg, )%\d+`, `${1}64`, "not clamped as a whole"},
		"a clamp that is too wide":    {virtualShapes, `(CMP8ri %\d+), 16`, `$1, 64`, "not clamped as a whole"},
		"an invalid spare entry":      {virtualShapes, `LDTILECFG`, "MOV8mi %stack.0, 1, $$noreg, 55, $$noreg, 17\n    LDTILECFG", "gives tmm7 the shape 17 x 0"},
		"no release":                  {virtualShapes, `TILERELEASE.*`, ``, "needs the tile unit to be released"},
		"an early release":            {virtualShapes, `TILESTORED`, "TILERELEASE\n    TILESTORED", "nor the release before a return"},
		"clobbered flags":             {virtualShapes, `\$eflags = COPY.*`, ``, "has changed $eflags"},
		"another tile":                {virtualShapes, `undef \$tmm4`, `undef $$tmm6`, "stands where"},
		"another result":              {virtualShapes, `\$tmm0 = TILEZERO`, `$$tmm1 = TILEZERO`, "stands where"},
		"another slot":                {virtualShapes, `LDTILECFG %stack.0`, `LDTILECFG %stack.1`, "stands where"},
		"a killed shape":              {virtualShapes, `TEST16rr %m`, `TEST16rr killed %m`, "as killed"},
		"a wrong register":            {physicalShapes, `\$noreg, \$cl`, `$$noreg, $$al`, "needs tmm1 to have its shape"},
		"a dead register":             {physicalShapes, `18, \$noreg, \$cl`, `18, $$noreg, $$bl`, "gives tmm1 a shape that may be invalid"},
		"a wrong slot":                {physicalShapes, `MOV8rm %stack.1`, `MOV8rm %stack.0`, "gives it 1 x $al"},
		"no quarter in place":         {physicalShapes, `SHR8mi.*`, ``, "needs tmm2 to have its shape"},
		"a clobbered shape":           {physicalShapes, `\$al = MOV8rm %stack.0.*`, ``, "has changed $al"},
		"a clobbered result":          {liveResult, `\$al = MOV8rm %stack.0.*`, ``, "has changed $al"},
		"another clobbered register":  {liveResult, `LDTILECFG`, "$$bl = MOV8rm %stack.1, 1, $$noreg, 0, $$noreg\n    LDTILECFG", "is neither spill nor config code"},
		"a reserved byte that is set": {liveResult, `MOV8mi .* 63, .*`, ``, "reserved byte"},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := configure(function(c.body))
			require.NoError(t, err)
			require.NoError(t, prove(t, function(c.body), output))
			damaged := regexp.MustCompile(c.pattern).ReplaceAllString(output, c.damage)
			require.NotEqual(t, output, damaged)
			var refusal *check.Error
			require.ErrorAs(t, prove(t, function(c.body), damaged), &refusal)
			assert.Contains(t, refusal.At.Cause, c.cause)
		})
	}
}

func TestCheckMissesNoInstruction(t *testing.T) {
	for _, body := range []string{virtualShapes, liveResult} {
		output, err := configure(function(body))
		require.NoError(t, err)
		lines := strings.SplitAfter(output, "\n")
		for i, line := range lines {
			if strings.HasPrefix(line, "    ") && !strings.Contains(line, "bb.") && !strings.Contains(line, "RET") {
				assert.Error(t, prove(t, function(body), strings.Join(slices.Concat(lines[:i], lines[i+1:]), "")), "without %s", line)
			}
		}
	}
}
