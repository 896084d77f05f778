package engine

import (
	"os"
	"testing"
)

// TestMain lets the test binary serve as its own worker.
func TestMain(m *testing.M) {
	ServeIfWorker()
	os.Exit(m.Run())
}
