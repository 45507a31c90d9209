package encode_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tilecfg/tilecfg/encode"
	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
	"github.com/tilecfg/tilecfg/tileir"
)

func registerName(r encode.GPR, narrow bool) string {
	wide, prefix, suffix := "r", "r", ""
	if narrow {
		prefix, suffix = "e", "d"
	}
	switch {
	case r == encode.NoGPR:
		return ""
	case r == encode.RIP:
		return "%" + prefix + "ip"
	case r < encode.R8:
		return "%" + prefix + strings.Fields("ax cx dx bx sp bp si di")[r-encode.RAX]
	}
	return fmt.Sprint("%", wide, int(r-encode.RAX), suffix)
}

func addressText(a encode.Address) string {
	text := fmt.Sprint([...]string{"", "%fs:", "%gs:"}[a.Segment], a.Offset)
	switch {
	case a.Index != encode.NoGPR:
		return fmt.Sprintf("%s(%s,%s,%d)", text, registerName(a.Base, a.Narrow), registerName(a.Index, a.Narrow), max(a.Scale, 1))
	case a.Base != encode.NoGPR:
		return fmt.Sprintf("%s(%s)", text, registerName(a.Base, a.Narrow))
	}
	return text
}

// assembly spells an instruction in AT&T syntax.
func assembly(in encode.Instr) string {
	name, tile := strings.ToLower(in.Mnemonic.String()), fmt.Sprintf("%%tmm%d", in.Tile)
	switch op := in.Mnemonic.Op(); {
	case in.Mnemonic == tileir.TILERELEASE:
		return name
	case op == tileir.Zero:
		return name + " " + tile
	case op == tileir.Load:
		return fmt.Sprintf("%s %s, %s", name, addressText(in.Address), tile)
	case op == tileir.Store:
		return fmt.Sprintf("%s %s, %s", name, tile, addressText(in.Address))
	case op == tileir.Dot:
		return fmt.Sprintf("%s %%tmm%d, %%tmm%d, %s", name, in.B, in.A, tile)
	case op == tileir.Row && in.RowIn == encode.NoGPR:
		return fmt.Sprintf("%s $%d, %s, %%zmm%d", name, in.Row, tile, in.Vector)
	case op == tileir.Row:
		return fmt.Sprintf("%s %s, %s, %%zmm%d", name, registerName(in.RowIn, true), tile, in.Vector)
	}
	return name + " " + addressText(in.Address)
}

// addresses has every pair of registers, with the other parts taken in turn, and every offset on every base.
func addresses(isTile bool) (all []encode.Address) {
	offsets := []int32{0, 1, -1, 64, 127, 128, -128, -129, 1024, 1<<31 - 1, -1 << 31}
	for base := encode.NoGPR; base <= encode.RIP; base++ {
		if base == encode.RIP && isTile {
			continue
		}
		for _, offset := range offsets {
			all = append(all, encode.Address{Base: base, Offset: offset})
		}
		for index := encode.NoGPR; index <= encode.R31; index++ {
			if index == encode.RSP || base == encode.RIP && index != encode.NoGPR {
				continue
			}
			n := len(all)
			all = append(all, encode.Address{
				Base: base, Index: index, Scale: [...]uint8{0, 1, 2, 4, 8}[n%5], Offset: offsets[n%len(offsets)],
				Segment: encode.Segment(n % 3), Narrow: n%7 == 0 && base+index != encode.NoGPR,
			})
		}
	}
	return all
}

func forms(m tileir.Mnemonic) (all []encode.Instr) {
	switch op := m.Op(); {
	case m == tileir.TILERELEASE:
		return []encode.Instr{{Mnemonic: m}}
	case op == tileir.Zero:
		for tile := range tileir.Reg(8) {
			all = append(all, encode.Instr{Mnemonic: m, Tile: tile})
		}
	case op == tileir.Dot:
		for n := range 8 * 8 * 8 {
			in := encode.Instr{Mnemonic: m, Tile: tileir.Reg(n / 64), A: tileir.Reg(n / 8 % 8), B: tileir.Reg(n % 8)}
			if in.Tile != in.A && in.Tile != in.B && in.A != in.B {
				all = append(all, in)
			}
		}
	case op == tileir.Row:
		for vector := range uint8(32) {
			for row := encode.NoGPR; row <= encode.R31; row++ {
				all = append(all, encode.Instr{Mnemonic: m, Tile: tileir.Reg(len(all) % 8), Vector: vector, RowIn: row, Row: vector * 8})
			}
		}
	default:
		for i, address := range addresses(op.HasShape()) {
			all = append(all, encode.Instr{Mnemonic: m, Tile: tileir.Reg(i % 8), Address: address})
		}
	}
	return all
}

func TestEveryFormMatchesLLVM(t *testing.T) {
	var all []encode.Instr
	var source strings.Builder
	for m := tileir.TILELOADD; m.String() != ""; m++ {
		for _, in := range forms(m) {
			all = append(all, in)
			source.WriteString(assembly(in) + "\n")
		}
	}
	listing := llvmtest.Run(t, "llvm-mc-22", source.String(), "-triple=x86_64", "-show-encoding")
	want := regexp.MustCompile(`encoding: \[(.*)\]`).FindAllStringSubmatch(listing, -1)
	require.Len(t, want, len(all))
	for i, in := range all {
		code, err := in.Append(nil)
		require.NoError(t, err)
		require.Equal(t, want[i][1], strings.ReplaceAll(fmt.Sprintf("% #x", code), " ", ","), assembly(in))
	}
	t.Log(len(all), "forms")
}

func TestImpossibleInstructionsAreRefused(t *testing.T) {
	load := func(a encode.Address) encode.Instr { return encode.Instr{Mnemonic: tileir.TILELOADD, Address: a} }
	for message, in := range map[string]encode.Instr{
		"no mnemonic 0":         {},
		"no mnemonic 200":       {Mnemonic: 200},
		"no tmm8":               {Mnemonic: tileir.TILEZERO, Tile: 8},
		"no tmm9":               {Mnemonic: tileir.TDPBSSD, A: 1, B: 9},
		"registers differ":      {Mnemonic: tileir.TDPBSSD, A: 1, B: 1},
		"no zmm32":              {Mnemonic: tileir.TILEMOVROW, Vector: 32},
		"in a general register": {Mnemonic: tileir.TILEMOVROW, RowIn: encode.RIP},
		"does not exist":        load(encode.Address{Base: encode.RIP + 1}),
		"or a segment":          load(encode.Address{Segment: 3}),
		"neither RSP":           load(encode.Address{Index: encode.RSP}),
		"only of a config":      load(encode.Address{Base: encode.RIP}),
		"without an index":      {Mnemonic: tileir.LDTILECFG, Address: encode.Address{Base: encode.RIP, Index: encode.RAX}},
		"no scale 3":            load(encode.Address{Index: encode.RAX, Scale: 3}),
	} {
		code, err := in.Append([]byte{0x90})
		assert.ErrorContains(t, err, message)
		assert.Equal(t, []byte{0x90}, code)
	}
}
