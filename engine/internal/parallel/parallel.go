// Package parallel spreads independent work over the cores.
package parallel

import (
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
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // No task returns an error.
	return results
}

// Each is Map for work without a result.
func Each[Item any](items []Item, do func(Item)) {
	Map(items, func(item Item) struct{} {
		do(item)
		return struct{}{}
	})
}
