package store

import (
	"context"
	"io/fs"
	"os"
	"sync"
	"time"
)

// spareTime covers the gap between the calls that a model makes in one turn.
const spareTime = 250 * time.Millisecond

// Spare holds a server's SQLite file open for a moment after a call. Opening and closing the file is a quarter of a
// small write, with four syncs that no commit needs. This way no reply waits for the closing, calls in a row share one
// opening, and a server that is idle still holds nothing.
type Spare struct {
	mu    sync.Mutex
	kept  *spareFile // or nil
	timer *time.Timer
}

type spareFile struct {
	engine sqlite
	opened fs.FileInfo
}

// Release is Close for a store that was opened through a Spare, which closes it a moment later.
func (s *Store) Release() error {
	file, isFile := s.engine.(sqlite)
	if !isFile || s.isClosed || s.unwritable != nil || s.home == nil || s.home.Spare == nil {
		return s.Close()
	}

	s.isClosed = true
	s.home.Spare.put(&spareFile{engine: file, opened: s.file})
	return nil
}

func (sp *Spare) put(file *spareFile) {
	sp.mu.Lock()
	defer sp.mu.Unlock()

	sp.closeKept()
	sp.kept = file
	if sp.timer == nil {
		sp.timer = time.AfterFunc(spareTime, sp.Close)
	}
	sp.timer.Reset(spareTime)
}

// take returns the store at a path if that very file is kept, and otherwise nil. Either way nothing is kept any more.
func (sp *Spare) take(path string) *Store {
	if sp == nil {
		return nil
	}
	sp.mu.Lock()
	defer sp.mu.Unlock()

	file := sp.kept
	if file == nil || file.engine.path != path || file.wasReplaced() {
		sp.closeKept()
		return nil
	}
	sp.kept = nil
	return &Store{engine: file.engine, file: file.opened}
}

// Close closes the file now, if one is kept.
func (sp *Spare) Close() {
	sp.mu.Lock()
	defer sp.mu.Unlock()
	sp.closeKept()
}

// closeKept reports nothing, since what was committed is durable already.
func (sp *Spare) closeKept() {
	file := sp.kept
	if file == nil {
		return
	}
	sp.kept = nil

	// SQLite leaves the write-ahead log of a moved file where it is, and would take it for that of the new one.
	if file.wasReplaced() {
		_ = file.engine.checkpoint(context.Background())
	}
	_ = file.engine.close()
}

func (f *spareFile) wasReplaced() bool {
	current, err := os.Stat(f.engine.path)
	return err != nil || !os.SameFile(f.opened, current)
}
