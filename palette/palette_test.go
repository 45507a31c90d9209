package palette_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tilecfg/tilecfg/palette"
)

func configBytes(set map[int]byte) []byte {
	data := make([]byte, palette.ConfigSize)
	for offset, b := range set {
		data[offset] = b
	}
	return data
}

func TestDecodeNamesTheOffendingByte(t *testing.T) {
	for name, row := range map[string]struct {
		data   []byte
		offset int
		reason string
	}{
		"ACE":                  {configBytes(map[int]byte{0: 2}), 0, "palette 2 (ACE)"},
		"unknown palette":      {configBytes(map[int]byte{0: 9}), 0, "palette 9"},
		"reserved in header":   {configBytes(map[int]byte{0: 1, 2: 1}), 2, "reserved"},
		"reserved after colsb": {configBytes(map[int]byte{0: 1, 32: 1}), 32, "reserved"},
		"reserved after rows":  {configBytes(map[int]byte{0: 1, 56: 1}), 56, "reserved"},
		"too many rows":        {configBytes(map[int]byte{0: 1, 30: 4, 55: 17}), 55, "tmm7 is 17x4"},
		"row too long":         {configBytes(map[int]byte{0: 1, 18: 65, 49: 1}), 18, "tmm1 is 1x65"},
		"high byte of colsb":   {configBytes(map[int]byte{0: 1, 16: 4, 17: 1, 48: 1}), 17, "tmm0 is 1x260"},
		"rows only":            {configBytes(map[int]byte{0: 1, 48: 1}), 16, "both zero"},
		"colsb only":           {configBytes(map[int]byte{0: 1, 16: 4}), 48, "both zero"},
		"short":                {make([]byte, 10), 10, "not 10"},
		"long":                 {make([]byte, 65), 64, "not 65"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := palette.Decode(row.data)
			var refusal *palette.Error
			require.ErrorAs(t, err, &refusal)
			assert.Equal(t, row.offset, refusal.Offset)
			assert.Contains(t, refusal.Reason, row.reason)
		})
	}
}

func TestPaletteZeroIgnoresTheOtherBytes(t *testing.T) {
	config, err := palette.Decode(configBytes(map[int]byte{1: 3, 5: 1, 48: 99}))
	require.NoError(t, err)
	assert.Zero(t, config)
}

func TestEncodeRefusesWhatWouldWrapAround(t *testing.T) {
	for _, shape := range []palette.Shape{{Rows: 257, Colsb: 4}, {Rows: 1, Colsb: 65540}, {Rows: -255, Colsb: 4}} {
		_, err := palette.Config{Palette: palette.AMX, Shapes: [palette.Tiles]palette.Shape{shape}}.Encode()
		assert.ErrorContains(t, err, shape.String())
	}
}

func TestValidConfigsSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := palette.Config{Palette: palette.AMX, StartRow: rapid.Uint8().Draw(t, "start row")}
		for tile := range config.Shapes {
			if rows := rapid.IntRange(0, palette.MaxRows).Draw(t, "rows"); rows > 0 {
				config.Shapes[tile] = palette.Shape{Rows: rows, Colsb: rapid.IntRange(1, palette.MaxColsb).Draw(t, "colsb")}
			}
		}
		data, err := config.Encode()
		require.NoError(t, err)
		decoded, err := palette.Decode(data[:])
		require.NoError(t, err)
		assert.Equal(t, config, decoded)
	})
}

func TestShapes(t *testing.T) {
	for text, usable := range map[string]bool{"16x64": true, "1x4": true, "0x0": false, "17x64": false, "16x68": false, "3x6": false} {
		shape, err := palette.ParseShape(text)
		require.NoError(t, err)
		assert.Equal(t, text, shape.String())
		assert.Equal(t, usable, shape.Usable(), text)
	}
	for _, text := range []string{"", "16", "x64", "16x", "-1x4", "16x64x2", "16 x 64", "99999x4"} {
		_, err := palette.ParseShape(text)
		assert.ErrorContains(t, err, "is not a shape", text)
	}
}
