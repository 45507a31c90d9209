package randc

import "fmt"

// Every function has a variable `at`, below 64 KiB, which moves with its loops.
const advance = "at = (at + 1088) & 0xffc0"

// Crowded accesses start in the middle third of an array, or of the start of out. They often overlap.
const crowdedBytes = 3 << 12

func (g *generator) noise() string { return fmt.Sprintf("NOISE(%d)", g.rng.IntN(1000)) }

func (g *generator) somewhereIn(buffer string) string {
	return fmt.Sprintf("%s + %s%d", buffer, g.either("at + ", "at + ", ""), crowdedBytes+4*g.rng.IntN(12000))
}

func (g *generator) input() string  { return g.somewhereIn("in") }
func (g *generator) output() string { return g.somewhereIn("out") }
func (g *generator) stride() string { return g.either("64", "64", "80", "128", "64 + 4 * n") }

func (g *generator) crowded() string {
	bases := append([]string{"out", "out"}, g.arrays...)
	if !g.restricted {
		bases = append(bases, "escaped")
	}
	base := pick(g, bases)
	return fmt.Sprintf("%s + %d", base, g.crowdedOffset())
}

func (g *generator) crowdedOffset() int {
	return crowdedBytes/3 + 1024*g.rng.IntN(3) + pick(g, []int{0, 0, 0, -4, 4, 64, 512})
}

func (g *generator) crowdedStride() string {
	return g.either("64", "64", "64", "128", "-64", "64 + 8 * m", "-64 - 8 * n")
}

func (g *generator) declareScratch() {
	name := g.name("scratch")
	g.line("char %[1]s[%[2]d]; __builtin_memcpy(%[1]s, %[3]s, %[2]d);", name, crowdedBytes, "in + at")
	g.arrays = append(g.arrays, name)
}

func (g *generator) scribble() {
	g.oneOf(
		option{2, true, func() { g.line("*(%s) += 1;", g.crowded()) }},
		option{1, true, func() { g.line("__builtin_memset(%s, %s, 8 * m);", g.crowded(), g.noise()) }},
		option{1, true, func() { g.line("poke(%s, n);", g.crowded()) }},
		option{1, !g.restricted, func() { g.line("poke_escaped(%d);", g.crowdedOffset()) }},
		option{1, len(g.arrays) > 0, func() {
			g.line("escaped = %s; poke_escaped(%d); escaped = out;", pick(g, g.arrays), g.crowdedOffset())
		}},
	)
}

// loadFromShortLivedArray gives a tile a value whose source is gone before its use.
func (g *generator) loadFromShortLivedArray() {
	g.line("{ char brief[%s]; __builtin_memcpy(brief, %s, 1024); poke(brief, m); __tile_loadd(&%s, brief, 64); }",
		g.either("1024", "1024 + 16 * m"), g.input(), pick(g, g.tiles))
}
