package gemm

import (
	"fmt"
	"sync"
	"syscall"
)

// Tiles returns nil if Multiply uses the tile unit, and else the reason why it does not.
func Tiles() error { return askForTiles() }

// Linux grants the unit to all threads of the process at once. Every CPU that has it has the int8 products.
var askForTiles = sync.OnceValue(func() error {
	const requestPermission, tileData = 0x1023, 18
	_, _, errno := syscall.RawSyscall(syscall.SYS_ARCH_PRCTL, requestPermission, tileData, 0)
	if errno != 0 {
		return fmt.Errorf("this CPU or this kernel has no AMX (arch_prctl: %w)", errno)
	}
	return nil
})

//go:noescape
func kernel(c *int32, a, b *int8, m, n, k, strideC, strideA, strideB int)
