package git

import (
	"context"
	"slices"
	"strings"
)

// Git's modes.
const (
	Regular    = "100644"
	Executable = "100755"
	Symlink    = "120000"
	Submodule  = "160000"
)

// Entry is a path in one of git's trees. Without a Mode, the tree lacks the path.
type Entry struct {
	Path, Mode, ID string
	Untracked      bool // the index lacks it too
}

// newEntry takes a mode as git prints it: all zeros for a missing path, and in a diff perhaps after a colon.
func newEntry(path, mode, id string) Entry {
	mode = strings.TrimPrefix(mode, ":")
	if isZeros(mode) {
		return Entry{Path: path}
	}
	return Entry{Path: path, Mode: mode, ID: id}
}

// isZeros reports whether a mode or an id is the one that git prints for "none".
func isZeros(word string) bool { return strings.Trim(word, "0") == "" }

// ByPath sorts entries, and keeps the first for each path.
func ByPath(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Path == b.Path })
}

// Tree lists the entries of a commit that are at or under some paths.
func (r Repo) Tree(ctx context.Context, commit string, under ...string) ([]Entry, error) {
	args := append([]string{"ls-tree", "-r", "-z", commit, "--"}, under...)
	lines, err := r.runFields(ctx, args...)
	if err != nil {
		return nil, err
	}

	var entries []Entry
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		columns := strings.Fields(about) // mode, type, id
		entries = append(entries, newEntry(path, columns[0], columns[2]))
	}
	return entries, nil
}

// EntriesAt returns those of some files that a commit has, by path. It may return others too.
func (r Repo) EntriesAt(ctx context.Context, commit string, paths []string) (map[string]Entry, error) {
	const maxNamed = 200 // past this, listing the whole tree is quicker, and fits any command line

	found := map[string]Entry{}
	if commit == "" || len(paths) == 0 {
		return found, nil
	}
	if len(paths) > maxNamed {
		paths = []string{"."}
	}

	entries, err := r.Tree(ctx, commit, paths...)
	if err != nil {
		return found, err
	}
	for _, e := range entries {
		if e.Mode != Submodule {
			found[e.Path] = e
		}
	}
	return found, nil
}

// Difference is a path in two trees.
type Difference struct{ From, To Entry }

// Diff lists the paths that differ between two commits.
func (r Repo) Diff(ctx context.Context, from, to string) ([]Difference, error) {
	fields, err := r.runFields(ctx,
		"diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
	if err != nil {
		return nil, err
	}
	return parseRawDiff(fields), nil
}

// parseRawDiff reads the output of --raw -z, in which each path follows a field that describes its two versions.
func parseRawDiff(fields []string) []Difference {
	const ( // the columns
		fromMode = iota
		toMode
		fromID
		toID
	)

	var found []Difference
	for i := 0; i+1 < len(fields); i += 2 {
		column := strings.Fields(fields[i])
		if len(column) <= toID {
			continue
		}
		path := fields[i+1]
		found = append(found, Difference{
			From: newEntry(path, column[fromMode], column[fromID]),
			To:   newEntry(path, column[toMode], column[toID]),
		})
	}
	return found
}
