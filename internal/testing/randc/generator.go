package randc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	maxSize   = 16
	idleLimit = 8
	maxDepth  = 4
)

// generator writes one kernel. Its invariant makes programs valid by construction: every tile in scope is
// initialised, and has the shape that its two dimensions give.
type generator struct {
	scope
	language    Language
	rng         *rand.Rand
	symbol      string
	statements  int    // left to write
	mutes       uint64 // a bit for each kind of statement that this program lacks, so that the others are not crowded out
	restricted  bool   // out is restrict, so nothing reaches it through a global
	names       int
	helpers     []helper
	definitions strings.Builder // finished functions
}

// scope is what the code being written can use.
type scope struct {
	code     *strings.Builder
	dims     []string // constant ints from 1 to 16: rows, or words in a row
	tiles    []tile
	arrays   []string // initialised arrays of crowdedBytes
	counters []string
	depth    int
	indent   int

	inLoop, inTry bool
	exit          string // the statement that returns
}

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(g.code, "%s%s\n", strings.Repeat("  ", g.indent), fmt.Sprintf(format, args...))
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// block writes braces around a scope, at whose end the tiles that it declared are stored.
func (g *generator) block(opening string, write func(), closing string) {
	g.line("%s{", opening)
	outer := g.scope
	g.indent++
	write()
	for _, t := range g.tiles[min(len(outer.tiles), len(g.tiles)):] {
		g.store(t)
	}
	g.scope = outer
	g.line("}%s", closing)
}

func (g *generator) body() {
	g.depth++
	g.sequence(1 + g.rng.IntN(4))
}

func (g *generator) sequence(length int) {
	for i := 0; i < length && (i == 0 || g.statements > 0); i++ {
		g.statement()
	}
}

func (g *generator) statement() {
	g.statements--
	if len(g.tiles) == 0 {
		for range 1 + g.rng.IntN(6) {
			g.declareTile(pick(g, g.dims), pick(g, g.dims))
		}
	}
	canNest, isCXX := g.depth < maxDepth && g.statements > 0, g.language == CXX
	options := []option{
		{12, true, g.accumulate},
		{5, canNest, g.loop},
		{3, true, func() { g.store(pick(g, g.tiles)) }},
		{3, true, func() { g.load(pick(g, g.tiles)) }},
		{2, true, func() { g.declareTile(g.declareDimension(), pick(g, g.dims)) }},
		{2, true, g.declareStruct},
		{2, true, g.declareArray},
		{2, !isCXX, g.declareVariableLengthArray},
		{3, true, g.loadFromShortLivedArray},
		{3, true, g.moveBetweenSiblings},
		{2, true, g.reshape},
		{2, true, g.useAsVector},
		{1, len(g.arrays) < 2, g.declareScratch},
		{3, true, g.scribble},
		{3, true, g.callWithoutTiles},
		{4, canNest, g.callHelper},
		{3, canNest, g.ifElse},
		{1, canNest, g.switchCases},
		{1, canNest, g.guardDimension},
		{1, canNest, g.gotoLoop},
		{2, true, g.jumpOut},
		{2, canNest, g.blockProduct},
		{2, canNest, g.pipeline},
		{3, isCXX && canNest, g.tryCatch},
		{2, isCXX, g.throw},
		{4, g.inTry, g.throw},
		{1, isCXX, func() { g.line("store_at_exit %s{%s, %s};", g.name("guard"), g.output(), pick(g, g.tiles)) }},
		{1, isCXX && canNest, g.lambda},
	}
	const neverMuted = 2
	for i := neverMuted; i < len(options); i++ {
		options[i].possible = options[i].possible && g.mutes>>i&1 == 0
	}
	g.oneOf(options...)
}

// option is something that the generator could write next.
type option struct {
	weight   int
	possible bool
	write    func()
}

func (g *generator) oneOf(options ...option) {
	var lots []func()
	for _, o := range options {
		if o.possible {
			lots = append(lots, slices.Repeat([]func(){o.write}, o.weight)...)
		}
	}
	pick(g, lots)()
}

func (g *generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

func (g *generator) size() int { return 1 + g.rng.IntN(maxSize) }

func pick[T any](g *generator, from []T) T { return from[g.rng.IntN(len(from))] }

func (g *generator) either(choices ...string) string { return pick(g, choices) }
