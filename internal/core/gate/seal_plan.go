package gate

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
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

	// takesOldCommits is for a caller that never called start: its steps say which committed edits are its own.
	takesOldCommits bool

	owner   ownerTest
	claim   share.Claim
	leases  []lease.Lease     // the caller's
	pending *timeline.Pending // once a file has to be parted

	unowned []string // the files in which edits were left, since it could not be told whose they are
}

// ownerTest says whether an edit is the caller's, if that can be told. The writer is the agent that hooks saw, or "".
type ownerTest func(file, writer string) (mine, known bool, err error)

func newSealer(p *plan, ch *change, owner ownerTest, dirty []git.Entry) (*sealer, error) {
	claim, err := share.ClaimOf(p.ws.Caller, p.tx)
	if err != nil {
		return nil, err
	}

	leases, err := lease.Held(p.ws, p.tx)
	if err != nil {
		return nil, err
	}

	ch.shared = map[string]bool{}
	return &sealer{plan: p, change: ch, owner: owner, claim: claim, leases: leases, dirty: dirty}, nil
}

func (s *sealer) warnOfUnowned() {
	if len(s.unowned) > 0 {
		s.plan.ws.Warn("not recorded: edits that someone else may have made, in these files: %s; "+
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

	mine, known, err := s.owner(file, writer)
	if err != nil {
		return false, err
	}
	switch {
	case known && mine:
		return true, nil
	case known && slices.Contains(s.paths, file): // another's file is taken by its exact name, unless it is leased
		return true, lease.MayWrite(s.plan.ws, s.plan.tx, []string{file})
	case known:
		return false, nil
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

	started, hasStarted := lease.StartTime(s.plan.ws.Caller, s.plan.ws.Repo)
	if !hasStarted {
		started = time.Now()
	}
	isTaken := map[string]bool{}
	if !hasStarted && s.takesOldCommits {
		isTaken, err = s.addCommittedEdits(ctx)
		if err != nil {
			return err
		}
	}

	for _, entry := range entries {
		if isTaken[entry.Path] {
			continue
		}
		if err := s.addEdit(ctx, commit, entry, started); err != nil {
			return err
		}
	}
	return nil
}

// addCommittedEdits plans the caller's lines in the files in which some of its edits are committed, and returns those.
func (s *sealer) addCommittedEdits(ctx context.Context) (map[string]bool, error) {
	t := s.plan.history.Timeline
	family, err := agent.Family(s.plan.ws.Caller, s.plan.tx)
	if err != nil {
		return nil, err
	}
	written, err := t.EditedBy(ctx, family, maxFiles)
	if err != nil {
		return nil, err
	}

	isNew := map[string]bool{}
	for _, entry := range s.dirty {
		isNew[entry.Path] = entry.Mode == ""
	}

	isTaken := map[string]bool{}
	for _, path := range written {
		if isNew[path] || manifest.IsOwn(path) || !s.isAskedFor(path) {
			continue
		}
		first, err := s.firstCommittedEdit(ctx, path)
		if err != nil {
			return nil, err
		}
		if first == 0 {
			continue
		}

		w, err := s.writersOf(ctx, path, first.Time())
		if err != nil {
			return nil, err
		}
		isTaken[path] = true
		if err := s.addLines(ctx, w); err != nil {
			return nil, err
		}
	}
	return isTaken, nil
}

// firstCommittedEdit returns the caller's first unrecorded step on a file, if that is committed, or else 0.
func (s *sealer) firstCommittedEdit(ctx context.Context, path string) (timeline.Seq, error) {
	w, err := s.writersOf(ctx, path, time.Time{})
	if err != nil {
		return 0, err
	}
	edits, _, err := s.unrecordedEdits(ctx, w, s.claim)
	if err != nil || len(edits) == 0 {
		return 0, err
	}
	uncommitted, err := s.plan.history.Timeline.UncommittedSteps(ctx, path)
	if err != nil {
		return 0, err
	}

	first := edits[len(edits)-1]
	if slices.Contains(uncommitted, first.Step) || first.File.Local || first.File.Part != "" {
		return 0, nil
	}
	committed := s.plan.ws.Repo.LastCommitted(ctx, "HEAD", path)
	if committed.Before(first.At.Truncate(time.Second)) {
		return 0, nil
	}
	return first.Step, nil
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

// addEdit plans what has happened to one file since a commit, as far as that is unrecorded and the caller's.
func (s *sealer) addEdit(ctx context.Context, commit string, entry git.Entry, started time.Time) error {
	if !s.isAskedFor(entry.Path) {
		return nil
	}
	w, err := s.writersOf(ctx, entry.Path, started)
	if err != nil {
		return err
	}

	// In a shared tree most files are only others'. To pass over them spares reading every change that wrote them.
	isOnlyOthers := w.hasOthers && !w.hasOwn && !w.hasUnknown
	if isOnlyOthers && len(s.paths) == 0 && s.sinceCommit == "" {
		return nil
	}

	isUnrecorded, err := s.plan.history.IsUnrecorded(s.plan.tree, entry)
	if err != nil || !isUnrecorded {
		return err
	}
	if s.sinceCommit != "" { // the worktree is the caller's own
		return s.addWhole(ctx, commit, entry)
	}

	if commit != "HEAD" && !w.hasOthers {
		w.hasOthers, err = s.followsAnother(ctx, entry, w)
		if err != nil {
			return err
		}
	}

	isHooked := s.plan.ws.Caller.Hooked
	isAdopted := !w.hasOwn && !w.hasUnknown && len(s.paths) > 0 // as is the work of an agent that has gone
	switch {
	case w.hasOthers && !isAdopted, w.hasOwn && w.hasUnknown && isHooked:
		return s.addLines(ctx, w)
	case w.hasUnknown && isHooked:
		isTaken, err := s.takesUnknown(w)
		if err != nil || !isTaken {
			return err
		}
	}
	if w.hasInherited {
		return s.addWhole(ctx, commit, entry)
	}

	isCallers, err := s.isCallers(ctx, commit, entry)
	if err != nil || !isCallers {
		return err
	}
	return s.addWhole(ctx, commit, entry)
}

// addWhole plans all that is unrecorded in a file since a commit.
func (s *sealer) addWhole(ctx context.Context, commit string, entry git.Entry) error {
	p := s.plan
	edit, err := p.history.UnrecordedEdit(ctx, p.tree, entry)
	if err != nil || !edit.Changes() {
		return err
	}

	inside, err := p.history.WritesSince(ctx, edit.Path, edit.Before.SHA256, commit)
	if err != nil {
		return err
	}
	for _, w := range inside {
		s.noteSpan(w.Change)
	}
	return p.addObserved(edit)
}

// noteSpan notes a change that lies inside the seal. The id is empty for an edit that was none.
func (s *sealer) noteSpan(id string) {
	if id != "" && !slices.Contains(s.change.spans, id) {
		s.change.spans = append(s.change.spans, id)
	}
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
	s.change.checks = WithChecks(s.change.checks, check.Policy(b.baseConfig))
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
