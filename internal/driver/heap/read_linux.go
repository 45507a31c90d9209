package heap

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// ReadAll is [io.ReadAll] into a mapping, which grows without being copied. The memory is never freed.
func ReadAll(r io.Reader) ([]byte, error) {
	const firstSize = 1 << 20
	data, err := unix.Mmap(-1, 0, firstSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	for size := 0; err == nil; {
		var count int
		count, err = r.Read(data[size:])
		switch size += count; {
		case errors.Is(err, io.EOF):
			return data[:size], nil
		case err == nil && size == len(data):
			data, err = unix.Mremap(data, 2*size, unix.MREMAP_MAYMOVE)
		}
	}
	return nil, err
}
