package timing

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tilecfg/tilecfg/tileir"
)

func load(r tileir.Reg) Op { return Op{Kind: Load, Reg: r} }

func dot(sum, x, y tileir.Reg) Op { return Op{Kind: Dot, Reg: sum, Factors: [2]tileir.Reg{x, y}} }

func TestSteadyState(t *testing.T) {
	costs := tileir.DefaultCosts()
	for name, row := range map[string]struct {
		trip  []Op
		bound float64
		want  Cycles
	}{
		"one pair of registers": {[]Op{load(1), load(2), dot(0, 1, 2)}, 16, Cycles{16, 40}},
		"three pairs in turn": {
			[]Op{load(1), load(2), dot(0, 1, 2), load(3), load(4), dot(0, 3, 4), load(5), load(6), dot(0, 5, 6)}, 48, Cycles{48, 48},
		},
		"2x2 with loads in the order of use": {
			[]Op{load(4), load(6), dot(0, 4, 6), load(7), dot(1, 4, 7), load(5), dot(2, 5, 6), dot(3, 5, 7)}, 64, Cycles{64, 64},
		},
		"a sum that goes through memory": {
			[]Op{{Kind: Load, Address: 1}, dot(0, 1, 2), {Kind: Store, Address: 1}}, 16, Cycles{45 + 52 + 16, 45 + 52 + 16},
		},
	} {
		assert.Equal(t, row.want, SteadyState(&costs, row.trip), name)
		assert.Equal(t, row.bound, Bound(&costs, row.trip), name)
	}
}

func TestNothingOverlapsAConfig(t *testing.T) {
	costs := tileir.DefaultCosts()
	clock := NewClock(&costs)
	clock.Run(Op{Kind: LoadConfig}, Op{Kind: Zero}, load(1), load(2), dot(0, 1, 2), Op{Kind: Store}, Op{Kind: Release})
	const want = 204 + 8 + 45 + 52 + 16 + 13
	assert.Equal(t, Cycles{want, want}, clock.Now())
}
