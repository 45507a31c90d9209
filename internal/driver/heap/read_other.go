//go:build !linux

package heap

import "io"

// ReadAll reads to the end.
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(r) }
