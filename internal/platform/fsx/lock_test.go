package fsx

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestLockSaysWhyItGaveUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	unlock, err := Lock(t.Context(), path, For(0))
	check(t, err)

	if _, err := Lock(t.Context(), path, For(0)); !errors.Is(err, ErrBusy) {
		t.Errorf("a second holder gets %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lock(cancelled, path, Forever); !errors.Is(err, context.Canceled) {
		t.Errorf("a waiter that was cancelled gets %v", err)
	}

	unlock()
	unlock, err = Lock(t.Context(), path, For(0))
	check(t, err)
	unlock()
}

func TestOnlySharedHoldersGoTogether(t *testing.T) {
	tests := []struct {
		name          string
		first, second LockMode
		isKeptOut     bool
	}{
		{name: "two readers", first: Shared, second: Shared},
		{name: "a writer after a reader", first: Shared, second: Exclusive, isKeptOut: true},
		{name: "a reader after a writer", first: Exclusive, second: Shared, isKeptOut: true},
		{name: "two writers", first: Exclusive, second: Exclusive, isKeptOut: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "lock")
			unlockFirst, err := Await(t.Context(), path, tt.first, 0)
			check(t, err)
			defer unlockFirst()

			unlockSecond, err := Await(t.Context(), path, tt.second, time.Millisecond)
			if err == nil {
				unlockSecond()
			}
			if fault.Is(err, fault.Locked) != tt.isKeptOut {
				t.Errorf("the second gets %v", err)
			}
		})
	}
}

func TestAWaiterThatGaveUpPassesItsTurnOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Await(t.Context(), path, Exclusive, 0)
	check(t, err)
	for _, mode := range []LockMode{Exclusive, Shared} {
		if _, err := Await(t.Context(), path, mode, time.Millisecond); !fault.Is(err, fault.Locked) {
			t.Fatalf("a second holder gets %v", err)
		}
	}
	unlock()

	for range 20 { // those who gave up get their turns between these
		unlock, err = Await(t.Context(), path, Exclusive, time.Minute)
		check(t, err)
		unlock()
		time.Sleep(time.Millisecond)
	}
}
