package worker

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/kprov-lint/kprov-lint/engine/internal/heap"
)

const (
	// memoryVariable marks a process as a worker, and holds its limit in bytes.
	memoryVariable  = "KPROV_LINT_WORKER_MEMORY"
	exitOutOfMemory = 86
	maxStack        = 128 << 20
	// The workers of a machine share sharedHeap as room for garbage, but each gets leastHeap.
	sharedHeap, leastHeap = 256 << 20, 64 << 20
)

var retire bool

// Retire makes the current job this worker's last. A job calls it after it changes global state.
func Retire() { retire = true }

// ServeIfAsked turns the process into a worker if a pool started it, and then never returns. Call
// it first in main, and in the TestMain of any package whose tests render.
func ServeIfAsked() {
	limit, err := strconv.ParseInt(os.Getenv(memoryVariable), 10, 64)
	if err != nil {
		return
	}
	answers := gob.NewEncoder(os.Stdout)
	confine(limit)
	calls := make(chan call)
	go receive(calls)
	for next := range calls {
		if answers.Encode(handle(next)) != nil {
			os.Exit(0)
		}
	}
}

// receive keeps reading during a job, so that a worker ends with its parent even in an endless loop.
func receive(calls chan<- call) {
	decoder := gob.NewDecoder(bufio.NewReader(os.Stdin))
	for {
		var next call
		if decoder.Decode(&next) != nil {
			os.Exit(0)
		}
		calls <- next
	}
}

func handle(next call) (result answer) {
	defer func() {
		if cause := recover(); cause != nil {
			result = answer{Error: fmt.Sprint(cause), Panicked: true, Retire: true}
		}
	}()
	response, err := handlers[next.Job](next.Request)
	if err != nil {
		return answer{Error: err.Error(), Retire: retire}
	}
	return answer{Response: response, Retire: retire}
}

func confine(memoryLimit int64) {
	os.Clearenv()
	// Stray prints must not reach the pipe that carries answers.
	os.Stdout = os.Stderr
	log.SetOutput(io.Discard)
	// Ctrl-C reaches the whole process group; the parent decides what it means.
	signal.Ignore(os.Interrupt)
	http.DefaultTransport = offline{}
	debug.SetMaxStack(maxStack)
	// Under half the limit, so that garbage alone does not pass it.
	heap.Relax(min(max(sharedHeap/int64(runtime.NumCPU()), leastHeap), memoryLimit/2), func(held int64) {
		if held > memoryLimit {
			os.Exit(exitOutOfMemory)
		}
	})
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("kprov-lint works offline")
}
