package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
)

// Pool hands jobs to long-lived workers, one job to a worker at a time. It starts a worker only
// when every other is busy.
type Pool struct {
	memory int64
	slots  chan struct{}

	mutex   sync.Mutex
	idle    []*process
	results map[resultKey]func() ([]byte, error)
}

type resultKey struct {
	job    string
	digest [sha256.Size]byte
}

// NewPool returns a pool of at most size workers, each with a memory limit in bytes.
func NewPool(size int, memory int64) *Pool {
	return &Pool{memory: memory, slots: make(chan struct{}, size), results: map[resultKey]func() ([]byte, error){}}
}

// Warm starts a worker ahead of the first job, so that it gets ready while that is being planned.
func (p *Pool) Warm() {
	// If none can start, the first job will say so.
	if worker, err := p.take(); err == nil {
		p.giveBack(worker, false)
	}
}

// Close waits for the jobs that are running and ends every worker.
func (p *Pool) Close() {
	for range cap(p.slots) {
		p.slots <- struct{}{}
	}
	// Ending a process takes some milliseconds, which they can spend at the same time.
	for _, worker := range p.idle {
		worker.kill()
	}
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
	for range cap(p.slots) {
		<-p.slots
	}
}

func (p *Pool) run(ctx context.Context, next call, deadline Deadline) ([]byte, error) {
	key := resultKey{next.Job, sha256.Sum256(next.Request)}
	p.mutex.Lock()
	result, known := p.results[key]
	if !known {
		result = sync.OnceValues(func() ([]byte, error) { return p.dispatch(ctx, next, deadline) })
		p.results[key] = result
	}
	p.mutex.Unlock()
	return result()
}

func (p *Pool) dispatch(ctx context.Context, next call, deadline Deadline) ([]byte, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	worker, err := p.take()
	if err != nil {
		return nil, err
	}
	result, err := worker.ask(ctx, next, deadline)
	if err != nil {
		return nil, err
	}
	p.giveBack(worker, result.Retire)
	switch {
	case result.Panicked:
		return nil, &Crash{Reason: "crashed: " + result.Error}
	case result.Error != "":
		return nil, errors.New(result.Error)
	}
	return result.Response, nil
}

func (p *Pool) take() (*process, error) {
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mutex.Unlock()
		worker := p.idle[last]
		p.idle = p.idle[:last]
		return worker, nil
	}
	p.mutex.Unlock()
	return start(p.memory)
}

func (p *Pool) giveBack(worker *process, retire bool) {
	if retire {
		worker.stop()
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, worker)
}
