package reason

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/plan"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/mir"
)

// calls finds the call to blame for a step. A call is the index of a Wipe op, or none.
type calls struct {
	p            *plan.Plan
	all          []int32
	beforeConfig []int32                 // by config: a call that leads to it
	firstAcross  map[program.Value]int32 // the first call in the life of a value
	descriptions map[int32]string
}

func findCalls(p *plan.Plan) *calls {
	c := &calls{
		p: p, beforeConfig: slices.Repeat([]int32{none}, len(p.Configs)),
		firstAcross: map[program.Value]int32{}, descriptions: map[int32]string{none: "a call"},
	}
	for op := range int32(len(p.Ops)) {
		if p.Ops[op].Kind == program.Wipe {
			c.all = append(c.all, op)
		}
	}
	entering := slices.Repeat([]int32{none}, len(p.Blocks))
	for range 2 { // the second round follows the back edges
		for b := range int32(len(p.Blocks)) {
			leaving := c.follow(b, entering[b])
			for _, e := range p.Blocks[b].Succs {
				if call := c.follow(p.EdgeNode(e), leaving); call != none {
					entering[p.Edges[e].To] = call
				}
			}
		}
	}
	return c
}

// follow carries the last call through a node, as far as the next config.
func (c *calls) follow(n plan.Node, call int32) int32 {
	var op, end int32
	if c.p.EdgeOf(n) == nil {
		op, end = c.p.Blocks[n].FirstOp, c.p.Blocks[n].EndOp
	}
	advance := func(to int32) {
		for ; op < end && c.p.Ops[op].At < to; op++ {
			if c.p.Ops[op].Kind == program.Wipe {
				call = op
			}
		}
	}
	for _, step := range c.p.Code[n] {
		if step.Kind == plan.Configure {
			advance(step.At)
			c.beforeConfig[step.Op], call = call, none
		}
	}
	advance(math.MaxInt32)
	return call
}

// across returns a call that the value of a step is live across: the next one for a spill, or else the last one.
func (c *calls) across(n plan.Node, step *plan.Step) int32 {
	block := c.p.BlockOf(n)
	nearest, _ := slices.BinarySearchFunc(c.all, step.At, func(call, at int32) int {
		return cmp.Or(cmp.Compare(c.p.Ops[call].Block, block), cmp.Compare(c.p.Ops[call].At, at))
	})
	if step.Kind != plan.Spill {
		nearest--
	}
	if 0 <= nearest && nearest < len(c.all) && c.p.IsLive(step.Value, c.p.OpPos(c.all[nearest])) {
		return c.all[nearest]
	}
	if _, known := c.firstAcross[step.Value]; !known {
		c.firstAcross[step.Value] = c.firstIn(c.p.Values[step.Value].Ranges)
	}
	return c.firstAcross[step.Value]
}

func (c *calls) firstIn(ranges []program.Range) int32 {
	for _, r := range ranges {
		i, _ := slices.BinarySearchFunc(c.all, r.From, func(call int32, at program.Pos) int { return cmp.Compare(c.p.OpPos(call), at) })
		if i < len(c.all) && c.p.OpPos(c.all[i]) < r.To {
			return c.all[i]
		}
	}
	return none
}

func (c *calls) describe(call int32) string {
	if c.descriptions[call] == "" {
		op := &c.p.Ops[call]
		c.descriptions[call] = "an edge that can hold no code"
		if i := slices.IndexFunc(c.p.Instrs(op.Block)[op.At:op.Aux], wipes); i >= 0 {
			c.descriptions[call] = Call(c.p.Func, &c.p.Instrs(op.Block)[int(op.At)+i])
		}
	}
	return c.descriptions[call]
}

func wipes(in mir.Instr) bool {
	return in.Kind == mir.Call || in.Kind == mir.Escape || in.Kind.IsTile() && !in.IsPseudo()
}

// Call describes an instruction that takes the tile unit, such as "call to f".
func Call(f *mir.Function, in *mir.Instr) string {
	switch opcode := in.Opcode(); {
	case in.Kind.IsTile():
		return "code on fixed tile registers"
	case strings.HasPrefix(opcode, "INLINEASM"):
		return "inline assembly"
	case !strings.HasPrefix(opcode, "CALL"):
		return "call by " + opcode
	}
	for _, operand := range f.ReadOperands(nil, in) {
		if text := in.Text(operand); strings.ContainsAny(text, "@&") {
			return "call to " + strings.Trim(text[strings.IndexAny(text, "@&")+1:], `"`)
		}
	}
	return "indirect call"
}
