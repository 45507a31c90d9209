package randc

import (
	"fmt"
	"strings"
)

// helper is a function with the kernel's parameters. One that passes tiles also takes two dimensions, and a pointer
// to a tile and a tile of that shape. It returns the latter.
type helper struct {
	name        string
	passesTiles bool
}

// function writes a definition. The generator's scope is as before when it returns.
func (g *generator) function(header, exit string, write func()) {
	outer := g.scope
	g.scope = scope{code: &strings.Builder{}, exit: exit, depth: outer.depth}
	g.line("%s {", header)
	g.indent++
	g.line("unsigned at = (m * 17 + n) * 192;")
	for range 1 + g.rng.IntN(2) {
		g.declareDimension()
	}
	write()
	g.line("%s", exit)
	g.definitions.WriteString(g.code.String() + "}\n")
	g.scope = outer
}

func (g *generator) kernel() {
	params := "const char *in, char *out, int m, int n, int k"
	g.restricted = g.oneIn(2)
	if g.restricted {
		params = strings.ReplaceAll(params, "*", "*__restrict ")
	}
	g.function(fmt.Sprintf("static void %s_body(%s)", g.symbol, params), "return;", func() {
		opening := g.either("", "", fmt.Sprintf("if (k > %d) ", idleLimit), fmt.Sprintf("for (int i = 0; i < 2; i++) if (k > %d) ", idleLimit))
		for g.statements > 0 {
			g.block(opening, func() { g.sequence(3 + g.rng.IntN(12)) }, "")
		}
	})
	call := g.symbol + "_body(in, out, m, n, k);"
	if g.language == CXX {
		call = "try { " + call + " } catch (int) { *out += 1; }"
	}
	fmt.Fprintf(&g.definitions, "EXTERN void %s(%s) { escaped = out; %s }\n", g.symbol, params, call)
}

func (g *generator) defineHelper() helper {
	h := helper{g.name(g.symbol + "_helper"), !g.oneIn(3)}
	manner := g.either("static INLINE", "static NOINLINE", "static NOINLINE", "static", "NOINLINE")
	if !h.passesTiles {
		g.function(fmt.Sprintf("%s void %s(const char *in, char *out, int m, int n, int k)", manner, h.name), "return;", func() { g.block("", g.body, "") })
		return h
	}
	header := fmt.Sprintf("%s T %s(const char *in, char *out, int m, int n, int k, int height, int width, T *p, T v)", manner, h.name)
	g.function(header, "return v;", func() {
		g.dims = append(g.dims, "height", "width")
		g.tiles = []tile{{"(*p)", "height", "width"}, {"v", "height", "width"}}
		g.block("", g.body, "")
	})
	return h
}

func (g *generator) callHelper() {
	// Calls to old helpers multiply the running time, so only shallow code makes them.
	if len(g.helpers) == 0 || g.depth > 1 || g.oneIn(2) {
		defined := g.defineHelper()
		g.helpers = append(g.helpers, defined)
		g.call(defined)
	} else {
		g.call(pick(g, g.helpers))
	}
}

func (g *generator) call(h helper) {
	args := "in, out, " + pick(g, append([]string{"m", "m"}, g.dims...)) + ", n, k"
	if !h.passesTiles {
		g.line("%s%s(%s);", g.either("", "for (int i = 0; i < 1 + m % 3; i++) "), h.name, args)
		return
	}
	t := pick(g, g.tiles)
	result := tile{g.name("t"), t.height, t.width}
	g.line("T %s = %s(%s, %s, %s, &%s, %s);", result, h.name, args, t.height, t.width, t, g.factor(t.height, t.width))
	g.tiles = append(g.tiles, result)
}

func (g *generator) callWithoutTiles() {
	g.oneOf(
		option{2, true, func() { g.line("opaque();") }},
		option{1, true, func() { g.line("if (%s) opaque();", g.rare()) }},
		option{1, true, func() { g.line("wipe_if(%s);", g.condition()) }},
		option{2, true, func() { g.line("*(%s) = expf(%s) > 99;", g.output(), g.noise()) }},
	)
}

func (g *generator) lambda() {
	name := g.name("lambda")
	g.block(fmt.Sprintf("auto %s = [&]() %s", name, g.either("", "NOINLINE ")), func() {
		g.inLoop, g.inTry, g.exit = false, false, "return;"
		g.body()
	}, ";")
	g.line("%[1]s(); if (%[2]s) %[1]s();", name, g.condition())
}
