//go:build unix

package wrap

import (
	"fmt"
	"os"
	"syscall"
)

// become replaces the process with a program, which so gets all signals and gives its own exit status.
func become(path string, command []string) (int, error) {
	return 0, fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, command, os.Environ()))
}
