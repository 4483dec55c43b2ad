package timeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Loss is one owner's work that a step took out of one file. It is stored for as long as it is open.
type Loss struct {
	Step     Seq    `cbor:"1,keyasint"`
	Worktree string `cbor:"2,keyasint"`
	Path     string `cbor:"3,keyasint"`
	Part     string `cbor:"4,keyasint,omitempty"`
	Place    Place  `cbor:"5,keyasint,omitempty"`
	Owner    Author `cbor:"6,keyasint"`
	By       Author `cbor:"7,keyasint"`

	Version Version  `cbor:"8,keyasint,omitempty"` // that had the work
	Lines   [][2]int `cbor:"9,keyasint,omitempty"` // runs of its lines, each from the first to before the second
	Cuts    []uint64 `cbor:"10,keyasint,omitempty"`
	Tips    []string `cbor:"11,keyasint,omitempty"` // the last commits of a nested repository
}

func (l Loss) key() string {
	return kv.Key(l.Worktree, l.Path, l.Step.key(), string(l.Place), l.Owner.Who())
}

// HoldsUp reports whether its owner's task must wait. A development server can run for hours, so its losses do not.
func (l Loss) HoldsUp() bool { return !l.By.Background }

// IsOf reports whether the lost work is an agent's, or its subagents'.
func (l Loss) IsOf(agent Agent) bool { return !l.Owner.MayBePerson() && l.Owner.Concerns(agent) }

// IsKept reports whether there was a copy to bring the work back from.
func (l Loss) IsKept() bool { return !l.Version.Unkept }

// stepsWithLosses returns the steps, of any worktree, that have an open loss.
func stepsWithLosses(tx *kv.Tx) (map[Seq]bool, error) {
	open := map[Seq]bool{}
	err := losses.Each(tx, "", func(_ string, l Loss) error {
		open[l.Step] = true
		return nil
	})
	return open, err
}

// lose makes a loss of the change that was last added to a step.
func (l *look) lose(step *Step, change Change, owner Author, gone missing) {
	loss := Loss{
		Step: step.Seq, Worktree: step.Worktree, Path: change.Path, Part: change.Part, Place: change.Place,
		Owner: owner, By: step.Author, Version: change.Before,
	}
	for _, i := range gone.lines {
		if last := len(loss.Lines) - 1; last >= 0 && loss.Lines[last][1] == i {
			loss.Lines[last][1]++
		} else {
			loss.Lines = append(loss.Lines, [2]int{i, i + 1})
		}
	}
	for _, c := range gone.cuts {
		loss.Cuts = append(loss.Cuts, c.line)
	}
	l.found = append(l.found, loss)
	step.Files[len(step.Files)-1].Lost = true
}

// closeLosses closes a file's losses whose lines are back, by whatever means.
func (l *look) closeLosses(ctx context.Context, d *diff) error {
	for _, loss := range d.losses {
		lost, err := l.loader.load(ctx, loss.Part, loss.Version)
		if err != nil {
			return err
		}
		if loss.isBack(lost, d.after) {
			losses.Unset(&l.batch, loss.key())
		}
	}
	return nil
}

func (l Loss) isBack(lost content, now ownedText) bool {
	if lost.Sum == now.Sum {
		return true
	}
	if lost.isUnread || slices.ContainsFunc(l.Cuts, func(line uint64) bool { return !now.hasCut(line) }) {
		return false
	}
	// A line that HEAD has anyway, somewhere else in the file, does not count.
	stays := lines.Follow(l.Path, lines.Version{Lines: lost.lines}, now.version()).Stays
	return !slices.ContainsFunc(l.Lines, func(run [2]int) bool {
		return run[1] > len(stays) || slices.Contains(stays[run[0]:run[1]], false)
	})
}

// storeLosses keeps the look's losses, and leaves word for both sides.
func (l *look) storeLosses() {
	for _, loss := range l.found {
		losses.Set(&l.batch, loss.key(), loss)
	}

	for _, step := range l.steps {
		lost := slices.DeleteFunc(slices.Clone(l.found), func(loss Loss) bool { return loss.Step != step.Seq })
		if len(lost) > 0 {
			l.tellOfLosses(step, lost)
		}
	}
}

// tellOfLosses leaves one notice for each agent that a step's losses concern.
func (l *look) tellOfLosses(step *Step, lost []Loss) {
	isTold := map[string]bool{}
	tell := func(agent Agent, said string) {
		isTold[agent.ID] = true
		l.leave(agent, notice{Step: step.Seq, Subject: "lost", IsLoss: true, Text: said})
	}

	if author, isKnown := step.Author.One(); isKnown { // who hears of all the files, even if it may own some
		tell(author, toAuthor(step, lost))
	}
	for _, loss := range lost {
		for _, owner := range loss.Owner.suspects() {
			if !isTold[owner.ID] && !loss.Owner.MayBePerson() {
				tell(owner, toOwner(step, owner, lost))
			}
		}
	}
	for _, suspect := range step.Author.suspects() {
		if !isTold[suspect.ID] {
			tell(suspect, toAuthor(step, lost))
		}
	}
}

