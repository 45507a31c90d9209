package randprog

// The control flow here has edges that can hold no code, or that the graph does not show.

const throwOdds = 80

// try gives the invokes of a body one landing pad, which goes on with the live tiles or resumes.
func (g *generator) try() {
	g.unwinds = true
	pad, join := g.newLabel(), g.newLabel()
	g.nested(func() {
		g.handler = &pad
		g.body()
		g.invoke()
		g.tileWork()
	})
	g.jump(join)
	g.place(pad)
	exception := g.effectIR(exceptionKind, "landingpad { ptr, i32 } cleanup")
	if !g.oneIn(4) {
		g.nested(g.body)
	}
	if g.oneIn(4) {
		g.storeSomeTiles()
		g.resumes = true
		g.emit(value{op: opExitIR, template: "resume {0}"}, exception)
	} else {
		g.jump(join)
	}
	g.place(join)
}

func (g *generator) invoke() {
	callee := pick(g, []string{"may_throw", "wipe_and_maybe_throw", "wipe_and_maybe_throw"})
	g.invokeIR("void @"+callee+"({0})", g.noiseByte())
}

func (g *generator) invokeIR(call string, args ...*value) {
	next := g.newLabel()
	g.emit(value{op: opInvoke, template: "invoke " + call + " to {to0} unwind {to1}"}, args...)
	g.linkTo(next, *g.handler)
	g.place(next)
}

// callIR calls a function without a result, or invokes it if there is a landing pad.
func (g *generator) callIR(call string, args ...*value) {
	if g.handler != nil && g.oneIn(2) {
		g.invokeIR(call, args...)
	} else {
		g.effectIR(noKind, "call "+call, args...)
	}
}

func (g *generator) mustTailCall() {
	callee := pick(g, []string{"wiping_tail", "harmless_tail"})
	if g.canCallMicrokernel() && g.oneIn(2) {
		callee = g.microkernel().symbol
	}
	g.emit(value{op: opExitIR, template: "musttail call void @" + callee + "(" + kernelParams + ")\n  ret void"})
}

// interpreter ends each of its arms with a computed goto to any of them, or out.
func (g *generator) interpreter() {
	const arms, steps = 4, 6
	g.nested(func() {
		g.repeats *= 2
		step := g.declare(g.constant(wordKind, 0))
		targets := make([]label, arms+1)
		for i := range targets {
			targets[i] = g.newLabel()
		}
		dispatch := func() {
			step.now = g.compute(opAdd, step.now, 1)
			arm := g.compute(opAnd, g.sum(g.noiseByte(), step.now), arms-1)
			g.emit(value{op: opComputedGoto}, g.choose(g.compare(condition{word: step.now, pred: below, imm: steps}), arm, g.constant(wordKind, arms)))
			g.linkTo(targets...)
		}
		dispatch()
		for _, arm := range targets[:arms] {
			g.place(arm)
			g.nested(g.body)
			dispatch()
		}
		g.place(targets[arms])
	})
}

// asmGoto may skip a body, or leave the loop.
func (g *generator) asmGoto() {
	code, clobbers := "testb $$1, ${0:b}; jnz ${1:l}", ""
	if g.oneIn(3) {
		code, clobbers = `tilerelease\0A`+code, forEachTile(",~{tmm%d}")
	}
	next, join := g.newLabel(), g.newLabel()
	target := join
	if g.loop != nil && g.oneIn(3) {
		target = g.loop.exit
	}
	g.emit(value{op: opExitIR, template: `callbr void asm sideeffect "` + code + `", "r,!i,~{flags}` + clobbers + `"({0}) to {to0} [{to1}]`}, g.noiseByte())
	g.linkTo(next, target)
	g.place(next)
	g.nested(g.body)
	g.fallInto(join)
}

// setjmp does other tile work between its two returns. As C demands, that work changes no outer variable.
func (g *generator) setjmp() {
	const bufferBytes = 256
	buffer := g.stackObject(bufferBytes)
	returned := g.effectIR(wordKind, "call i32 @_setjmp({0}) returns_twice", buffer)
	first, second := g.newLabel(), g.newLabel()
	g.branch(g.compare(condition{returned, equal, 0, evenOdds}), first, second)
	g.place(first)
	g.storeSomeTiles()
	g.nested(func() {
		// nested stores the tiles beyond the outer ones, so these are set aside and not dropped.
		outer := g.tiles
		g.tiles, g.loop, g.handler = nil, nil, nil
		g.dims = filter(g.dims, func(d *dimension) bool { return !d.changes })
		g.nested(g.body)
		g.tiles = outer
	})
	g.call() // nobody else would release the tile unit
	g.effectIR(noKind, "call void @_longjmp({0}, i32 1)", buffer)
	g.emit(value{op: opExitIR, template: "unreachable"})
	g.place(second)
}
