package unroll

import (
	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Size counts the instructions of some blocks, without phis and debug info.
func (l *Loops) Size(blocks ...graph.Node) (size int) {
	for _, block := range blocks {
		facts := &l.blocks[block]
		if facts.size == 0 {
			for i := l.f.Blocks[block].First; i < l.f.Blocks[block].End; i++ {
				if in := &l.f.Instrs[i]; in.Op != llvmir.Phi && !l.f.IsDebugInfo(in) {
					facts.size++
				}
			}
		}
		size += facts.size
	}
	return size
}

// FitsIn reports whether the Size of the function is at most some limit.
func (l *Loops) FitsIn(limit int) bool {
	if len(l.f.Instrs) <= limit {
		return true
	}
	for block := graph.Node(0); int(block) < len(l.blocks) && limit >= 0; block++ {
		limit -= l.Size(block)
	}
	return limit >= 0
}

// Growth returns the Size that some requests add to a loop, or to the function if that is llvmir.None.
func (l *Loops) Growth(requests []Request, within int32) (growth int) {
	isInside := func(inner, outer int32) bool {
		return outer == none || inner != outer && l.Contains(outer, l.Blocks(inner)[0])
	}
	for _, r := range requests {
		if !isInside(r.Loop, within) {
			continue
		}
		size := l.Size(l.Blocks(r.Loop)...)
		if r.WithTail {
			size += l.Size(l.Tail(r.Loop))
		}
		size *= int(r.Factor - 1)
		// Those around this loop copy what it has gained, too.
		for _, outer := range requests {
			if isInside(r.Loop, outer.Loop) && isInside(outer.Loop, within) {
				size *= int(outer.Factor)
			}
		}
		growth += size
	}
	return growth
}
