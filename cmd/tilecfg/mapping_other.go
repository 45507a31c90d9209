//go:build !unix

package main

import (
	"io"
	"os"
)

func contents(file *os.File) io.Reader { return file }
