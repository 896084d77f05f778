// Package parallel spreads independent work over the cores.
package parallel

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map returns the result for each item, in the items' order. It runs more goroutines than there are
// cores, because most of them wait for a worker.
func Map[Item, Result any](items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	var group errgroup.Group
	group.SetLimit(3 * runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error { return Recovering(func() { results[i] = do(item) }) })
	}
	if err := group.Wait(); err != nil {
		// Raised again here, where a caller can recover from it.
		panic(err)
	}
	return results
}

// Recovering runs a function, and returns its panic as an error.
func Recovering(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	do()
	return nil
}

// Each is Map for work without a result.
func Each[Item any](items []Item, do func(Item)) {
	Map(items, func(item Item) struct{} {
		do(item)
		return struct{}{}
	})
}
