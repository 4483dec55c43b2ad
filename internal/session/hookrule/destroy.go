package hookrule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The timeline would record these losses too. Stopping a command that is certain to cause one spares a restore.

// A warning lets the same command through for this long.
const warningTime = 10 * time.Minute

// threatened is a file whose uncommitted work a command is certain to take out of the tree.
type threatened struct {
	timeline.File
	by effect
}

type threats []threatened

func (all threats) paths() (paths []string) {
	for _, f := range all {
		paths = append(paths, f.Path)
	}
	return paths
}

// atRisk lists the uncommitted files that the call's command is certain to delete or discard.
func (d *decision) atRisk() (all threats) {
	if d.call.Kind != timeline.Running {
		return nil
	}
	destructive := slices.DeleteFunc(slices.Clone(d.work.effects), func(e effect) bool { return !e.destroys() })
	if len(destructive) == 0 {
		return nil
	}
	for _, f := range d.rec.Uncommitted() {
		if i := slices.IndexFunc(destructive, func(e effect) bool { return e.takes(f) }); i >= 0 {
			all = append(all, threatened{f, destructive[i]})
		}
	}
	return all
}

// soonAtRisk lists the files that others' commands are about to write, and that the call's command would then destroy.
// No look need come between the two, and only an edit tool's lines can be worked out afterwards.
func (d *decision) soonAtRisk(ctx context.Context) (paths []string) {
	if !slices.ContainsFunc(d.work.effects, effect.destroys) {
		return nil
	}
	for _, c := range d.rec.UnderWay() {
		if c.Kind != timeline.Running || c.Agent.ID == d.agent.ID {
			continue
		}
		for _, w := range c.Writes {
			if !w.Done && w.Expected != "" && d.wouldTake(ctx, w) {
				paths = append(paths, w.Path)
			}
		}
	}
	return paths
}

// wouldTake reports whether the call's command would destroy a write that has landed.
func (d *decision) wouldTake(ctx context.Context, w timeline.Write) bool {
	f, isKnown := d.rec.File(w.Path)
	if !isKnown {
		f = timeline.File{Path: w.Path, Part: d.timeline.PartOf(w.Path), Untracked: w.Was == ""}
	}
	f.Version = timeline.Version{Mode: git.Regular}
	f.Unstaged = true

	takes := func(e effect) bool { return e.destroys() && e.takes(f) }
	return slices.ContainsFunc(d.work.effects, takes) && !d.isIgnored(ctx, w.Path)
}

func (e effect) destroys() bool { return e.Op == shell.Delete || e.Op == shell.Discard }

// takes reports whether a deletion or one of git's discards reaches a file's uncommitted work.
func (e effect) takes(f timeline.File) bool {
	if e.Op == shell.Delete {
		return f.Version.Exists() && timeline.IsUnder(f.Path, e.Path)
	}
	if f.Part != e.part { // git leaves other repositories alone, unless it is told twice
		return e.Forced && !f.InSubmodule && timeline.IsUnder(f.Part, e.Path)
	}
	return e.discardsKindOf(f) && (e.Worktree || matchesPathspec(f.Path, e.Path))
}

// discardsKindOf reports whether a discard is meant for files that stand with git as this one does.
func (e effect) discardsKindOf(f timeline.File) bool {
	switch {
	case f.Hidden, f.Ignored && !e.Ignored, f.Untracked && !e.Untracked:
		return false
	case f.Ignored, f.Untracked:
		return true
	}
	return e.Tracked && (f.Unstaged || !e.FromIndex)
}

func matchesPathspec(path, pathspec string) bool {
	if timeline.IsUnder(path, pathspec) {
		return true
	}
	before, after, isGlob := strings.Cut(pathspec, "*") // in a pathspec, * also matches slashes
	after = after[strings.LastIndexByte(after, '*')+1:]
	return isGlob && strings.HasPrefix(path, before) && strings.HasSuffix(path, after)
}

