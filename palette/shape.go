package palette

import (
	"fmt"
	"strconv"
	"strings"
)

// Shape is the size of a tile: its rows, and the bytes in each. The zero Shape marks an unused tile.
type Shape struct{ Rows, Colsb int }

// String returns the shape as rows by bytes per row, such as "16x64".
func (s Shape) String() string { return strconv.Itoa(s.Rows) + "x" + strconv.Itoa(s.Colsb) }

// Usable reports whether every tile instruction accepts a tile of this shape. That asks for more than
// ldtilecfg does: the tile is not empty, and its rows are whole 4-byte elements.
func (s Shape) Usable() bool {
	return 0 < s.Rows && s.Rows <= MaxRows && 0 < s.Colsb && s.Colsb <= MaxColsb && s.Colsb%4 == 0
}

// ParseShape reads a shape such as "16x64". It checks the spelling, not the hardware's limits.
func ParseShape(text string) (Shape, error) {
	rowsText, colsbText, _ := strings.Cut(text, "x")
	rows, rowsErr := strconv.ParseUint(rowsText, 10, 16)
	colsb, colsbErr := strconv.ParseUint(colsbText, 10, 16)
	if rowsErr != nil || colsbErr != nil {
		return Shape{}, fmt.Errorf("%q is not a shape: write rows and bytes per row, as in 16x64", text)
	}
	return Shape{int(rows), int(colsb)}, nil
}
