// Package check proves that a function with allocated tiles does what its input did.
//
// It reads only the two functions, and shares no decision with the passes that
// it checks. It first matches them instruction by instruction; what is left over
// must be spill code, config code, or a zero or load done again. Each tile
// instruction then makes claims, such as "tmm1 holds %7 here", and each claim is
// followed backwards along every path until an instruction settles it.
// docs/correctness.md says what is proved and what is assumed.
package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/x86"
	"github.com/tilecfg/tilecfg/mir"
)

const none = -1

var errNil = errors.New("check: a function is nil")

// Options adjusts the check.
type Options struct {
	// AllowBadShapes accepts configs with constant shapes that the hardware rejects.
	AllowBadShapes bool
}

// Error says where and why an output does not match its input. Any other error is a fault in one of the files.
type Error struct {
	At *mir.Error // located in the output
}

func (e *Error) Error() string { return e.At.Error() }

// Unwrap returns At.
func (e *Error) Unwrap() error { return e.At }

type checker struct {
	options Options
	in, out *mir.Function
	flow    *graph.Graph // of out
	origins *x86.Origins // of out
	err     error

	inputValues
	matching
	trace
	scratchCode
	claims
}

// Function checks that after is a right allocation of before.
func Function(before, after *mir.Function, options Options) error {
	if before == nil || after == nil {
		return errNil
	}
	if err := before.Verify(); err != nil {
		return err
	}
	if len(before.Blocks) == 0 || len(after.Blocks) == 0 {
		if len(before.Blocks) != len(after.Blocks) {
			return &Error{after.FunctionErrorf("one of the two functions has no body")}
		}
		return nil
	}
	c := &checker{options: options, in: before, out: after, flow: after.Graph(), origins: x86.NewOrigins(after)}
	for _, phase := range []func(){c.findValues, c.match, c.findPhiShapes, c.checkConfigWrites, c.prove, c.checkKills} {
		if phase(); c.err != nil {
			return c.err
		}
	}
	return nil
}

// Files checks each function of after against the function of that name in before.
func Files(before, after []*mir.Function, options Options) error {
	if slices.Contains(before, nil) || slices.Contains(after, nil) {
		return errNil
	}
	outputs := make(map[string]*mir.Function, len(after))
	for _, f := range after {
		outputs[f.Name] = f
	}
	for _, f := range before {
		output, ok := outputs[f.Name]
		if !ok {
			return &Error{f.FunctionErrorf("the output lacks this function")}
		}
		if err := Function(f, output, options); err != nil {
			return err
		}
		delete(outputs, f.Name)
	}
	for _, f := range after {
		if outputs[f.Name] != nil {
			return &Error{f.FunctionErrorf("the input lacks this function")}
		}
	}
	return nil
}

// fail keeps the first failure. It is located at an instruction of the output, or at the block if there is none.
func (c *checker) fail(at mir.Position, format string, args ...any) {
	if c.err != nil {
		return
	}
	cause := fmt.Sprintf(format, args...)
	if instrs := c.out.Blocks[at.Block].Instrs; int(at.Index) < len(instrs) {
		c.err = &Error{c.out.Errorf(&instrs[at.Index], "%s %s", quote(&instrs[at.Index]), cause)}
	} else {
		c.err = &Error{c.out.BlockErrorf(at.Block, "the end of bb.%d %s", c.out.Blocks[at.Block].Number, cause)}
	}
}

func quote(in *mir.Instr) string {
	const longest = 70
	if text := in.String(); len(text) <= longest {
		return "`" + text + "`"
	}
	return "`" + in.String()[:longest] + "...`"
}
