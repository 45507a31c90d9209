package randc

import (
	"fmt"
	"slices"
	"strings"
)

// tile is an lvalue of type T, and the names of its dimensions.
type tile struct{ lvalue, height, width string }

func (t tile) String() string { return t.lvalue }

func (t tile) shape() string { return fmt.Sprintf("SHAPE(%s, %s)", t.height, t.width) }

func (g *generator) declareDimension() string {
	size := g.either("16", "16", fmt.Sprint(g.size()), "m", "n", "k", g.noise()+" % 16 + 1", "m < n ? m : n")
	if len(g.counters) > 0 && g.oneIn(2) {
		size = fmt.Sprintf(g.either("%s * 5 %% 16 + 1", "%s < 2 ? 16 : n"), pick(g, g.counters))
	}
	return g.declareDimensionAs(size)
}

func (g *generator) declareDimensionAs(size string) string {
	name := g.name("d")
	g.line("const int %s = %s;", name, size)
	g.dims = append(g.dims, name)
	return name
}

// newTile declares a tile that later statements do not use.
func (g *generator) newTile(height, width string) tile {
	t := tile{g.name("t"), height, width}
	g.line("T %s = %s;", t, t.shape())
	return t
}

func (g *generator) declareTile(height, width string) {
	t := g.newTile(height, width)
	g.tiles = append(g.tiles, t)
	g.initialise(t)
}

func (g *generator) initialise(t tile) {
	g.oneOf(
		option{5, true, func() { g.load(t) }},
		option{2, true, func() { g.line("__tile_zero(&%s);", t) }},
		option{1, true, func() {}}, // the initialiser has zeroed its vector
	)
}

func (g *generator) declareStruct() {
	name := g.name("s")
	a, b := tile{name + ".a", pick(g, g.dims), pick(g, g.dims)}, tile{name + ".b", pick(g, g.dims), pick(g, g.dims)}
	g.line("struct pair %s = {%s, 7, %s};", name, a.shape(), b.shape())
	g.initialise(a)
	g.initialise(b)
	if g.oneIn(3) {
		duplicate := g.name("s")
		g.line("struct pair %s = %s;", duplicate, name)
		g.tiles = append(g.tiles, tile{duplicate + ".b", b.height, b.width})
	}
	g.tiles = append(g.tiles, a, b)
}

func (g *generator) declareArray() {
	like, name, length := pick(g, g.tiles), g.name("v"), 2+g.rng.IntN(3)
	g.line("T %s[%d] = {%s};", name, length, strings.Join(slices.Repeat([]string{like.shape()}, length), ", "))
	for i := range length {
		element := tile{fmt.Sprintf("%s[%d]", name, i), like.height, like.width}
		g.tiles = append(g.tiles, element)
		g.initialise(element)
	}
	if g.oneIn(3) {
		g.tiles = append(g.tiles, tile{fmt.Sprintf("%s[%s %% %d]", name, g.index(), length), like.height, like.width})
	}
}

func (g *generator) declareVariableLengthArray() {
	like, name := pick(g, g.tiles), g.name("v")
	g.line("T %[1]s[1 + k %% 2]; for (int i = 0; i <= k %% 2; i++) __builtin_memcpy(%[1]s + i, &%[2]s, sizeof(T));", name, like)
	g.tiles = append(g.tiles, tile{name + "[0]", like.height, like.width}, tile{name + "[k % 2]", like.height, like.width})
}

func (g *generator) load(t tile) {
	from, stride := g.input(), g.stride()
	if g.oneIn(3) {
		from, stride = g.crowded(), g.crowdedStride()
	}
	g.line("%s(&%s, %s, %s);", g.either("__tile_loadd", "__tile_loadd", "__tile_stream_loadd"), t, from, stride)
}

func (g *generator) store(t tile) {
	to, stride := g.output(), g.stride()
	if g.oneIn(4) {
		to, stride = g.crowded(), g.crowdedStride()
	}
	g.line("__tile_stored(%s, %s, %s);", to, stride, t)
}

func (g *generator) accumulate() {
	for range 1 + g.rng.IntN(2) {
		c, depth := pick(g, g.tiles), pick(g, g.dims)
		a, b := g.factor(c.height, depth), g.factor(depth, c.width)
		g.multiply(c, a, b)
	}
}

func (g *generator) multiply(c, a, b tile) {
	g.line("__tile_%s(&%s, %s, %s);", g.either("dpbssd", "dpbsud", "dpbusd", "dpbuud", "dpbf16ps"), c, a, b)
}

func (g *generator) tilesOfShape(height, width string) []tile {
	return slices.DeleteFunc(slices.Clone(g.tiles), func(t tile) bool { return t.height != height || t.width != width })
}

// factor returns a tile in scope that fits, or loads one.
func (g *generator) factor(height, width string) tile {
	candidates := g.tilesOfShape(height, width)
	if len(candidates) > 0 && g.oneIn(2) {
		return pick(g, candidates)
	}
	t := g.newTile(height, width)
	g.load(t)
	return t
}

func (g *generator) moveBetweenSiblings() {
	a := pick(g, g.tiles)
	b := g.factor(a.height, a.width)
	g.oneOf(
		option{1, true, func() { g.line("%s.tile = %s.tile;", a, b) }},
		option{1, true, func() { g.line("%s.tile = %s ? %s.tile : %[1]s.tile;", a, g.condition(), b) }},
		option{2, true, func() { g.line("{ T old = %[1]s; %[1]s.tile = %[2]s.tile; %[2]s.tile = old.tile; }", a, b) }},
		option{1, true, func() {
			either := g.name("p")
			g.line("T *%s = %s ? &%s : &%s;", either, g.condition(), a, b)
			g.tiles = append(g.tiles, tile{"(*" + either + ")", a.height, a.width})
		}},
	)
}

// reshape declares a tile with the bytes of another, in a shape that has no more of them.
func (g *generator) reshape() {
	from := pick(g, g.tiles)
	atMost := func(d string) string {
		return g.declareDimensionAs(fmt.Sprintf("%[1]s < %[2]s ? %[1]s : %[2]s", d, pick(g, g.dims)))
	}
	height, width := from.height, from.width
	g.oneOf(
		option{1, true, func() { height, width = width, height }},
		option{1, true, func() { height = atMost(height) }},
		option{1, true, func() { width = atMost(width) }},
	)
	t := g.newTile(height, width)
	g.line("%s.tile = %s.tile;", t, from)
	g.tiles = append(g.tiles, t)
}

func (g *generator) useAsVector() {
	t := pick(g, g.tiles)
	g.oneOf(
		option{2, true, func() { g.line("*(%s) ^= %s.tile[0];", g.output(), t) }},
		option{1, true, func() { g.line("%s.tile[0] = %s;", t, g.noise()) }},
		option{1, true, func() { g.line("%s.tile ^= %s.tile;", t, g.factor(t.height, t.width)) }},
		option{1, true, func() { g.line("__builtin_memcpy(&%s.tile, %s, 1024);", t, g.either(g.input(), g.crowded())) }},
		option{1, true, func() { g.line("__builtin_memcpy(%s, &%s.tile, 4 * %s * %s);", g.crowded(), t, t.height, t.width) }},
	)
}
