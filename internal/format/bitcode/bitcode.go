// Package bitcode reads the little of LLVM bitcode that choosing a tool needs. The rest is left to LLVM.
package bitcode

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b" // Apple's targets put a header in front
)

// Is reports whether data starts as bitcode does.
func Is(data string) bool {
	return strings.HasPrefix(data, magic) || strings.HasPrefix(data, wrapperMagic)
}

var tileIntrinsic = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`llvm\.x86\.(t\w+\.internal|cast\.)`)
})

// MayUseTiles is false for a module without virtual tiles. The names of functions are plain bytes in bitcode.
func MayUseTiles(data string) bool { return tileIntrinsic().MatchString(data) }

// Header says where a module comes from and what it is for. What cannot be read is zero.
type Header struct {
	Version int // the major version of the LLVM that wrote it
	Triple  string
}

// Numbers of the bitstream format.
const (
	enterBlock, defineAbbreviation, plainRecord  = 1, 2, 3
	moduleBlock, identificationBlock, namesBlock = 8, 13, 23
	tripleRecord                                 = 2
)

// readerOf returns a reader at the first block.
func readerOf(data string) reader {
	if strings.HasPrefix(data, wrapperMagic) && len(data) >= 12 {
		data = data[min(uint64(binary.LittleEndian.Uint32([]byte(data[8:12]))), uint64(len(data))):]
	}
	return reader{data: data, bit: 8 * uint64(len(magic))}
}

// IsWhole reports whether the file has all its blocks. One that is cut short lacks the names, and would pass for one without tiles.
func IsWhole(data string) bool {
	r, hasNames := readerOf(data), false
	for r.fixed(2) == enterBlock {
		id, _, end := r.enter()
		if end > 8*uint64(len(r.data)) {
			return false
		}
		r.bit, hasNames = end, hasNames || id == namesBlock
	}
	return hasNames
}

// ReadHeader reads the start of a module.
func ReadHeader(data string) (header Header) {
	r := readerOf(data)
	for r.fixed(2) == enterBlock {
		id, width, end := r.enter()
		switch id {
		case identificationBlock:
			number, _, _ := strings.Cut(strings.TrimPrefix(r.producer(width), "LLVM"), ".")
			header.Version, _ = strconv.Atoi(number)
		case moduleBlock:
			header.Triple = r.triple(width)
			return header
		}
		r.bit = end
	}
	return header
}

// reader reads zeros past the end, and zero ends every loop.
type reader struct {
	data string
	bit  uint64
}

func (r *reader) left() uint64 { return max(8*uint64(len(r.data)), r.bit) - r.bit }

func (r *reader) fixed(width uint64) (value uint64) {
	for i := range min(width, 64, r.left()) {
		value |= uint64(r.data[r.bit/8]>>(r.bit%8)&1) << i
		r.bit++
	}
	return value
}

// variable reads a number in chunks, of which each but the last has its top bit set.
func (r *reader) variable(width uint64) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := uint64(0); ; shift += width - 1 {
		chunk := r.fixed(width)
		value |= (chunk &^ more) << shift
		if chunk&more == 0 {
			return value
		}
	}
}

// enter reads the head of a block: its kind, the width of its entries' tags, and the bit at which it ends.
func (r *reader) enter() (id, width, end uint64) {
	id, width = r.variable(8), r.variable(4)
	r.bit = (r.bit + 31) &^ 31
	words := r.fixed(32)
	return id, width, r.bit + 32*words
}

// text reads a length and so many characters.
func (r *reader) text(character func() byte) string {
	var text strings.Builder
	for n := r.variable(6); n > 0 && r.left() > 0; n-- {
		text.WriteByte(character())
	}
	return text.String()
}

func (r *reader) record() (code uint64, text string) {
	code = r.variable(6)
	return code, r.text(func() byte { return byte(r.variable(6)) })
}

// producer reads a name such as "LLVM22.1.8". It follows the abbreviation for it, which it uses if its characters allow.
func (r *reader) producer(width uint64) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
	const abbreviationBits = 5 + 9 + 4 + 4 // three operands: a literal, an array, a six-bit character
	if r.fixed(width) != defineAbbreviation {
		return ""
	}
	r.bit += abbreviationBits
	if r.fixed(width) == plainRecord {
		_, text := r.record()
		return text
	}
	return r.text(func() byte { return alphabet[r.fixed(6)] })
}

// triple finds the target, which comes before the module's first abbreviation.
func (r *reader) triple(width uint64) string {
	for {
		switch r.fixed(width) {
		case enterBlock:
			_, _, r.bit = r.enter()
		case plainRecord:
			code, text := r.record()
			if code == tripleRecord {
				return text
			}
		default:
			return ""
		}
	}
}
