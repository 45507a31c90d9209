package preconfig

// Invariants: regions do not overlap, cover every op that needs a register, and give each op the registers that it needs at once.
// A loop lies in one region, or else no region has ops both inside and outside it.

import (
	"cmp"
	"slices"

	"github.com/tilecfg/tilecfg/plan"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// Divide cuts a new plan into regions, and gives each shape of a region its share of the registers.
// regalloc.Global comes next.
//
// A run of ops joins the region before it if the spills that this adds cost less
// than changing config between the two. A loop is weighed as a whole against its parts.
func Divide(handle *plan.Plan) error {
	p, err := decision.Advance(handle, decision.Analysed, decision.Divided)
	if err != nil {
		return err
	}
	d := &divider{
		Plan: p, arrivals: scratch.Make[arrival](p.Memory, len(p.Blocks)), scopes: scratch.Make[scope](p.Memory, 1+min(len(p.Loops), 3))[:1],
		pressure: pressure{Plan: p, active: scratch.Make[int32](p.Memory, len(p.Shapes)), through: scratch.Make[int32](p.Memory, len(p.Shapes))},
	}
	for b := range int32(len(p.Blocks)) {
		d.visit(b)
	}
	d.close(&d.scopes[0])
	slices.SortFunc(p.Regions, func(a, b decision.Region) int { return cmp.Compare(a.FirstOp, b.FirstOp) })
	return nil
}

type divider struct {
	*decision.Plan
	pressure pressure
	scopes   []scope   // the function, and the open loops
	arrivals []arrival // by block: at its end

	run, single, trial demand
}

// arrival describes the paths that come to a point.
type arrival struct {
	lastOp int32   // the latest op on any of them
	warm   float64 // the share of them on which a config is still loaded
}

// scope divides the function or one loop.
type scope struct {
	open     demand // the region that is growing
	openCost float64

	whole       demand  // everything in the scope
	splitCost   float64 // of its closed regions and the changes between them
	dearest     float64 // of those changes: a loop pays it again to get back to its first region
	firstRegion int
	entry       arrival
	entryFreq   float64
	entryLive   int32
}

func (d *divider) visit(b int32) {
	block := &d.Blocks[b]
	at, freq := arrival{lastOp: none}, 0.0
	for _, e := range block.Preds {
		if edge := &d.Edges[e]; !edge.IsBack() {
			from := d.arrivals[edge.From]
			at, freq = arrival{max(at.lastOp, from.lastOp), at.warm + from.warm*edge.Freq}, freq+edge.Freq
		}
	}
	if freq > 0 {
		at.warm /= freq
	}
	if block.FirstOp < block.EndOp || d.IsHeader(b) {
		d.pressure.enter(block)
	}
	if d.IsHeader(b) {
		d.scopes = scratch.Append(d.Memory, d.scopes, scope{firstRegion: len(d.Regions), entry: at, entryFreq: freq, entryLive: d.pressure.total})
		// Every trip but the first starts with the config of the last one. Nor does a loop gain from a path that
		// skips some of its work: whether it is skipped depends on the problem, and some problems run it all on every trip.
		at.warm = 1
	} else if d.mergesShapes(block) {
		// In a region of its own, the merged shape can have the very registers in which its inputs arrive.
		at.warm = 0
	}
	d.arrivals[b] = d.visitOps(block, at)
	for loop := block.Loop; loop != none && d.Loops[loop].End == b+1; loop = d.Loops[loop].Parent {
		d.endLoop()
	}
}

func (d *divider) mergesShapes(block *program.Block) bool {
	return slices.ContainsFunc(block.Phis, func(phi program.Phi) bool {
		return slices.ContainsFunc(phi.Inputs, func(v program.Value) bool { return d.Values[v].Shape != d.Values[phi.Def].Shape })
	})
}

// visitOps cuts a block into runs at its calls and wherever few tiles are live.
func (d *divider) visitOps(block *program.Block, at arrival) arrival {
	quiet, liveBefore := d.pressure.total, d.pressure.total
	endRun := func() {
		if !d.run.isEmpty() {
			d.extend(&d.run, at, block.Freq, liveBefore)
			at = arrival{lastOp: d.run.endOp - 1, warm: 1}
			d.run.reset()
		}
	}
	for op := block.FirstOp; op < block.EndOp; op++ {
		if d.Ops[op].Kind == program.Wipe {
			endRun()
			at.warm = 0
		}
		if d.Ops[op].NeedsNoConfig() {
			continue
		}
		live := d.pressure.total
		d.pressure.step(op, &d.single)
		if !d.fits(&d.run, &d.single) {
			endRun()
			quiet = live
		}
		if d.run.isEmpty() {
			liveBefore = live
		}
		d.run.add(&d.single)
		if d.pressure.total <= quiet {
			endRun()
			quiet = d.pressure.total
		}
	}
	endRun()
	return at
}

// fits reports whether one config can serve two demands.
func (d *divider) fits(a, b *demand) bool {
	regs := a.least()
	for _, c := range b.classes[:b.count] {
		has := uint8(0)
		for i := range a.count {
			if a.classes[i].shape == c.shape {
				has = a.classes[i].least
			}
		}
		regs += int(c.least - min(c.least, has))
	}
	return regs <= palette.Tiles && !d.hasCopies(a, b)
}

// hasCopies reports whether two demands have shapes from different trips of an unrolled loop. The later needs a
// guard anyway, and had better take over the registers of the earlier than have its own.
func (d *divider) hasCopies(a, b *demand) bool {
	for i := range a.count {
		for j := range b.count {
			if x, y := a.classes[i].shape, b.classes[j].shape; x != y && d.AreCopiedShapes(x, y) {
				return true
			}
		}
	}
	return false
}

// extend adds a run, which is entered freq times, to the innermost scope.
func (d *divider) extend(run *demand, at arrival, freq float64, live int32) {
	s := &d.scopes[len(d.scopes)-1]
	if len(d.scopes) > 1 {
		s.whole.add(run)
	}
	cost := run.cost()
	if !s.open.isEmpty() && at.lastOp >= s.open.firstOp {
		change := freq * at.warm * (d.Costs.Config + float64(min(live, palette.Tiles))*(d.Costs.Load+d.Costs.Store))
		if change > 0 && d.fits(&s.open, run) {
			d.trial = s.open
			d.trial.add(run)
			if joint := d.trial.cost(); joint-s.openCost-cost < change {
				s.open, s.openCost = d.trial, joint
				return
			}
		}
		s.splitCost, s.dearest = s.splitCost+change, max(s.dearest, change)
	}
	d.close(s)
	s.open, s.openCost = *run, cost
}

func (d *divider) close(s *scope) {
	if !s.open.isEmpty() {
		d.Regions = scratch.Append(d.Memory, d.Regions, s.open.region())
		s.splitCost += s.openCost
		s.open.reset()
	}
}

func (d *divider) endLoop() {
	const margin = 1 + 1e-9
	s := &d.scopes[len(d.scopes)-1]
	d.scopes = d.scopes[:len(d.scopes)-1]
	if s.whole.isEmpty() {
		return
	}
	d.close(s)
	if s.whole.cost() <= (s.splitCost+s.dearest)*margin && !d.hasCopies(&s.whole, &s.whole) {
		d.Regions = d.Regions[:s.firstRegion]
		d.extend(&s.whole, s.entry, s.entryFreq, s.entryLive)
		return
	}
	outer := &d.scopes[len(d.scopes)-1]
	d.close(outer)
	outer.whole.overfull = true
}
