package store

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

func TestADatabaseThatWasSetAsideTakesNoWrite(t *testing.T) {
	home := Home{Dir: statedir.Store(t.TempDir()), Project: NewID()}
	if err := home.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	s, err := home.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()

	write := func() error { return s.Update(t.Context(), Writer{}, func(*Tx) error { return nil }) }
	if err := write(); err != nil {
		t.Fatal(err)
	}

	if err := home.StartAnew(t.Context(), statedir.Store(t.TempDir())); err != nil {
		t.Fatal(err)
	}
	if err := write(); !fault.Is(err, fault.Locked) {
		t.Errorf("a write gives %v", err)
	}
}