func toOwner(step *Step, owner Agent, lost []Loss) string {
	lost = slices.DeleteFunc(slices.Clone(lost), func(l Loss) bool { return !l.Owner.Concerns(owner) })
	return fmt.Sprintf("your %s in %s was lost %s. %s, or `belay timeline dismiss %s` lets it go",
		workOf(lost), pathsOf(lost), During(step.Author), wayBack(step.Seq, lost), step.Seq.ID())
}

func toAuthor(step *Step, lost []Loss) string {
	work := fmt.Sprintf("%s of %s in %s", workOf(lost), ownersOf(lost), pathsOf(lost))
	said := "your call removed " + work
	if step.Author.Certainty != Sure {
		said = work + " was lost while your command ran"
	}
	return said + ". " + wayBack(step.Seq, lost)
}

// During says, as sure as it is, who made a step.
func During(by Author) string {
	switch {
	case by.Certainty == Sure:
		return "to a call of " + by.Name()
	case by.Background:
		return "while a background command of " + by.Name() + " ran"
	}
	return "while a command of " + by.Name() + " ran"
}

func wayBack(step Seq, lost []Loss) string {
	unkept := slices.DeleteFunc(slices.Clone(lost), Loss.IsKept)
	back := fmt.Sprintf("`belay restore %s` brings it back", step.ID())
	switch {
	case len(unkept) == 0:
		return back
	case len(unkept) == len(lost):
		const gone = "It was not kept, being over %d MiB or for lack of room, so Belay cannot bring it back"
		return fmt.Sprintf(gone, MaxBytes>>20)
	}
	return fmt.Sprintf("%s, apart from %s, which was not kept", back, pathsOf(unkept))
}

// workOf says what kind of work was lost.
func workOf(lost []Loss) string {
	if slices.ContainsFunc(lost, func(l Loss) bool { return l.Place == InCommits }) {
		return "unpushed work"
	}
	return "uncommitted work"
}

func pathsOf(lost []Loss) string {
	var paths []string
	for _, l := range lost {
		paths = append(paths, text.Clip(l.Path, 200))
	}
	slices.Sort(paths)
	return text.Some(slices.Compact(paths), 5)
}

func ownersOf(lost []Loss) string {
	all := make([]Author, len(lost))
	for i, l := range lost {
		all[i] = l.Owner
	}
	return Who(all)
}

// Losses returns the open losses of all worktrees, the latest first.
func (t Timeline) Losses(ctx context.Context) ([]Loss, error) {
	open, err := read(ctx, t, func(tx *kv.Tx) ([]Loss, error) { return losses.All(tx, "") })
	slices.SortStableFunc(open, func(a, b Loss) int { return cmp.Compare(b.Step, a.Step) })
	return open, err
}

// ByStep groups losses that are in the order of their steps.
func ByStep(all []Loss) (groups [][]Loss) {
	for len(all) > 0 {
		end := slices.IndexFunc(all, func(l Loss) bool { return l.Step != all[0].Step })
		if end < 0 {
			end = len(all)
		}
		groups = append(groups, all[:end])
		all = all[end:]
	}
	return groups
}

// Describe says in a sentence or two what one step lost, and how to bring it back.
func Describe(lost []Loss) string {
	work := workOf(lost)
	return fmt.Sprintf(
		"%s of %s in %s was lost %s. %s.",
		strings.ToUpper(
			work[:1],
		)+work[1:],
		ownersOf(lost),
		pathsOf(lost),
		During(lost[0].By),
		wayBack(lost[0].Step, lost),
	)
}

// CloseLosses ends losses, so that they hold nobody up.
func (t Timeline) CloseLosses(ctx context.Context, closed []Loss) error {
	var batch kv.Batch
	for _, loss := range closed {
		losses.Unset(&batch, loss.key())
	}
	return t.db.Commit(ctx, &batch)
}

// CheckNoLoss refuses to go on while work is lost that passes a test.
func (t Timeline) CheckNoLoss(ctx context.Context, concerns func(Loss) bool) error {
	if err := t.Refresh(ctx); err != nil && !fault.Is(err, fault.DiskFull) {
		return err
	}

	open, err := t.Losses(ctx)
	if err != nil {
		return err
	}

	open = slices.DeleteFunc(open, func(l Loss) bool { return !l.HoldsUp() || !concerns(l) })
	if len(open) == 0 {
		return nil
	}

	const most = 5
	groups := ByStep(open)
	var said []string
	for _, lost := range groups[:min(len(groups), most)] {
		said = append(said, Describe(lost))
	}

	const hint = "Run `belay restore %s`. If that work is not wanted, `belay timeline dismiss %[1]s` says so."
	what := strings.TrimSuffix(strings.Join(said, " "), ".")
	return fault.New(fault.Conflict, "the task cannot be closed over lost work. %s", what).
		WithHint(hint, open[0].Step.ID())
}
