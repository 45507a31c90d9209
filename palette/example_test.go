package palette_test

import (
	"fmt"

	"github.com/tilecfg/tilecfg/palette"
)

func Example() {
	config := palette.Config{Palette: palette.AMX}
	config.Shapes[2] = palette.Shape{Rows: 16, Colsb: 64}
	data, err := config.Encode()
	fmt.Println(data[palette.RowsOffset(2)], data[palette.ColsbOffset(2)], err)

	data[palette.RowsOffset(2)] = 17
	_, err = palette.Decode(data[:])
	fmt.Println(err)
	// Output:
	// 16 64 <nil>
	// config byte 50: tmm2 is 17x64, but a tile has 0 to 16 rows
}
