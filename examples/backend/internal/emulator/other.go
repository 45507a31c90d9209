//go:build !(linux && amd64 && cgo)

package emulator

import (
	"errors"
	"fmt"
)

// Install always fails here.
func Install(_, _ string) error {
	return fmt.Errorf("the emulator needs cgo, on Linux on x86-64: %w", errors.ErrUnsupported)
}
