package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

type sealInput struct {
	purpose
	Paths []string `json:"paths" is:"pattern" doc:"Take only these files, folders or globs, also where others are at work"`
	Base  string   `json:"base" is:"line" doc:"A git ref. Reseal the branch since it, as after a rebase"`

	since string // a commit, from which on committed edits count too
}

func seal(c *action.Call, in sealInput) (outcome, error) {
	return sealWith(c.Ctx, c.Workspace, in, false, nil)
}

// Sealed is a change that was recorded from the tree.
type Sealed struct {
	ID       string   `json:"id,omitempty"`
	Digest   string   `json:"digest"`
	Paths    []string `json:"paths"`
	Manifest string   `json:"manifest,omitempty"`
}

// Seal records the edits that the caller has made outside the gate since it
// started, and commits also in the same transaction. It returns nil if there were none.
func Seal(ctx context.Context, ws *workspace.Workspace, intent, task string, also func(*store.Tx) error) (*Sealed, error) {
	out, err := sealWith(ctx, ws, sealInput{purpose: purpose{Intent: intent, Task: task}}, true, also)
	if err != nil || out.Status == noop {
		return nil, err
	}
	sealed := &Sealed{ID: out.ID, Digest: out.Digest, Manifest: out.Manifest}
	for _, f := range out.Files {
		sealed.Paths = append(sealed.Paths, f.Path)
	}
	return sealed, nil
}

// SealAll records as the caller's whatever a worktree of its own has changed since a commit, and no change accounts for.
func SealAll(ctx context.Context, ws *workspace.Workspace, since, intent, task string) error {
	_, err := sealWith(ctx, ws, sealInput{purpose: purpose{Intent: intent, Task: task}, Paths: []string{"."}, since: since}, false, nil)
	return err
}

func sealWith(ctx context.Context, ws *workspace.Workspace, in sealInput, sinceStart bool, also func(*store.Tx) error) (outcome, error) {
	return transact(ctx, ws, func(p *plan) (ch change, err error) {
		ch = change{method: history.Seal, intent: in.Intent, risk: in.Risk, checks: in.Checks, also: also}
		if ch.task, err = p.past.Tx.TaskInHand(in.Task, ws.Caller.ID); err != nil {
			return ch, err
		}
		s := sealer{plan: p, paths: in.Paths, since: in.since}
		if s.owner, err = lease.Owners(ws, p.past.Tx, sinceStart); err != nil {
			return ch, err
		}
		if s.dirty, err = ws.Repo.Dirty(ctx); err != nil {
			return ch, err
		}
		if in.Base != "" {
			err = s.branch(&ch, in.Base)
		} else {
			err = s.edits(&ch)
		}
		if err == nil && len(s.steps) > 0 && ws.Repo.IsMerging() {
			err = fault.New(fault.Conflict, "a merge or rebase is under way, so the tree holds other people's work").
				WithHint("Complete it first. `belay finish --unsealed` hands it over as it is.")
		}
		if len(s.unowned) > 0 {
			ws.Warn("not sealed, since someone else may have edited them: %s; `belay change seal PATH` takes those that are yours", text.Some(s.unowned, 10))
		}
		return ch, err
	})
}

// Inspect returns the unsealed edits that pass a test and, if asked, what the
// checks make of them. It runs no guard, and records nothing.
func Inspect(ctx context.Context, ws *workspace.Workspace, judged bool, mine func(file, writer string) bool) (steps []tree.Step, findings []fault.Finding, err error) {
	s := sealer{owner: func(file, writer string) (bool, bool) { return mine(file, writer), true }}
	if s.dirty, err = ws.Repo.Dirty(ctx); err != nil || ws.Repo.IsMerging() {
		return nil, nil, err
	}
	var ch change
	err = planning(ctx, ws, func(p *plan) error {
		s.plan = p
		return s.edits(&ch)
	})
	if err != nil {
		return nil, nil, err
	}
	if ch.steps = s.steps; !judged || len(ch.steps) == 0 {
		return ch.treeSteps(), nil, nil
	}
	verdict, err := runChecks(ctx, ws, ch)
	return ch.treeSteps(), verdict.Findings, err
}

