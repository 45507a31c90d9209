package randprog

import (
	"fmt"
	"strings"
)

// A helper is `void (ptr %p, i32 %depth)`. It may write near p, and calls others only while depth is above 0.

// harmlessActions leave the tile unit alone. In these and in wipes, # stands for a number that makes names unique.
var harmlessActions = []string{
	"store i32 %depth, ptr %p",
	"call void @llvm.memset.p0.i64(ptr %p, i8 3, i64 200, i1 false)",
	"%x# = sitofp i32 %depth to float\n  %y# = call float @expf(float %x#)\n  store float %y#, ptr %p",
	"%x# = sitofp i32 %depth to float\n  %y# = call float @llvm.sin.f32(float %x#)\n  %z# = fcmp olt float %y#, 2.0\n  store i1 %z#, ptr %p",
	"%x# = call i64 @strlen(ptr @empty)",
	`call void asm sideeffect "nop", ""()`,
}

var wipes = []string{
	"call void @opaque()",
	"call void @replaced_by_opaque()",
	"call void @other_name_of_wipe()",
	"%x# = load ptr, ptr @wiper\n  call void %x#()",
	"%x# = alloca i64\n  call void @qsort(ptr %x#, i64 2, i64 4, ptr @wipe_and_compare)",
	"call void @llvm.x86.tilerelease()",
	`call void asm sideeffect "tilerelease", ""()`,
	`call void asm sideeffect "` + releaseAsData[0] + `", ""()`,
}

func (g *generator) callHelper() {
	if g.helpers == nil {
		g.defineHelpers()
	}
	g.callIR("void @"+pick(g, g.helpers)+"({0}, i32 3)", g.writablePlace())
}

// defineHelpers writes a call graph with cycles, in which most functions are harmless in themselves.
func (g *generator) defineHelpers() {
	for i := range 2 + g.rng.IntN(5) {
		g.helpers = append(g.helpers, fmt.Sprintf("%s.helper%d", g.symbol, i))
	}
	for _, name := range g.helpers {
		linkage := pick(g, []string{"internal", "internal", "private", "dso_local", "linkonce_odr", "weak", "hidden"})
		if g.oneIn(5) {
			g.support.line("define %s void @%s(ptr %%p, i32 %%depth) noinline nounwind memory(argmem: write) {\n  %s\n  ret void\n}", linkage, name, harmlessActions[0])
			continue
		}
		g.support.line("define %s void @%s(ptr %%p, i32 %%depth) #0 {", linkage, name)
		for i := range g.rng.IntN(3) {
			g.support.line("  %s", strings.ReplaceAll(g.helperAction(), "#", fmt.Sprint(i)))
		}
		g.support.line("  %%deeper = add i32 %%depth, -1\n  %%stops = icmp eq i32 %%depth, 0\n  br i1 %%stops, label %%done, label %%calls\ncalls:")
		for range g.rng.IntN(3) {
			g.support.line("  call void @%s(ptr %%p, i32 %%deeper)", pick(g, g.helpers))
		}
		g.support.line("  br label %%done\ndone:\n  ret void\n}")
	}
}

func (g *generator) helperAction() string {
	switch {
	case g.oneIn(5):
		return pick(g, wipes)
	case g.crowd.escaped != "" && g.oneIn(2):
		return fmt.Sprintf("%%x# = load ptr, ptr %s\n  %%y# = getelementptr i8, ptr %%x#, i64 %d\n  store i32 %%depth, ptr %%y#", g.crowd.escaped, crowdedBytes/3+1024*g.rng.IntN(3))
	}
	return pick(g, harmlessActions)
}

const maxCallDepth = 2

func (g *generator) canCallMicrokernel() bool {
	return g.Features.Has(Microkernels) && g.callDepth < maxCallDepth && g.mayRepeat()
}

// microkernel returns a small random function with the kernel's parameters.
func (g *generator) microkernel() *function {
	const most = 3
	if len(g.callees) == most || len(g.callees) > 0 && g.oneIn(2) {
		return pick(g, g.callees)
	}
	// With few features, one config serves the whole of it, and the caller can load that.
	subset := Features(g.rng.Uint64() & g.rng.Uint64())
	p := Program{Seed: g.rng.Uint64(), Features: withStyle(subset|ConstantShapes|Loops, g.Features), Tiles: 1 + g.rng.IntN(4), Size: 1 + g.rng.IntN(4)}
	f := p.generateAt(fmt.Sprintf("%s.micro%d", g.symbol, len(g.callees)), g.callDepth+1)
	f.linkage = pick(g, []string{"internal ", "internal ", "internal ", "dso_local ", "weak "})
	// A layer has no tiles of its own, and perhaps no AMX among its target features.
	g.support.line("define internal void @%[1]s.layer(%[2]s) %[3]s {\n  call void @%[1]s(%[2]s)\n  ret void\n}", f.symbol, kernelParams, pick(g, []string{"#0", "#0", "nounwind"}))
	if g.oneIn(5) {
		g.support.line("@%[1]s.address = global ptr @%[1]s", f.symbol)
		f.escapes = true
	}
	g.callees = append(g.callees, f)
	return f
}

func (g *generator) callMicrokernel() {
	g.statements--
	g.hasTiles = true
	call := func() {
		f, in, m := g.microkernel(), g.inBuffer, g.arguments[0]
		if !f.features.Has(NoAlias) && g.oneIn(4) {
			in = g.outBuffer
		}
		if g.oneIn(3) {
			m = g.newSize()
		}
		args, callee := []*value{in, g.outBuffer, m, g.arguments[1], g.arguments[2]}, "@"+f.symbol
		switch {
		case f.escapes && g.oneIn(2):
			args, callee = append(args, g.effectIR(pointerKind, "load ptr, ptr @"+f.symbol+".address")), "{name5}"
		case g.oneIn(3):
			callee += ".layer"
		}
		g.callIR("void "+callee+"({0}, {1}, {2}, {3}, {4})", args...)
	}
	if g.oneIn(2) {
		g.plainLoop(call)
	} else {
		call()
	}
}
