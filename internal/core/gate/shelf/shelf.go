// Package shelf keeps changes that are planned but not applied: previews, and
// changes that are being built in pieces. Each belongs to one worktree, whose
// lock callers hold while they write.
package shelf

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

const index = "change.json"

// Shelf is a folder of changes.
type Shelf string

// Previews holds changes by their digest.
func Previews(repo git.Repo) Shelf {
	return Shelf(statedir.Of(repo).Previews(repo.Worktree))
}

// Begun holds the changes that are being built, by their id.
func Begun(repo git.Repo) Shelf { return Shelf(statedir.Of(repo).Begun(repo.Worktree)) }

// Change is a shelved change. Its bytes are in packs, one for each Put.
type Change struct {
	Name string `json:"-"`

	Intent     string         `json:"intent"`
	Task       string         `json:"task"`
	Risk       string         `json:"risk"`
	Checks     []config.Check `json:"checks"`
	Author     string         `json:"author"` // an id
	AuthorName string         `json:"author_name"`
	Files      []File         `json:"files"`
	Packs      int            `json:"packs"`

	dir  string
	open map[int]*journal.Pack
}

// Sight is what a change's author knows of one of its files.
type Sight struct {
	Merged bool `json:"merged,omitempty"`
	// Unseen says that the new version holds text which the author has not
	// seen, so it does not become their base. Sent does, if they gave the whole file.
	Unseen bool   `json:"unseen,omitempty"`
	Sent   string `json:"sent,omitempty"`
}

// Step is a step together with what its author knows of it.
type Step struct {
	tree.Step
	Sight
}

// File is a step without its bytes.
type File struct {
	record.File
	Sight
	Size int `json:"size"`
	Pack int `json:"pack"`
}

// New returns an empty change. It is on the shelf after its first Put, in
// place of any other of its name.
func (s Shelf) New(name string) (*Change, error) {
	c := &Change{Name: name, dir: filepath.Join(string(s), name)}
	return c, errors.Join(c.Remove(), os.MkdirAll(string(s), 0o777), fsx.Mkdir(c.dir))
}

// Names lists the changes whose names start with a prefix.
func (s Shelf) Names(prefix string) (names []string, err error) {
	entries, err := os.ReadDir(string(s))
	if fsx.Missing(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(string(s), entry.Name(), index)); err == nil && strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Find returns the one change whose name starts with a prefix, or nil.
func (s Shelf) Find(prefix string) (*Change, error) {
	names, err := s.Names(prefix)
	switch {
	case len(names) == 0:
		return nil, err
	case len(names) > 1:
		return nil, fault.New(fault.Invalid, "%s is the start of several changes' names", prefix).WithHint("Give more of it.")
	}
	c := &Change{Name: names[0], dir: filepath.Join(string(s), names[0])}
	data, err := os.ReadFile(filepath.Join(c.dir, index))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, c); err != nil {
		return nil, c.damaged(err)
	}
	return c, nil
}

func (c *Change) damaged(cause error) error {
	return fault.New(fault.Damaged, "the change kept in %s is damaged: %v", c.dir, cause).WithHint("Nothing was written. Send its files again, as a new change.")
}

func (c *Change) pack(n int) string { return filepath.Join(c.dir, fmt.Sprint(n, ".zip")) }

// Put saves the change with these steps in place of those on the same paths. A
// step that changes nothing takes its path out. The index is written last, so
// a crash leaves the change as it was.
func (c *Change) Put(steps []Step) error {
	replaced := map[string]bool{}
	var (
		files  []File
		packed []tree.Step
	)
	for _, s := range steps {
		if replaced[s.Path] = true; s.Before.Image != s.After.Image {
			files = append(files, File{record.File{Path: s.Path, Before: s.Before.Image, After: s.After.Image}, s.Sight, len(s.After.Data), c.Packs})
			packed = append(packed, s.Step)
		}
	}
	if len(packed) > 0 {
		if err := errors.Join(os.RemoveAll(c.pack(c.Packs)), journal.WritePack(c.pack(c.Packs), packed)); err != nil {
			return err
		}
		c.Packs++
	}
	c.Files = append(slices.DeleteFunc(c.Files, func(f File) bool { return replaced[f.Path] }), files...)
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return fsx.Save(filepath.Join(c.dir, index), data)
}

// Step reads a file's bytes, and checks them.
func (c *Change) Step(f File) (Step, error) {
	if c.open == nil {
		c.open = map[int]*journal.Pack{}
	}
	if c.open[f.Pack] == nil {
		const mostOpen = 64
		if len(c.open) == mostOpen {
			c.Close()
		}
		c.open[f.Pack] = journal.PackAt(c.pack(f.Pack))
	}
	before, beforeErr := c.open[f.Pack].File(f.Before)
	after, afterErr := c.open[f.Pack].File(f.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return Step{}, c.damaged(err)
	}
	return Step{tree.Step{Path: f.Path, Before: before, After: after}, f.Sight}, nil
}

// Close releases the packs that Step opened.
func (c *Change) Close() {
	for _, pack := range c.open {
		pack.Close()
	}
	clear(c.open)
}

// Remove takes the change off the shelf, its index first.
func (c *Change) Remove() error {
	return errors.Join(os.RemoveAll(filepath.Join(c.dir, index)), os.RemoveAll(c.dir))
}
