package machine

import (
	"slices"
	"strconv"
	"strings"
)

// Line is an instruction being written. End adds it to the current block.
type Line struct{ e *Editor }

// Add starts an instruction.
func (e *Editor) Add() Line {
	e.line = append(append(e.line[:0], e.indent...), "  "...)
	return Line{e}
}

// Text appends text.
func (l Line) Text(text string) Line {
	l.e.line = append(l.e.line, text...)
	return l
}

// Int appends a number.
func (l Line) Int(n int) Line {
	l.e.line = strconv.AppendInt(l.e.line, int64(n), 10)
	return l
}

// Reg appends the name of a virtual register.
func (l Line) Reg(r Reg) Line {
	l.e.line = l.e.f.regs.appendName(l.e.line, r)
	return l
}

// End adds the instruction.
func (l Line) End() { l.EndInPlaceOf(nil) }

// EndInPlaceOf adds the instruction with the comments of an old one, which may be nil.
func (l Line) EndInPlaceOf(old *Instr) {
	e := l.e
	start := len(e.indent) + 2
	if old != nil {
		e.offset = old.offset
		if comment := old.raw[int(old.start)+len(old.String()):]; strings.IndexByte(comment, ';') >= 0 {
			e.line = append(e.line, comment...)
		}
		if lead := old.raw[:old.start]; len(lead) != start {
			e.line, start = slices.Replace(e.line, 0, start, []byte(lead)...), len(lead)
		}
	}
	e.line = e.endLine(e.line)
	e.fail(e.add(Instr{raw: e.save(e.line), start: uint32(start), offset: e.offset}))
}
