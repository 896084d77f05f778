package engine

import (
	"os"
	"testing"
)

// TestMain lets the test binary serve as its own worker.
func TestMain(m *testing.M) {
	Prepare()
	os.Exit(m.Run())
}
