// Package unapplied keeps changes that are planned but not applied yet: previews, and changes that are being sent in
// pieces. Each belongs to one worktree, whose lock callers hold while they write.
package unapplied

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// ErrNotFound says that a folder has no such change.
var ErrNotFound = errors.New("no such change is kept")

// Folder holds a folder for each of its changes.
type Folder string

// Previews holds the changes that dry runs have shown in a worktree, by their digest.
func Previews(repo git.Repo) Folder { return Folder(statedir.Of(repo).Previews(repo.Worktree)) }

// Begun holds the changes that are being sent in pieces in a worktree, by their id.
func Begun(repo git.Repo) Folder { return Folder(statedir.Of(repo).Begun(repo.Worktree)) }

// AllPreviews returns Previews for every worktree that has had one, also for those that have been removed.
func AllPreviews(repo git.Repo) []Folder {
	state := statedir.Of(repo)
	worktrees, _ := os.ReadDir(state.Previews("")) // there may be none

	var folders []Folder
	for _, worktree := range worktrees {
		folders = append(folders, Folder(state.Previews(worktree.Name())))
	}
	return folders
}

func (f Folder) dirOf(name string) string { return filepath.Join(string(f), name) }

// New removes any change of this name, and returns an empty one. That can be found after its first Put.
func (f Folder) New(name string) (*Change, error) {
	c := &Change{Name: name, dir: f.dirOf(name)}
	if err := c.Remove(); err != nil {
		return nil, err
	}

	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	if err := fsx.Mkdir(c.dir); err != nil {
		return nil, err
	}
	return c, nil
}

// Names lists the changes whose names start with a prefix.
func (f Folder) Names(prefix string) ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if _, err := os.Stat(filepath.Join(f.dirOf(entry.Name()), indexName)); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Find returns the one change whose name starts with a prefix, or ErrNotFound.
func (f Folder) Find(prefix string) (*Change, error) {
	names, err := f.Names(prefix)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, ErrNotFound
	}
	if len(names) > 1 {
		return nil, fault.New(fault.Invalid, "%s is the start of several changes' names", prefix).
			WithHint("Give more of it.")
	}

	c := &Change{Name: names[0], dir: f.dirOf(names[0])}
	data, err := os.ReadFile(c.index())
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, c); err != nil {
		return nil, c.damaged(err)
	}
	return c, nil
}
