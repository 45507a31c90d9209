//go:build !linux

package heap

import "io"

// Dense returns memory that is about to be filled from end to end.
func Dense(size int) []byte { return make([]byte, size) }

// ReadAll reads to the end.
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(r) }
