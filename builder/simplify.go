package builder

import (
	"math"
	"slices"

	"github.com/tilecfg/tilecfg/internal/analysis/graph"
	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// The simplifier folds constants, moves, phis with one input and decided branches, and then drops what is not used.
//
// A folded register is replaced by a constant or by a register that dominates it. Each pass takes the blocks in
// reverse postorder, and so meets definitions before their uses. The code is right after any number of passes.
// Blocks that cannot be reached keep their numbers, but not their meaning.
type simplifier struct {
	*code
	flow *graph.Graph
	work *scratch.Arena
	// By register.
	replaced []Arg
	defs     []*instr

	changed, flowChanged bool
}

// maxPasses keeps the time linear. Another pass is needed only where a folded phi or branch decides a further one.
const maxPasses = 16

// simplify takes the code's flow, and returns the new one.
func (c *code) simplify(flow *graph.Graph, work *scratch.Arena) *graph.Graph {
	s := simplifier{code: c, flow: flow, work: work, replaced: scratch.Make[Arg](work, c.regs), defs: scratch.Make[*instr](work, c.regs), changed: true}
	for pass := 0; s.changed && pass < maxPasses; pass++ {
		s.changed, s.flowChanged = false, false
		for _, id := range slices.Backward(s.flow.Postorder()) {
			s.foldPhis(id)
			s.foldBlock(&c.blocks[id])
		}
		if s.flowChanged {
			s.flow = c.flow(work)
		}
	}
	s.dropUnused()
	return s.flow
}

func (s *simplifier) resolve(arg Arg) Arg {
	for arg.isVirtual() && s.replaced[arg.Value] != (Arg{}) {
		arg = s.replaced[arg.Value]
	}
	return arg
}

func (s *simplifier) resolveAll(args []Arg) {
	for i, arg := range args {
		args[i] = s.resolve(arg)
	}
}

// inputs yields what a phi takes on each edge that may still be taken.
func (s *simplifier) inputs(id blockID, index int) func(yield func(Arg) bool) {
	return func(yield func(Arg) bool) {
		for _, pred := range s.flow.Preds(id) {
			e := s.blocks[pred].edgeTo(id)
			if e != nil && s.flow.Reachable(pred) && !yield(s.resolve(e.args[index])) {
				return
			}
		}
	}
}

func (s *simplifier) foldPhis(id blockID) {
	for index, phi := range s.blocks[id].params {
		if s.replaced[phi.Value] != (Arg{}) {
			continue
		}
		var only Arg
		for input := range s.inputs(id, index) {
			if input == phi || input == only {
				continue
			}
			if only != (Arg{}) {
				only = Arg{}
				break
			}
			only = input
		}
		if only != (Arg{}) {
			s.replaced[phi.Value], s.changed = only, true
		}
	}
}

func (s *simplifier) foldBlock(b *block) {
	for i := range b.instrs {
		in := &b.instrs[i]
		s.resolveAll(in.args)
		if in.result.isVirtual() {
			s.defs[in.result.Value] = in
		}
		switch {
		case in.code == OpBranch:
			s.foldBranch(b, in)
		case in.code.addressArgs() > 0:
			s.foldAddress(in)
		case in.code.isArithmetic() || in.code == opMove:
			s.foldArithmetic(in)
		}
	}
}

// sum splits an integer into another and a constant.
func (s *simplifier) sum(arg Arg) (Arg, int64) {
	if arg.Kind == IntReg {
		def := s.defs[arg.Value]
		if def != nil && def.code == OpAdd && def.args[1].Kind == Immediate {
			return def.args[0], def.args[1].Value
		}
	}
	return arg, 0
}

func (s *simplifier) foldAddress(in *instr) {
	base, offset := s.sum(in.args[0])
	offset += int64(in.offset)
	if math.MinInt32 <= offset && offset <= math.MaxInt32 {
		in.args[0], in.offset = base, int32(offset)
	}
}

// decide returns the outcome of a comparison if it is known, and else puts a constant on its right.
func decide(in *instr) (holds, known bool) {
	switch x, y := in.args[0], in.args[1]; {
	case x == y, x.Kind == Immediate && y.Kind == Immediate:
		return in.relation.holds(x.Value, y.Value), true
	case x.Kind == Immediate:
		in.args[0], in.args[1], in.relation = y, x, relations[in.relation].mirror
	}
	return false, false
}

func (s *simplifier) foldBranch(b *block, in *instr) {
	holds, known := decide(in)
	if b.loop != nil && !known {
		known = s.countTrips(b)
	}
	if !known {
		return
	}
	if !holds {
		b.succs[0] = b.succs[1]
	}
	b.succs, *in = b.succs[:1], instr{code: OpJump, call: in.call}
	s.changed, s.flowChanged = true, true
}

// countTrips notes the trips of a For with constant bounds, unless they have been set.
func (s *simplifier) countTrips(header *block) (never bool) {
	from, to := s.resolve(header.loop.from), s.resolve(header.loop.to)
	if from.Kind != Immediate || to.Kind != Immediate {
		return from == to
	}
	if header.trips == 0 && from.Value < to.Value {
		header.trips = tripCount((uint64(to.Value-from.Value)-1)/uint64(header.loop.step) + 1)
	}
	return from.Value >= to.Value
}

func (s *simplifier) foldArithmetic(in *instr) {
	if s.replaced[in.result.Value] != (Arg{}) {
		return
	}
	// In a loop that this pass has cut off, a value may seem to be made from itself.
	equivalent := s.resolve(s.equivalent(in))
	if equivalent != (Arg{}) && equivalent != in.result {
		s.replaced[in.result.Value], s.changed = equivalent, true
	}
}

// equivalent returns what can replace the result of some arithmetic, if anything can. It leaves constants on the right.
func (s *simplifier) equivalent(in *instr) Arg {
	args := in.args
	switch {
	case in.code == opMove:
		return args[0]
	case in.code == OpSelect:
		holds, known := decide(in)
		if holds || args[2] == args[3] {
			return args[2]
		}
		if known {
			return args[3]
		}
		return Arg{}
	case args[0].Kind == Immediate && args[1].Kind == Immediate:
		return immediate(evaluate(in.code, args[0].Value, args[1].Value))
	case args[0] == args[1] && (in.code == OpSub || in.code == OpXor):
		return immediate(0)
	case args[0] == args[1] && (in.code == OpAnd || in.code == OpOr):
		return args[0]
	case args[0].Kind == Immediate && in.code != OpSub:
		args[0], args[1] = args[1], args[0]
	case args[1].Kind != Immediate:
		return Arg{}
	case in.code == OpSub:
		in.code, args[1].Value = OpAdd, -args[1].Value
	}
	if in.code == OpAdd {
		base, offset := s.sum(args[0])
		args[0], args[1].Value = base, args[1].Value+offset
	}
	switch n := args[1].Value; {
	case n == 0 && (in.code == OpMul || in.code == OpAnd), n == -1 && in.code == OpOr:
		return args[1]
	case n == 0, n == 1 && in.code == OpMul, n == -1 && in.code == OpAnd:
		return args[0]
	}
	return Arg{}
}

func evaluate(code OpCode, x, y int64) int64 {
	return [...]int64{OpAdd: x + y, OpSub: x - y, OpMul: x * y, OpAnd: x & y, OpOr: x | y, OpXor: x ^ y, OpShiftRight: int64(uint64(x) >> uint64(y))}[code]
}

func (in *instr) isNeededOnlyForResult() bool {
	return in.code.isArithmetic() || in.code == opMove || in.code == OpParam || in.code == OpLoad
}

// findUsed returns, by register, whether anything with an effect depends on it.
func (s *simplifier) findUsed() []bool {
	type phiPlace struct {
		block blockID
		index int32
	}
	used, phis, work := scratch.Make[bool](s.work, s.regs), scratch.Make[phiPlace](s.work, s.regs), scratch.Reserve[int32](s.work, s.regs)
	use := func(args ...Arg) {
		for _, arg := range args {
			if arg.isVirtual() && !used[arg.Value] {
				used[arg.Value], work = true, append(work, int32(arg.Value))
			}
		}
	}
	for _, id := range s.flow.Postorder() {
		b := &s.blocks[id]
		for index, phi := range b.params {
			phis[phi.Value] = phiPlace{id, int32(index)}
		}
		for i := range b.instrs {
			s.resolveAll(b.instrs[i].args)
			if !b.instrs[i].isNeededOnlyForResult() {
				use(b.instrs[i].args...)
			}
		}
	}
	for next := 0; next < len(work); next++ {
		def, phi := s.defs[work[next]], phis[work[next]]
		if def != nil {
			use(def.args...)
			continue
		}
		// A parameter has neither, and so is looked for in the entry, to which no edge leads.
		for input := range s.inputs(phi.block, int(phi.index)) {
			use(input)
		}
	}
	return used
}

func (s *simplifier) dropUnused() {
	used := s.findUsed()
	for _, id := range s.flow.Postorder() {
		b := &s.blocks[id]
		b.instrs = slices.DeleteFunc(b.instrs, func(in instr) bool { return in.isNeededOnlyForResult() && !used[in.result.Value] })
		for i := range b.succs {
			e := &b.succs[i]
			args := e.args[:0]
			for index, phi := range s.blocks[e.to].params {
				if used[phi.Value] {
					args = append(args, s.resolve(e.args[index]))
				}
			}
			e.args = args
		}
	}
	for _, id := range s.flow.Postorder() {
		b := &s.blocks[id]
		b.params = slices.DeleteFunc(b.params, func(phi Arg) bool { return !used[phi.Value] })
	}
}
