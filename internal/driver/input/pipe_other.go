//go:build !linux

package input

import "os"

// WidenPipe does nothing: only Linux can change the size of a pipe.
func WidenPipe(*os.File) {}
