package lowering

import (
	"strconv"
	"strings"

	"github.com/tilecfg/tilecfg/internal/format/llvmir"
	"github.com/tilecfg/tilecfg/palette"
)

// irType is a vector type or, as the zero value, the tile type.
type irType struct {
	element      string
	count, bytes int32
}

var (
	tileType irType
	// imageType holds any tile.
	imageType = irType{"i32", palette.TileBytes / 4, palette.TileBytes}
)

func (t irType) isTile() bool { return t.count == 0 }

// bitcastsTo reports whether two types are vectors of numbers that both have the size of a tile.
func (t irType) bitcastsTo(other irType) bool {
	isImage := func(t irType) bool {
		return int(t.count)*elementBits(t.element) == 8*palette.TileBytes && t.element != "ptr"
	}
	return isImage(t) && isImage(other)
}

func (t irType) String() string {
	if t.isTile() {
		return llvmir.TileType
	}
	return "<" + strconv.Itoa(int(t.count)) + " x " + t.element + ">"
}

// typeAt reads the tile or vector type that starts at a token.
func (fn *function) typeAt(token int32) (t irType, ok bool) {
	const longest = 1 << 20
	if fn.Tokens[token].Kind != '<' {
		return tileType, fn.Text(token) == llvmir.TileType
	}
	closer := fn.Tokens[token].Match
	if closer != token+4 || fn.Tokens[closer+1].Kind == '*' {
		return t, false
	}
	count, isNumber := llvmir.ParseInt(fn.Text(token + 1))
	element := fn.Text(token + 3)
	bits := elementBits(element)
	if !isNumber || count < 1 || count > longest || bits < 1 || bits > palette.TileBytes*8 {
		return t, false
	}
	return irType{element, int32(count), int32((int(count)*bits + 7) / 8)}, true
}

func elementBits(element string) int {
	switch element {
	case "half", "bfloat":
		return 16
	case "float":
		return 32
	case "double", "ptr":
		return 64
	case "fp128":
		return 128
	}
	bits, _ := strconv.Atoi(strings.TrimLeft(element, "ib")) // LLVM 23 has bytes, such as b8
	return bits
}

// layout says where a tile's rows lie in a vector.
type layout uint8

const (
	packed layout = iota // the cast intrinsics: each row follows the last
	wide                 // bitcast: rows are 64 bytes apart
)
