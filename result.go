package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/plan"
	"github.com/tilecfg/tilecfg/internal/rewrite"
	"github.com/tilecfg/tilecfg/mir"
)

// Result is the allocation of one function.
type Result struct {
	Name string
	// Func is the new function. Run does not keep it.
	Func     *mir.Function
	Stats    Stats
	Warnings []*Error
}

// Stats counts the instructions that an allocation has added.
type Stats struct {
	Configs  int // ldtilecfg
	Guards   int // configs that are skipped if they are loaded already
	Releases int
	Spills   int // stores to a stack slot
	Reloads  int // loads from one
	Repeats  int // loads of the program that are done again, or later
	Slots    int // stack slots for tiles
}

func countStats(p *Plan, rewritten rewrite.Result) Stats {
	var counts [plan.Prepare]int
	for _, steps := range p.Code {
		for i := range steps {
			counts[steps[i].Kind]++
		}
	}
	return Stats{
		Configs: counts[plan.Configure], Guards: counts[plan.Guard], Releases: rewritten.Releases,
		Spills: counts[plan.Spill], Reloads: counts[plan.Reload], Repeats: counts[plan.Repeat], Slots: rewritten.Slots,
	}
}
