package policy

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// watchInterval is longer than most evaluations, which therefore never pay for a watcher.
const watchInterval = 10 * time.Millisecond

// withinLimits runs evaluate with a context that ends when it takes too long or too much memory.
func withinLimits(parent context.Context, limits model.Limits, evaluate func(context.Context) error) (err error) {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	defer time.AfterFunc(watchInterval, func() { stop(watch(ctx, limits)) }).Stop()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Rego evaluator crashed: %v", cause)
		}
	}()
	if err = evaluate(ctx); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// watch returns the limit that was passed, or nil once ctx ends. Rego shares the process's heap,
// so the memory limit applies to the heap's growth.
func watch(ctx context.Context, limits model.Limits) error {
	ceiling := heapBytes() + uint64(limits.Memory)
	deadline, ticks := time.After(limits.TemplateTime-watchInterval), time.Tick(watchInterval)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-deadline:
			return fmt.Errorf("it ran for more than %s (limits.template-time)", limits.TemplateTime)
		case <-ticks:
			if heapBytes() <= ceiling {
				continue
			}
			// Garbage does not count.
			if runtime.GC(); heapBytes() > ceiling {
				return fmt.Errorf("it used more than %s (limits.memory)", humanize.IBytes(uint64(limits.Memory)))
			}
		}
	}
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
