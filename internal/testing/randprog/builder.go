package randprog

import (
	"fmt"
	"slices"
)

// builder turns assignments to variables into SSA form. Every block starts with a phi for every variable
// in scope; simplify removes those that are not needed.
type builder struct {
	function
	block     *block
	variables []*variable // in scope, innermost last
	heldFlags *value      // a comparison whose result the code being built must not clobber
}

type variable struct{ now *value }

// label is a block to jump to. It carries the variables that were in scope when it was made, so
// any that are declared later must go out of scope before it is placed.
type label struct {
	*block
	variables []*variable
}

func (b *builder) emit(v value, args ...*value) *value {
	v.args, v.block = args, b.block
	b.block.code = append(b.block.code, &v)
	return &v
}

// pureIR and effectIR emit an instruction that only the IR has.
func (b *builder) pureIR(k kind, template string, args ...*value) *value {
	return b.emit(value{op: opPureIR, kind: k, template: template}, args...)
}

func (b *builder) effectIR(k kind, template string, args ...*value) *value {
	return b.emit(value{op: opEffectIR, kind: k, template: template}, args...)
}

// stackObject returns a new object of the frame.
func (b *builder) stackObject(bytes int) *value {
	entry := b.blocks[0]
	v := &value{op: opPureIR, kind: pointerKind, template: fmt.Sprintf("alloca [%d x i8], align 64", bytes), block: entry}
	entry.code = slices.Insert(entry.code, 0, v)
	return v
}

func (b *builder) constant(k kind, n int) *value { return b.emit(value{op: opConst, kind: k, imm: n}) }

func (b *builder) undefined(k kind) *value { return b.emit(value{op: opUndefined, kind: k}) }

// compute applies an operation with an immediate.
func (b *builder) compute(o op, a *value, imm int) *value {
	return b.emit(value{op: o, kind: a.kind, imm: imm}, a)
}

func (b *builder) sum(x, y *value) *value { return b.emit(value{op: opSum, kind: wordKind}, x, y) }

func (b *builder) declare(initial *value) *variable {
	v := &variable{initial}
	b.variables = append(b.variables, v)
	return v
}

func (b *builder) newLabel() label {
	l := label{&block{}, slices.Clone(b.variables)}
	phis := make([]value, len(l.variables))
	l.phis = make([]*value, len(phis))
	for i, v := range l.variables {
		phis[i] = value{op: opPhi, kind: v.now.kind, block: l.block}
		l.phis[i] = &phis[i]
	}
	return l
}

// place continues the code at a label.
func (b *builder) place(l label) {
	b.block, b.blocks = l.block, append(b.blocks, l.block)
	l.flagsLiveIn = b.heldFlags != nil
	for i, v := range l.variables {
		v.now = l.phis[i]
	}
}

// linkTo gives the current block its successors.
func (b *builder) linkTo(targets ...label) {
	for _, target := range targets {
		b.block.succs = append(b.block.succs, target.block)
		if !slices.Contains(target.preds, b.block) {
			target.preds = append(target.preds, b.block)
			for i, v := range target.variables {
				target.phis[i].args = append(target.phis[i].args, v.now)
			}
		}
	}
}

func (b *builder) jump(target label) {
	b.emit(value{op: opJump})
	b.linkTo(target)
}

func (b *builder) fallInto(l label) {
	b.jump(l)
	b.place(l)
}

// test is a question about the result of a comparison.
type test struct {
	flags *value
	pred  predicate
	odds  int // in 256, that it holds
}

func (b *builder) branch(t test, then, otherwise label) {
	b.emit(value{op: opBranch, pred: t.pred, imm: t.odds}, t.flags)
	b.linkTo(then, otherwise)
}

// jumpIf leaves for target, or goes on in a new block.
func (b *builder) jumpIf(t test, target label) {
	next := b.newLabel()
	b.branch(t, target, next)
	b.place(next)
}

func (b *builder) choose(t test, ifTrue, ifFalse *value) *value {
	return b.emit(value{op: opSelect, kind: ifTrue.kind, pred: t.pred}, t.flags, ifTrue, ifFalse)
}
