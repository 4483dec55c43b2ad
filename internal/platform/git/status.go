package git

import (
	"context"
	"strings"
)

// Status is how a worktree differs from HEAD.
type Status struct {
	Head    string // empty before the first commit
	Branch  string // empty if none is checked out
	Changes []Change
	Nested  []string // the folders of untracked repositories and worktrees
	Ignored []string // files, and folders with a slash at their end, whose insides are not listed
}

// Change is a file that differs from HEAD, in the index or in the worktree.
type Change struct {
	Entry          // as HEAD has it
	Index    Entry // as the index has it, if that is another version than both the others
	Unstaged bool  // the worktree differs from the index
}

// Status lists all that is not committed, apart from what submodules hold.
// Where that is known to be quick, git goes without its threads, which then cost more than they save.
func (r Repo) Status(ctx context.Context, isQuick bool) (Status, error) {
	args := append(statusArgs(), "--ignored=matching", "--branch", "--no-ahead-behind")
	if isQuick {
		args = append([]string{"-c", "core.preloadIndex=false"}, args...)
	}
	return r.status(ctx, args)
}

func statusArgs() []string {
	return []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"}
}

func (r Repo) status(ctx context.Context, args []string) (s Status, err error) {
	lines, err := r.fields(ctx, args...)
	if err != nil {
		return s, err
	}
	for _, line := range lines {
		s.read(line)
	}
	return s, nil
}

func (s *Status) read(line string) {
	sort, rest, _ := strings.Cut(line, " ")
	switch sort {
	case "#":
		name, value, _ := strings.Cut(rest, " ")
		if name == "branch.oid" && value != "(initial)" {
			s.Head = value
		}
		if name == "branch.head" && value != "(detached)" {
			s.Branch = value
		}
	case "1":
		f := strings.SplitN(line, " ", 9)
		change := Change{Entry: entry(f[8], f[3], f[6]), Unstaged: f[1][1] != '.'}
		if f[1][0] != '.' && change.Unstaged {
			change.Index = entry(f[8], f[4], f[7])
		}
		s.Changes = append(s.Changes, change)
	case "u": // in a conflict, HEAD's is the second stage
		f := strings.SplitN(line, " ", 11)
		s.Changes = append(s.Changes, Change{Entry: entry(f[10], f[4], f[8]), Unstaged: true})
	case "?":
		if folder, isFolder := strings.CutSuffix(rest, "/"); isFolder {
			s.Nested = append(s.Nested, folder)
		} else {
			s.Changes = append(s.Changes, Change{Entry: Entry{Path: rest, Untracked: true}, Unstaged: true})
		}
	case "!":
		s.Ignored = append(s.Ignored, rest)
	}
}

// Dirty lists the files that differ from HEAD, untracked ones included, each as HEAD has it.
func (r Repo) Dirty(ctx context.Context) (dirty []Entry, err error) {
	s, err := r.status(ctx, statusArgs())
	for _, change := range s.Changes {
		dirty = append(dirty, change.Entry)
	}
	return ByPath(dirty), err
}

// Unwatched lists what Status does not look into: the submodules, and the files that git was told to take as unchanged.
func (r Repo) Unwatched(ctx context.Context) (submodules []string, files []Entry, err error) {
	lines, err := r.fields(ctx, "ls-files", "-z", "--stage", "-v")
	for _, line := range lines {
		if strings.HasPrefix(line, "H 10") { // nearly all
			continue
		}
		about, path, _ := strings.Cut(line, "\t")
		switch f := strings.Fields(about); {
		case f[1] == Submodule:
			submodules = append(submodules, path)
		case f[0] != "H" && f[0] != "M":
			files = append(files, entry(path, f[1], f[2]))
		}
	}
	return submodules, files, err
}

// EntriesAt returns those of some files that a commit has, by path.
func (r Repo) EntriesAt(ctx context.Context, commit string, paths []string) (map[string]Entry, error) {
	const mostNamed = 200 // past this, listing the whole tree is quicker, and fits any command line
	found := map[string]Entry{}
	if commit == "" || len(paths) == 0 {
		return found, nil
	}
	named := paths
	if len(paths) > mostNamed {
		named = []string{"."}
	}
	entries, err := r.Tree(ctx, commit, named...)
	for _, e := range entries {
		if e.Mode != Submodule {
			found[e.Path] = e
		}
	}
	return found, err
}

// CheckedOut returns a blob as a checkout would write it to a path.
func (r Repo) CheckedOut(ctx context.Context, path, id string) ([]byte, error) {
	return Run(ctx, r.Root, "cat-file", "--filters", "--path="+path, id)
}

// Stage puts bytes in the index, and leaves the worktree alone.
func (r Repo) Stage(ctx context.Context, path, mode string, data []byte) error {
	cmd := command(ctx, r.Root, "hash-object", "-w", "--no-filters", "--stdin")
	cmd.Stdin = strings.NewReader(string(data))
	id, err := cmd.Output()
	if err != nil {
		return err
	}
	_, err = r.quietly(ctx, nil, "update-index", "--add", "--cacheinfo", mode, strings.TrimSpace(string(id)), path)
	return err
}
