package reason

import (
	"cmp"
	"math"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/decision"
	"github.com/tilecfg/tilecfg/internal/analysis/program"
	"github.com/tilecfg/tilecfg/tileir"
)

// calls finds the call to blame for a step. A call is the index of a Wipe op, or none.
type calls struct {
	p            *decision.Plan
	terms        Terms
	all          []int32
	beforeConfig []int32                 // by config: a call that leads to it
	firstAcross  map[program.Value]int32 // the first call in the life of a value
	blames       map[int32]Why
}

func findCalls(p *decision.Plan, terms Terms) *calls {
	c := &calls{
		p: p, terms: terms, beforeConfig: slices.Repeat([]int32{none}, len(p.Configs)),
		firstAcross: map[program.Value]int32{}, blames: map[int32]Why{none: {Cause: decision.Call, Words: "a call"}},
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
func (c *calls) follow(n decision.Node, call int32) int32 {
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
		if step.Kind == decision.Configure {
			advance(step.At)
			c.beforeConfig[step.Config], call = call, none
		}
	}
	advance(math.MaxInt32)
	return call
}

// across returns a call that the value of a step is live across: the next one for a spill, or else the last one.
func (c *calls) across(n decision.Node, step *decision.Step) int32 {
	block := c.p.BlockOf(n)
	nearest, _ := slices.BinarySearchFunc(c.all, step.At, func(call, at int32) int {
		return cmp.Or(cmp.Compare(c.p.Ops[call].Block, block), cmp.Compare(c.p.Ops[call].At, at))
	})
	if step.Kind != decision.Spill {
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

func (c *calls) blame(call int32) Why {
	why, known := c.blames[call]
	if known {
		return why
	}
	op := &c.p.Ops[call]
	why = Why{Cause: decision.Call, Words: "an edge that can hold no code"}
	if i := slices.IndexFunc(c.p.Instrs(op.Block)[op.At:op.After], func(in tileir.Instr) bool { return in.LosesTiles() }); i >= 0 {
		at := c.p.Position(op.Block, op.At+int32(i))
		why.Words, why.Call = c.terms.Describe(at), &at
	}
	c.blames[call] = why
	return why
}
