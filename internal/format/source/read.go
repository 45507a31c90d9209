package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/tilecfg/tilecfg/tileir"
)

// MaxBytes is the size of the largest input.
const MaxBytes = 1 << 30

var errTooLarge = errors.New("the input is larger than 1 GiB")

// Read reads r to its end. The text of a [strings.Reader] is not copied.
func Read(name string, r io.Reader) (*File, error) {
	var text collector
	var err error
	if file, ok := r.(fs.File); ok {
		if info, statErr := file.Stat(); statErr == nil && info.Size() > MaxBytes {
			err = errTooLarge
		} else if statErr == nil {
			text.last.Grow(int(info.Size()))
		}
	}
	if err == nil {
		_, err = io.Copy(&text, r)
	}
	if errors.Is(err, errTooLarge) {
		return nil, &tileir.Error{File: name, Cause: errTooLarge.Error(), Advice: "split the module"}
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	text.flush()
	return New(name, strings.Join(text.pieces, "")), nil
}

// collector gathers text in pieces, since a buffer that grows would be copied again and again.
type collector struct {
	pieces []string
	last   strings.Builder
	size   int
}

func (c *collector) flush() {
	if c.last.Len() > 0 {
		c.pieces = append(c.pieces, c.last.String())
		c.last.Reset()
	}
}

func (c *collector) Write(data []byte) (int, error) {
	if c.size += len(data); c.size > MaxBytes {
		return 0, errTooLarge
	}
	if c.last.Cap()-c.last.Len() < len(data) {
		c.flush()
		c.last.Grow(max(len(data), min(c.size, 1<<20)))
	}
	return c.last.Write(data)
}

func (c *collector) WriteString(text string) (int, error) {
	if c.size += len(text); c.size > MaxBytes {
		return 0, errTooLarge
	}
	c.flush()
	c.pieces = append(c.pieces, text)
	return len(text), nil
}
