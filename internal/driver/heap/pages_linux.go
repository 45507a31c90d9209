package heap

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// Dense returns memory that is about to be filled from end to end. In huge pages that takes far fewer faults.
func Dense(size int) []byte {
	data := make([]byte, size)
	if size >= hugePage {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE)
	}
	return data
}

// ReadAll is [io.ReadAll] into a mapping, which grows without being copied. The memory is never freed.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := unix.Mmap(-1, 0, hugePage/2, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	for size := 0; err == nil; {
		var count int
		count, err = r.Read(data[size:])
		switch size += count; {
		case errors.Is(err, io.EOF):
			return data[:size], nil
		case err == nil && size == len(data):
			data, err = unix.Mremap(data, size+max(size/2&^(hugePage-1), 2*hugePage-size%hugePage), unix.MREMAP_MAYMOVE)
			_ = unix.Madvise(data, unix.MADV_HUGEPAGE)
		}
	}
	return nil, err
}
