package emu

import (
	"runtime"
	"sync"
	"testing"

	"github.com/tilecfg/tilecfg/internal/testing/llvmtest"
)

// found keeps an *LLVM by version, so that all tests of a package share its compiled runtime.
var found sync.Map

// Require returns a version of LLVM for a test. Where it is missing the test is skipped, or fails if
// the environment has TILECFG_REQUIRE_LLVM=1.
func Require(t testing.TB, version int) *LLVM {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		llvmtest.GiveUp(t, "this test needs x86-64 Linux")
	}
	l, err := Find(version)
	if err != nil {
		llvmtest.GiveUp(t, "this test needs LLVM: "+err.Error())
	}
	shared, _ := found.LoadOrStore(version, l)
	return shared.(*LLVM)
}