// owners returns those whose work would go, apart from the agent's own.
func (f threatened) owners(agent timeline.Agent) []timeline.Author {
	others := f.Others(agent)
	if f.StagedBy == nil || f.by.Op != shell.Discard {
		return others
	}

	switch {
	case f.by.FromIndex && len(others) < len(f.Work()): // what is not staged may all be the agent's
		return nil
	case !f.by.FromIndex && !f.StagedBy.IsLedBy(agent):
		return append(others, *f.StagedBy)
	}
	return others
}

// isAnotherAgents reports whether git would discard the work of another agent.
func (f threatened) isAnotherAgents(agent timeline.Agent) bool {
	isAgent := func(a timeline.Author) bool { return !a.MayBePerson() }
	return f.by.Op == shell.Discard && slices.ContainsFunc(f.owners(agent), isAgent)
}

// checkCopies refuses a command that is certain to destroy work of which there may be no copy.
func (d *decision) checkCopies(ctx context.Context) error {
	if d.lookErr == nil || d.call.Kind != timeline.Running {
		return nil
	}
	var issues fault.Issues
	for _, f := range d.uncopied(ctx) {
		isReplaced := slices.ContainsFunc(d.writes, func(w *plannedWrite) bool { return w.Path == f.Path && w.whole })
		isTaken := slices.ContainsFunc(d.work.effects, func(e effect) bool { return e.destroys() && e.takes(f) })
		if isReplaced || isTaken {
			issues.Add(f.Path, "holds uncommitted work that this command would destroy, and Belay could not copy it")
		}
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Conflict).WithHint("The cause: %s. Put that right, or ask the user to run the command.",
		text.Line(fault.From(d.lookErr).Message))
}

// uncopied lists the uncommitted files that may have no copy. If the look got nowhere, it asks git.
func (d *decision) uncopied(ctx context.Context) (files []timeline.File) {
	if d.rec.IsCurrent() {
		return slices.DeleteFunc(d.rec.Uncommitted(), func(f timeline.File) bool {
			return !f.LacksCopy() || len(f.Work()) == 0
		})
	}

	status, _ := d.ws.Repo.Status(ctx, false) // then nothing is certain
	exists := timeline.Version{Mode: git.Regular}
	for _, change := range status.Changes {
		files = append(files, timeline.File{
			Path:      change.Path,
			Version:   exists,
			Untracked: change.Untracked,
			Unstaged:  change.Unstaged,
		})
	}

	for _, path := range status.Ignored {
		if d.timeline.IsLocal(path) && !strings.HasSuffix(path, "/") {
			files = append(files, timeline.File{Path: path, Version: exists, Ignored: true})
		}
	}
	return files
}

// checkWork refuses to take away others' work: once, or for as long as git would discard that of an agent at work.
func (d *decision) checkWork(ctx context.Context, atRisk threats) error {
	lost, discarded := d.certainLosses(atRisk)
	until, err := d.atWorkUntil(ctx, discarded)
	if err != nil {
		return err
	}
	if !until.IsZero() {
		return lost.As(fault.Conflict).WithHint("Name only your own files in the command, or ask the user to run it. "+
			"Its author counts as gone after %s more of silence.", time.Until(until).Round(time.Second))
	}

	stashed, advice, err := d.stashLosses(ctx, atRisk)
	if err != nil {
		return err
	}
	lost = append(lost, stashed...)
	if slices.ContainsFunc(atRisk, func(f threatened) bool { return f.isAnotherAgents(d.agent) }) {
		advice += "Its author has left, or is not known. "
	}

	rewound, err := d.commitLosses(ctx)
	if err != nil {
		return err
	}
	if len(rewound) > 0 {
		advice += "Make a new commit of your own instead. "
	}
	lost = slices.Concat(rewound, d.repositoryLosses(ctx), lost)

	unseen, err := d.unseen(ctx)
	if err != nil {
		return err
	}
	if unseen.diff != "" && d.call.Kind == timeline.Editing {
		d.keepRefused()
	}
	swept := d.sweptWork()
	if len(lost)+len(unseen.issues)+len(swept) == 0 {
		return nil
	}

	if d.call.Kind == timeline.Running {
		isRepeat, err := d.isRepeat(ctx, lost)
		if err != nil {
			return err
		}
		if isRepeat && unseen.diff == "" {
			return nil
		}
	}
	if len(lost)+len(unseen.issues) == 0 {
		return d.sweepWarning(swept)
	}
	if len(swept) > 0 {
		advice += "`belay commit -m MESSAGE` commits only your own lines. "
	}
	return warning(append(lost, swept...), unseen, advice)
}

