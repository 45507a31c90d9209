// Package output writes a file so that it is replaced whole or not at all, and never in the place of an input.
package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/tilecfg/tilecfg/internal/driver/interrupt"
)

// Standard stands for the standard input or output where a file is expected.
const Standard = "-"

// Write replaces a file with what write makes, if it succeeds.
func Write(path string, write func(w io.Writer) error) error {
	if path == Standard {
		return write(os.Stdout)
	}
	file := New(path)
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}

// WriteBytes replaces a file with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// File is an output that is not touched before Commit, unless it is a device or a pipe, which cannot be replaced.
// A symbolic link stays a link, and an existing file keeps its permissions.
type File struct {
	path   string
	file   *os.File // opened by the first write
	target string   // what file is renamed to; empty if it is written in place
	done   func()   // ends the guard that removes the temporary file on a signal
}

// New returns the output at a path. End with Commit or Discard.
func New(path string) *File { return &File{path: path} }

// Write implements io.Writer.
func (f *File) Write(data []byte) (int, error) {
	if err := f.open(); err != nil {
		return 0, f.wrap(err)
	}
	n, err := f.file.Write(data)
	return n, f.wrap(err)
}

// Commit puts what was written in the place of the old file.
func (f *File) Commit() error {
	defer f.Discard()
	err := f.open()
	if err == nil {
		err = f.file.Close()
	}
	if err == nil && f.target != "" {
		if err = os.Rename(f.file.Name(), f.target); err == nil {
			f.target = ""
		}
	}
	return f.wrap(err)
}

// Discard drops what was written. It does nothing after Commit.
func (f *File) Discard() {
	if f.file != nil {
		_ = f.file.Close()
		if f.target != "" {
			_ = os.Remove(f.file.Name())
		}
	}
	if f.done != nil {
		f.done()
	}
	*f = File{path: f.path}
}

func (f *File) open() error {
	if f.file != nil {
		return nil
	}
	old, err := os.Stat(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, isDescriptor := followLinks(f.path)
	if old != nil && (isDescriptor || !old.Mode().IsRegular()) {
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	dir, _ := filepath.Split(target)
	temporary := fmt.Sprintf("%s.tilecfg-%x", dir, rand.Uint64())
	f.done, err = interrupt.Guard(func() (interrupt.Undo, error) {
		// Unlike os.CreateTemp, this leaves the permissions of a new file to the umask.
		file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		f.file = file
		return func(os.Signal) {
			_ = file.Close() // Windows removes no open file
			_ = os.Remove(temporary)
		}, err
	})
	if err != nil {
		return err
	}
	f.target = target
	if old != nil {
		return f.file.Chmod(old.Mode().Perm())
	}
	return nil
}

// followLinks returns the name that a chain of links ends in, which need not exist.
// It stops at the name of an open descriptor, where /dev/stdout leads: the file behind that is not ours to replace.
func followLinks(path string) (target string, isDescriptor bool) {
	const longestChain = 255
	for range longestChain {
		dir, _ := filepath.Split(path)
		if dir == "/dev/fd/" || dir == "/proc/self/fd/" {
			return path, true
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + next // filepath.Join would drop a ".." that follows a linked directory
		}
	}
	return path, false
}

// wrap names the output in place of its temporary file.
func (f *File) wrap(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
