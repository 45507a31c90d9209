// Libtilecfg is the C library, which `make libtilecfg` builds. tilecfg.h documents it.
package main

/*
#include <stdlib.h>
#include "tilecfg.h"

// cgo has no other way to spell const, and the exports must agree with the header.
typedef const char const_char;
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"

	"github.com/tilecfg/tilecfg/internal/driver/embedded"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/format/source"
)

func main() {}

//export tilecfg_run_ir
func tilecfg_run_ir(ir *C.const_char, size C.size_t, name, flags *C.const_char, result *C.tilecfg_result) C.tilecfg_status {
	if result == nil {
		return C.TILECFG_BAD_USAGE
	}
	var rewritten, messages strings.Builder
	status := embedded.BadUsage
	switch {
	case ir == nil && size > 0:
		messages.WriteString("tilecfg: error: ir is NULL\n")
	case size > source.MaxBytes:
		messages.WriteString("tilecfg: error: the input is larger than 1 GiB; split the module\n")
		status = embedded.Failed
	default:
		// The text is copied, since pooled memory may go on pointing into it after the caller has freed it.
		text := C.GoStringN(ir, C.int(size))
		status = embedded.RunIR(&rewritten, &messages, C.GoString(name), text, C.GoString(flags))
	}
	*result = C.tilecfg_result{}
	if status == embedded.OK {
		result.ir, result.ir_size = cString(rewritten.String()), C.size_t(rewritten.Len())
		if result.ir == nil {
			messages.WriteString("tilecfg: error: there is no memory for the result\n")
			result.ir_size, status = 0, embedded.Failed
		}
	}
	if messages.Len() > 0 {
		result.messages = cString(messages.String())
	}
	return C.tilecfg_status(status)
}

// cString returns nil where C.CString would end the process.
func cString(text string) *C.char {
	memory := C.calloc(C.size_t(len(text)+1), 1)
	if memory != nil {
		copy(unsafe.Slice((*byte)(memory), len(text)), text)
	}
	return (*C.char)(memory)
}

//export tilecfg_result_free
func tilecfg_result_free(result *C.tilecfg_result) {
	if result != nil {
		C.free(unsafe.Pointer(result.ir))
		C.free(unsafe.Pointer(result.messages))
		*result = C.tilecfg_result{}
	}
}

var version = sync.OnceValue(func() *C.char { return cString(settings.Version()) })

//export tilecfg_version
func tilecfg_version() *C.const_char { return version() }
