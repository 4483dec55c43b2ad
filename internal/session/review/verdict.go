package review

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	tasks "github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Ruling is what a reviewer decides.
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

func (r Ruling) sendsBack() bool { return r == RequestChanges || r == Reject }

// Judgement is a verdict that is yet to be given.
type Judgement struct {
	ID      string `json:"id" is:"required word" doc:"The task"`
	Verdict Ruling `json:"verdict" doc:"Without one, the reply shows what there is to judge"`
	Note    string `json:"note" doc:"What you found, for the authors"`
	Reason  string `json:"reason" is:"line" doc:"Why you review although you are not known to be of another vendor"`
	Digest  string `json:"digest" is:"hex" doc:"That of the files which you read; exit 4 if they have changed since"`

	Comments []Comment `json:"comments" is:"opaque" doc:"On lines, for the authors: each has path, line and body"`
}

// Check implements action.Checker.
func (in *Judgement) Check(issues *fault.Issues) {
	saysSomething := in.Note != "" || in.Reason != "" || len(in.Comments) > 0
	if in.Verdict == "" && saysSomething && !issues.Has("verdict") {
		issues.Add("verdict", "is required with a note, a reason or comments")
	}
}

func showOrJudge(c *action.Call, in Judgement) (term.Printer, error) {
	if in.Verdict == "" {
		return action.Reading(show)(c, in.ID)
	}
	return action.Writing(judge)(c, in)
}

func judge(c *action.Call, tx *store.Tx, in Judgement) (Outcome, error) {
	return GiveVerdict(c.Ctx, c.Workspace, tx, in)
}

// GiveVerdict records the caller's verdict on a task in review, and moves the task on.
func GiveVerdict(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, in Judgement) (Outcome, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return Outcome{}, err
	}
	s, err := loadSubmission(ctx, ws, tx, task)
	if err != nil {
		return Outcome{}, err
	}
	assigned, err := assignedDigest(ws.Caller, tx, task.ID)
	if err != nil {
		return Outcome{}, err
	}

	if err := s.checkReviewer(ctx, ws, tx, in.Verdict, in.Reason); err != nil {
		return Outcome{}, err
	}
	if err := s.checkBytes(ws, in.Verdict, cmp.Or(assigned, in.Digest)); err != nil {
		return Outcome{}, err
	}
	if err := s.checkComments(in.Comments); err != nil {
		return Outcome{}, err
	}

	status, taskStatus := in.Verdict.Effect()
	round := addRound(tx, ws.Clone, task, s.work, status, taskStatus)
	round.Set(record.Body, in.Note)
	round.Set(record.Reason, in.Reason)
	if len(in.Comments) > 0 {
		round.SetJSON(record.LineComments, in.Comments)
	}

	if in.Verdict.sendsBack() || len(in.Comments) > 0 {
		s.tellAuthors(tx, round.Base.ID, in)
	}
	if in.Verdict == Reject {
		if err := worktree.SetAside(ws, tx, task.ID); err != nil {
			return Outcome{}, err
		}
	}
	return saveRound(tx, task, round, s.work)
}

// assignedDigest returns the digest of the files that a dispatched reviewer was given, or "" for any other caller. It
// counts before whatever digest that reviewer names itself.
func assignedDigest(caller workspace.Caller, tx *store.Tx, task string) (string, error) {
	assignment, err := tx.Load(caller.Assigned)
	if err != nil {
		return "", err
	}
	if assignment == nil || assignment.Get(record.ForTask) != task {
		return "", nil
	}
	return assignment.Get(record.Digest), nil
}

// saveRound writes a round and its task. If that closes the task, it finds the tasks that are ready as a result.
func saveRound(tx *store.Tx, task *record.Record, round *record.Draft, w work) (Outcome, error) {
	out := outcomeOf(task.ID, tx.Edit(task).Get(record.Status), round.Base.ID, w)
	if err := tx.Seal(); err != nil {
		return Outcome{}, err
	}

	closes := out.Status == record.Done && task.Standing() != record.Done
	if !closes {
		return out, nil
	}

	unblocked, err := tasks.Unblocked(tx, task)
	if err != nil {
		return Outcome{}, err
	}
	out.Unblocked = unblocked
	return out, nil
}
