package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Home is the folder in which a clone keeps a project's store, or a note of the
// server that has it. With that note, a process that was started without the
// server's address cannot fall back on another store.
type Home struct {
	Dir     statedir.Store
	URL     string // of a server, if the environment names one
	Project string // as the settings name it
}

type serverNote struct {
	URL     string `json:"url"`
	Project string `json:"project"`
}

func (h Home) notePath() string { return h.Dir.Server() }

func (h Home) note() (n serverNote, found bool, err error) {
	data, err := os.ReadFile(h.notePath())
	if fsx.Missing(err) {
		return n, false, nil
	}
	if err == nil && json.Unmarshal(data, &n) != nil {
		err = fault.New(fault.Damaged, "%s is damaged", h.notePath()).WithHint("Move it aside, set %s, and run `belay init`.", URLVariable)
	}
	return n, true, err
}

// Settle notes that the store is a project on the server.
func (h Home) Settle(project string) error {
	known, _, _ := h.note()                                                                 // one that cannot be read is replaced
	data, _ := json.Marshal(serverNote{withoutPassword(cmp.Or(h.URL, known.URL)), project}) // text always encodes
	return fsx.Save(h.notePath(), data)
}

// Queue names the folder where writes wait while the server is down.
func (h Home) Queue() string { return h.Dir.Queue() }

// Nested returns the home of another project of the same repository, which is on a server if this one is.
func (h Home) Nested(project string) Home {
	nested := Home{Dir: h.Dir.Nested(fsx.Sum([]byte(project))[:IDLength]), URL: h.URL, Project: project}
	if note, onServer, _ := h.note(); onServer {
		nested.URL = cmp.Or(h.URL, note.URL)
	} else if !nested.IsSetUp() {
		nested.URL = ""
	}
	return nested
}

// IsSetUp reports whether the clone has a store, here or on a server.
func (h Home) IsSetUp() bool {
	_, onServer, _ := h.note()
	return onServer || Exists(h.Dir.String())
}

// Open opens the store, wherever it is.
func (h Home) Open(ctx context.Context) (s *Store, err error) {
	note, onServer, err := h.note()
	switch {
	case err != nil:
	case onServer:
		s, err = h.Connect(ctx, note.Project)
	default:
		s, err = Open(ctx, h.Dir.String())
	}
	if err != nil {
		return nil, err
	}
	s.fence = func() error {
		if _, err := os.Stat(h.notePath()); (err == nil) != onServer {
			return fault.New(fault.Locked, "the store was moved while this command ran").WithHint("Run it again.")
		}
		return nil
	}
	return s, nil
}

// Connect opens a project on the clone's server.
func (h Home) Connect(ctx context.Context, project string) (*Store, error) {
	note, _, err := h.note()
	if err != nil {
		return nil, err
	}
	return Connect(ctx, cmp.Or(h.URL, note.URL), project)
}

// Create makes the store, which the clone must lack. The caller keeps creators apart.
func (h Home) Create(ctx context.Context) error {
	if h.URL == "" {
		return errors.Join(os.MkdirAll(h.Dir.String(), 0o777), Create(ctx, h.Dir.String(), h.Project))
	}
	s, err := Establish(ctx, h.URL, h.Project)
	if err != nil {
		return err
	}
	return errors.Join(h.Settle(s.Project), s.Close())
}