// warning is the refusal that a repeat of the call overrides.
func warning(lost fault.Issues, unseen unseenWork, advice string) error {
	e := append(lost, unseen.issues...).As(fault.Stale)
	e.Diff = unseen.diff
	if len(lost) == 0 {
		return e.WithHint("This would lose that work. Keep it in your version, or edit only your own lines. " +
			"If it is meant to go, repeat the call.")
	}
	const hint = "%sName only your own files in the command, or repeat it if the user wants that work gone."
	return e.WithHint(hint, advice)
}

// isRepeat reports whether the agent has just been warned of these losses by this command. If not, it notes
// the warning that is about to be given.
func (d *decision) isRepeat(ctx context.Context, lost fault.Issues) (bool, error) {
	words := strings.Fields(d.event.Tool.Text)
	subject := "warned " + fsx.Sum(fmt.Append(nil, d.ws.Repo.Worktree, words, len(lost) > 0))
	untold, err := d.timeline.Untold(ctx, d.agent, time.Now().Add(-warningTime), subject)
	if err != nil {
		return false, err
	}
	if len(untold) > 0 {
		d.rec.Tell(d.agent, subject)
		return false, nil
	}
	d.call.Warned = append(d.call.Warned, subject)
	return true, nil
}

// certainLosses names the others' work that would go, and returns the agents whose work git would discard.
func (d *decision) certainLosses(atRisk threats) (issues fault.Issues, discarded []timeline.Author) {
	dropsStash := slices.ContainsFunc(d.work.effects, func(e effect) bool { return e.Op == shell.DropStash })
	for _, f := range atRisk {
		owners := f.owners(d.agent)
		if f.by.Stashes && !dropsStash { // a person is told where it is, but an agent would work on without it
			owners = slices.DeleteFunc(owners, timeline.Author.MayBePerson)
		}
		if len(owners) == 0 {
			continue
		}

		who := timeline.Who(owners)
		issues.Add(f.Path, "holds uncommitted work of %s, which this command would take out of the tree", who)
		if f.by.Op == shell.Discard {
			discarded = append(discarded, slices.DeleteFunc(owners, timeline.Author.MayBePerson)...)
		}
	}
	return issues, discarded
}

// atWorkUntil returns when the last of some authors will count as gone, or no time if all do already. A harness may
// end without a word, so silence has to count.
func (h *hook) atWorkUntil(ctx context.Context, authors []timeline.Author) (until time.Time, err error) {
	if len(authors) == 0 {
		return time.Time{}, nil
	}
	active, err := h.lastActive(ctx)
	if err != nil {
		return time.Time{}, err
	}

	for _, author := range authors {
		one, isKnown := author.One()
		gone := active[one.ID].Add(h.ws.Config.Lease.TTL)
		if isKnown && time.Until(gone) > 0 && gone.After(until) {
			until = gone
		}
	}
	return until, nil
}

// lastActive returns when each agent that has not left was last heard of, by id.
func (h *hook) lastActive(ctx context.Context) (map[string]time.Time, error) {
	active, err := h.timeline.LastActive(ctx)
	if err != nil {
		return nil, err
	}

	err = h.view(ctx, func(tx *store.Tx) error {
		present, err := agent.Present(h.ws.Config, h.ws.Place(), tx)
		if err != nil {
			return err
		}
		for _, a := range present {
			seen := time.Now().Add(a.SeenAt.Sub(tx.Now)) // the store may have another clock
			if !a.Person && seen.After(active[a.ID]) {
				active[a.ID] = seen
			}
		}
		return nil
	})
	return active, err
}
