package benchinput

import (
	"io"
)

// IRForm is a kind of module that llc can allocate too.
type IRForm struct {
	Name, Description string
	write             func(w *irWriter, units int)
}

// IRForms are the modules on which tilecfg is compared with llc.
var IRForms = []IRForm{
	{"block", "one huge block", hugeBlock},
	{"flow", "one function of loops and diamonds, with tiles live across them", loopsAndDiamonds},
	{"functions", "many small AMX functions", smallFunctions},
	{"scalar", "scalar functions, with an AMX function in every 50", mostlyScalar},
}

// IRStyle is how a module is written down.
type IRStyle uint8

// The styles of IR.
const (
	Optimized   IRStyle = iota // x86_amx values without casts
	OptNone                    // the same in optnone functions, which llc -O0 does not send through memory
	VectorCasts                // tiles as <256 x i32> between casts, as clang writes them
)

// Write writes a module of LLVM IR whose size is proportional to units.
func (f IRForm) Write(out io.Writer, units int, style IRStyle) {
	w := &irWriter{lines: lines{out}, style: style}
	w.line(`target triple = "x86_64-unknown-linux-gnu"`)
	f.write(w, units)
	attributes := "nounwind"
	if style == OptNone {
		attributes += " noinline optnone"
	}
	w.line(`
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare x86_amx @llvm.x86.tileloadd64.internal(i16, i16, ptr, i64)
declare x86_amx @llvm.x86.tdpbssd.internal(i16, i16, i16, x86_amx, x86_amx, x86_amx)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare x86_amx @llvm.x86.cast.vector.to.tile.v256i32(<256 x i32>)
declare <256 x i32> @llvm.x86.cast.tile.to.vector.v256i32(x86_amx)

attributes #0 = { %s "target-features"="+avx2,+amx-tile,+amx-int8" }`, attributes)
}

func hugeBlock(w *irWriter, units int) {
	w.function(0, func() {
		sums := w.accumulators()
		for unit := range units {
			w.multiply(sums, "%in", w.name("sum"))
			if unit%8 == 7 {
				w.storeAll(sums)
				sums = w.accumulators()
			}
		}
		w.storeAll(sums)
	})
}

func loopsAndDiamonds(w *irWriter, units int) {
	w.function(0, func() {
		sums := w.accumulators()
		for unit := range units {
			w.loop(sums[unit%2*2:][:2])
			w.diamond(sums[unit%4:][:1])
		}
		w.storeAll(sums)
	})
}

func smallFunctions(w *irWriter, units int) {
	for unit := range units {
		w.gemm(unit)
	}
}

func mostlyScalar(w *irWriter, units int) {
	for unit := range units {
		if unit%50 == 0 {
			w.gemm(unit)
			continue
		}
		w.function(unit, func() {
			hash := "%n"
			for range 12 {
				word := w.value("load i64, ptr %s", w.address("%in"))
				hash = w.value("mul i64 %s, 1000003", w.value("xor i64 %s, %s", hash, word))
				w.line("  store i64 %s, ptr %s", hash, w.address("%out"))
			}
		})
	}
}
