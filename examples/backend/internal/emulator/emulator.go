//go:build linux && amd64 && cgo

// Package emulator lets a test run AMX instructions on any x86-64 CPU. Only tests import it, so only they need cgo.
//
// The emulator is a handler of SIGILL that keeps a tile unit for each thread. LD_PRELOAD cannot give it to a Go
// program, whose runtime takes that signal for itself. So it is loaded afterwards, and told to use the runtime's signal stacks.
package emulator

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

static const char *load(const char *library) {
  if (!dlopen(library, RTLD_NOW)) return dlerror();
  struct sigaction action;
  sigaction(SIGILL, NULL, &action);
  action.sa_flags |= SA_ONSTACK;
  sigfillset(&action.sa_mask);
  sigaction(SIGILL, &action, NULL);
  return NULL;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"unsafe"
)

// Install compiles the emulator's source into a directory, and loads it.
func Install(source, dir string) error {
	library := filepath.Join(dir, "emulator.so")
	output, err := exec.Command("cc", "-O2", "-DPRELOAD", "-shared", "-fPIC", source, "-o", library).CombinedOutput()
	if err != nil {
		return fmt.Errorf("compiling the emulator: %w\n%s", err, output)
	}
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	if message := C.load(path); message != nil {
		return errors.New(C.GoString(message))
	}
	return nil
}
