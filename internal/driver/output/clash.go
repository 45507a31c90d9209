package output

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Target is a file that a command is to write.
type Target struct {
	Role string // what messages call it, such as "--remarks"
	Path string // empty if it is not asked for
}

// Clash returns an error if a target is one of the inputs, or two targets are one file, under whatever names.
// Devices and pipes hold nothing that could be lost, so they never clash.
func Clash(inputs []string, targets ...Target) error {
	var written []Target
	var places []place
	for _, target := range targets {
		at, ok := placeOf(target.Path, os.Stdout)
		if !ok {
			continue
		}
		for i, other := range places {
			if at.is(other) && (target.Path != Standard || written[i].Path != Standard) {
				return fmt.Errorf("%s and %s are the same file; give each a file of its own", written[i], target)
			}
		}
		written, places = append(written, target), append(places, at)
	}
	for i, at := range places {
		if at.name != "" {
			continue // a new file is no input
		}
		for _, input := range inputs {
			other, ok := placeOf(input, os.Stdin)
			if !ok || !at.is(other) {
				continue
			}
			if input == Standard {
				input = "<stdin>"
			}
			return fmt.Errorf("%s would replace the input %s; name another file", written[i], input)
		}
	}
	return nil
}

func (t Target) String() string { return t.Role + " " + t.Path }

// place is a regular file, or a name in a directory where there is no file yet.
type place struct {
	file fs.FileInfo
	name string
}

func (p place) is(other place) bool { return p.name == other.name && os.SameFile(p.file, other.file) }

func placeOf(path string, standard *os.File) (at place, ok bool) {
	if path == "" {
		return at, false
	}
	if path == Standard {
		info, err := standard.Stat()
		return place{file: info}, err == nil && info.Mode().IsRegular()
	}
	info, err := os.Stat(path)
	if err == nil {
		return place{file: info}, info.Mode().IsRegular()
	}
	target, _ := followLinks(path)
	dir, name := filepath.Split(target)
	info, err = os.Stat(dir + ".")
	return place{info, name}, err == nil
}
