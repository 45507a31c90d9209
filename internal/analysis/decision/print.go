package decision

import (
	"fmt"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/program"
)

var (
	stageNames = [...]string{Analysed: "analysed", Segmented: "segmented", Divided: "divided", Allocated: "allocated", Complete: "complete"}
	opNames    = [...]string{program.Load: "load", program.Dot: "dot", program.Read: "read", program.Put: "put", program.Get: "get", program.Wipe: "wipe", program.Stop: "stop"}
	stepNames  = [...]string{
		Run: "run", Zero: "zero", Repeat: "repeat", Reload: "reload", Spill: "spill", ClearSlot: "clear-slot", CopySlot: "copy-slot",
		Wipe: "wipe", Stop: "stop", Guard: "guard", Configure: "configure", Prepare: "prepare",
	}
)

// String lists the regions, and the ops of each block or, once there are registers, its steps.
func (p *Plan) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "plan of %s, %s\n", p.Func.Name, stageNames[p.Stage])
	for _, region := range p.Regions {
		fmt.Fprintf(&text, "region of ops %d to %d:", region.FirstOp, region.EndOp-1)
		for _, budget := range region.Budgets[:region.BudgetCount] {
			fmt.Fprintf(&text, " %d of %s", budget.Regs, p.ShapeName(p.Shapes[budget.Shape]))
		}
		text.WriteByte('\n')
	}
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		fmt.Fprintf(&text, "%s, frequency %.3g:\n", p.Func.BlockName(block.ID), block.Freq)
		for op := block.FirstOp; p.Stage < Allocated && op < block.EndOp; op++ {
			fmt.Fprintf(&text, "  op %d: %s\n", op, p.spellOp(&p.Ops[op]))
		}
		p.printSteps(&text, b, "  ")
		for _, e := range block.Succs {
			if n := p.EdgeNode(e); len(p.Code[n]) > 0 {
				fmt.Fprintf(&text, "  to %s:\n", p.Func.BlockName(p.Blocks[p.Edges[e].To].ID))
				p.printSteps(&text, n, "    ")
			}
		}
	}
	return text.String()
}

func (p *Plan) spellOp(op *program.Op) string {
	text := opNames[op.Kind]
	for _, v := range op.Uses[:op.UseCount] {
		text += " " + p.ValueName(v)
	}
	if op.Def != none {
		return p.ValueName(op.Def) + " = " + text
	}
	return text
}

func (p *Plan) printSteps(text *strings.Builder, n Node, indent string) {
	for i := range p.Code[n] {
		step := &p.Code[n][i]
		text.WriteString(indent)
		if step.Cold {
			text.WriteString("? ")
		}
		text.WriteString(stepNames[step.Kind])
		switch step.Kind {
		case Run:
			fmt.Fprintf(text, " %s", p.spellOp(&p.Ops[step.Op]))
		case Zero, Repeat, Reload, Spill, ClearSlot, CopySlot:
			fmt.Fprintf(text, " %s", p.ValueName(step.Value))
		case Configure:
			config := &p.Configs[step.Config]
			for r := range config.Writes.All() {
				fmt.Fprintf(text, " tmm%d=%s", r, p.ShapeName(config.Shapes[r]))
			}
		}
		if reads, writes := p.Effect(step); writes != AllRegs {
			for r := range (reads | writes).All() {
				fmt.Fprintf(text, " tmm%d", r)
			}
		}
		text.WriteByte('\n')
	}
}
