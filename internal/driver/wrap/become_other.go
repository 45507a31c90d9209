//go:build !unix

package wrap

import "os"

func become(_ string, command []string) (int, error) { return runChild(command, os.Stdin) }
