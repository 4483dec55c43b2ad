package review

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	tasks "github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Ruling is input that says what a reviewer decides.
type Ruling string

// The rulings.
const (
	Pass           Ruling = "pass"
	RequestChanges Ruling = "request_changes"
	Accept         Ruling = "accept"
	Reject         Ruling = "reject"
)

// Choices implements schema.Chooser.
func (Ruling) Choices() []string {
	return []string{string(Pass), string(RequestChanges), string(Accept), string(Reject)}
}

// Effect returns the status of the round, and that of the task after it.
func (r Ruling) Effect() (round, task string) {
	switch r {
	case Pass:
		return record.Passed, record.InHumanReview
	case Accept:
		return record.Accepted, record.Done
	case Reject:
		return record.Rejected, record.Open
	default:
		return record.ChangesRequested, record.Open
	}
}

// Judgement is a verdict that is yet to be given.
type Judgement struct {
	ID      string `json:"id" is:"required word" doc:"The task"`
	Verdict Ruling `json:"verdict" doc:"Without one, the reply shows what there is to judge"`
	Note    string `json:"note" doc:"What you found, for the authors"`
	Reason  string `json:"reason" is:"line" doc:"Why you review although you are not known to be of another vendor"`
	Digest  string `json:"digest" is:"hex" doc:"That of the files which you read; exit 4 if they have changed since"`
}

// Check implements action.Checker.
func (in *Judgement) Check(issues *fault.Issues) {
	if in.Verdict == "" && in.Note+in.Reason != "" && !issues.Has("verdict") {
		issues.Add("verdict", "is required with a note or a reason")
	}
}

// Verdict is a round as replies show it.
type Verdict struct {
	ID     string    `json:"id"`
	Status string    `json:"status"`
	By     string    `json:"by"`
	Person bool      `json:"person"`
	Model  string    `json:"model,omitempty"`
	At     time.Time `json:"at"`
	Digest string    `json:"digest"`
	Note   string    `json:"note,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

func verdictOf(r *record.Record) Verdict {
	by := r.First.Actor
	return Verdict{r.ID, r.Standing(), by.Name, by.Person, by.Model, r.CreatedAt(), r.Get(record.Digest), text.Clip(r.Get(record.Body), 2000), r.Get(record.Reason)}
}

func (v Verdict) String() string {
	role := cmp.Or(v.Model, "an agent")
	if v.Person {
		role = "a person"
	}
	s := fmt.Sprintf("%s by %s (%s)", strings.ReplaceAll(v.Status, "_", " "), v.By, role)
	if v.Reason != "" {
		s += ", because: " + v.Reason
	}
	return strings.TrimSuffix(s+": "+v.Note, ": ")
}

func review(c *action.Call, in Judgement) (term.Printer, error) {
	if in.Verdict == "" {
		return action.Reading(Show)(c, in.ID)
	}
	return action.Writing(Judge)(c, in)
}

// Judge gives the caller's verdict.
func Judge(c *action.Call, tx *store.Tx, in Judgement) (Outcome, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return Outcome{}, err
	}
	d, err := open(c.Ctx, c.Workspace, tx, task)
	if err == nil {
		in.Digest, err = pinned(c.Caller, tx, task, in.Digest)
	}
	if err == nil {
		err = cmp.Or(d.allows(c.Ctx, c.Workspace, tx, in.Verdict, in.Reason), d.checkBytes(c.Workspace, in))
	}
	if err != nil {
		return Outcome{}, err
	}
	status, moveTo := in.Verdict.Effect()
	round := write(c.Workspace, tx, task, d.work, status, moveTo)
	round.Set(record.Body, in.Note)
	round.Set(record.Reason, in.Reason)
	if moveTo == record.Open {
		if err := sendBack(c.Workspace, tx, d, in); err != nil {
			return Outcome{}, err
		}
	}
	return conclude(tx, task, round, d.work)
}

// pinned returns the digest of what a dispatched reviewer was given, whatever it says itself.
func pinned(caller workspace.Caller, tx *store.Tx, task *record.Record, given string) (string, error) {
	run, err := tx.Load(caller.Assigned)
	if run == nil || run.Get(record.ForTask) != task.ID {
		return given, err
	}
	return cmp.Or(run.Get(record.Digest), given), nil
}

func sendBack(ws *workspace.Workspace, tx *store.Tx, d docket, in Judgement) error {
	status, _ := in.Verdict.Effect()
	said := strings.TrimSuffix("Review: "+strings.ReplaceAll(status, "_", " ")+". "+in.Note, " ")
	tx.Edit(d.task).Add(record.Comments, said)
	for _, a := range d.authors {
		mail.Post(tx, mail.Letter{To: a.Name, Task: d.task.ID, Body: fmt.Sprintf("Task %s is open again. %s", d.task.Item(tx.Now), text.Clip(said, 2000))})
	}
	if in.Verdict != Reject {
		return nil
	}
	return worktree.SetAside(ws, tx, d.task.ID)
}

func conclude(tx *store.Tx, task *record.Record, round *record.Draft, w work) (out Outcome, err error) {
	out = Outcome{ID: task.ID, Status: tx.Edit(task).Get(record.Status), Review: round.Base.ID, Digest: w.digest(), Files: len(w.files)}
	if err = tx.Seal(); err == nil && out.Status == record.Done && task.Standing() != record.Done {
		out.Unblocked, err = tasks.Unblocked(tx, task)
	}
	return out, err
}

type attestInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" is:"required line" doc:"Why it needs no further review"`
}

func attest(c *action.Call, in attestInput) (out Outcome, err error) {
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		task, err := tx.Get(in.ID, record.Tasks)
		if err != nil {
			return err
		}
		w, err := gather(c.Ctx, c.Workspace, tx, task, nil)
		if task.IsInReview() {
			var d docket
			d, err = open(c.Ctx, c.Workspace, tx, task)
			w = d.work
		}
		if err := cmp.Or(task.CheckPresent(), err); err != nil {
			return err
		}
		round := write(c.Workspace, tx, task, w, record.Waived, record.Done)
		round.Set(record.Reason, in.Reason)
		out, err = conclude(tx, task, round, w)
		return err
	})
	return out, err
}
