package builder

import (
	"fmt"
	"strconv"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// verify finds the mistakes that show only in the whole function, and puts the inputs of phis on their edges.
// It returns nil after a mistake.
func (d *draft) verify(memory *scratch.Arena) *graph.Graph {
	d.checkSymbol(0, d.name)
	for id := range d.blocks {
		b := &d.blocks[id]
		if !b.ended() {
			d.failAt(b.call, "the block that is made here has no end", "end it with Jump, Branch or Return")
		}
		for i := range b.succs {
			b.succs[i].args = d.newArgs(len(d.blocks[b.succs[i].to].params))
		}
	}
	if d.err != nil {
		return nil
	}
	flow := d.flow(memory)
	for _, input := range d.inputs {
		d.connect(flow, input)
	}
	for id := range blockID(len(d.blocks)) {
		d.verifyBlock(flow, id)
	}
	if d.err != nil {
		return nil
	}
	return flow
}

func (d *draft) connect(flow *graph.Graph, input phiInput) {
	phi := d.defs[input.phi.Value]
	switch e := d.blocks[input.from].edgeTo(phi.block); {
	case e == nil:
		d.failAt(input.call, d.blockName(input.from)+" does not lead to the phi's block", "name the block that ends with the Jump or the Branch, as Block returns it just before that")
	case e.args[phi.param-1] != Arg{}:
		d.failAt(input.call, "the phi has an input from "+d.blockName(input.from)+" already", "give it one for each block that leads to it")
	default:
		e.args[phi.param-1] = input.value
		d.checkDefined(flow, input.value, input.from, input.call)
	}
}

func (d *draft) verifyBlock(flow *graph.Graph, id blockID) {
	b := &d.blocks[id]
	for i := range b.instrs {
		for _, arg := range b.instrs[i].args {
			d.checkDefined(flow, arg, id, b.instrs[i].call)
		}
	}
	for _, e := range b.succs {
		for i, arg := range e.args {
			if arg == (Arg{}) && d.err == nil {
				d.failAt(d.defs[d.blocks[e.to].params[i].Value].call, "the phi has no input from "+d.blockName(id), "give it one for each block that leads to it")
			}
		}
	}
}

// checkDefined need not look within a block, as a value cannot be named before it is made.
func (d *draft) checkDefined(flow *graph.Graph, arg Arg, in blockID, at callID) {
	if !arg.isVirtual() || !flow.Reachable(in) || d.err != nil {
		return
	}
	def := d.defs[arg.Value]
	if !flow.Reachable(def.block) || !flow.Dominates(def.block, in) {
		d.failAt(at, "the result of "+d.callName(def.call)+" is not computed on every path to here",
			"pass its variable to For if it is assigned in a loop, and else merge the paths with a phi")
	}
}

func (d *draft) callName(id callID) string {
	return fmt.Sprintf("%s on %v", d.calls[id].method, d.calls[id].place())
}

// nameOf returns a name that can stand in a sentence, or in a shape such as "(Min on line 7)x64".
func (d *draft) nameOf(arg Arg) string {
	switch arg.Kind {
	case Immediate:
		return strconv.FormatInt(arg.Value, 10)
	case virtualTile:
		return "the tile from " + d.callName(d.defs[arg.Value].call)
	}
	for i := range d.params {
		if d.params[i].result == arg {
			return fmt.Sprintf("(parameter %d)", i)
		}
	}
	return "(" + d.callName(d.defs[arg.Value].call) + ")"
}

func (d *draft) blockName(id blockID) string {
	if id == 0 {
		return "the entry block"
	}
	return fmt.Sprintf("block %d (%s)", id, d.callName(d.blocks[id].call))
}
