package regalloc

// Invariants: no tile is in a register at the start or the end of a region, and under one config a register has one shape.

import (
	"slices"

	"github.com/tilecfg/tilecfg/plan"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/palette"
)

// Fast allocates a plan that fastpreconfig.Run has prepared, and completes it.
//
// It walks each config's instructions backwards, so it meets the uses of a value
// before its definition, and knows by then whether the value must be stored.
func Fast(handle *plan.Plan) error {
	p, err := decision.Advance(handle, decision.Segmented, decision.Complete)
	if err != nil {
		return err
	}
	a := scratch.New(p.Memory, fast{Plan: p, reloaded: scratch.Make[decision.Cause](p.Memory, len(p.Values))})
	a.steps = scratch.Reserve[decision.Step](p.Memory, 2*len(p.Ops)+len(p.Regions))
	p.Configs = scratch.Reserve[decision.Config](p.Memory, len(p.Regions)+len(p.Regions)/4)
	a.resolvePhis()
	regions := p.Regions
	for b := len(p.Blocks) - 1; b >= 0; b-- {
		for ; len(regions) > 0 && regions[len(regions)-1].FirstOp >= p.Blocks[b].FirstOp; regions = regions[:len(regions)-1] {
			a.allocate(&regions[len(regions)-1])
		}
		a.addIdleSteps(&p.Blocks[b])
		p.Code[b] = a.take()
		slices.Reverse(p.Code[b])
	}
	return nil
}

type fast struct {
	*decision.Plan
	code
	reloaded []decision.Cause // by value: why some use reads its slot

	regs     decision.Registers // the values that the instructions below expect
	shapes   [palette.Tiles]program.ShapeID
	shaped   decision.RegSet // the registers that have a shape under this config
	promised int             // how many of the others the budgets still lay claim to
	region   *decision.Region
	op       int32
}

// addIdleSteps adds the steps of the Idle ops, which come before all others in their block.
func (a *fast) addIdleSteps(block *program.Block) {
	for op := block.EndOp - 1; block.Idle && op >= block.FirstOp; op-- {
		if a.Ops[op].Idle {
			step := a.IdleStep(op)
			a.reloaded[step.Value] = decision.BlockEnd
			a.steps = scratch.Append(a.Memory, a.steps, step)
		}
	}
}

func (a *fast) add(step decision.Step) {
	step.At, step.Op = a.Ops[a.op].At, a.op
	a.steps = scratch.Append(a.Memory, a.steps, step)
}

func (a *fast) load(v program.Value, r decision.Reg, why decision.Cause) {
	a.reloaded[v] = why
	step := a.FetchStep(v, r, false, why)
	step.Shape, step.Fit = a.shapes[r], uint8(a.regsOf(a.shapes[r]).Len())
	a.add(step)
}

func (a *fast) allocate(region *decision.Region) {
	a.region, a.regs, a.shaped, a.promised = region, decision.Registers{}, 0, 0
	for _, budget := range region.Budgets[:region.BudgetCount] {
		a.promised += int(budget.Regs)
	}
	for a.op = region.EndOp - 1; a.op >= region.FirstOp; a.op-- {
		a.visit(&a.Ops[a.op])
	}
	a.op = region.FirstOp
	config := decision.Config{Writes: a.shaped, Why: region.Why}
	for r := range a.shaped.All() {
		config.Shapes[r] = a.Shapes[a.shapes[r]]
		for _, d := range config.Shapes[r] {
			if block := a.Ops[a.op].Block; !d.IsConstant() && a.Dim(d).Block == block && (config.Dim == 0 || a.Dim(d).At > a.Dim(config.Dim).At) {
				config.Dim = d
			}
		}
	}
	for r := range a.regs.Used.All() {
		if v := a.regs.Values[r]; a.Values[v].Block != a.Ops[a.op].Block || a.Values[v].Op == none {
			a.load(v, r, decision.BlockEnd)
		} else if region.Why == decision.Call {
			a.load(v, r, decision.Call)
		} else {
			a.load(v, r, decision.Reconfigure)
		}
	}
	a.steps = scratch.Append(a.Memory, a.steps, decision.Step{Kind: decision.Configure, At: a.Ops[a.op].At, Op: none, Config: int32(len(a.Configs))})
	a.Configs = scratch.Append(a.Memory, a.Configs, config)
}

