package heap

import "golang.org/x/sys/unix"

// Dense returns memory that is about to be filled from end to end. In huge pages that takes far fewer faults.
func Dense(size int) []byte {
	const hugePage = 2 << 20
	data := make([]byte, size)
	if size >= hugePage {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE)
	}
	return data
}
