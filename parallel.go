package tilecfg

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/tilecfg/tilecfg/internal/analysis/scratch"
)

// A further worker has to warm up its own memory, which less work than this does not repay.
const functionsPerWorker, bytesPerWorker = 4, 32 << 10

// inParallel calls do for each index below n, and returns the error of the lowest index that fails.
// What a call takes from its memory is gone when it returns.
func inParallel(n int, do func(i int, memory *scratch.Arena) error) error {
	return withWorkers(n/functionsPerWorker, n, do)
}

// withWorkers is inParallel on at most so many goroutines, and at least one.
func withWorkers(most, n int, do func(i int, memory *scratch.Arena) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		var memory scratch.Arena
		// Indexes are taken in order, so the first that fails is always among those tried.
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			memory.Reset()
			errs[i] = guarded(func() error { return do(i, &memory) })
			if errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), most, n) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return cmp.Or(errs...)
}

// guarded turns a panic into an error. On a goroutine of ours, a caller could not recover from it.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &BugError{Function: "a function", Err: fmt.Errorf("panic: %v\n%s", cause, debug.Stack())}
		}
	}()
	return work()
}
