package benchinput

import (
	"fmt"
	"strconv"
	"strings"
)

// register is a virtual register.
type register int

func (r register) String() string { return "%" + strconv.Itoa(int(r)) }

// The registers that begin defines.
const (
	input register = iota
	output
	trips
	stride
	fullRows
	fullColsb
	firstFree
)

// mirWriter writes one function. Blocks are numbered in layout order, and most leave their successors implicit.
type mirWriter struct {
	lines
	free      register
	block     int
	count     int    // of instructions
	jumpTable string // its blocks, if there is one
}

func (w *mirWriter) begin(name string) {
	w.line(`--- |
  target triple = "x86_64-unknown-linux-gnu"
  declare void @opaque()
  define void @%s(ptr %%in, ptr %%out, i64 %%n) "target-features"="+avx2,+amx-tile,+amx-int8" {
    unreachable
  }
...
---
name:            %[1]s
tracksRegLiveness: true
frameInfo:
  adjustsStack:    true
  hasCalls:        true
machineFunctionInfo:
  amxProgModel:    ManagedRA
body:             |
  bb.0:
    liveins: $rdi, $rsi, $rdx`, name)
	w.line(`    %v:gr64 = COPY $rdi
    %v:gr64 = COPY $rsi
    %v:gr64 = COPY $rdx
    %v:gr64_nosp = MOV32ri64 64
    %v:gr16 = MOV16ri 16
    %v:gr16 = MOV16ri 64`, input, output, trips, stride, fullRows, fullColsb)
	w.free, w.count = firstFree, int(firstFree)
}

func (w *mirWriter) end() {
	w.instruction("RET 0")
	if w.jumpTable != "" {
		w.line("jumpTable:\n  kind:            block-address\n  entries:\n    - id:              0\n      blocks:          [ %s ]", w.jumpTable)
	}
	w.line("...")
}

func (w *mirWriter) instruction(format string, args ...any) {
	w.count++
	w.line("    "+format, args...)
}

func (w *mirWriter) newRegister() register {
	w.free++
	return w.free - 1
}

func (w *mirWriter) define(class, format string, args ...any) register {
	r := w.newRegister()
	w.instruction("%v:%s = %s", r, class, fmt.Sprintf(format, args...))
	return r
}

func (w *mirWriter) place() {
	w.block++
	w.line("\n  bb.%d:", w.block)
}

func (w *mirWriter) loadRows() register {
	return w.define("gr16", "MOV16rm %v, 1, $noreg, %d, $noreg :: (load (s16))", input, 2*w.count)
}

func (w *mirWriter) zero(rows register) register {
	return w.define("tile", "PTILEZEROV %v, %v", rows, fullColsb)
}

func (w *mirWriter) load(rows register) register {
	return w.define("tile", "PTILELOADDV %v, %v, %v, 1, %v, %d, $noreg", rows, fullColsb, input, stride, 64*w.count)
}

func (w *mirWriter) store(rows, tile register) {
	w.instruction("PTILESTOREDV %v, %v, %v, 1, %v, %d, $noreg, %v", rows, fullColsb, output, stride, 64*w.count, tile)
}

func (w *mirWriter) dotInto(result, rows, c, a, b register) register {
	w.instruction("%v:tile = PTDPBSSDV %v, %v, %v, %v, %v, %v", result, rows, fullColsb, fullColsb, c, a, b)
	return result
}

func (w *mirWriter) accumulate(rows, c register) register {
	return w.dotInto(w.newRegister(), rows, c, w.load(rows), w.load(fullRows))
}

func (w *mirWriter) call() {
	const stack = "implicit-def dead $rsp, implicit-def dead $eflags, implicit-def dead $ssp, implicit $rsp, implicit $ssp"
	w.instruction("ADJCALLSTACKDOWN64 0, 0, 0, " + stack)
	w.instruction("CALL64pcrel32 @opaque, csr_64, implicit $rsp, implicit $ssp, implicit-def $rsp, implicit-def $ssp")
	w.instruction("ADJCALLSTACKUP64 0, 0, " + stack)
}

func (w *mirWriter) coldCall() {
	w.place()
	w.line("    successors: %%bb.%d(0x00100000), %%bb.%d(0x7ff00000)", w.block+1, w.block+2)
	w.instruction("CMP8mi %v, 1, $noreg, %d, $noreg, 0, implicit-def $eflags :: (load (s8))", input, w.count)
	w.instruction("JCC_1 %%bb.%d, 5, implicit $eflags", w.block+2)
	w.place()
	w.call()
	w.place()
}

// loop carries a counter and one full tile.
type loop struct {
	header               int
	counter, nextCounter register
	sum, nextSum         register
}

// openLoop starts a loop whose body will have so many blocks after the header.
func (w *mirWriter) openLoop(initial register, moreBlocks int) loop {
	w.place()
	l := loop{header: w.block, nextCounter: w.newRegister(), nextSum: w.newRegister()}
	if moreBlocks == 0 {
		w.latchSuccessors(l)
	}
	const phi = "PHI %v, %%bb.%d, %v, %%bb.%d"
	l.counter = w.define("gr64", phi, trips, l.header-1, l.nextCounter, l.header+moreBlocks)
	l.sum = w.define("tile", phi, initial, l.header-1, l.nextSum, l.header+moreBlocks)
	return l
}

// closeLoop ends the body by adding a product to sum, and returns the result.
func (w *mirWriter) closeLoop(l loop, sum, factor register) register {
	if w.block != l.header {
		w.latchSuccessors(l) // the block is still empty: an inner loop has just left for it
	}
	w.dotInto(l.nextSum, fullRows, sum, factor, w.load(fullRows))
	w.instruction("%v:gr64 = DEC64r %v, implicit-def $eflags", l.nextCounter, l.counter)
	w.instruction("JCC_1 %%bb.%d, 5, implicit $eflags", l.header)
	w.place()
	return l.nextSum
}

func (w *mirWriter) latchSuccessors(l loop) {
	w.line("    successors: %%bb.%d(0x7c000000), %%bb.%d(0x04000000)", l.header, w.block+1)
}

// jumpThroughTable branches to the blocks that come next, and returns the first.
func (w *mirWriter) jumpThroughTable(cases int) (first int) {
	w.place()
	first = w.block + 1
	blocks := make([]string, cases)
	for i := range blocks {
		blocks[i] = "%bb." + strconv.Itoa(first+i)
	}
	w.jumpTable = "'" + strings.Join(blocks, "', '") + "'"
	w.line("    successors: %s", strings.Join(blocks, ", "))
	index := w.define("gr64_nosp", "COPY %v", trips)
	w.instruction("JMP64m $noreg, 8, %v, %%jump-table.0, $noreg :: (load (s64) from jump-table)", index)
	return first
}

// merge returns the phi of tiles from consecutive blocks.
func (w *mirWriter) merge(tiles []register, firstBlock int) register {
	inputs := make([]string, len(tiles))
	for i, tile := range tiles {
		inputs[i] = fmt.Sprintf("%v, %%bb.%d", tile, firstBlock+i)
	}
	return w.define("tile", "PHI %s", strings.Join(inputs, ", "))
}
