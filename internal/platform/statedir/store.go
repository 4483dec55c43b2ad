package statedir

import (
	"path/filepath"
	"time"
)

// Store is the folder of one project's store.
type Store string

// String returns the folder's path.
func (s Store) String() string { return string(s) }

// Database is the SQLite file.
func (s Store) Database() string { return filepath.Join(string(s), "belay.db") }

// Damaged is the folder in which a database that was set aside at some time is kept.
func (s Store) Damaged(at time.Time) Store {
	return Store(filepath.Join(string(s), "damaged", at.UTC().Format("20060102T150405.000")))
}

// Bell is the file that a writer touches after its commit, to wake those who wait.
func (s Store) Bell() string { return filepath.Join(string(s), "bell") }

// Server is the file that names the server which has the store, in place of the database.
func (s Store) Server() string { return filepath.Join(string(s), "server.json") }

// Queue holds the writes that wait for that server.
func (s Store) Queue() string { return filepath.Join(string(s), "queue") }

// PrivateOps is the file with the ops that may not go to that server.
func (s Store) PrivateOps() string { return filepath.Join(string(s), "private.jsonl") }

// Synced is the file with the time at which this clone last completed a sync.
func (s Store) Synced() string { return filepath.Join(string(s), "synced") }

// Nested is the folder of another project of the same repository.
func (s Store) Nested(key string) Store { return Store(filepath.Join(string(s), "projects", key)) }
