package randprog

import (
	"math/rand/v2"
	"slices"

	"github.com/tilecfg/tilecfg/palette"
)

// An address is a buffer, plus an offset that moves with the loop counters, plus a displacement.
const (
	bufferBytes     = 128 << 10
	offsetMask      = bufferBytes/2 - palette.MaxColsb
	maxStride       = 128
	maxDisplacement = bufferBytes/2 - palette.MaxRows*maxStride

	maxDepth = 5
	runs     = 3
)

// generator writes structured code. Its invariant makes programs valid by construction: every tile in
// scope is defined, and has the shape that its two dimensions now hold.
type generator struct {
	Program
	builder
	scope
	rng        *rand.Rand
	statements int // left to write
	hasTiles   bool

	inBuffer, outBuffer *value
	arguments, strides  []*value

	crowd     crowd
	helpers   []string
	callDepth int // how many microkernels lie between the kernel and this function
}

// scope is what the code being written can use.
type scope struct {
	dims    []*dimension
	guarded []guardedDimension
	tiles   []*tile
	loop    *loop
	depth   int
	repeats int     // about how often a run gets here
	handler *label  // the landing pad
	dormant []*tile // defined wherever the run is a busy one

	offset, in, out *value
}

func (p Program) generate(symbol string) *function { return p.generateAt(symbol, 0) }

func (p Program) generateAt(symbol string, callDepth int) *function {
	p.Tiles, p.MaxTrips = max(p.Tiles, 1), max(p.MaxTrips, 4)
	g := &generator{Program: p, rng: rand.New(rand.NewPCG(p.Seed, 1)), statements: p.Size, callDepth: callDepth}
	g.symbol, g.features = symbol, p.Features
	g.repeats = []int{1, 8, maxRepeats}[callDepth]
	g.enter()
	for g.statements > 0 || !g.hasTiles {
		if g.Features.Has(IdlePaths) {
			g.nested(g.idleStatements)
		} else {
			g.nested(func() { g.sequence(3 + g.rng.IntN(12)) })
		}
	}
	g.leave()
	g.finish()
	return &g.function
}

func (g *generator) enter() {
	g.place(g.newLabel())
	var params []*value
	for i, k := range []kind{pointerKind, pointerKind, wordKind, wordKind, wordKind} {
		params = append(params, g.emit(value{op: opParam, kind: k, imm: i}))
	}
	g.inBuffer, g.outBuffer, g.arguments = params[0], params[1], params[2:]
	for range runs {
		g.runs = append(g.runs, [3]int{g.validSize(), g.validSize(), g.validSize()})
	}
	for _, stride := range []int{palette.MaxColsb, 80, maxStride} {
		g.strides = append(g.strides, g.constant(strideKind, stride))
	}
	// Each run reads other noise, and so takes other paths.
	g.offset = g.arguments[0]
	g.advance(g.arguments[1])
	g.out = g.outBuffer
	g.declareFirstDimensions()
	if g.Features.Has(IdlePaths) {
		g.makeOneRunIdle()
	}
	if g.Features.Has(HiddenAliases) {
		g.declareCrowd()
	}
}

// advance moves the pointers by an amount that depends on a word.
func (g *generator) advance(by *value) {
	step := g.compute(opMultiply, by, palette.MaxColsb*(17+2*g.rng.IntN(200)))
	g.offset = g.compute(opAnd, g.sum(g.offset, step), offsetMask)
	g.in = g.emit(value{op: opOffset, kind: pointerKind}, g.inBuffer, g.offset)
	g.out = g.emit(value{op: opOffset, kind: pointerKind}, g.outBuffer, g.offset)
}

func (g *generator) leave() {
	switch {
	case g.sometimes(MustTailCalls, 2) && !g.Features.Has(Setjmps):
		g.mustTailCall()
	case g.sometimes(TailCalls, 2):
		g.emit(value{op: opTailCall})
	default:
		g.emit(value{op: opReturn})
	}
}

