package decision

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/palette"
)

// Verify checks what each stage promises the next:
//
//   - Regions are in order, cover every op that needs a register, and give it enough of them out of eight.
//   - Steps are in order, each dot product and read runs once, and a dot product has three registers.
//   - No AMX instruction stands where the function must keep off the tile unit.
//   - A complete plan has no Prepare, and its cold steps follow a guard.
func (p *Plan) Verify() error {
	if p.Stage >= Segmented {
		if err := p.verifyRegions(); err != nil {
			return err
		}
	}
	for n := Node(0); p.Stage >= Allocated && int(n) < len(p.Code); n++ {
		if err := p.verifySteps(n); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) broken(format string, args ...any) error {
	return fmt.Errorf("the %s plan of %s is broken: %s", stageNames[p.Stage], p.Func.Name, fmt.Sprintf(format, args...))
}

func (p *Plan) verifyRegions() error {
	regions := p.Regions
	for i := range regions {
		total := 0
		for _, budget := range regions[i].Budgets[:regions[i].BudgetCount] {
			total += int(budget.Regs)
		}
		if total > palette.Tiles || i > 0 && regions[i].FirstOp < regions[i-1].EndOp {
			return p.broken("region %d has more than %d registers, or overlaps the one before", i, palette.Tiles)
		}
	}
	for op := range int32(len(p.Ops)) {
		for len(regions) > 0 && regions[0].EndOp <= op {
			regions = regions[1:]
		}
		for shape, count := range p.Needs(&p.Ops[op]) {
			if len(regions) == 0 || regions[0].FirstOp > op || regions[0].RegsFor(shape) < count {
				return p.broken("op %d lacks registers of %s", op, p.ShapeName(p.Shapes[shape]))
			}
		}
	}
	return nil
}

func (p *Plan) verifySteps(n Node) error {
	steps, edge, where := p.Code[n], p.EdgeOf(n), p.Func.BlockName(p.Blocks[p.BlockOf(n)].ID)
	uses := 0
	for i := range steps {
		step := &steps[i]
		reads, _ := p.Effect(step)
		switch {
		case i > 0 && step.At < steps[i-1].At:
			return p.broken("the steps of %s are out of order", where)
		case step.Cold && (i == 0 || !steps[i-1].Cold && steps[i-1].Kind != Guard):
			return p.broken("a cold step of %s has no guard", where)
		case step.Kind == Prepare && p.Stage == Complete:
			return p.broken("%s still asks for a shape", where)
		case edge != nil && edge.Idle && step.Kind != ClearSlot && step.Kind != CopySlot:
			return p.broken("an edge from %s uses the tile unit, and must not", where)
		case step.Kind == Run && reads.Len() != int(p.Ops[step.Op].UseCount):
			return p.broken("op %d reads one register twice", step.Op)
		case step.Kind == Run && p.Ops[step.Op].UseCount > 0:
			uses++
		}
	}
	if edge != nil {
		return nil
	}
	for _, op := range p.Ops[p.Blocks[n].FirstOp:p.Blocks[n].EndOp] {
		if op.Kind == program.Dot || op.Kind == program.Read {
			uses--
		}
	}
	if uses != 0 {
		return p.broken("%s does not run each dot product and store once", where)
	}
	return nil
}
