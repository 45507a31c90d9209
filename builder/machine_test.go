package builder_test

import (
	"encoding/binary"
	"fmt"

	"github.com/tilecfg/tilecfg/builder"
	"github.com/tilecfg/tilecfg/palette"
)

// The program has the memory below frameAt.
const frameAt = 1 << 13

type tileData [palette.MaxRows][palette.MaxColsb]byte

func (t *tileData) load(shape palette.Shape, memory []byte, stride int64) {
	*t = tileData{}
	for r := range shape.Rows {
		copy(t[r][:shape.Colsb], memory[int64(r)*stride:])
	}
}

func (t *tileData) store(shape palette.Shape, memory []byte, stride int64) {
	for r := range shape.Rows {
		copy(memory[int64(r)*stride:], t[r][:shape.Colsb])
	}
}

// dot is no real product, but a cheap mix that tells its operands apart.
func (t *tileData) dot(shape palette.Shape, a, b *tileData) {
	for r := range shape.Rows {
		for c := range shape.Colsb {
			t[r][c] += 3*a[r][c] + 5*b[r][c] + 1
		}
	}
}

var relations = []builder.Relation{
	builder.Below, builder.AboveOrEqual, builder.Equal, builder.NotEqual, builder.BelowOrEqual,
	builder.Above, builder.Less, builder.GreaterOrEqual, builder.LessOrEqual, builder.Greater,
}

func holds(x int64, relation builder.Relation, y int64) bool {
	a, b := uint64(x), uint64(y)
	return [...]bool{
		builder.Below: a < b, builder.AboveOrEqual: a >= b, builder.Equal: x == y, builder.NotEqual: x != y, builder.BelowOrEqual: a <= b,
		builder.Above: a > b, builder.Less: x < y, builder.GreaterOrEqual: x >= y, builder.LessOrEqual: x <= y, builder.Greater: x > y,
	}[relation]
}

func arithmetic(code builder.OpCode, x, y int64) int64 {
	return [...]int64{
		builder.OpAdd: x + y, builder.OpSub: x - y, builder.OpMul: x * y, builder.OpAnd: x & y, builder.OpOr: x | y, builder.OpXor: x ^ y,
		builder.OpShiftRight: int64(uint64(x) >> uint64(y)),
	}[code]
}

// machine runs a listing without vectors by what the documentation of each op says. It panics where the hardware would fault.
// An opaque instruction or a call doubles its input, and a call to "wipe" also releases the tile unit.
type machine struct {
	params, regs []int64
	memory       []byte
	config       palette.Config
	tiles        [palette.Tiles]tileData

	configs, guards int
}

func (m *machine) read(arg builder.Arg) int64 {
	switch arg.Kind {
	case builder.IntReg:
		return m.regs[arg.Value]
	case builder.Frame:
		return frameAt
	}
	return arg.Value
}

func (m *machine) at(a builder.Address) []byte { return m.memory[m.read(a.Base)+int64(a.Offset):] }

func (m *machine) run(listing *builder.Listing[string]) (results []int64) {
	m.regs = make([]int64, listing.Regs)
	for range listing.FrameBytes {
		m.memory = append(m.memory, 1) // junk that looks like a palette
	}
	for block := 0; ; {
		for _, op := range listing.Blocks[block].Ops {
			x := make([]int64, len(op.Args))
			for i, arg := range op.Args {
				x[i] = m.read(arg)
			}
			switch {
			case op.Code == builder.OpReturn:
				return x
			case op.Code == builder.OpJump:
				block = op.To[0]
				for i, param := range listing.Blocks[block].Params {
					m.regs[param.Value] = x[i]
				}
			case op.Code == builder.OpBranch:
				block = op.To[1]
				if holds(x[0], op.Relation, x[1]) {
					block = op.To[0]
				}
				if op.Guard {
					m.guards++
				}
			case op.Code == builder.OpStore:
				copy(m.at(op.Address), binary.LittleEndian.AppendUint64(nil, uint64(x[0]))[:op.Bits/8])
			case op.Mnemonic != 0:
				m.runAMX(op)
			default:
				m.regs[op.Result.Value] = m.compute(op, x)
			}
		}
	}
}

func (m *machine) compute(op builder.Op[string], x []int64) int64 {
	switch op.Code {
	case builder.OpParam:
		return m.params[x[0]] << (64 - op.Bits) >> (64 - op.Bits)
	case builder.OpLoad:
		var word [8]byte
		copy(word[:op.Bits/8], m.at(op.Address))
		return int64(binary.LittleEndian.Uint64(word[:]))
	case builder.OpCall, builder.OpOpaque:
		if op.Symbol == "wipe" {
			m.configure(palette.Config{})
		}
		return 2 * x[0]
	case builder.OpSelect:
		if holds(x[0], op.Relation, x[1]) {
			return x[2]
		}
		return x[3]
	}
	return arithmetic(op.Code, x[0], x[1])
}

func (m *machine) configure(config palette.Config) {
	m.config, m.tiles = config, [palette.Tiles]tileData{}
}

func (m *machine) runAMX(op builder.Op[string]) {
	regs := op.Tiles()
	tile, shape := &m.tiles[regs[0]], m.config.Shapes[regs[0]]
	if op.Mnemonic.Op().HasShape() && !shape.Usable() {
		panic(fmt.Sprint(op, " on a tile of ", shape))
	}
	switch op.Code {
	case builder.OpLoadConfig:
		config, err := palette.Decode(m.at(op.Address)[:palette.ConfigSize])
		if err != nil {
			panic(err)
		}
		m.configure(config)
		m.configs++
	case builder.OpStoreConfig:
		bytes, _ := m.config.Encode()
		copy(m.at(op.Address), bytes[:])
	case builder.OpRelease:
		m.configure(palette.Config{})
	case builder.OpTileZero:
		*tile = tileData{}
	case builder.OpTileLoad:
		tile.load(shape, m.at(op.Address), m.read(op.Address.Stride))
	case builder.OpTileStore:
		tile.store(shape, m.at(op.Address), m.read(op.Address.Stride))
	case builder.OpTileDot:
		a, b := m.config.Shapes[regs[1]], m.config.Shapes[regs[2]]
		if a.Rows != shape.Rows || b.Colsb != shape.Colsb || a.Colsb/4 != b.Rows {
			panic(fmt.Sprint(op, " on tiles of ", shape, a, b))
		}
		tile.dot(shape, &m.tiles[regs[1]], &m.tiles[regs[2]])
	}
}
