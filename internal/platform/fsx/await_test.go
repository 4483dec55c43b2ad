package fsx

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAWaiterThatGaveUpPassesItsTurnOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Await(t.Context(), path, Exclusive, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, mode := range []LockMode{Exclusive, Shared} {
		if _, err := Await(t.Context(), path, mode, time.Millisecond); !fault.Is(err, fault.Locked) {
			t.Fatalf("a second holder gets %v", err)
		}
	}
	unlock()
	for range 20 {
		unlock, err = Await(t.Context(), path, Exclusive, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		unlock()
		time.Sleep(time.Millisecond)
	}
}
