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
			r.calls = append(r.calls, c.reaching(t.repo.Worktree))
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

// reaching returns a command as another worktree sees it, in which it names no file.
func (c *Call) reaching(worktree string) *Call {
	other := *c
	other.Worktree = worktree
	other.Indirect = true
	other.Writes = nil
	other.Names = nil
	other.Folders = nil
	other.Warned = nil
	return &other
}

// surveyRemoved is survey for a worktree in which git can no longer be asked.
func (l *look) surveyRemoved(ctx context.Context) error {
	own := &partLook{repo: l.repo, was: l.tree.Parts[""], now: l.tree.Parts[""]}
	l.parts[""] = own
	if err := own.retraceRemoved(ctx); err != nil {
		return err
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
		s.oldBase = s.Base
		s.Ignored = l.files[s.Path].Ignored
	}
	return nil
}

// retraceRemoved takes a removed worktree's branch for its HEAD. If that is gone too, its commit may have been dropped.
func (p *partLook) retraceRemoved(ctx context.Context) error {
	tip, err := p.repo.Commit(ctx, "refs/heads/"+p.was.Branch)
	if err == nil {
		p.now.Head = tip
		p.visited = []string{tip}
		return nil
	}

	if p.was.Head == "" {
		return nil
	}
	p.dropped, err = p.repo.Unreachable(ctx, []string{p.was.Head})
	return err
}

// sweepRemoved records the worktrees that have gone since their last look.
func (r *Recorder) sweepRemoved(ctx context.Context) error {
	for _, w := range r.others {
		if r.isGone || w.exists(r.repo) {
			continue
		}
		gone := r.In(git.Repo{Root: r.repo.Root, CommonDir: r.repo.CommonDir, Worktree: w.Name})
		if err := gone.recordRemoval(ctx, r.calls); err != nil {
			return err
		}
	}
	r.others = nil
	return nil
}
