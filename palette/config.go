package palette

import (
	"encoding/binary"
	"fmt"
)

// Config is a tile configuration. The zero Config is the released state.
type Config struct {
	Palette  ID
	StartRow uint8 // ldtilecfg does not check it, but anything but 0 makes the next load or store skip rows
	Shapes   [Tiles]Shape
}

// Error is the reason why a configuration is refused.
type Error struct {
	Offset int // of the offending byte
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("config byte %d: %s", e.Offset, e.Reason) }

func errorAt(offset int, reason string) error { return &Error{offset, reason} }

// Validate returns an [*Error] if ldtilecfg would fault on the configuration, or if its palette is not supported.
// Like the hardware, it checks all eight tiles, and nothing under palette 0.
func (c Config) Validate() error {
	switch c.Palette {
	case Released:
		return nil
	case AMX:
		for tile, shape := range c.Shapes {
			if err := validateTile(tile, shape); err != nil {
				return err
			}
		}
		return nil
	case ACE:
		return errorAt(IDOffset, "palette 2 (ACE) is not supported; use palette 1")
	default:
		return errorAt(IDOffset, fmt.Sprintf("palette %d is unknown; use palette 1", c.Palette))
	}
}

func validateTile(tile int, s Shape) error {
	refuse := func(offset int, rule string) error {
		return errorAt(offset, fmt.Sprintf("tmm%d is %v, but %s", tile, s, rule))
	}
	const halfEmpty = "rows and bytes per row must be both zero or both non-zero"
	switch {
	case s.Colsb < 0 || s.Colsb > MaxColsb:
		offset := ColsbOffset(tile)
		if uint8(s.Colsb) <= MaxColsb {
			offset++ // the low byte alone would do
		}
		return refuse(offset, fmt.Sprintf("a row has 0 to %d bytes", MaxColsb))
	case s.Rows < 0 || s.Rows > MaxRows:
		return refuse(RowsOffset(tile), fmt.Sprintf("a tile has 0 to %d rows", MaxRows))
	case s.Colsb == 0 && s.Rows != 0:
		return refuse(ColsbOffset(tile), halfEmpty)
	case s.Rows == 0 && s.Colsb != 0:
		return refuse(RowsOffset(tile), halfEmpty)
	}
	return nil
}

// Encode returns the bytes that ldtilecfg reads, or the error of [Config.Validate].
func (c Config) Encode() ([ConfigSize]byte, error) {
	var data [ConfigSize]byte
	if err := c.Validate(); err != nil || c.Palette == Released {
		return data, err
	}
	data[IDOffset], data[StartRowOffset] = byte(c.Palette), c.StartRow
	for tile, shape := range c.Shapes {
		binary.LittleEndian.PutUint16(data[ColsbOffset(tile):], uint16(shape.Colsb))
		data[RowsOffset(tile)] = byte(shape.Rows)
	}
	return data, nil
}

// Decode returns the configuration that ldtilecfg would load from data, or an [*Error].
func Decode(data []byte) (Config, error) {
	if len(data) != ConfigSize {
		return Config{}, errorAt(min(len(data), ConfigSize), fmt.Sprintf("a config has %d bytes, not %d", ConfigSize, len(data)))
	}
	c := Config{Palette: ID(data[IDOffset]), StartRow: data[StartRowOffset]}
	if c.Palette == Released {
		return Config{}, nil
	}
	for tile := range c.Shapes {
		c.Shapes[tile] = Shape{int(data[RowsOffset(tile)]), int(binary.LittleEndian.Uint16(data[ColsbOffset(tile):]))}
	}
	encoded, err := c.Encode()
	if err != nil {
		return Config{}, err
	}
	// Every field was carried over, so a byte that differs belongs to none.
	for offset, b := range data {
		if b != encoded[offset] {
			return Config{}, errorAt(offset, fmt.Sprintf("it is reserved and must be 0, not %#02x", b))
		}
	}
	return c, nil
}
