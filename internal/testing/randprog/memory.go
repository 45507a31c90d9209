package randprog

import (
	"fmt"

	"github.com/tilecfg/tilecfg/palette"
)

// arrayBytes holds any tile at any of the usual strides.
const arrayBytes = palette.MaxRows * maxStride

// outliveMemory declares a tile, and then takes away the memory that it was loaded from.
func (g *generator) outliveMemory() {
	height, width := pick(g, g.dims), pick(g, g.dims)
	loadFrom := func(place address) {
		g.storeRows(temporary(g.loadInput(height, width), height, width), place)
		g.declareTileAs(g.loadRows(height, width, place), height, width)
	}
	g.oneOf(
		option{2, true, func() {
			saved := g.emit(value{op: opStackSave, kind: pointerKind})
			loadFrom(address{g.emit(value{op: opAllocate, kind: pointerKind}, pick(g, g.arguments)), pick(g, g.strides), 0})
			g.emit(value{op: opStackRestore}, saved)
		}},
		option{1, true, func() {
			g.emit(value{op: opSetKeys})
			loadFrom(address{g.emit(value{op: opKeyedPage, kind: pointerKind}), pick(g, g.strides), 0})
			g.emit(value{op: opSetKeys, imm: 4})
		}},
		option{1, true, func() {
			place := g.somewhereIn(g.out)
			loadFrom(place)
			g.emit(value{op: opClearLine, imm: place.displacement}, place.pointer)
		}},
	)
}

// outliveStackObject loads tiles from two objects in turn, which LLVM is free to put in one place.
func (g *generator) outliveStackObject() {
	for range 2 {
		object, height, width := g.stackObject(arrayBytes), pick(g, g.dims), pick(g, g.dims)
		g.effectIR(noKind, fmt.Sprintf("call void @llvm.lifetime.start.p0(i64 %d, {0})", arrayBytes), object)
		g.fillWithNoise(object, arrayBytes)
		g.declareTileAs(g.load(height, width, address{object, pick(g, g.strides), 0}), height, width)
		g.effectIR(noKind, fmt.Sprintf("call void @llvm.lifetime.end.p0(i64 %d, {0})", arrayBytes), object)
	}
}

func (g *generator) fillWithNoise(object *value, bytes int) {
	g.effectIR(noKind, fmt.Sprintf("call void @llvm.memcpy.p0.p0.i64({0}, {1}, i64 %d, i1 false)", bytes), object, g.displaced(g.in, 4*g.rng.IntN(1024)))
}

func (g *generator) displaced(pointer *value, by int) *value {
	return g.pureIR(pointerKind, fmt.Sprintf("getelementptr i8, {0}, i64 %d", by), pointer)
}

// crowd is a few small objects. Accesses to them often overlap, and often just miss each other.
type crowd struct {
	objects []*value
	strides []*value
	escaped string // a global that points to one of the objects
}

// Accesses start in the middle third of a crowded object, so that any stride keeps them inside.
const crowdedBytes = 3 << 12

func (g *generator) declareCrowd() {
	c := &g.crowd
	g.support.line("@%s.object = internal global [%d x i8] zeroinitializer, align 64", g.symbol, crowdedBytes)
	all := []*value{g.outBuffer, g.stackObject(crowdedBytes), g.stackObject(crowdedBytes), g.pureIR(pointerKind, "getelementptr i8, ptr @"+g.symbol+".object, i64 0")}
	for range 1 + g.rng.IntN(3) {
		object := pick(g, all)
		g.fillWithNoise(object, crowdedBytes)
		c.objects = append(c.objects, object)
	}
	if g.oneIn(2) {
		c.escaped = "@" + g.symbol + ".escaped"
		g.support.line("%s = internal global ptr null", c.escaped)
		g.effectIR(noKind, "store {0}, ptr "+c.escaped, pick(g, c.objects))
	}
	for _, sign := range []int{1, -1} {
		unknown := g.compute(opAdd, g.compute(opMultiply, pick(g, g.arguments), 8*sign), palette.MaxColsb*sign)
		c.strides = append(c.strides, g.pureIR(strideKind, "sext {0} to i64", unknown), g.constant(strideKind, maxStride*sign), g.constant(strideKind, palette.MaxColsb*sign))
	}
}

func (g *generator) somewhereCrowded() address {
	const tileBytes = palette.MaxRows * palette.MaxColsb
	displacement := crowdedBytes/3 + tileBytes*g.rng.IntN(3) + pick(g, []int{0, 0, 0, -4, 4, -palette.MaxColsb, palette.MaxColsb, tileBytes / 2})
	stride := g.strides[0]
	if g.oneIn(2) {
		stride = pick(g, g.crowd.strides)
	}
	return address{g.disguise(pick(g, g.crowd.objects)), stride, displacement}
}

// disguise may hide where a pointer comes from, or return one to another crowded object.
func (g *generator) disguise(pointer *value) *value {
	g.oneOf(
		option{12, true, func() {}},
		option{2, g.crowd.escaped != "", func() { pointer = g.effectIR(pointerKind, "load ptr, ptr "+g.crowd.escaped) }},
		option{1, true, func() {
			pointer = g.pureIR(pointerKind, "inttoptr {0} to ptr", g.pureIR(strideKind, "ptrtoint {0} to i64", pointer))
		}},
		option{1, true, func() { pointer = g.choose(g.compare(g.noise(evenOdds)), pointer, pick(g, g.crowd.objects)) }},
		option{1, true, func() { pointer = g.displaced(g.displaced(pointer, 2048), -2048) }},
		option{2, true, func() {
			by := pick(g, g.arguments)
			if g.loop != nil {
				by = g.compute(opAnd, g.loop.counter.now, 3)
			}
			pointer = g.emit(value{op: opOffset, kind: pointerKind}, pointer, g.compute(opMultiply, by, pick(g, []int{16, -16})))
		}},
	)
	return pointer
}

// writablePlace returns a pointer to a few hundred bytes that a live tile may have come from.
func (g *generator) writablePlace() *value {
	place := g.somewhereIn(g.out)
	return g.displaced(place.pointer, place.displacement)
}

// scribble writes to a crowded object without a tile instruction.
func (g *generator) scribble() {
	at := g.somewhereCrowded()
	place := g.displaced(at.pointer, at.displacement)
	g.oneOf(
		option{3, true, func() { g.effectIR(noKind, "store {0}, {1}", g.noiseByte(), place) }},
		option{1, true, func() { g.effectIR(noKind, "store volatile {0}, {1}", g.noiseByte(), place) }},
		option{1, true, func() { g.effectIR(wordKind, "atomicrmw add {0}, i32 77 monotonic", place) }},
		option{1, true, func() { g.effectIR(noKind, "call void @llvm.memset.p0.i64({0}, i8 7, i64 300, i1 false)", place) }},
		option{1, true, func() { g.fillWithNoise(place, 1024) }},
		option{1, true, func() {
			g.effectIR(noKind, `call void asm "incl $0", "=*m,*m,~{flags}"(ptr elementtype(i32) {name0}, ptr elementtype(i32) {name0})`, place)
		}},
		option{2, true, func() {
			g.emit(value{op: opWordStore, imm: g.displacement()}, g.out, g.effectIR(wordKind, "load i32, {0}", place))
		}},
	)
}
