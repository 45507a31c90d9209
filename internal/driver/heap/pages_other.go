//go:build !linux

package heap

// Dense returns memory that is about to be filled from end to end.
func Dense(size int) []byte { return make([]byte, size) }
