package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// docket is a task in review: its last round, and its work as it is now.
type docket struct {
	work
	task    *record.Record
	last    Round
	changed []string // since that round
}

func open(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (d docket, err error) {
	if !task.IsInReview() || task.IsAbsent() {
		return d, cmp.Or(task.CheckPresent(), error(fault.New(fault.Refused, "task %s is %s, not in review", task.Item(tx.Now), task.StatusAt(tx.Now)).
			WithHint("`belay task queue` lists those that are, and `belay task submit` adds one.")))
	}
	d.task = task
	if d.last, err = Latest(tx, task); err != nil {
		return d, err
	}
	if d.work, err = d.last.now(ctx, ws, tx, task); err != nil || d.last.Record == nil {
		return d, cmp.Or(err, d.creditWorkers(tx, task))
	}
	d.changed = differing(d.files, d.last.Files)
	for _, f := range []*record.Field{record.Title, record.Body, record.Steps} {
		for _, head := range task.Heads(f.Name) {
			if head.Time.After(d.last.CreatedAt()) {
				ws.Warn("%s has changed the %s of task %s since it was %s; `belay record history` shows how", head.Actor.Name, f.Name, record.Short(task.ID), d.last.Standing())
			}
		}
	}
	return d, cmp.Or(d.creditWorkers(tx, task), d.creditWriters(ctx, ws, tx, task, d.changed, d.last.CreatedAt()))
}

// hasPass reports whether the task has one that has not lapsed.
func (d docket) hasPass() bool {
	return d.task.Standing() == record.InHumanReview && len(d.changed) == 0
}

// allows says whether the caller may give a verdict.
func (d docket) allows(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, verdict Ruling, reason string) error {
	if err := checkStranger(ws.Caller, tx, d.authors); err != nil {
		return err
	}
	why := SameVendor(ws.Caller.Actor, d.authors)
	switch {
	case verdict == Accept && !ws.Caller.Person:
		return fault.New(fault.Refused, "only a person accepts a task, and you are the agent %s", ws.Caller.Name).WithHint("An agent's yes is pass.")
	case d.hasPass() && !ws.Caller.Person:
		return fault.New(fault.Refused, "task %s has passed, and now waits for a person", d.task.Item(tx.Now)).WithHint("Add what you found with `belay task comment`.")
	case why != "" && reason == "" && WantsOtherVendor(ctx, ws):
		return fault.New(fault.Refused, "the policy wants a person or another vendor's model as the reviewer, and %s", why).
			WithHint("Leave it to one of those, or give a reason, which is recorded. BELAY_MODEL names your model.")
	}
	return nil
}

// checkBytes refuses a verdict on other bytes than its giver has seen, or relies on.
func (d docket) checkBytes(ws *workspace.Workspace, in Judgement) error {
	_, isHere := d.last.Where(ws)
	changed := text.Some(d.changed, 5)
	switch {
	case !strings.HasPrefix(d.digest(), in.Digest):
		return fault.New(fault.Stale, "the task's files now have the digest %.12s, not %.12s", d.digest(), in.Digest).WithHint("Read them again.")
	case changed == "" || in.Verdict == RequestChanges || in.Verdict == Reject:
	case !isHere:
		return fault.New(fault.Refused, "the work was submitted from a worktree that is not here, and yours differs from it in %s", changed).
			WithHint("Check that work out, and review it there.")
	case in.Verdict == Accept:
		return fault.New(fault.Refused, "the review has lapsed: %s changed after the task was %s by %s", changed, d.last.Standing(), d.last.AuthorName()).
			WithHint("It needs a new pass, on the files as they are now. That may be your own.")
	default:
		ws.Warn("%s changed after the task was %s; your verdict is on the files as they are now", changed, d.last.Standing())
	}
	return nil
}

// Entry is a task in the queue.
type Entry struct {
	record.Item
	Needs   string   `json:"needs"` // reviewer or person
	Authors []string `json:"authors"`
	Digest  string   `json:"digest"`
	Lapsed  bool     `json:"lapsed"`
	Changed []string `json:"changed"`
	Barred  string   `json:"barred,omitempty"` // why the caller may not judge it

	Actors []oplog.Actor `json:"-"`
}

// Print implements term.Printer.
func (e Entry) Print(p *term.Page) {
	about := "by " + cmp.Or(text.Some(e.Authors, 3), "nobody known") + "; needs a " + e.Needs
	if e.Lapsed {
		about += "; its pass has LAPSED"
	}
	if e.Barred != "" {
		about += "; not yours to judge"
	}
	e.Title += " (" + about + ")"
	e.Item.Print(p)
}

func (d docket) entry(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) Entry {
	e := Entry{Item: d.task.Item(tx.Now), Needs: "reviewer", Authors: []string{}, Digest: d.digest(), Changed: append([]string{}, d.changed[:min(len(d.changed), 20)]...), Actors: d.authors}
	if e.Lapsed = d.task.Standing() == record.InHumanReview && !d.hasPass(); d.hasPass() {
		e.Needs = "person"
	}
	for _, a := range d.authors {
		if !slices.Contains(e.Authors, a.Name) {
			e.Authors = append(e.Authors, a.Name)
		}
	}
	if err := d.allows(ctx, ws, tx, Pass, ""); err != nil {
		e.Barred = err.Error()
	}
	return e
}

// Queue returns a page of the tasks in review, the most urgent first.
func Queue(c *action.Call, tx *store.Tx, in action.Paging) (action.List[Entry], error) {
	return action.ListRecords(tx, store.ByUrgency(record.InReview, record.InHumanReview), in, func(task *record.Record) (Entry, error) {
		d, err := open(c.Ctx, c.Workspace, tx, task)
		if err != nil { // one broken worktree must not hide the others
			return Entry{Item: task.Item(tx.Now), Needs: "reviewer", Authors: []string{}, Changed: []string{}, Barred: err.Error()}, nil
		}
		return d.entry(c.Ctx, c.Workspace, tx), nil
	})
}

// Case is all that a reviewer needs.
type Case struct {
	Entry
	Summary  string    `json:"summary"`
	Worktree string    `json:"worktree"`
	Base     string    `json:"base,omitempty"`
	Files    []File    `json:"files"`
	Rounds   []Verdict `json:"rounds"`
}

// Print implements term.Printer.
func (s Case) Print(p *term.Page) {
	s.Entry.Print(p)
	p.Field("summary", s.Summary)
	p.Field("worktree", s.Worktree)
	if s.Base != "" {
		p.Field("to read", "git -C "+s.Worktree+" diff "+s.Base[:min(len(s.Base), 12)])
	}
	p.Field("digest", s.Digest)
	p.Field("changed since", text.Some(s.Changed, 10))
	p.Field("barred", s.Barred)
	for _, f := range s.Files[:min(len(s.Files), 100)] {
		p.Field("file", fmt.Sprintf("%.12s %s", cmp.Or(f.SHA256, "deleted"), f.Path))
	}
	for _, round := range s.Rounds {
		p.Field("round", round.String())
	}
}

// Show returns the case of a task in review.
func Show(c *action.Call, tx *store.Tx, id string) (out Case, err error) {
	task, err := tx.Get(id, record.Tasks)
	if err != nil {
		return out, err
	}
	d, err := open(c.Ctx, c.Workspace, tx, task)
	if err != nil {
		return out, err
	}
	out = Case{d.entry(c.Ctx, c.Workspace, tx), task.Get(record.Summary), d.repo.Root, d.base, d.files, []Verdict{}}
	q := store.Belonging(task.ID, record.Review)
	q.Limit = 20
	rounds, err := tx.Records(q)
	for _, r := range slices.Backward(rounds) {
		out.Rounds = append(out.Rounds, verdictOf(r))
	}
	return out, err
}
