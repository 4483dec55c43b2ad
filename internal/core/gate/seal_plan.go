package gate

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// sealer picks the edits that one seal takes, and gives them to a plan.
type sealer struct {
	plan   *plan
	change *change

	paths       []string // patterns; none means all files
	sinceCommit string   // see sealRequest
	dirty       []git.Entry

	// owner says whether an edit is the caller's, if that can be told. The writer is the agent that hooks saw, or "".
	owner func(file, writer string) (mine, known bool)

	unowned []string // the files that were left, since it could not be told
}

func (s *sealer) warnOfUnowned() {
	if len(s.unowned) > 0 {
		s.plan.ws.Warn("not recorded, since someone else may have edited them: %s; "+
			"`belay change seal PATH` takes those that are yours", text.Some(s.unowned, 10))
	}
}

func (s *sealer) isAskedFor(file string) bool { return len(s.paths) == 0 || coversAny(s.paths, file) }

// isCallers decides whether an edit since a commit is the caller's to seal.
func (s *sealer) isCallers(ctx context.Context, commit string, entry git.Entry) (bool, error) {
	file := entry.Path
	if !s.isAskedFor(file) {
		return false, nil
	}

	writer, err := s.plan.history.SeenWriter(ctx, entry, commit)
	if err != nil {
		return false, err
	}

	mine, known := s.owner(file, writer)
	switch {
	case known && mine:
		return true, nil
	case known && slices.Contains(s.paths, file): // another's file is taken by its exact name, unless it is leased
		return true, lease.MayWrite(s.plan.ws, s.plan.tx, []string{file})
	case known:
		return s.sinceCommit != "", nil
	case len(s.paths) > 0: // the caller has said that these are its own
		return true, nil
	default:
		s.unowned = append(s.unowned, file)
		return false, nil
	}
}

// addEdits plans the caller's edits that no change accounts for.
func (s *sealer) addEdits(ctx context.Context) error {
	commit, entries, err := s.editedFiles(ctx)
	if err != nil {
		return err
	}

	for _, entry := range entries {
		if err := s.addEdit(ctx, commit, entry); err != nil {
			return err
		}
	}
	return nil
}

// editedFiles lists the files that differ from HEAD, or from the commit before those that were made since the caller
// started, each as that commit has it.
func (s *sealer) editedFiles(ctx context.Context) (commit string, entries []git.Entry, err error) {
	commit, err = s.commitBeforeWork(ctx)
	if err != nil {
		return "", nil, err
	}
	if commit == "" {
		return "HEAD", s.dirty, nil
	}

	committed, err := s.plan.ws.Repo.Diff(ctx, commit, "HEAD")
	if err != nil {
		return "", nil, err
	}
	for _, d := range committed {
		if d.From.Mode != git.Submodule && d.To.Mode != git.Submodule {
			entries = append(entries, d.From)
		}
	}
	return commit, git.ByPath(append(entries, s.dirty...)), nil
}

// commitBeforeWork returns the commit after which committed edits count too, or "" if none do.
func (s *sealer) commitBeforeWork(ctx context.Context) (string, error) {
	if s.sinceCommit != "" {
		return s.sinceCommit, nil
	}

	ws := s.plan.ws
	mark, started := lease.Started(ws.Caller, ws.Repo)
	if !started {
		return "", nil
	}
	return ws.Repo.BeforeCommits(ctx, mark)
}

// addEdit plans what has happened to one file since a commit, if that is unrecorded and the caller's.
func (s *sealer) addEdit(ctx context.Context, commit string, entry git.Entry) error {
	p := s.plan
	isUnrecorded, err := p.history.IsUnrecorded(p.tree, entry)
	if err != nil || !isUnrecorded {
		return err
	}
	isCallers, err := s.isCallers(ctx, commit, entry)
	if err != nil || !isCallers {
		return err
	}

	edit, err := p.history.UnrecordedEdit(ctx, p.tree, entry)
	if err != nil || !edit.Changes() {
		return err
	}

	inside, err := p.history.WritesSince(ctx, edit.Path, edit.Before.SHA256, commit)
	if err != nil {
		return err
	}
	for _, w := range inside {
		if w.Change != "" && !slices.Contains(s.change.spans, w.Change) {
			s.change.spans = append(s.change.spans, w.Change)
		}
	}
	return p.addObserved(edit)
}

// addBranch makes the change a reseal, and plans what the branch's manifests leave unexplained since a base.
func (s *sealer) addBranch(ctx context.Context, base string) error {
	p := s.plan
	b, err := openBranch(ctx, p.ws.Repo, p.history.Objects, base, "HEAD")
	if err != nil {
		return err
	}
	for _, entry := range s.dirty {
		if err := s.overlayIfTaken(ctx, b, entry); err != nil {
			return err
		}
	}

	audit := b.audit()
	for _, gap := range audit.Gaps {
		if err := s.addGap(gap); err != nil {
			return err
		}
	}

	s.change.method = history.Reseal
	s.change.checks = withChecks(s.change.checks, check.Policy(b.baseConfig))
	s.change.branchSteps = audit.Steps
	s.change.branchParts = append(audit.Parts(), pathsOf(p.steps))
	return nil
}

// overlayIfTaken counts an uncommitted file as part of the branch, unless it has an unrecorded edit that is not the
// caller's. A change that accounts for a file may still lack its manifest.
func (s *sealer) overlayIfTaken(ctx context.Context, b *branch, entry git.Entry) error {
	isUnrecorded, err := s.plan.history.IsUnrecorded(s.plan.tree, entry)
	if err != nil {
		return err
	}

	if isUnrecorded {
		isCallers, err := s.isCallers(ctx, "HEAD", entry)
		if err != nil || !isCallers {
			return err
		}
	}
	return b.overlay(ctx, s.plan.tree, entry)
}

// addGap plans a step that no manifest explains. Only a person seals Belay's own files, and nobody a faulty manifest.
func (s *sealer) addGap(gap manifest.Gap) error {
	if !s.isAskedFor(gap.Path) {
		return nil
	}

	needsPerson := manifest.IsOwn(gap.Path) && !s.plan.ws.Caller.Person
	if needsPerson || manifest.IsNew(gap.Step) {
		s.plan.ws.Warn("not recorded: %s %s", gap.Path, gap.Why)
		return nil
	}
	return s.plan.addObserved(gap.Step)
}

// addObserved plans a step that has been made already.
func (p *plan) addObserved(made tree.Step) error {
	if !utf8.ValidString(made.Path) {
		const unfit = "has a name that is not UTF-8, which a change cannot record"
		if !made.After.Exists() { // no rename could mend it
			p.ws.Warn("not recorded: the deleted %s "+unfit+"; `belay verify` needs a pattern for it in verify.exempt",
				made.Path)
			return nil
		}
		p.obstacles.Add(made.Path, unfit+"; rename it, or record the other files by their paths")
	}

	if len(p.steps) == maxFiles {
		return tooManyError()
	}
	p.size += max(len(made.After.Data)-len(made.Before.Data), 0) // so that the larger version counts
	return p.addStep(&step{Step: made, Knowledge: unapplied.Knowledge{Unseen: true}})
}
