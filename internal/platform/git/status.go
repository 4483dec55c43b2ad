package git

import (
	"context"
	"slices"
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

// Status lists all that is not committed, apart from what submodules hold. If the caller knows that it is quick, git
// goes without its threads, which then cost more than they save.
func (r Repo) Status(ctx context.Context, isQuick bool) (Status, error) {
	return r.status(ctx, isQuick, "--ignored=matching")
}

// StatusOf is Status for a few files and folders.
func (r Repo) StatusOf(ctx context.Context, paths []string) (Status, error) {
	return r.status(ctx, true, append([]string{"--ignored=matching", "--"}, paths...)...)
}

// TrackedStatusOf is StatusOf without what is untracked or ignored. Among 100,000 files it takes 18 ms instead of 30.
func (r Repo) TrackedStatusOf(ctx context.Context, paths []string) (Status, error) {
	return r.status(ctx, true, append([]string{"--untracked-files=no", "--"}, paths...)...)
}

// Unstaged returns those of some files that differ from the index. It takes 10 ms where TrackedStatusOf takes 18.
func (r Repo) Unstaged(ctx context.Context, paths []string) ([]string, error) {
	args := []string{"-c", "index.threads=1", "ls-files", "-z", "--modified", "--"}
	return r.runFields(ctx, append(args, paths...)...)
}

func (r Repo) status(ctx context.Context, isQuick bool, more ...string) (Status, error) {
	args := slices.Concat(statusArgs(), []string{"--branch", "--no-ahead-behind"}, more)
	if isQuick {
		args = append([]string{"-c", "core.preloadIndex=false", "-c", "index.threads=1"}, args...)
	}

	lines, err := r.runFields(ctx, r.ignoring(args...)...)
	if err != nil {
		return Status{}, err
	}
	return parseStatus(lines), nil
}

// Dirty lists the files that differ from HEAD, untracked ones included, each as HEAD has it.
func (r Repo) Dirty(ctx context.Context) ([]Entry, error) {
	lines, err := r.runFields(ctx, r.ignoring(statusArgs()...)...)
	if err != nil {
		return nil, err
	}
	return parseStatus(lines).Dirty(), nil
}

// Dirty is the Repo's, for a caller that has its status.
func (s Status) Dirty() []Entry {
	var dirty []Entry
	for _, change := range s.Changes {
		dirty = append(dirty, change.Entry)
	}
	return ByPath(dirty)
}

func statusArgs() []string {
	return []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"}
}

// parseStatus reads what git-status(1) describes under "Porcelain Format Version 2".
func parseStatus(lines []string) Status {
	var s Status
	for _, line := range lines {
		kind, rest, _ := strings.Cut(line, " ")
		switch kind {
		case "#":
			s.readHeader(rest)
		case "1":
			s.Changes = append(s.Changes, parseChanged(rest))
		case "u":
			s.Changes = append(s.Changes, parseUnmerged(rest))
		case "?":
			s.addUntracked(rest)
		case "!":
			s.Ignored = append(s.Ignored, rest)
		}
	}
	return s
}

func (s *Status) readHeader(header string) {
	name, value, _ := strings.Cut(header, " ")
	switch {
	case name == "branch.oid" && value != "(initial)":
		s.Head = value
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	}
}

func (s *Status) addUntracked(path string) {
	if folder, isRepository := strings.CutSuffix(path, "/"); isRepository {
		s.Nested = append(s.Nested, folder)
		return
	}
	s.Changes = append(s.Changes, Change{Entry: Entry{Path: path, Untracked: true}, Unstaged: true})
}

// unchanged is the letter that git's status gives the index or the worktree if the file has not changed there.
const unchanged = '.'

func parseChanged(line string) Change {
	const ( // the columns
		letters   = 0 // one for the index, and one for the worktree
		headMode  = 2
		indexMode = 3
		headID    = 5
		indexID   = 6
		path      = 7
	)
	column := strings.SplitN(line, " ", path+1)
	isStaged := column[letters][0] != unchanged
	isUnstaged := column[letters][1] != unchanged

	change := Change{Entry: newEntry(column[path], column[headMode], column[headID]), Unstaged: isUnstaged}
	if isStaged && isUnstaged {
		change.Index = newEntry(column[path], column[indexMode], column[indexID])
	}
	return change
}

// parseUnmerged reads the line of a file with a conflict. HEAD's version is the second of its three stages.
func parseUnmerged(line string) Change {
	const ( // the columns
		headMode = 3
		headID   = 7
		path     = 9
	)
	column := strings.SplitN(line, " ", path+1)
	return Change{Entry: newEntry(column[path], column[headMode], column[headID]), Unstaged: true}
}

// Unwatched lists what Status does not look into: the submodules, and the files that git was told to take as
// unchanged.
func (r Repo) Unwatched(ctx context.Context) (submodules []string, files []Entry, err error) {
	lines, err := r.runFields(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, nil, err
	}

	for _, line := range lines {
		if strings.HasPrefix(line, "H 10") { // an ordinary file, as nearly all are, is not worth taking apart
			continue
		}

		about, path, _ := strings.Cut(line, "\t")
		columns := strings.Fields(about)
		tag := columns[0]
		mode := columns[1]
		isWatched := tag == "H" || tag == "M" // cached, or unmerged
		switch {
		case mode == Submodule:
			submodules = append(submodules, path)
		case !isWatched:
			files = append(files, newEntry(path, mode, columns[2]))
		}
	}
	return submodules, files, nil
}
