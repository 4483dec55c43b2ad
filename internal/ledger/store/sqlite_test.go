package store

import (
	"errors"
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/platform/statedir"
)

// A log that was left full would be replayed by every command, and a copy of the database alone would lack its writes.
func TestClosingLeavesAnEmptyLog(t *testing.T) {
	home := Home{Dir: statedir.Store(t.TempDir()), Project: NewID()}
	if err := home.Create(t.Context()); err != nil {
		t.Fatal(err)
	}
	s, err := home.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	err = s.Update(t.Context(), Writer{Request: NewID()}, func(*Tx) error { return nil })
	if err := errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}

	log, err := os.Stat(home.Dir.Database() + "-wal")
	if err != nil {
		t.Fatal(err)
	}
	if log.Size() != 0 {
		t.Errorf("the log has %d bytes", log.Size())
	}
}
