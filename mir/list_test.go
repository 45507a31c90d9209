package mir_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg"
	"github.com/tilecfg/tilecfg/mir"
	"github.com/tilecfg/tilecfg/palette"
)

const (
	outputAt  = 1 << 13
	slotsAt   = 1 << 14
	memoryEnd = 1 << 15
)

// machine runs a listing by what the documentation of each op says.
type machine struct {
	t      *testing.T
	params []int64
	regs   []int64
	memory []byte
	config []byte // nil unless one is loaded
	tiles  [palette.Tiles][]byte
	ran    map[mir.OpCode]int
	guards int
}

func (m *machine) read(arg mir.Arg, bits int) int64 {
	value := arg.Value
	if arg.Kind == mir.Virtual {
		value = m.regs[value]
	}
	return cut(value, bits)
}

func cut(value int64, bits int) int64 { return int64(uint64(value) << (64 - bits) >> (64 - bits)) }

func (m *machine) at(a mir.Address, row int) []byte {
	base := slotsAt + palette.TileBytes*a.Base.Value
	if a.Base.Kind == mir.Virtual {
		base = m.regs[a.Base.Value]
	}
	return m.memory[base+int64(a.Offset)+int64(row)*m.read(a.Stride, 64):]
}

func (m *machine) holds(op mir.Op[string]) bool {
	x, y := m.read(op.Args[0], op.Bits), m.read(op.Args[1], op.Bits)
	holds, known := map[mir.Relation]bool{mir.Less: x < y, mir.Greater: x > y, mir.NotEqual: x != y, mir.Below: uint64(x) < uint64(y)}[op.Relation]
	require.True(m.t, known, op)
	return holds
}

func (m *machine) run(listing *mir.Listing[string]) {
	m.regs, m.ran = make([]int64, listing.Regs), map[mir.OpCode]int{}
	for from, block := int64(-1), int64(0); block >= 0; {
		next, onEntry := int64(-1), append([]int64(nil), m.regs...)
		for _, op := range listing.Blocks[block].Ops {
			switch m.ran[op.Code]++; op.Code {
			case mir.OpPhi:
				for args := op.Args; len(args) > 0; args = args[2:] {
					if args[1].Value == from {
						m.regs[op.Result.Value] = onEntry[args[0].Value]
					}
				}
			case mir.OpJump:
				next = op.Args[0].Value
			case mir.OpBranch:
				if next = op.Args[3].Value; m.holds(op) {
					next = op.Args[2].Value
				}
				if op.Guard {
					m.guards++
					assert.True(m.t, listing.Blocks[op.Args[2].Value].Added)
				}
			case mir.OpReturn:
				require.Nil(m.t, m.config, "not released")
			case mir.OpStore:
				copy(m.at(op.Address, 0), binary.LittleEndian.AppendUint64(nil, uint64(m.read(op.Args[0], 64)))[:op.Bits/8])
			case mir.OpLoadConfig, mir.OpRelease, mir.OpCall, mir.OpTileZero, mir.OpTileLoad, mir.OpTileStore:
				m.runTile(op)
			default:
				m.regs[op.Result.Value] = cut(m.compute(op), op.Bits)
			}
		}
		from, block = block, next
	}
}

func (m *machine) compute(op mir.Op[string]) int64 {
	var x [4]int64
	for i, arg := range op.Args {
		x[i] = m.read(arg, op.Bits)
	}
	switch op.Code {
	case mir.OpParam:
		return m.params[x[0]]
	case mir.OpLoad:
		return int64(binary.LittleEndian.Uint64(m.at(op.Address, 0)))
	case mir.OpOpaque:
		require.Equal(m.t, "double", op.Tag)
		return 2 * x[0]
	case mir.OpSelect:
		return map[bool]int64{true: x[2], false: x[3]}[m.holds(op)]
	}
	result, known := map[mir.OpCode]int64{
		mir.OpMove: x[0], mir.OpSignExtend: int64(int32(x[0])), mir.OpAdd: x[0] + x[1], mir.OpSub: x[0] - x[1], mir.OpMul: x[0] * x[1],
		mir.OpAnd: x[0] & x[1], mir.OpOr: x[0] | x[1], mir.OpXor: x[0] ^ x[1], mir.OpShiftRight: int64(uint64(x[0]) >> uint64(x[1])),
	}[op.Code]
	require.True(m.t, known, op)
	return result
}

