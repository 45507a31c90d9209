// Package heap tunes the memory of a process that does one job and exits.
package heap

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// DelayCollection keeps the collector off until the heap is large. Nearly all that a job allocates is in use
// until it ends, so early collections cost an eighth of the time and free next to nothing.
func DelayCollection() {
	const large = 192 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(large)
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, percent)
}
