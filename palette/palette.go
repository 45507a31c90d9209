// Package palette describes Intel AMX's palette 1: the limits on a tile's shape, and the 64-byte
// configuration that ldtilecfg reads.
//
// The bytes of a configuration are:
//
//	0      palette: 1, or 0 for the released state
//	1      the row at which an interrupted load or store resumes
//	16-31  bytes per row of each tile, as little-endian 16-bit numbers
//	48-55  rows of each tile
//
// All other bytes are reserved and must be zero. [Decode] and [Config.Validate] accept what ldtilecfg
// accepts, and name the offending byte of what it does not.
package palette

// The limits of palette 1.
const (
	Tiles      = 8                  // tile registers, tmm0 to tmm7
	MaxRows    = 16                 // rows of a tile
	MaxColsb   = 64                 // bytes in a row
	TileBytes  = MaxRows * MaxColsb // bytes in a tile register
	ConfigSize = 64                 // bytes in a configuration
)

// Offsets of the fields of a configuration that belong to no tile.
const (
	IDOffset       = 0
	StartRowOffset = 1
)

// RowsOffset returns the offset in a configuration of the byte that holds a tile's rows.
func RowsOffset(tile int) int { return 48 + tile }

// ColsbOffset returns the offset in a configuration of the low byte of a tile's bytes per row.
func ColsbOffset(tile int) int { return 16 + 2*tile }

// ID is the first byte of a configuration, which says how to read the rest.
type ID uint8

// The palettes that have a name.
const (
	Released ID = 0 // no tile is usable: loading it acts as tilerelease
	AMX      ID = 1 // eight tiles, each with a shape of its own
	ACE      ID = 2 // eight tiles of a fixed shape; not supported
)
