package report

import (
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tilecfg/tilecfg/palette"
)

// Notation is a way to write the bytes of a config.
type Notation uint8

// The notations.
const (
	Hex Notation = iota
	C
	Go
)

// ParseShapes returns the config that gives shapes such as "16x64,8x32" to tmm0 and up.
func ParseShapes(text string) (palette.Config, error) {
	config := palette.Config{Palette: palette.AMX}
	shapes := strings.Split(text, ",")
	if len(shapes) > palette.Tiles {
		return config, fmt.Errorf("%d shapes are too many; there are %d tiles", len(shapes), palette.Tiles)
	}
	for tile, shape := range shapes {
		var err error
		if config.Shapes[tile], err = palette.ParseShape(strings.TrimSpace(shape)); err != nil {
			return config, fmt.Errorf("tmm%d: %w", tile, err)
		}
	}
	return config, nil
}

// WriteBytes writes the bytes of a config, or returns why ldtilecfg would fault on it.
func WriteBytes(w io.Writer, config palette.Config, notation Notation) error {
	data, err := config.Encode()
	if err != nil {
		return err
	}
	var rows strings.Builder
	for row := range slices.Chunk(data[:], 8) {
		fmt.Fprintf(&rows, "\t%s,\n", strings.ReplaceAll(fmt.Sprintf("% #x", row), " ", ", "))
	}
	switch notation {
	case C:
		_, err = fmt.Fprintf(w, "static const unsigned char tile_config[%d] = {\n%s};\n", len(data), &rows)
	case Go:
		_, err = fmt.Fprintf(w, "var tileConfig = [%d]byte{\n%s}\n", len(data), &rows)
	default:
		_, err = fmt.Fprintf(w, "%x\n", data)
	}
	return err
}

// ParseBytes reads a config in any notation. Blanks and commas may part the bytes.
func ParseBytes(text string) (palette.Config, error) {
	if _, array, ok := strings.Cut(text, "{"); ok {
		text, _, _ = strings.Cut(array, "}")
	}
	var data []byte
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		digits := strings.TrimPrefix(strings.ToLower(field), "0x")
		if len(digits) == 1 {
			digits = "0" + digits
		}
		var err error
		if data, err = hex.AppendDecode(data, []byte(digits)); err != nil {
			return palette.Config{}, &palette.Error{Offset: len(data), Reason: "expected two hexadecimal digits"}
		}
	}
	return palette.Decode(data)
}

// WriteTiles writes a config as a table of its tiles.
func WriteTiles(w io.Writer, config palette.Config) error {
	if config.Palette == palette.Released {
		_, err := io.WriteString(w, "palette 0: the tiles are released\n")
		return err
	}
	t := table{{"tile", "rows", "bytes per row", ""}}
	for tile, shape := range config.Shapes {
		note := ""
		if shape == (palette.Shape{}) {
			note = "unused"
		} else if !shape.Usable() {
			note = "not a multiple of 4 bytes: only tilezero accepts it"
		}
		t = append(t, []string{registerName(tile), fmt.Sprint(shape.Rows), fmt.Sprint(shape.Colsb), note})
	}
	_, err := fmt.Fprintf(w, "palette %d, start row %d\n%v", config.Palette, config.StartRow, t)
	return err
}