// visit adds an op's steps, last first.
func (a *fast) visit(op *program.Op) {
	var result decision.Reg
	var srcs [3]decision.Reg
	var locked decision.RegSet
	if op.Def != none {
		var wanted bool
		if result, wanted = a.regs.Find(op.Def); !wanted {
			result = a.pick(a.Values[op.Def].Shape, 0)
		}
		a.regs.Free(result)
		locked = decision.Only(result)
	}
	// An operand that cannot simply wait in its register is loaded just before the op.
	var fresh [3]decision.Cause
	for i, v := range op.Uses[:op.UseCount] {
		r, waits := a.regs.Find(v)
		isAccumulator := op.Kind == program.Dot && i == 0
		switch {
		case a.Values[v].Kind == program.Zero || op.Shapes[i] != a.Values[v].Shape:
			fresh[i] = decision.Undefined
		case waits && isAccumulator:
			fresh[i] = decision.StillLive
		case waits && locked.Has(r):
			fresh[i] = decision.SameOperand
		}
		if isAccumulator {
			r = result
		} else if !waits || fresh[i] != decision.NoCause {
			r = a.pick(op.Shapes[i], locked)
		}
		if srcs[i], locked = r, locked|decision.Only(r); fresh[i] == decision.NoCause {
			a.regs.Set(r, v, false)
		}
	}
	if op.Def != none && a.reloaded[op.Def] != decision.NoCause {
		spill := a.SpillStep(op.Def, result, a.reloaded[op.Def])
		spill.Fit = uint8(a.regsOf(spill.Shape).Len())
		a.add(spill)
	}
	a.add(a.RunStep(a.op, result, srcs))
	for i, why := range fresh {
		if why != decision.NoCause {
			a.load(op.Uses[i], srcs[i], why)
		}
	}
}

func (a *fast) regsOf(shape program.ShapeID) (regs decision.RegSet) {
	for r := range a.shaped.All() {
		if a.shapes[r] == shape {
			regs |= decision.Only(r)
		}
	}
	return regs
}

// pick returns an empty register of a shape. It gives the shape one more if the other budgets allow.
func (a *fast) pick(shape program.ShapeID, locked decision.RegSet) decision.Reg {
	own := a.regsOf(shape)
	if free := own &^ a.regs.Used &^ locked; free != 0 {
		return free.First()
	}
	owed := slices.ContainsFunc(a.region.Budgets[:a.region.BudgetCount], func(b decision.Budget) bool { return b.Shape == shape && int(b.Regs) > own.Len() })
	if unshaped := ^a.shaped; owed || unshaped.Len() > a.promised {
		if owed {
			a.promised--
		}
		r := unshaped.First()
		a.shapes[r], a.shaped = shape, a.shaped|decision.Only(r)
		return r
	}
	// The value that is defined earliest would block its register longest.
	victim := (own &^ locked).First()
	for r := range (own &^ locked).All() {
		if a.DefPos(a.regs.Values[r]) < a.DefPos(a.regs.Values[victim]) {
			victim = r
		}
	}
	a.load(a.regs.Values[victim], victim, decision.Pressure)
	a.regs.Free(victim)
	return victim
}

// resolvePhis moves phi inputs from slot to slot on the edges, where they do not share one already.
func (a *fast) resolvePhis() {
	edges := scratch.New(a.Memory, fastEdges{fast: a})
	m := mover{Plan: a.Plan, policy: edges}
	for e := range int32(len(a.Edges)) {
		if edge := &a.Edges[e]; len(a.Blocks[edge.To].Phis) > 0 {
			edges.at, a.shaped = int32(len(a.Instrs(edge.From))), 0
			m.resolve(e, &decision.Registers{}, &decision.Registers{})
			a.Code[a.EdgeNode(e)] = a.take()
		}
	}
	for _, handover := range a.Handovers {
		a.reloaded[handover.Value] = decision.BlockEnd
	}
}

type fastEdges struct {
	*fast
	at int32
}

func (e *fastEdges) mayRepeat(program.Value, int32) bool { return false }

func (e *fastEdges) emit(step decision.Step) {
	if step.At = e.at; step.Kind == decision.Reload {
		e.reloaded[step.Value] = decision.BlockEnd
	}
	e.steps = scratch.Append(e.Memory, e.steps, step)
}

// scratch gives each shape a register, and starts a config when there is none or it is full.
func (e *fastEdges) scratch(shape program.ShapeID, _ decision.RegSet) decision.Reg {
	if own := e.regsOf(shape); own != 0 {
		return own.First()
	}
	if e.shaped == 0 || e.shaped == decision.AllRegs {
		e.emit(decision.Step{Kind: decision.Configure, Op: none, Config: int32(len(e.Configs))})
		e.Configs, e.shaped = scratch.Append(e.Memory, e.Configs, decision.Config{Why: decision.Join}), 0
	}
	r, config := (^e.shaped).First(), &e.Configs[len(e.Configs)-1]
	e.shapes[r], e.shaped = shape, e.shaped|decision.Only(r)
	config.Shapes[r], config.Writes = e.Shapes[shape], e.shaped
	return r
}
