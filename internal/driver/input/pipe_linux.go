package input

import (
	"os"

	"golang.org/x/sys/unix"
)

// WidenPipe lets a pipe hold 1 MiB, so that its two ends take fewer turns. It does nothing to any other file.
func WidenPipe(file *os.File) { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, 1<<20) }
