// Package verify checks that a transformed function of LLVM IR does what the original does.
// It reads both texts, and shares nothing with the transformations but the parser and the facts about memory.
package verify

import (
	"fmt"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/format/llvmir"
)

const none = llvmir.None

// Error is a failed check. The input is not to blame.
type Error struct {
	Transformation string
	Instr          string // in the new function; may be empty
	Cause          string
}

func (e *Error) Error() string {
	if e.Instr == "" {
		return fmt.Sprintf("after %s, %s", e.Transformation, e.Cause)
	}
	return fmt.Sprintf("after %s, %q %s", e.Transformation, e.Instr, e.Cause)
}

// pair is two versions of a function, with the part of the old one that each part of the new one stands for.
type pair struct {
	transformation string
	before, after  *llvmir.Function
	oldBlock       []graph.Node
	oldInstr       []int32
}

func (p *pair) fail(instr int32, cause string) error {
	err := &Error{Transformation: p.transformation, Cause: cause}
	if instr != none {
		err.Instr = p.after.Source(p.after.Instrs[instr].Range)
	}
	return err
}

func (p *pair) sameHeader() bool {
	header := func(f *llvmir.Function) string { return f.Source(llvmir.Range{End: f.Attributes().End}) }
	return header(p.before) == header(p.after)
}

// sameTokens reports whether new tokens stand for old ones. It calls use for each instruction that they name.
func (p *pair) sameTokens(was, now llvmir.Range, use func(instr int32)) bool {
	if was.End-was.First != now.End-now.First {
		return false
	}
	for offset := range was.End - was.First {
		old, wasLocal := local(p.before, was.First+offset)
		current, isLocal := local(p.after, now.First+offset)
		switch {
		case !wasLocal || !isLocal:
			if p.before.Text(was.First+offset) != p.after.Text(now.First+offset) || wasLocal != isLocal {
				return false
			}
		case current.Instr == none:
			if old.Instr != none || p.oldBlock[current.Block] != old.Block {
				return false
			}
		case old.Instr == none || p.oldInstr[current.Instr] != old.Instr:
			return false
		default:
			use(current.Instr)
		}
	}
	return true
}

// local returns the block or the instruction that a token names.
func local(f *llvmir.Function, token int32) (definition llvmir.Definition, ok bool) {
	if f.Tokens[token].Kind != llvmir.Local || token >= 4 && f.Tokens[token-1].Kind == ',' && f.Text(token-4) == "blockaddress" {
		return definition, false
	}
	definition, ok = f.Lookup(f.Text(token))
	return definition, ok && definition.Block != none
}
