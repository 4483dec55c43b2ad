package timeline

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// followCommits records the files that came along with HEAD, and keeps the commits that were dropped.
func (l *look) followCommits(ctx context.Context) error {
	const mostListed = 1000
	namesNothing := func(*Call) bool { return false }
	if len(l.checkout) > 0 {
		step := l.stepOfEvent(namesNothing)
		listed := l.checkout[:min(len(l.checkout), mostListed)]
		step.Files, step.Omitted = append(step.Files, listed...), len(l.checkout)-len(listed)
	}
	for _, p := range l.sortedParts() {
		for _, commit := range p.dropped {
			l.pin(ctx, l.stepOfEvent(namesNothing), p, commit)
		}
	}
	if l.isGone {
		own := l.parts[""]
		step := l.stepOfEvent(func(c *Call) bool { return c.names(".") })
		step.Removed = &Removal{Root: l.tree.Root, Head: own.now.Head, Branch: own.was.Branch}
		for _, other := range l.steps {
			other.Removed = step.Removed
		}
		return nil
	}
	return l.followBranches(ctx)
}

// followBranches keeps the commits of the branches that a command has deleted.
func (l *look) followBranches(ctx context.Context) error {
	for _, c := range l.calls {
		if !c.ending || len(c.Branches) == 0 || !l.isWhole {
			continue
		}
		dropped, err := l.repo.Unreachable(ctx, c.Branches)
		if err != nil {
			return err
		}
		for _, commit := range dropped {
			l.pin(ctx, l.stepOfEvent(func(other *Call) bool { return other == c }), l.parts[""], commit)
		}
	}
	return nil
}

// pin keeps git from collecting a commit for as long as a step is kept.
func (l *look) pin(ctx context.Context, step *Step, p *partLook, commit string) {
	pin := Pin{Part: p.folder, Commit: commit}
	if slices.Contains(step.Dropped, pin) {
		return
	}
	if p.repo.SetRef(ctx, pin.ref(step.Seq), commit) == nil { // or else git has collected it already
		step.Dropped = append(step.Dropped, pin)
	}
}

// exists reports whether a worktree is still there, or has only been moved.
func (w worktree) exists(from git.Repo) bool {
	if _, err := os.Lstat(filepath.Join(w.Root, ".git")); !fsx.Missing(err) {
		return true
	}
	_, found := from.Sibling(w.Name)
	return found
}

// recordRemoval records that the worktree is gone. Its files are taken to be as a new checkout would have them.
// Unless one of its own calls explains that, the commands in the worktree that noticed may have.
func (t Timeline) recordRemoval(ctx context.Context, nearby []*Call) error {
	r, err := t.Record(ctx, time.Second)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.loadAllFiles(ctx); err != nil {
		return err
	}
	if r.noLock != nil || r.tree.Name == "" { // another look is recording it, or has
		return nil
	}
	r.isGone = true
	if !slices.ContainsFunc(r.calls, (*Call).runsCommand) {
		for _, c := range pick(nearby, (*Call).runsCommand) {
			reaching := *c
			reaching.Worktree, reaching.Indirect = t.repo.Worktree, true
			reaching.Writes, reaching.Names, reaching.Folders, reaching.Warned = nil, nil, nil, nil
			r.calls = append(r.calls, &reaching)
		}
	}

	l := r.newLook(true)
	defer l.loader.close()
	if err := l.surveyRemoved(ctx); err != nil {
		return err
	}
	if err := l.examineAll(ctx); err != nil {
		return err
	}
	if err := l.record(ctx, 0); err != nil {
		return err
	}
	return r.Commit(ctx)
}

func (l *look) surveyRemoved(ctx context.Context) (err error) {
	own := &partLook{repo: l.repo, was: l.tree.Parts[""], now: l.tree.Parts[""]}
	l.parts[""] = own
	if tip, err := l.repo.Commit(ctx, "refs/heads/"+own.was.Branch); err == nil { // it may have been deleted too
		own.now.Head, own.visited = tip, []string{tip}
	} else if own.was.Head != "" {
		if own.dropped, err = l.repo.Unreachable(ctx, []string{own.was.Head}); err != nil {
			return err
		}
	}
	for _, f := range l.files {
		if l.parts[f.Part] == nil {
			l.parts[f.Part] = &partLook{folder: f.Part, repo: l.repo, isGone: true}
		}
	}
	for _, p := range l.parts {
		if err := l.addUnlisted(ctx, p); err != nil {
			return err
		}
	}
	for _, s := range l.sightings {
		s.oldBase, s.Ignored = s.Base, l.files[s.Path].Ignored
	}
	return nil
}
