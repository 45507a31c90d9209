package unroll

import (
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

// Loops says which loops of a function may be unrolled, and at what cost.
type Loops struct {
	Nest *graph.Nest

	f      *llvmir.Function
	blocks []blockFacts
	callee llvmir.Function // only its header
}

type blockFacts struct {
	known         bool
	unique        bool // it must not be copied
	declaresScope bool
	size          int // 0 until Size has counted
}

// Find returns the loops of a function, which must leave no name implicit and shadow no type.
func Find(f *llvmir.Function) (*Loops, error) {
	nest, err := f.Graph.Nest()
	return &Loops{Nest: nest, f: f, blocks: make([]blockFacts, len(f.Blocks))}, err
}

// Blocks returns the blocks of a loop, its header first.
func (l *Loops) Blocks(loop int32) []graph.Node {
	return l.Nest.Order[l.Nest.Loops[loop].First:l.Nest.Loops[loop].End]
}

// Contains reports whether a block is in a loop.
func (l *Loops) Contains(loop int32, block graph.Node) bool {
	return l.Nest.Loops[loop].First <= l.Nest.Index[block] && l.Nest.Index[block] < l.Nest.Loops[loop].End
}

// MayUnroll reports whether a loop can be copied, and neither its function nor its metadata forbids that.
func (l *Loops) MayUnroll(loop int32) bool {
	f, blocks := l.f, l.Blocks(loop)
	for _, attribute := range [...]string{"optsize", "minsize", "optnone"} {
		if _, has := f.Attribute(f.Attributes(), attribute); has {
			return false
		}
	}
	return !slices.ContainsFunc(blocks, func(block graph.Node) bool {
		isLatch := slices.Contains(f.Graph.Succs(block), blocks[0])
		return !f.Graph.Dominates(blocks[0], block) || l.block(block).unique || isLatch && l.forbidsUnrolling(block)
	})
}

// Tail returns the only block to which a loop leaves, if that can be copied with the loop, or else llvmir.None.
func (l *Loops) Tail(loop int32) graph.Node {
	tail := graph.Node(none)
	for _, block := range l.Blocks(loop) {
		for _, to := range l.f.Graph.Succs(block) {
			switch {
			case l.Contains(loop, to):
			case tail != none && tail != to:
				return none
			default:
				tail = to
			}
		}
	}
	parent := l.Nest.Loops[loop].Parent
	if tail == none || l.Nest.LoopOf[tail] != parent || parent != none && l.Blocks(parent)[0] == tail || l.block(tail).unique {
		return none
	}
	return tail
}

// forbidsUnrolling reads the metadata of a latch. LLVM marks a loop that it has unrolled by a pragma as the user
// marks one that is not to be unrolled. Either way the user has chosen the factor.
func (l *Loops) forbidsUnrolling(latch graph.Node) bool {
	f := l.f
	node := f.Attachment(&f.Instrs[f.Terminator(latch)], "!llvm.loop")
	for operand := range strings.FieldsFuncSeq(node, func(c rune) bool { return strings.ContainsRune("{}, \t\r\n", c) }) {
		if span, numbered := f.Module.Metadata(operand); numbered {
			operand = f.Module.Text(span)
		}
		for _, hint := range [...]string{`"llvm.loop.unroll.disable"`, `"llvm.loop.unroll.count"`, `"llvm.loop.disable_nonforced"`} {
			if strings.Contains(operand, hint) {
				return true
			}
		}
	}
	return false
}

func (l *Loops) block(block graph.Node) *blockFacts {
	f, facts := l.f, &l.blocks[block]
	if facts.known {
		return facts
	}
	facts.known = true
	// A block whose address is jumped to cannot be redirected, and an invoke would need its landing pad copied.
	facts.unique = slices.ContainsFunc(f.Graph.Preds(block), func(pred graph.Node) bool { return !l.endsIn(pred, "br", "switch", "invoke") }) ||
		!l.endsIn(block, "br", "switch", "ret")
	for i := f.Blocks[block].First; i < f.Blocks[block].End; i++ {
		in := &f.Instrs[i]
		if in.Op == llvmir.Phi || f.IsDebugInfo(in) {
			continue
		}
		facts.unique = facts.unique || in.Op == llvmir.Pad || l.hasUniqueOperand(in)
		if site, isCall := f.CallSite(in); isCall {
			facts.unique = facts.unique || l.isUniqueCall(site)
			facts.declaresScope = facts.declaresScope || site.Name == llvmir.ScopeDeclaration
		}
	}
	return facts
}

func (l *Loops) endsIn(block graph.Node, keywords ...string) bool {
	return slices.Contains(keywords, l.f.Text(l.f.Instrs[l.f.Terminator(block)].Keyword))
}

// hasUniqueOperand finds tokens, which no phi can merge, and the addresses of blocks.
func (l *Loops) hasUniqueOperand(in *llvmir.Instr) bool {
	for at := in.Operands.First; at < in.Operands.End; at++ {
		if word := l.f.Text(at); word == "token" || word == "blockaddress" {
			return true
		}
	}
	return false
}

// isUniqueCall counts all assembly, which may define a symbol.
func (l *Loops) isUniqueCall(site llvmir.CallSite) bool {
	if _, isTileIntrinsic := llvmir.FindIntrinsic(site.Name); isTileIntrinsic {
		return false
	}
	module := l.f.Module
	index, isDeclared := module.FindFunction(site.Name)
	if site.Asm || isDeclared && module.ReadHeader(module.Functions[index], &l.callee) != nil {
		return true
	}
	for _, attribute := range [...]string{"noduplicate", "convergent", "returns_twice"} {
		_, has := l.f.Attribute(site.Attributes, attribute)
		if !has && isDeclared {
			_, has = l.callee.Attribute(l.callee.Attributes(), attribute)
		}
		if has {
			return true
		}
	}
	return false
}
