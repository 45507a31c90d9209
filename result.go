package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/rewrite"
	"github.com/tilecfg/tilecfg/mir"
)

// Result is the allocation of one function.
type Result struct {
	Name string
	// Func is the new function. Run keeps it only along with a Report.
	Func     *mir.Function
	Stats    Stats
	Warnings []*Error
	// Report is nil unless Options.Explain or Options.FailOn is set and the function has virtual tiles.
	Report *Report
}

// Stats counts the instructions that an allocation has added.
type Stats struct {
	Configs  int // ldtilecfg
	Guards   int // configs that are skipped if they are loaded already
	Releases int
	Spills   int // stores to a stack slot
	Reloads  int // loads from one
	Repeats  int // loads of the program that are done again, in place of a spill and a reload
	Copies   int // the reloads and repeats that are there because a tile is needed twice
	Slots    int // stack slots for tiles
}

func countStats(p *Plan, rewritten rewrite.Result) Stats {
	var counts [plan.Prepare]int
	copies := 0
	for _, steps := range p.Code {
		for i := range steps {
			step := &steps[i]
			if step.Kind == plan.Repeat && step.Why == plan.NoCause {
				continue // the program's own load, moved to its first use
			}
			counts[step.Kind]++
			if (step.Kind == plan.Reload || step.Kind == plan.Repeat) && Cause(step.Why).IsCopy() {
				copies++
			}
		}
	}
	return Stats{
		Configs: counts[plan.Configure], Guards: counts[plan.Guard], Releases: rewritten.Releases,
		Spills: counts[plan.Spill], Reloads: counts[plan.Reload], Repeats: counts[plan.Repeat], Copies: copies, Slots: rewritten.Slots,
	}
}
