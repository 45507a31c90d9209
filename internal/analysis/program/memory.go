package program

// Each class of memory has its states numbered as SSA would number a variable. If a point has the version of
// a load that dominates it, nothing wrote that class in between, so the load would read the same bytes again.

import (
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
	"github.com/tilecfg/tilecfg/tileir"
)

// memoryVersions are the versions of one class. Within a block, 0 stands at first for the version that it starts with.
type memoryVersions struct {
	beforeOp []int32
	atEnd    []int32 // by block
}

// repeatability is worked out on first use: code without spills never asks.
type repeatability struct {
	classes [tileir.MaxMemoryClasses]memoryVersions
	// versions points into classes for each load that may be done again.
	versions []*memoryVersions
	// always marks the loads that can be repeated wherever they are live.
	always []bool
}

// CanRepeatBefore reports whether v is a load that would read the same bytes again before an op.
func (p *Program) CanRepeatBefore(v Value, op int32) bool {
	m := p.versionsOf(v)
	return m != nil && m.beforeOp[op] == m.beforeOp[p.Values[v].Op]
}

// CanRepeatAfter is CanRepeatBefore for the end of a block.
func (p *Program) CanRepeatAfter(v Value, b int32) bool {
	m := p.versionsOf(v)
	return m != nil && m.atEnd[b] == m.beforeOp[p.Values[v].Op]
}

// NeedsNoSlot reports whether v can be made again wherever it is live.
func (p *Program) NeedsNoSlot(v Value) bool {
	return p.Values[v].Kind == Zero || p.versionsOf(v) != nil && p.memory.always[v]
}

func (p *Program) versionsOf(v Value) *memoryVersions {
	if p.Values[v].Kind != Loaded {
		return nil
	}
	if p.memory == nil {
		p.findRepeatableLoads()
	}
	return p.memory.versions[v]
}

func (p *Program) findRepeatableLoads() {
	m := &scratch.Make[repeatability](p.Memory, 1)[0]
	m.versions, m.always = scratch.Make[*memoryVersions](p.Memory, len(p.Values)), scratch.Make[bool](p.Memory, len(p.Values))
	p.memory = m
	for i := range p.Ops {
		op := &p.Ops[i]
		if op.Kind != Load {
			continue
		}
		if in := &p.Instrs(op.Block)[op.At]; in.Effects&tileir.Once == 0 {
			if m.classes[in.Reads].atEnd == nil {
				m.classes[in.Reads] = p.numberMemory(in.Reads)
			}
			m.versions[op.Def], m.always[op.Def] = &m.classes[in.Reads], true
		}
	}
	p.eachRead(func(v Value, read Use) {
		if block := &p.Blocks[read.Block]; read.Phi != None {
			m.always[v] = m.always[v] && p.CanRepeatAfter(v, read.Block)
		} else {
			m.always[v] = m.always[v] && p.CanRepeatBefore(v, block.FirstOp+int32(read.At-block.Start-2)/2)
		}
	})
}

func (p *Program) numberMemory(class tileir.MemoryClass) memoryVersions {
	m := memoryVersions{scratch.Make[int32](p.Memory, len(p.Ops)), scratch.Make[int32](p.Memory, len(p.Blocks))}
	next := int32(0)
	writers := scratch.Make[int32](p.Memory, len(p.Blocks)+1) // counts the blocks before each that write
	for b := range int32(len(p.Blocks)) {
		block, instrs := &p.Blocks[b], p.Instrs(b)
		version, scanned := int32(0), int32(0)
		scanTo := func(end int32) {
			for ; scanned < end; scanned++ {
				if instrs[scanned].Changes()>>class&1 != 0 {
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
		m.atEnd[b], writers[b+1] = version, writers[b]+min(version, 1)
	}
	for b := range int32(len(p.Blocks)) {
		block := &p.Blocks[b]
		entry, differ := int32(0), false
		for _, e := range block.Preds {
			edge := &p.Edges[e]
			if edge.IsBack() {
				loop := p.Loops[block.Loop]
				differ = differ || writers[loop.End] != writers[loop.First] || !p.Dominates(b, edge.From)
				continue
			}
			differ, entry = differ || entry != 0 && entry != m.atEnd[edge.From], m.atEnd[edge.From]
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
	return m
}
