package lowering_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// program writes a kernel as clang would: tiles live in vector variables, which any statement may read in any shape.
// Every shape has 256 bytes, and nothing observes a vector beyond those, so the result is fully defined.
type program struct {
	strings.Builder
	*rand.Rand
	names int
}

const (
	vector    = "<256 x i32>"
	variables = 3
	support   = `
declare void @opaque()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
attributes #0 = { nounwind "target-features"="+avx2,+amx-tile,+amx-int8" }
`
)

func randomKernel(seed uint64) string {
	p := program{Rand: rand.New(rand.NewPCG(seed, 0))}
	p.line("; KERNEL: kernel%d\n; ARGS: 0 0 0", seed)
	for range 5 {
		p.line("; ARGS: %d %d %d", p.IntN(64), p.IntN(4), p.IntN(256))
	}
	p.line("define void @kernel%d(ptr noalias %%in, ptr %%out, i32 %%m, i32 %%n, i32 %%k) #0 {", seed)
	for v := range variables {
		p.line("%%v%d = alloca %s\n%%log%[1]d = alloca i32", v, vector)
	}
	p.line("%%trips0 = alloca i32\n%%trips1 = alloca i32\n%%trips2 = alloca i32")
	for v := range variables {
		p.line("store %s zeroinitializer, ptr %%v%d", vector, v)
		p.chooseShape(v)
	}
	p.statements(0)
	p.line("ret void\n}")
	return p.String()
}

func (p *program) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *program) name() string {
	p.names++
	return fmt.Sprintf("%%t%d", p.names)
}

func (p *program) value(format string, args ...any) string {
	name := p.name()
	p.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (p *program) start(label string) { p.line("br label %s\n%s:", label, label[1:]) }

// chooseShape gives a variable 4, 8 or 16 rows.
func (p *program) chooseShape(v int) {
	log := fmt.Sprint(p.IntN(3))
	if p.IntN(2) == 0 {
		log = p.value("urem i32 %s, 3", p.value("lshr i32 %%m, %d", p.IntN(2)))
	}
	p.line("store i32 %s, ptr %%log%d", log, v)
}

func (p *program) shape(v int) string {
	log := p.value("trunc i32 %s to i16", p.value("load i32, ptr %%log%d", v))
	return "i16 " + p.value("shl i16 4, %s", log) + ", i16 " + p.value("lshr i16 64, %s", log)
}

func (p *program) get(v int) string { return p.value("load %s, ptr %%v%d", vector, v) }

func (p *program) set(v int, to string) { p.line("store %s %s, ptr %%v%d", vector, to, v) }

func (p *program) tile(v int) string {
	return "x86_amx " + p.value("call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(%s %s)", vector, p.get(v))
}

func (p *program) setTile(v int, intrinsic, args string) {
	tile := p.value("call x86_amx @llvm.x86.%s.internal(%s)", intrinsic, args)
	p.set(v, p.value("call %s @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %s)", vector, tile))
}

func (p *program) address(base string) string {
	return p.value("getelementptr i8, ptr %s, i64 %d", base, 1024*p.IntN(6))
}

func (p *program) condition() string {
	return p.value("icmp ne i32 %s, 0", p.value("and i32 %%k, %d", 1<<p.IntN(8)))
}

func (p *program) statements(depth int) {
	for range 1 + p.IntN(7-2*depth) {
		switch choice := p.IntN(10); {
		case depth < 3 && choice < 2:
			p.branch(depth)
		case depth < 3 && choice < 3:
			p.loop(depth)
		default:
			p.simple(p.IntN(variables), p.IntN(variables))
		}
	}
}

func (p *program) branch(depth int) {
	yes, no, join := p.name(), p.name(), p.name()
	hasElse := p.IntN(2) == 0
	if !hasElse {
		no = join
	}
	p.line("br i1 %s, label %s, label %s\n%s:", p.condition(), yes, no, yes[1:])
	if p.statements(depth + 1); hasElse {
		p.line("br label %s\n%s:", join, no[1:])
		p.statements(depth + 1)
	}
	p.start(join)
}

func (p *program) loop(depth int) {
	head, body, exit := p.name(), p.name(), p.name()
	p.line("store i32 0, ptr %%trips%d", depth)
	p.start(head)
	trips := p.value("load i32, ptr %%trips%d", depth)
	p.line("br i1 %s, label %s, label %s\n%s:", p.value("icmp slt i32 %s, %%n", trips), body, exit, body[1:])
	p.statements(depth + 1)
	p.line("store i32 %s, ptr %%trips%d\nbr label %s\n%s:", p.value("add i32 %s, 1", trips), depth, head, exit[1:])
}

func (p *program) simple(v, other int) {
	switch p.IntN(17) {
	case 0, 1:
		p.setTile(v, "tileloadd64", p.shape(v)+", ptr "+p.address("%in")+", i64 64")
	case 2:
		p.setTile(v, "tilezero", p.shape(v))
	case 3:
		p.set(v, p.value("load %s, ptr %s, align 1", vector, p.address([]string{"%in", "%out"}[p.IntN(2)])))
	case 4:
		p.set(v, p.get(other))
	case 15:
		bytes := p.value("bitcast %s %s to <1024 x i8>", vector, p.get(other))
		if p.IntN(2) == 0 {
			bytes = p.value("add <1024 x i8> %s, splat (i8 3)", bytes)
		}
		p.set(v, p.value("bitcast <1024 x i8> %s to %s", bytes, vector))
	case 5:
		p.set(v, p.value("add %s %s, splat (i32 77)", vector, p.get(other)))
	case 6:
		p.set(v, p.value("select i1 %s, %s %s, %[2]s %[4]s", p.condition(), vector, p.get(v), p.get(other)))
	case 7, 8, 9:
		p.setTile(v, "tdpbssd", p.shape(v)+", i16 16, "+p.tile(v)+", "+p.tile(other)+", "+p.tile(p.IntN(variables)))
	case 10, 11, 12:
		p.line("call void @llvm.x86.tilestored64.internal(%s, ptr %s, i64 64, %s)", p.shape(v), p.address("%out"), p.tile(v))
	case 13:
		to := p.address("%out")
		p.line("store %s %s, ptr %s, align 1", vector, p.get(v), to)
		p.line("call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 768, i1 false)", p.value("getelementptr i8, ptr %s, i64 256", to))
	case 14:
		p.chooseShape(v)
	default:
		p.line("call void @opaque()")
	}
}
