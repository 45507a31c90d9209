package preconfig

// A demand sums up what a run of ops asks of the registers, so that Divide can weigh runs without allocating them.
// Invariant: unless it is overfull, a demand's least counts add up to at most eight, so one config can run every op of it.
// The savings are estimates, and only steer choices.

import (
	"math"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

const none = program.None

// demand is what a run of ops asks of the registers. Demands add up.
type demand struct {
	firstOp, endOp int32
	classes        [palette.Tiles]class
	count          int
	overfull       bool // no config can serve it
}

// class is the demand for one shape.
type class struct {
	shape program.ShapeID
	least uint8 // the registers that some op needs at once
	most  uint8 // beyond which registers save nothing
	freq  float64
	// saving[k] is the spill cost that a register saves when the shape has k already.
	saving [palette.Tiles]float64
}

func (d *demand) isEmpty() bool { return d.count == 0 && !d.overfull }

// classOf finds or adds a class. It returns nil if there are too many.
func (d *demand) classOf(shape program.ShapeID) *class {
	for i := range d.count {
		if d.classes[i].shape == shape {
			return &d.classes[i]
		}
	}
	if d.count == len(d.classes) {
		d.overfull = true
		return nil
	}
	d.count++
	d.classes[d.count-1] = class{shape: shape}
	return &d.classes[d.count-1]
}

func (d *demand) reset() { d.count, d.overfull = 0, false }

// add appends the demand of later ops.
func (d *demand) add(later *demand) {
	if later.isEmpty() {
		return
	}
	if d.isEmpty() {
		d.firstOp = later.firstOp
	}
	d.endOp, d.overfull = later.endOp, d.overfull || later.overfull
	for i := 0; i < later.count && !d.overfull; i++ {
		other := &later.classes[i]
		if c := d.classOf(other.shape); c != nil {
			c.least, c.most, c.freq = max(c.least, other.least), max(c.most, other.most), max(c.freq, other.freq)
			for k := range other.most {
				c.saving[k] += other.saving[k]
			}
		}
	}
	d.overfull = d.overfull || d.least() > palette.Tiles
}

func (d *demand) least() (regs int) {
	for i := range d.count {
		regs += int(d.classes[i].least)
	}
	return regs
}

// share gives each shape what it needs, and each further register to the shape that saves most by it.
// It returns the spill cost that remains.
func (d *demand) share() (regs [palette.Tiles]uint8, cost float64) {
	if d.overfull {
		return regs, math.Inf(1)
	}
	for i := range d.count {
		regs[i] = d.classes[i].least
	}
	for spare := palette.Tiles - d.least(); spare > 0; spare-- {
		winner := none
		for i := range d.count {
			if c := &d.classes[i]; regs[i] < c.most && (winner == none || c.saving[regs[i]] > d.classes[winner].saving[regs[winner]]) {
				winner = i
			}
		}
		if winner == none {
			break
		}
		regs[winner]++
	}
	for i := range d.count {
		for k := regs[i]; k < d.classes[i].most; k++ {
			cost += d.classes[i].saving[k]
		}
	}
	return regs, cost
}

func (d *demand) cost() float64 {
	_, cost := d.share()
	return cost
}

func (d *demand) region() decision.Region {
	region := decision.Region{FirstOp: d.firstOp, EndOp: d.endOp, BudgetCount: uint8(d.count)}
	regs, _ := d.share()
	for i := range d.count {
		region.Budgets[i] = decision.Budget{Shape: d.classes[i].shape, Regs: regs[i], Freq: d.classes[i].freq}
	}
	return region
}

// pressure counts the live values of each shape on a walk through a block.
type pressure struct {
	*decision.Plan
	active, through []int32 // by shape
	touched         []program.ShapeID
	total           int32
}

func (p *pressure) count(counts []int32, v program.Value, change int32) {
	shape := p.Values[v].Shape
	if change > 0 && !slices.Contains(p.touched[max(len(p.touched)-4, 0):], shape) {
		p.touched = scratch.Append(p.Memory, p.touched, shape)
	}
	// The lists of live values are samples, so a value may die that was never counted.
	change = max(change, -counts[shape])
	counts[shape], p.total = counts[shape]+change, p.total+change
}

func (p *pressure) enter(block *program.Block) {
	for _, shape := range p.touched {
		p.active[shape], p.through[shape] = 0, 0
	}
	p.touched, p.total = p.touched[:0], 0
	for _, v := range block.Active {
		p.count(p.active, v, 1)
	}
	for _, v := range block.Through {
		p.count(p.through, v, 1)
	}
	for _, phi := range block.Phis {
		p.count(p.active, phi.Def, 1)
	}
}

// step returns the demand of one op, and moves past it.
func (p *pressure) step(index int32, d *demand) {
	op, block := &p.Ops[index], &p.Blocks[p.Ops[index].Block]
	d.reset()
	d.firstOp, d.endOp = index, index+1
	after := p.OpPos(index) + 1
	for shape, least := range p.Needs(op) {
		// Registers that the op takes for a new value, a zero or a copy.
		taken := int32(0)
		if op.UseCount == 0 {
			taken = 1
		}
		for i, v := range op.Uses[:op.UseCount] {
			repeated := slices.Contains(op.Uses[:i], v)
			if op.Shapes[i] == shape && (p.Values[v].Kind == program.Zero || p.Values[v].Shape != shape || repeated) {
				taken++
			}
		}
		busy := p.active[shape] + taken
		c := d.classOf(shape)
		c.least, c.most, c.freq = least, uint8(min(max(busy+p.through[shape], int32(least)), palette.Tiles)), block.Freq
		// A value that is not read here can wait in memory for the whole loop.
		idle := (p.Costs.Load + p.Costs.Store) * block.Freq / 256
		for k := range int32(c.most) {
			if c.saving[k] = idle; k < busy {
				c.saving[k] += p.Costs.Load * block.Freq * max(float64(taken), 1.0/4)
			}
		}
	}
	for i, v := range op.Uses[:op.UseCount] {
		if p.Values[v].Kind != program.Zero && !slices.Contains(op.Uses[:i], v) && !p.IsLive(v, after) {
			p.count(p.active, v, -1)
		}
	}
	if op.Def != none && len(p.Values[op.Def].Reads) > 0 {
		p.count(p.active, op.Def, 1)
	}
}
