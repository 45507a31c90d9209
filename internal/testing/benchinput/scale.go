package benchinput

import (
	"fmt"
	"io"
)

// ScaleForm is a kind of module that would show an analysis to be worse than linear.
type ScaleForm struct {
	IRForm
	// Units is a count far above real use, of what Unit names.
	Units int
	Unit  string
}

// ScaleForms are the modules on which tilecfg is timed at one size and at ten times that.
var ScaleForms = []ScaleForm{
	{IRForm{"rotate", "a loop whose N phis rotate N tiles", rotatingPhis}, 16_000, "phis"},
	{IRForm{"across", "N tiles live across N blocks", tilesAcrossBlocks}, 16_000, "tiles"},
	{IRForm{"chain", "a tile live across a call into a chain of N functions", callChain}, 100_000, "functions"},
	{IRForm{"stores", "N stores between the loads of 12 tiles and their uses", storesBeforeUse}, 100_000, "stores"},
	{IRForm{"debug", "scalar functions with debug information, and one kernel", debugInformation}, 100, "MB"},
}

func (w *irWriter) loads(count int) []string {
	tiles := make([]string, count)
	for i := range tiles {
		tiles[i] = w.load("%in")
	}
	return tiles
}

func rotatingPhis(w *irWriter, count int) {
	w.function(0, func() {
		tiles := w.loads(count)
		w.line("  br label %%loop")
		w.place("loop")
		w.line("  %%i = phi i64 [ 0, %%entry ], [ %%next, %%loop ]")
		for i := range tiles {
			w.line("  %%p%d = phi %s [ %s, %%entry ], [ %%p%d, %%loop ]", i, w.tileType(), tiles[i], (i+1)%count)
		}
		w.storeAll([]string{"%p0"})
		w.line("  %%next = add i64 %%i, 1")
		w.line("  br i1 %s, label %%loop, label %%exit", w.value("icmp ult i64 %%next, %%n"))
		w.place("exit")
	})
}

func tilesAcrossBlocks(w *irWriter, count int) {
	w.function(0, func() {
		tiles := w.loads(count)
		for range count / 2 {
			then, join := w.name("then"), w.name("join")
			w.line("  br i1 %s, label %%%s, label %%%s", w.value("icmp eq i64 %%n, %d", w.names), then, join)
			w.place(then)
			w.line("  store i8 0, ptr %%out\n  br label %%%s", join)
			w.place(join)
		}
		w.storeAll(tiles)
	})
}

func callChain(w *irWriter, count int) {
	w.function(0, func() {
		tiles := w.loads(1)
		w.line("  call void @link0(ptr %%out)")
		w.storeAll(tiles)
	})
	for i := range count {
		w.line("\ndefine internal void @link%d(ptr %%p) #0 {\n  store i32 %[1]d, ptr %%p", i)
		if i+1 < count {
			w.line("  call void @link%d(ptr %%p)", i+1)
		}
		w.line("  ret void\n}")
	}
}

func storesBeforeUse(w *irWriter, count int) {
	w.function(0, func() {
		local := w.value("alloca [%d x i8]", 64*(count+100))
		tiles := w.loads(12)
		for range count {
			w.line("  store i64 %%n, ptr %s", w.address(local))
		}
		w.storeAll(tiles)
	})
}

func debugInformation(w *irWriter, megabytes int) {
	const steps, functionsPerMegabyte, firstNode = 12, 310, 10
	functions := megabytes * functionsPerMegabyte
	scopeOf := func(function int) int { return firstNode + function*(2*steps+1) }
	for f := range functions {
		scope, value := scopeOf(f), "%n"
		w.names = 0
		w.line("\ndefine i64 @scalar%d(i64 %%n) #0 !dbg !%d {", f, scope)
		for step := range steps {
			at := scope + 1 + 2*step
			value = w.value("mul i64 %s, %s, !dbg !%d", value, value, at)
			w.line("    #dbg_value(i64 %s, !%d, !DIExpression(), !%d)", value, at+1, at)
		}
		w.line("  ret i64 %s\n}", value)
	}
	w.gemm(0)
	w.line(`
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "large.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{!3, !3})`)
	for f := range functions {
		writeDebugNodes(w, f, scopeOf(f), steps)
	}
}

func writeDebugNodes(w io.Writer, function, scope, steps int) {
	fmt.Fprintf(w, "!%d = distinct !DISubprogram(name: \"scalar%d\", scope: !1, file: !1, line: %[1]d, type: !4, spFlags: DISPFlagDefinition, unit: !0)\n", scope, function)
	for step := range steps {
		at := scope + 1 + 2*step
		fmt.Fprintf(w, "!%d = !DILocation(line: %[1]d, column: 3, scope: !%d)\n", at, scope)
		fmt.Fprintf(w, "!%d = !DILocalVariable(name: \"power%d\", scope: !%d, file: !1, line: %d, type: !3)\n", at+1, step, scope, at)
	}
}