// sealer picks the edits that one seal takes.
type sealer struct {
	*plan
	paths   []string
	since   string
	owner   func(file, writer string) (mine, known bool)
	dirty   []git.Entry
	unowned []string
}

func (s *sealer) named(file string) bool {
	return len(s.paths) == 0 || slices.ContainsFunc(s.paths, func(pattern string) bool { return glob.Covers(pattern, file) })
}

// takes decides whether an uncommitted edit is the caller's to seal.
func (s *sealer) takes(from string, entry git.Entry) (bool, error) {
	file := entry.Path
	if !s.named(file) {
		return false, nil
	}
	writer, err := s.past.SeenWriter(entry, from)
	switch mine, known := s.owner(file, writer); {
	case err != nil:
		return false, err
	case known && !mine && slices.Contains(s.paths, file):
		return true, lease.MayWrite(s.c.Workspace, s.past.Tx, []string{file})
	case known || len(s.paths) > 0:
		return mine || !known || s.since != "", nil
	default:
		s.unowned = append(s.unowned, file)
		return false, nil
	}
}

// edits plans the edits that no change accounts for.
func (s *sealer) edits(ch *change) error {
	from, entries, err := s.edited()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		outside, err := s.past.IsOutside(s.tree, entry)
		if err == nil && outside {
			outside, err = s.takes(from, entry)
		}
		if err == nil && outside {
			err = s.take(ch, from, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// edited lists the files that differ from HEAD, or from the commit before those
// that were made since the caller started, each as that commit has it.
func (s *sealer) edited() (from string, entries []git.Entry, err error) {
	from = s.since
	if mark, started := lease.Started(s.c.Caller, s.c.Repo); started && from == "" {
		from, err = s.c.Repo.BeforeCommits(s.c.Ctx, mark)
	}
	if from == "" || err != nil {
		return "HEAD", s.dirty, err
	}
	committed, err := s.c.Repo.Diff(s.c.Ctx, from, "HEAD")
	for _, d := range committed {
		if d.From.Mode != git.Submodule && d.To.Mode != git.Submodule {
			entries = append(entries, d.From)
		}
	}
	return from, git.ByPath(append(entries, s.dirty...)), err
}

func (s *sealer) take(ch *change, from string, entry git.Entry) error {
	step, err := s.past.Drift(s.tree, entry)
	if err != nil || step.Before.Image == step.After.Image {
		return err
	}
	inside, err := s.past.Since(step.Path, step.Before.SHA256, from)
	for _, w := range inside {
		if w.Change != "" && !slices.Contains(ch.spans, w.Change) {
			ch.spans = append(ch.spans, w.Change)
		}
	}
	return cmp.Or(err, s.observed(step))
}

// branch plans what the branch's manifests leave unexplained since a base.
func (s *sealer) branch(ch *change, base string) error {
	b, err := openBranch(s.c.Ctx, s.c.Workspace, s.past.Objects, base, "HEAD")
	if err != nil {
		return err
	}
	for _, entry := range s.dirty {
		taken := manifest.IsOwn(entry.Path)
		if outside, err := s.past.IsOutside(s.tree, entry); err != nil {
			return err
		} else if !taken && !outside {
			taken = true // a change accounts for it, though its manifest may not
		} else if !taken {
			if taken, err = s.takes("HEAD", entry); err != nil {
				return err
			}
		}
		if taken {
			if err := b.overlay(s.tree, entry); err != nil {
				return err
			}
		}
	}
	audit := b.audit()
	for _, gap := range audit.Gaps {
		switch {
		case !s.named(gap.Path):
		case manifest.IsOwn(gap.Path) && (!s.c.Caller.Person || manifest.IsNew(gap.Step)):
			s.c.Warn("not sealed: %s %s", gap.Path, gap.Why)
		default:
			if err := s.observed(gap.Step); err != nil {
				return err
			}
		}
	}
	ch.branch, ch.parts = audit.Steps, append(audit.Parts(), pathsOf(s.steps))
	ch.method, ch.checks = history.Reseal, union(ch.checks, check.Policy(b.policy))
	return nil
}
