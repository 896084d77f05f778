// Package heap tunes the garbage collector for a process that makes much garbage and keeps little.
package heap

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	gcPercent = 800
	interval  = 25 * time.Millisecond
)

// Relax makes the collector run rarely while the heap is under floor, and as usual once what is
// live outgrows that. watch, if set, is told the heap's size as it changes.
func Relax(floor int64, watch func(held int64)) {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(floor)
	go func() {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
		for range time.Tick(interval) {
			metrics.Read(samples)
			debug.SetMemoryLimit(max(floor, 2*int64(samples[0].Value.Uint64())))
			if watch != nil {
				watch(int64(samples[1].Value.Uint64()))
			}
		}
	}()
}
