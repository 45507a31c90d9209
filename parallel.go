package tilecfg

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each index below n, and returns the error of the lowest index that fails.
func inParallel(n int, do func(i int) error) error {
	const leastPerWorker = 4
	errs := make([]error, n)
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		// Indexes are taken in order, so the first that fails is always among those tried.
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if errs[i] = do(i); errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n/leastPerWorker) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return cmp.Or(errs...)
}
