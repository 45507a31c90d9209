//go:build !(linux && amd64)

package gemm

import "errors"

// Tiles returns nil if Multiply uses the tile unit, and else the reason why it does not.
func Tiles() error { return errors.New("the AMX kernel is only for Linux on x86-64") }

func kernel(*int32, *int8, *int8, int, int, int, int, int, int) { panic(Tiles()) }
