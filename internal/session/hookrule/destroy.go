package hookrule

import (
	"fmt"
	"slices"
	"strconv"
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

// doom is uncommitted work that a command is certain to take out of the tree.
type doom struct {
	timeline.File
	by touch
}

type dooms []doom

func (all dooms) paths() (paths []string) {
	for _, d := range all {
		paths = append(paths, d.Path)
	}
	return paths
}

func (v *verdict) doomed() (all dooms) {
	if v.call.Kind != timeline.Running {
		return nil
	}
	destructive := slices.DeleteFunc(slices.Clone(v.work.touches), func(t touch) bool { return !t.destroys() })
	if len(destructive) == 0 {
		return nil
	}
	for _, f := range v.rec.Uncommitted() {
		if i := slices.IndexFunc(destructive, func(t touch) bool { return t.takes(f) }); i >= 0 {
			all = append(all, doom{f, destructive[i]})
		}
	}
	return all
}

func (t touch) destroys() bool { return t.Op == shell.Delete || t.Op == shell.Discard }

// takes reports whether a deletion or one of git's discards reaches a file's uncommitted work.
func (t touch) takes(f timeline.File) bool {
	if t.Op == shell.Delete {
		return f.Version.Exists() && timeline.IsUnder(f.Path, t.Path)
	}
	switch {
	case f.Part != t.part: // git leaves other repositories alone, unless it is told twice
		return t.Forced && !f.InSubmodule && timeline.IsUnder(f.Part, t.Path)
	case f.Hidden, f.Ignored && !t.Ignored, f.Untracked && !t.Untracked:
		return false
	case !f.Ignored && !f.Untracked && (!t.Tracked || t.FromIndex && !f.Unstaged):
		return false
	}
	before, after, isGlob := strings.Cut(t.Path, "*") // in a pathspec, * also matches slashes
	after = after[strings.LastIndexByte(after, '*')+1:]
	return t.Worktree || timeline.IsUnder(f.Path, t.Path) ||
		isGlob && strings.HasPrefix(f.Path, before) && strings.HasSuffix(f.Path, after)
}

// owners returns those whose work would go, apart from the agent's own.
func (d doom) owners(agent timeline.Agent) []timeline.Author {
	others := d.Others(agent)
	switch {
	case d.StagedBy == nil || d.by.Op != shell.Discard:
	case d.by.FromIndex && len(others) < len(d.Work()): // what is not staged may all be the agent's
		return nil
	case !d.by.FromIndex && !d.StagedBy.IsLedBy(agent):
		others = append(others, *d.StagedBy)
	}
	return others
}

// isAgents reports whether git would discard the work of another agent.
func (d doom) isAgents(agent timeline.Agent) bool {
	return d.by.Op == shell.Discard && slices.ContainsFunc(d.owners(agent), func(a timeline.Author) bool { return !a.MayBePerson() })
}

// checkCopies refuses a command that is certain to destroy work of which there may be no copy.
func (v *verdict) checkCopies() error {
	if v.lookErr == nil || v.call.Kind != timeline.Running {
		return nil
	}
	var issues fault.Issues
	for _, f := range v.uncopied() {
		isReplaced := slices.ContainsFunc(v.steps, func(s *step) bool { return s.Path == f.Path && s.whole })
		if isReplaced || slices.ContainsFunc(v.work.touches, func(t touch) bool { return t.destroys() && t.takes(f) }) {
			issues.Add(f.Path, "holds uncommitted work that this command would destroy, and Belay could not copy it")
		}
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Conflict).WithHint("The cause: %s. Put that right, or ask the user to run the command.",
		text.Line(fault.From(v.lookErr).Message))
}

// uncopied lists the uncommitted files that may have no copy. If the look got nowhere, it asks git.
func (v *verdict) uncopied() (files []timeline.File) {
	if v.rec.IsCurrent() {
		return slices.DeleteFunc(v.rec.Uncommitted(), func(f timeline.File) bool { return !f.LacksCopy() || len(f.Work()) == 0 })
	}
	status, _ := v.c.Repo.Status(v.c.Ctx, false) // then nothing is certain
	exists := timeline.Version{Mode: git.Regular}
	for _, change := range status.Changes {
		files = append(files, timeline.File{Path: change.Path, Version: exists, Untracked: change.Untracked, Unstaged: change.Unstaged})
	}
	for _, path := range status.Ignored {
		if v.timeline.IsLocal(path) && !strings.HasSuffix(path, "/") {
			files = append(files, timeline.File{Path: path, Version: exists, Ignored: true})
		}
	}
	return files
}

// checkWork refuses to take away others' work: once, or for as long as git would discard that of an agent at work.
func (v *verdict) checkWork(doomed dooms) error {
	lost, atWorkUntil, err := v.certainLosses(doomed)
	if err != nil {
		return err
	}
	if !atWorkUntil.IsZero() {
		return lost.As(fault.Conflict).WithHint("Name only your own files in the command, or ask the user to run it. "+
			"Its author counts as gone after %s more of silence.", time.Until(atWorkUntil).Round(time.Second))
	}
	stashed, advice, err := v.stashLosses(doomed)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(doomed, func(d doom) bool { return d.isAgents(v.agent) }) {
		advice += "Its author has left, or is not known. "
	}
	lost = append(lost, stashed...)
	unseen, err := v.unseen()
	if err != nil {
		return err
	}
	if len(lost)+len(unseen.issues) == 0 {
		return nil
	}

	if v.call.Kind == timeline.Running {
		isRepeat, err := v.isRepeat(lost)
		if err != nil || isRepeat && unseen.diff == "" {
			return err
		}
	}
	e := append(lost, unseen.issues...).As(fault.Stale)
	e.Diff = unseen.diff
	if len(lost) == 0 {
		return e.WithHint("This would lose that work. Keep it in your version, or edit only your own lines. If it is meant to go, repeat the call.")
	}
	return e.WithHint("%sName only your own files in the command, or repeat it if the user wants that work gone.", advice)
}

// isRepeat reports whether the agent has just been warned of these losses by this command, and otherwise notes that it is.
func (v *verdict) isRepeat(lost fault.Issues) (bool, error) {
	subject := "warned " + fsx.Sum(fmt.Append(nil, v.c.Repo.Worktree, strings.Fields(v.e.Tool.Text), len(lost) > 0))
	untold, err := v.timeline.Untold(v.c.Ctx, v.agent, time.Now().Add(-warningTime), subject)
	if err != nil {
		return false, err
	}
	if len(untold) > 0 {
		v.rec.Tell(v.agent, subject)
		return false, nil
	}
	v.call.Warned = append(v.call.Warned, subject)
	return true, nil
}

// certainLosses names the others' work that would go, and says until when the last of its owners counts as at work.
func (v *verdict) certainLosses(doomed dooms) (issues fault.Issues, until time.Time, err error) {
	dropsStash := slices.ContainsFunc(v.work.touches, func(t touch) bool { return t.Op == shell.DropStash })
	var discarded []timeline.Author
	for _, d := range doomed {
		owners := d.owners(v.agent)
		if d.by.Stashes && !dropsStash { // a person is told where it is, but an agent would work on without it
			owners = slices.DeleteFunc(owners, timeline.Author.MayBePerson)
		}
		if len(owners) == 0 {
			continue
		}
		issues.Add(d.Path, "holds uncommitted work of %s, which this command would take out of the tree", timeline.Who(owners))
		if d.by.Op == shell.Discard {
			discarded = append(discarded, slices.DeleteFunc(owners, timeline.Author.MayBePerson)...)
		}
	}
	if len(discarded) == 0 {
		return issues, until, nil
	}

	active, err := v.lastActive()
	for _, owner := range discarded {
		agent, isKnown := owner.One()
		// A harness may end without a word.
		if gone := active[agent.ID].Add(v.c.Config.Lease.TTL); isKnown && time.Until(gone) > 0 && gone.After(until) {
			until = gone
		}
	}
	return issues, until, err
}

// lastActive returns when each agent that has not left was last heard of, by id.
func (w *watcher) lastActive() (map[string]time.Time, error) {
	active, err := w.timeline.LastActive(w.c.Ctx)
	if err != nil {
		return nil, err
	}
	err = w.view(func(tx *store.Tx) error {
		present, err := agent.Present(w.c.Config, w.c.Place(), tx)
		for _, a := range present {
			if seen := time.Now().Add(a.SeenAt.Sub(tx.Now)); !a.Person && seen.After(active[a.ID]) {
				active[a.ID] = seen
			}
		}
		return err
	})
	return active, err
}

// stashLosses names the entries of the stash that the command would take from another, and the agent's own.
func (v *verdict) stashLosses(doomed dooms) (issues fault.Issues, advice string, err error) {
	pushed := 0 // entries that the command itself makes first
	for _, t := range v.work.touches {
		if t.Stashes && slices.ContainsFunc(doomed, func(d doom) bool { return t.takes(d.File) }) {
			pushed = 1
		}
		if t.Op != shell.PopStash && t.Op != shell.DropStash {
			continue
		}
		entries, err := v.rec.Stashes(v.c.Ctx, t.part)
		if err != nil {
			return nil, "", err
		}
		for i, entry := range entries {
			name := fmt.Sprintf("stash@{%d}", i)
			isOwn := entry.By.IsLedBy(v.agent)
			if isOwn && advice == "" {
				advice = "Your own entry is " + name + ". "
			}
			switch {
			case t.Source != "" && stashNumber(t.Source) != i+pushed:
			case !isOwn:
				issues.Add(name, "was stashed by %s, whose work this command would take out of the stash", entry.By.Who())
			case t.Op == shell.DropStash && len(entry.Taken) > 0 && !v.isApplied(entry):
				issues.Add(name, "holds uncommitted work of %s in %s", timeline.Who(entry.Owners), text.Some(entry.Taken, 5))
			}
		}
	}
	if len(issues) == 0 {
		advice = ""
	}
	return issues, advice, nil
}

// isApplied reports whether the others' work in an entry of the stash seems to be back in the tree.
func (v *verdict) isApplied(entry timeline.Stash) bool {
	return !slices.ContainsFunc(entry.Taken, func(path string) bool {
		f, _ := v.rec.File(path)
		return len(f.Others(v.agent)) == 0
	})
}

// stashNumber returns -1 for a name that cannot be told.
func stashNumber(name string) int {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, "stash@{"), "}"))
	if err != nil {
		return -1
	}
	return n
}
