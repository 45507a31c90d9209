package benchinput

import (
	"io"
	"strings"
)

// MIRForm is a kind of function that strains an allocator. It is written as MIR directly, without LLVM.
type MIRForm struct {
	Name, Description string
	write             func(w *mirWriter, instructions int)
}

// MIRForms are the functions on which tilecfg is compared only with itself at other sizes.
var MIRForms = []MIRForm{
	{"shapes", "a new run-time shape every 10 instructions", distinctShapes},
	{"calls", "a call every 10 instructions, half of them on cold paths, with tiles live", manyCalls},
	{"live", "1,000 tiles live through a row of loops", manyLiveTiles},
	{"nest", "loops nested 100 deep, each level with a shape of its own", deepNests},
	{"switch", "one switch with a case for every 10 instructions", wideSwitch},
}

// Write writes a MIR file with about so many instructions.
func (f MIRForm) Write(out io.Writer, instructions int) {
	w := &mirWriter{lines: lines{out}}
	w.begin(f.Name)
	f.write(w, instructions)
	w.end()
}

// Text is [MIRForm.Write] to a string.
func (f MIRForm) Text(instructions int) string {
	var text strings.Builder
	f.Write(&text, instructions)
	return text.String()
}

func distinctShapes(w *mirWriter, instructions int) {
	total := w.zero(fullRows)
	for w.count < instructions {
		rows := w.loadRows()
		w.store(rows, w.accumulate(rows, w.zero(rows)))
		total = w.accumulate(fullRows, total)
	}
	w.store(fullRows, total)
}

func manyCalls(w *mirWriter, instructions int) {
	first, second := w.zero(fullRows), w.zero(fullRows)
	for w.count < instructions {
		rows := w.loadRows()
		first = w.accumulate(fullRows, first)
		w.call()
		second = w.accumulate(fullRows, second)
		w.coldCall()
		w.store(rows, w.load(rows))
	}
	w.store(fullRows, first)
	w.store(fullRows, second)
}

func manyLiveTiles(w *mirWriter, instructions int) {
	sums := make([]register, 1000)
	for i := range sums {
		sums[i] = w.load(fullRows)
	}
	// The step is coprime to the number of tiles, so all get their turn.
	for i := 0; w.count+len(sums) < instructions; i = (i + 387) % len(sums) {
		l := w.openLoop(sums[i], 0)
		sums[i] = w.closeLoop(l, l.sum, sums[(i+500)%len(sums)])
	}
	for _, sum := range sums {
		w.store(fullRows, sum)
	}
}

func deepNests(w *mirWriter, instructions int) {
	total, factor := w.zero(fullRows), w.load(fullRows)
	for w.count < instructions {
		loops := make([]loop, 100)
		for depth := range loops {
			loops[depth] = w.openLoop(total, 2*(len(loops)-1-depth)) // a header and a latch for each level within
			total = loops[depth].sum
			rows := w.loadRows()
			w.store(rows, w.load(rows))
		}
		for depth := len(loops) - 1; depth >= 0; depth-- {
			total = w.closeLoop(loops[depth], total, factor)
		}
	}
	w.store(fullRows, total)
}

func wideSwitch(w *mirWriter, instructions int) {
	total := w.zero(fullRows)
	results := make([]register, max(1, instructions/10))
	first := w.jumpThroughTable(len(results))
	for i := range results {
		w.place()
		rows := w.loadRows()
		w.store(rows, w.accumulate(rows, w.zero(rows)))
		results[i] = w.accumulate(fullRows, total)
		w.instruction("JMP_1 %%bb.%d", first+len(results))
	}
	w.place()
	w.store(fullRows, w.merge(results, first))
}