func (g *generator) finish() {
	g.foldPhis()
	g.removeUnused(func(v *value) bool { return v.kind == tileKind && g.sometimes(DeadTiles, 3) })
	if !g.Features.Has(CriticalEdges) {
		g.splitCriticalEdges()
	}
	// llc's layouts do not always put a definition above its uses.
	if rest := g.blocks[1:]; g.oneIn(4) {
		g.rng.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
	for _, b := range g.blocks {
		b.fallsThrough = g.oneIn(2)
	}
	g.number()
}

// nested runs write in a scope of its own, at whose end the tiles that it declared are stored.
func (g *generator) nested(write func()) {
	outer, variables := g.scope, len(g.variables)
	write()
	for _, t := range g.tiles[len(outer.tiles):] {
		g.store(t)
	}
	g.scope, g.variables = outer, g.variables[:variables]
}

// body writes the statements of a loop or of an arm of a branch.
func (g *generator) body() {
	g.depth++
	g.sequence(1 + g.rng.IntN(4))
	g.depth--
}

func (g *generator) sequence(length int) {
	for range length {
		g.statement()
		if g.statements <= 0 {
			return
		}
	}
}

func (g *generator) statement() {
	g.statements--
	if len(g.tiles) == 0 && !g.oneIn(3) {
		g.declareLongLivedTiles()
	}
	canNest := g.depth < maxDepth && g.statements > 0
	g.oneOf(
		option{10, true, g.tileWork},
		option{2, true, g.declareLocalTiles},
		option{6, canNest && g.canLoop(), g.countedLoop},
		option{3, canNest && g.Features.Has(Branches), g.ifElse},
		option{1, g.loop != nil && g.Features.Has(Branches), g.breakOrContinue},
		option{1, canNest && g.Features.Has(Switches), g.jumpTable},
		option{1, g.Features.Has(EarlyReturns), g.earlyReturn},
		option{1, canNest && g.Features.Has(LiveFlags), g.branchTwice},
		option{2, canNest && g.Features.Has(GuardedShapes), g.useGuardedDimension},
		option{3, g.Features.Has(PhiShapes), g.reshape},
		option{1, canNest && g.Features.Has(UndefinedInputs), g.defineOnOnePath},
		option{1, g.Features.Has(HotCalls), g.call},
		option{2, g.Features.Has(ColdCalls), func() { g.when(g.test(g.noise(coldOdds)), g.call) }},
		option{1, g.Features.Has(AsmClobbers), func() { g.emit(value{op: opAsmClobber}) }},
		option{1, g.Features.Has(ByteAssembly), func() { g.emit(value{op: opByteAssembly, variant: g.rng.IntN(len(releaseAsData))}) }},
		option{4, g.Features.Has(EndingMemory), g.outliveMemory},
		option{3, g.Features.Has(Lifetimes), g.outliveStackObject},
		option{4, canNest && g.mayRepeat() && g.Features.Has(RotatingLoops), g.rotatingLoop},
		option{2, canNest && g.mayRepeat() && g.Features.Has(ManySums), g.loopWithManySums},
		option{4, len(g.tiles) > 0 && g.Features.Has(Reshapes|VectorCasts), g.reinterpret},
		option{4, canNest && g.Features.Has(Exceptions), g.try},
		option{5, g.handler != nil, g.invoke},
		option{2, canNest && g.mayRepeat() && g.Features.Has(ComputedGotos), g.interpreter},
		option{3, canNest && g.Features.Has(AsmGotos), g.asmGoto},
		option{2, canNest && g.Features.Has(Setjmps), g.setjmp},
		option{6, g.Features.Has(HiddenWipes), g.callHelper},
		option{4, g.canCallMicrokernel(), g.callMicrokernel},
		option{4, g.Features.Has(HiddenAliases), g.scribble},
	)
}

func (g *generator) call() { g.emit(value{op: opCall}) }

// option is something that the generator could write next.
type option struct {
	weight   int
	possible bool
	write    func()
}

func (g *generator) oneOf(options ...option) {
	options = slices.DeleteFunc(options, func(o option) bool { return !o.possible })
	total := 0
	for _, o := range options {
		total += o.weight
	}
	lot := g.rng.IntN(total)
	for _, o := range options {
		if lot -= o.weight; lot < 0 {
			o.write()
			return
		}
	}
}

func (g *generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

// sometimes is true one time in n if the features are on.
func (g *generator) sometimes(f Features, n int) bool { return g.Features.Has(f) && g.oneIn(n) }

func (g *generator) displacement() int { return 4 * g.rng.IntN(maxDisplacement/4) }

func pick[T any](g *generator, from []T) T { return from[g.rng.IntN(len(from))] }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !keep(x) })
}
