package store_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/pgtest"
	"github.com/belay-dev/belay/internal/platform/seeded"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

var server = pgtest.Shared{Settings: []string{"--fsync=off"}}

func TestMain(m *testing.M) {
	defer server.Remove()
	seeded.Main(m, 8)
}

// backend is where a test's stores are: in files, or on the server at a URL.
type backend string

// conform runs a test on each backend.
func conform(t *testing.T, test func(*testing.T, backend)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, backend(server.Get(t).URL)) })
}

// replica makes a store of the one project that all tests share. On a server
// each needs a schema of its own, and so starts as a project of its own.
func (b backend) replica(t failer, name string) replica {
	dir, err := os.MkdirTemp("", "belay-store-")
	check(t, err)
	home := store.Home{Dir: statedir.Store(dir), URL: string(b), Project: store.NewID()}
	check(t, home.Create(context.Background()))
	s, err := home.Open(context.Background())
	check(t, err)
	s.Project = "project"
	t.Cleanup(func() { check(t, errors.Join(s.Close(), os.RemoveAll(dir))) })
	return replica{s, t, name, home}
}
