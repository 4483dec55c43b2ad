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
	Spare   *Spare // of a process that opens it again and again, or nil
}

// serverNote says where a clone's store is, if it is on a server.
type serverNote struct {
	URL     string `json:"url"`
	Project string `json:"project"`
}

// readNote returns the server's note. One that cannot be read still says that the store is on a server.
func (h Home) readNote() (note serverNote, onServer bool, err error) {
	data, err := os.ReadFile(h.Dir.Server())
	if fsx.Missing(err) {
		return note, false, nil
	}
	if err != nil {
		return note, true, err
	}

	if json.Unmarshal(data, &note) != nil {
		return note, true, fault.New(fault.Damaged, "%s is damaged", h.Dir.Server()).
			WithHint("Move it aside, set %s, and run `belay init`.", URLVariable)
	}
	return note, true, nil
}

// NoteServer notes that the store is a project on the server.
func (h Home) NoteServer(project string) error {
	known, _, _ := h.readNote() // one that cannot be read is replaced
	note := serverNote{URL: withoutPassword(cmp.Or(h.URL, known.URL)), Project: project}

	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return fsx.Save(h.Dir.Server(), data)
}

// Queue names the folder where writes wait while the server is down.
func (h Home) Queue() string { return h.Dir.Queue() }

// Nested returns the home of another project of the same repository, which is on a server if this one is.
func (h Home) Nested(project string) Home {
	nested := Home{Dir: h.Dir.Nested(shortSum(project)), URL: h.URL, Project: project}

	note, onServer, _ := h.readNote() // Open reports one that cannot be read
	if onServer {
		nested.URL = cmp.Or(h.URL, note.URL)
		return nested
	}
	if !nested.IsSetUp() {
		nested.URL = ""
	}
	return nested
}

// IsSetUp reports whether the clone has a store, here or on a server.
func (h Home) IsSetUp() bool {
	_, onServer, _ := h.readNote() // Open reports one that cannot be read
	return onServer || Exists(h.Dir.String())
}

// Open opens the store, wherever it is.
func (h Home) Open(ctx context.Context) (*Store, error) {
	note, onServer, err := h.readNote()
	if err != nil {
		return nil, err
	}

	var s *Store
	if onServer {
		s, err = connect(ctx, cmp.Or(h.URL, note.URL), note.Project)
	} else {
		s, err = h.openFile(ctx)
	}
	if err != nil {
		return nil, err
	}

	s.home = &h
	return s, nil
}

func (h Home) openFile(ctx context.Context) (*Store, error) {
	if s := h.Spare.take(h.Dir.Database()); s != nil {
		if s.migrate(ctx, "") == nil {
			return s, nil
		}
		_ = s.Close() // a new opening reports the fault
	}

	s, err := Open(ctx, h.Dir.String())
	if err != nil {
		return nil, err
	}
	s.file, _ = os.Stat(h.Dir.Database()) // if it has gone already, no write is taken
	return s, nil
}

// CheckNotMoved fails if the clone has left the store since it was opened. A write there would reach nobody, and no
// other comes any more.
func (s *Store) CheckNotMoved() error {
	if s.home == nil {
		return nil
	}

	_, err := os.Stat(s.home.Dir.Server())
	hasNote := err == nil
	if hasNote != s.isOnServer() || s.wasSetAside() {
		return fault.New(fault.Locked, "the store was moved while this command ran").WithHint("Run it again.")
	}
	return nil
}

// wasSetAside reports whether another file has taken the database's place, so that a write would reach nobody.
func (s *Store) wasSetAside() bool {
	if s.isOnServer() {
		return false
	}
	current, err := os.Stat(s.home.Dir.Database())
	return err != nil || !os.SameFile(s.file, current)
}

// Connect opens a project on the clone's server.
func (h Home) Connect(ctx context.Context, project string) (*Store, error) {
	note, _, err := h.readNote()
	if err != nil {
		return nil, err
	}
	return connect(ctx, cmp.Or(h.URL, note.URL), project)
}

// Create makes the store, which the clone must lack. The caller keeps creators apart.
func (h Home) Create(ctx context.Context) error {
	if h.URL == "" {
		if err := os.MkdirAll(h.Dir.String(), 0o777); err != nil {
			return err
		}
		return Create(ctx, h.Dir.String(), h.Project)
	}

	s, err := connectOrCreate(ctx, h.URL, h.Project)
	if err != nil {
		return err
	}
	err = h.NoteServer(s.Project)
	return errors.Join(err, s.Close())
}
