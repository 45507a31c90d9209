package benchinput

import (
	"fmt"
	"strconv"
)

type irWriter struct {
	lines
	style IRStyle
	names int
	block string
}

func (w *irWriter) function(number int, body func()) {
	w.line("\ndefine void @f%d(ptr %%in, ptr %%out, i64 %%n, i64 %%stride) #0 {", number)
	w.names = 0
	w.place("entry")
	body()
	w.line("  ret void\n}")
}

// gemm writes a function with a 2x2 blocked reduction.
func (w *irWriter) gemm(number int) {
	w.function(number, func() {
		sums := w.accumulators()
		w.loop(sums)
		w.storeAll(sums)
	})
}

func (w *irWriter) name(prefix string) string {
	w.names++
	return prefix + strconv.Itoa(w.names)
}

func (w *irWriter) place(label string) {
	w.block = label
	w.line("%s:", label)
}

func (w *irWriter) value(format string, args ...any) string {
	name := w.name("%v")
	w.line("  %s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (w *irWriter) address(base string) string {
	return w.value("getelementptr i8, ptr %s, i64 %d", base, 64*w.names)
}

func (w *irWriter) tileType() string {
	if w.style == VectorCasts {
		return "<256 x i32>"
	}
	return "x86_amx"
}

// defineTile calls an intrinsic on a 16x64 tile, and gives the result a name.
func (w *irWriter) defineTile(name, intrinsic, operands string) string {
	call := fmt.Sprintf("call x86_amx @llvm.x86.%s.internal(i16 16, i16 64%s)", intrinsic, operands)
	if w.style == VectorCasts {
		call = fmt.Sprintf("call <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx %s)", w.value("%s", call))
	}
	w.line("  %s = %s", name, call)
	return name
}

func (w *irWriter) operand(tile string) string {
	if w.style == VectorCasts {
		tile = w.value("call x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32> %s)", tile)
	}
	return ", x86_amx " + tile
}

// accumulators returns the zero tiles of a 2x2 block.
func (w *irWriter) accumulators() []string {
	tiles := make([]string, 4)
	for i := range tiles {
		tiles[i] = w.defineTile(w.name("%z"), "tilezero", "")
	}
	return tiles
}

func (w *irWriter) load(base string) string {
	return w.defineTile(w.name("%t"), "tileloadd64", ", ptr "+w.address(base)+", i64 %stride")
}

// productName lets a phi refer to a result of multiply in advance.
func productName(group string, index int) string { return "%" + group + "." + strconv.Itoa(index) }

// multiply adds a product to each of sums, in place. Pairs of them share their factors.
func (w *irWriter) multiply(sums []string, base, group string) {
	var a string
	b := make([]string, min(2, len(sums)))
	for i, sum := range sums {
		if i%2 == 0 {
			a = w.load(base)
		}
		if i < len(b) {
			b[i] = w.load(base)
		}
		sums[i] = w.defineTile(productName(group, i), "tdpbssd", ", i16 64"+w.operand(sum)+w.operand(a)+w.operand(b[i%2]))
	}
}

func (w *irWriter) storeAll(tiles []string) {
	for _, tile := range tiles {
		w.line("  call void @llvm.x86.tilestored64.internal(i16 16, i16 64, ptr %s, i64 %%stride%s)", w.address("%out"), w.operand(tile))
	}
}

func (w *irWriter) phi(first, firstBlock, second, secondBlock string) string {
	return w.value("phi %s [ %s, %%%s ], [ %s, %%%s ]", w.tileType(), first, firstBlock, second, secondBlock)
}

func (w *irWriter) loop(sums []string) {
	before, body, exit, counter := w.block, w.name("loop"), w.name("exit"), w.name("%i")
	w.line("  br label %%%s", body)
	w.place(body)
	w.line("  %s = phi i64 [ 0, %%%s ], [ %[1]s.next, %%%[3]s ]", counter, before, body)
	for i := range sums {
		sums[i] = w.phi(sums[i], before, productName(body, i), body)
	}
	w.multiply(sums, w.value("getelementptr i8, ptr %%in, i64 %s", counter), body)
	w.line("  %s.next = add i64 %[1]s, 64", counter)
	w.line("  br i1 %s, label %%%s, label %%%s", w.value("icmp ult i64 %s.next, %%n", counter), body, exit)
	w.place(exit)
}

func (w *irWriter) diamond(sum []string) {
	then, otherwise, join, old := w.name("then"), w.name("else"), w.name("join"), sum[0]
	flag := w.value("load i8, ptr %s", w.address("%in"))
	w.line("  br i1 %s, label %%%s, label %%%s", w.value("icmp eq i8 %s, 0", flag), then, otherwise)
	w.place(then)
	w.multiply(sum, "%in", then)
	w.line("  br label %%%s", join)
	w.place(otherwise)
	w.line("  store i8 %s, ptr %s\n  br label %%%s", flag, w.address("%out"), join)
	w.place(join)
	sum[0] = w.phi(sum[0], then, old, otherwise)
}