func (m *machine) runTile(op mir.Op[string]) {
	if op.Code == mir.OpLoadConfig || op.Code == mir.OpRelease || op.Code == mir.OpCall {
		m.config = nil
		for i := range m.tiles {
			m.tiles[i] = make([]byte, palette.TileBytes)
		}
		if op.Code == mir.OpLoadConfig {
			m.config = bytes.Clone(m.at(op.Address, 0)[:palette.ConfigSize])
			_, err := palette.Decode(m.config)
			require.NoError(m.t, err)
		}
		return
	}
	tile := int(op.Result.Value)
	if op.Code == mir.OpTileStore {
		tile = int(op.Args[0].Value)
	}
	require.NotNil(m.t, m.config, op)
	rows, colsb := int(m.config[palette.RowsOffset(tile)]), int(m.config[palette.ColsbOffset(tile)])
	require.NotZero(m.t, rows, op)
	for r := range rows {
		switch row := m.tiles[tile][r*palette.MaxColsb:][:colsb]; op.Code {
		case mir.OpTileZero:
			clear(row)
		case mir.OpTileLoad:
			copy(row, m.at(op.Address, r))
		default:
			copy(m.at(op.Address, r), row)
		}
	}
}

// copyRows copies 2n rows of 64 bytes in strips, and then extra ones, if there are any. It keeps the first row in a tile meanwhile.
func copyRows() *builder {
	b := mir.NewBuilder[string]("copy_rows")
	in, out, n, extra := b.Param(), b.Param(), b.Param32(), b.Param()
	zero, width := b.Const(0), b.Const(64)
	height := b.Opaque("double", n)
	copyStrip := func(row, rows mir.Value) {
		offset := b.Mul(row, width)
		b.Store(b.Add(out, offset), width, b.Load(b.ShapeOf(rows, width), b.Add(in, offset), width))
	}
	first := b.Load(b.Shape(1, 64), in, width)
	b.For(zero, height, 16, nil, func(row mir.Value, _ []mir.Value) { copyStrip(row, b.Min(b.Sub(height, row), b.Const(16))) })
	b.Call("wipe")
	b.Store(out, width, first)
	rest, done := b.NewBlock(), b.NewBlock()
	b.Branch(extra, mir.Greater, zero, mir.Edge{To: rest, Weight: 9}, mir.Edge{To: done})
	b.SetBlock(rest)
	copyStrip(height, extra)
	b.Jump(done)
	b.SetBlock(done)
	b.Return()
	return b
}

func TestListingRunsRight(t *testing.T) {
	for _, strategy := range []tilecfg.Strategy{tilecfg.Global, tilecfg.Fast} {
		b := copyRows()
		result, err := tilecfg.Allocate(finish(t, b), tilecfg.Options{Strategy: strategy})
		require.NoError(t, err)
		listing, err := b.List(result.Func)
		require.NoError(t, err)
		for _, c := range []struct{ n, extra int64 }{{35, 5}, {8, 0}, {1, -3}, {0, 16}} {
			m := &machine{t: t, params: []int64{0, outputAt, c.n, c.extra}, memory: make([]byte, memoryEnd)}
			_, _ = rand.NewChaCha8([32]byte{}).Read(m.memory)
			want := bytes.Clone(m.memory[:slotsAt])
			copy(want[outputAt:], want[:64*(2*c.n+max(c.extra, 0))])
			m.run(listing)
			assert.True(t, bytes.Equal(want, m.memory[:slotsAt]), "%v, %+v", strategy, c)
			if strategy == tilecfg.Global && c.n == 35 {
				assert.GreaterOrEqual(t, m.guards, 5)
				assert.LessOrEqual(t, m.ran[mir.OpLoadConfig], 4, "guards skip the configs of whole strips")
			}
		}
	}
}
