package program

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/mir"
)

// memoryVersions numbers the states of memory as SSA would. If a point has the
// version of a load that dominates it, nothing was written in between.
type memoryVersions struct {
	beforeOp []int32
	atEnd    []int32 // by block
	// repeatable marks the loads whose address can be computed again, and
	// always those that can be repeated wherever they are live.
	repeatable, always []bool
}

// CanRepeatBefore reports whether v is a load that would read the same bytes again before an op.
func (p *Program) CanRepeatBefore(v Value, op int32) bool {
	return p.Values[v].Kind == Loaded && p.versions().repeatable[v] && p.memory.beforeOp[op] == p.memory.beforeOp[p.Values[v].Op]
}

// CanRepeatAfter is CanRepeatBefore for the end of a block.
func (p *Program) CanRepeatAfter(v Value, b int32) bool {
	return p.Values[v].Kind == Loaded && p.versions().repeatable[v] && p.memory.atEnd[b] == p.memory.beforeOp[p.Values[v].Op]
}

// NeedsNoSlot reports whether v can be made again wherever it is live.
func (p *Program) NeedsNoSlot(v Value) bool {
	return p.Values[v].Kind == Zero || p.Values[v].Kind == Loaded && p.versions().always[v]
}

// versions works on first use: code without spills never asks.
func (p *Program) versions() *memoryVersions {
	if p.memory == nil {
		p.memory = &memoryVersions{
			beforeOp: make([]int32, len(p.Ops)), atEnd: make([]int32, len(p.Blocks)),
			repeatable: make([]bool, len(p.Values)),
		}
		p.numberMemory()
		p.findRepeatableLoads()
	}
	return p.memory
}

func (p *Program) numberMemory() {
	m := p.memory
	// First number the states within each block: 0 is the one it starts with.
	next := int32(0)
	unquiet := make([]int32, len(p.Blocks)+1) // counts the blocks before each that write
	for b := range int32(len(p.Blocks)) {
		block, instrs := &p.Blocks[b], p.Instrs(b)
		version, scanned := int32(0), int32(0)
		scanTo := func(end int32) {
			for ; scanned < end; scanned++ {
				if instrs[scanned].MayWriteMemory() {
					next++
					version, scanned = next, end
					break
				}
			}
		}
		for op := block.FirstOp; op < block.EndOp; op++ {
			scanTo(p.Ops[op].At)
			m.beforeOp[op] = version
		}
		scanTo(int32(len(instrs)))
		m.atEnd[b], unquiet[b+1] = version, unquiet[b]+min(version, 1)
	}
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		entry, differ := int32(0), false
		for _, e := range block.Preds {
			if edge := &p.Edges[e]; !edge.IsBack() {
				differ, entry = differ || entry != 0 && entry != m.atEnd[edge.From], m.atEnd[edge.From]
			} else {
				loop := p.Loops[block.Loop]
				differ = differ || unquiet[loop.End] != unquiet[loop.First] || !p.Graph.Dominates(block.ID, p.Blocks[edge.From].ID)
			}
		}
		if differ || b == 0 {
			next++
			entry = next
		}
		for op := block.FirstOp; op < block.EndOp && m.beforeOp[op] == 0; op++ {
			m.beforeOp[op] = entry
		}
		if m.atEnd[b] == 0 {
			m.atEnd[b] = entry
		}
	}
}

func (p *Program) findRepeatableLoads() {
	m := p.memory
	for i := range p.Ops {
		if op := &p.Ops[i]; op.Kind == Load {
			in := &p.Instrs(op.Block)[op.At]
			m.repeatable[op.Def] = !strings.Contains(p.Func.Suffix(in), "volatile") &&
				!slices.ContainsFunc(p.Func.Operands(in), func(o mir.Operand) bool { return o.Kind == mir.Physical || o.IsUndef() })
		}
	}
	m.always = slices.Clone(m.repeatable)
	p.eachRead(func(v Value, read Use) {
		if block := &p.Blocks[read.Block]; read.Phi != None {
			m.always[v] = m.always[v] && p.CanRepeatAfter(v, read.Block)
		} else {
			m.always[v] = m.always[v] && p.CanRepeatBefore(v, block.FirstOp+int32(read.At-block.Start-2)/2)
		}
	})
}
