package tilecfg

import (
	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/tileir"
)

// Result is the allocation of one function.
type Result struct {
	Name string
	// Func is the new function, if the input was MIR. Run keeps it only along with a Report.
	Func *mir.Function
	// Model is the function as the allocator saw it, and Allocation its registers and edits. Run and RunIR keep them only along with a Report.
	Model      *tileir.Func
	Allocation *tileir.Allocation
	Stats      Stats
	Warnings   []*Error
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

func countStats(p *decision.Plan, code *tileir.Allocation) Stats {
	stats := Stats{Slots: code.Slots}
	for _, edit := range code.All() {
		switch edit.Kind {
		case tileir.LoadConfig, tileir.LoadConstantConfig:
			stats.Configs++
			if edit.Cold {
				stats.Guards++
			}
		case tileir.Release:
			stats.Releases++
		case tileir.Spill:
			stats.Spills++
		case tileir.Reload:
			stats.Reloads++
		}
	}
	for _, steps := range p.Code {
		for i := range steps {
			step := &steps[i]
			// A Repeat without a cause is the program's own load, moved to its first use.
			if step.Kind == decision.Repeat && step.Why != decision.NoCause {
				stats.Repeats++
			}
			if (step.Kind == decision.Reload || step.Kind == decision.Repeat) && Cause(step.Why).IsCopy() {
				stats.Copies++
			}
		}
	}
	return stats
}
