package harness

import (
	"os"
	"testing"
)

// No test may start a harness that the machine has.
func TestMain(m *testing.M) {
	if err := os.Setenv("PATH", ""); err != nil {
		panic(err)
	}
	m.Run()
}
