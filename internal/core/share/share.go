// Package share parts one author's uncommitted work from everyone else's in the same worktree. The result is HEAD with
// that author's lines: what it would have in a worktree of its own. Nothing here writes to the tree or to git.
package share

import (
	"context"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Share is the claimed part of a worktree's uncommitted work.
type Share struct {
	Head    string // the commit that it goes on top of; "" before the first
	Files   []File // in order of path
	Left    []Left // in order of path
	Tangled []Left // files with claimed lines that cannot be parted from these owners'; they are not in Files

	timeline timeline.Timeline
}

// File is a file that has claimed work.
type File struct {
	timeline.File                   // as the worktree has it
	Owners        []timeline.Author // of the claimed work

	parted *tree.File // HEAD's version with only that work; nil if all of the worktree's is claimed
}

// IsWhole reports whether the share has the file just as the worktree does.
func (f File) IsWhole() bool { return f.parted == nil }

// IsLikely reports whether some of the work is the claimant's only by a guess.
func (f File) IsLikely() bool {
	return slices.ContainsFunc(f.Owners, func(a timeline.Author) bool { return a.Certainty == timeline.Likely })
}

// Left is a file with work that is not claimed.
type Left struct {
	timeline.File
	Owners []timeline.Author // of that work
}

// Of looks at a worktree, and returns the part of its work that a claim takes.
func Of(ctx context.Context, t timeline.Timeline, claim Claim) (Share, error) {
	pending, err := t.Pending(ctx)
	if err != nil {
		return Share{}, err
	}
	return In(ctx, t, pending, claim)
}

// In is Of for a caller that has looked already.
func In(ctx context.Context, t timeline.Timeline, pending timeline.Pending, claim Claim) (Share, error) {
	if len(claim.Tasks) > 0 {
		noted, err := t.NoteTasks(ctx, pending)
		if err != nil {
			return Share{}, err
		}
		pending = noted
	}

	s := Share{Head: pending.Head, timeline: t}
	for _, f := range pending.Files {
		if f.Ignored || f.Hidden || !f.Version.Exists() && !f.Base.Exists() {
			continue
		}
		if err := s.add(ctx, f, claim); err != nil {
			return Share{}, err
		}
	}

	if err := s.tangleRenames(ctx, pending, claim); err != nil {
		return Share{}, err
	}
	return s, nil
}

// Whole returns everyone's work as one share, with all else that git does not ignore.
func Whole(t timeline.Timeline, pending timeline.Pending) Share {
	s := Share{Head: pending.Head, timeline: t}
	for _, f := range pending.Files {
		if !f.Ignored && (f.Version.Exists() || f.Base.Exists() && !f.Hidden) {
			s.Files = append(s.Files, File{File: f.File})
		}
	}
	return s
}

func (s *Share) add(ctx context.Context, f timeline.PendingFile, claim Claim) error {
	writers := f.Writers()
	takes := func(owner timeline.Author) bool { return claim.takes(f.File, owner) }
	taken, others := partition(writers, takes)
	switch {
	case len(taken) == 0:
		s.leave(f.File, others)
		return nil
	case len(others) == 0 && !f.MayBeAsCommitted():
		s.Files = append(s.Files, File{File: f.File, Owners: taken})
		return nil
	}

	weave, err := s.timeline.Weave(ctx, f)
	if errors.Is(err, blob.ErrLost) {
		s.Tangled = append(s.Tangled, Left{f.File, others})
		return nil
	}
	if err != nil {
		return err
	}
	s.addParted(f.File, part(f.Path, weave, writers, takes))
	return nil
}

func (s *Share) addParted(f timeline.File, p parting) {
	if len(p.tangledWith) > 0 {
		s.Tangled = append(s.Tangled, Left{f, p.tangledWith})
		return
	}

	s.leave(f, p.left)
	switch {
	case len(p.taken) == 0:
	case len(p.left) == 0:
		s.Files = append(s.Files, File{File: f, Owners: p.taken})
	default:
		s.Files = append(s.Files, File{File: f, Owners: p.taken, parted: &p.result})
	}
}

// leave lists a file as left, unless it is only a cache or a build's output.
func (s *Share) leave(f timeline.File, owners []timeline.Author) {
	matters := func(owner timeline.Author) bool { return !f.Untracked || f.IsWork(owner) }
	if slices.ContainsFunc(owners, matters) {
		s.Left = append(s.Left, Left{f, owners})
	}
}

func partition(all []timeline.Author, passes func(timeline.Author) bool) (passed, failed []timeline.Author) {
	for _, author := range all {
		if passes(author) {
			passed = append(passed, author)
		} else {
			failed = append(failed, author)
		}
	}
	return passed, failed
}

// Read returns a file as the share has it, which is no file if it is deleted. Its bytes are as a checkout has them,
// before git's filters.
func (s Share) Read(ctx context.Context, f File) (tree.File, error) {
	if f.parted != nil {
		return *f.parted, nil
	}
	if f.Version.Unkept { // so only the worktree has it
		return tree.At(s.timeline.Repo().Root).Observe(f.Path)
	}
	return s.timeline.File(ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Version)
}

// CheckParted refuses a share that lacks some claimed lines, since they cannot be parted from others'.
func (s Share) CheckParted() *fault.Error {
	var issues fault.Issues
	for _, f := range s.Tangled {
		issues.Add(text.Clip(f.Path, 200), "has lines of yours that cannot be parted from those of %s",
			timeline.Who(f.Owners))
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Conflict)
}
