package review

import (
	"context"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// submission is a task in review: its last round, and its work as it is now.
type submission struct {
	work
	task    *record.Record
	last    Round
	changed []string // the files that have changed since that round
}

// loadSubmission refuses a task that is not in review.
func loadSubmission(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
) (*submission, error) {
	if err := checkInReview(task, tx.Now); err != nil {
		return nil, err
	}
	last, err := Latest(tx, task)
	if err != nil {
		return nil, err
	}
	w, err := last.currentWork(ctx, ws, tx, task)
	if err != nil {
		return nil, err
	}

	s := &submission{work: w, task: task, last: last}
	if err := s.addTasksAuthors(tx, task.ID); err != nil {
		return nil, err
	}
	if !last.exists() {
		return s, nil
	}

	s.changed = differing(s.files, last.Files)
	s.warnOfEditedTask(ws.Console)
	if err := s.addWriters(ctx, ws, tx, task, s.changed, last.CreatedAt()); err != nil {
		return nil, err
	}
	return s, nil
}

func checkInReview(task *record.Record, now time.Time) error {
	if err := task.CheckPresent(); err != nil {
		return err
	}
	if task.IsInReview() {
		return nil
	}
	return fault.New(fault.Refused, "task %s is %s, not in review", task.Item(now), task.StatusAt(now)).
		WithHint("`belay task queue` lists those that are, and `belay task submit` adds one.")
}

// warnOfEditedTask tells the reviewer if what the task asks for was changed after its last round.
func (s *submission) warnOfEditedTask(console *workspace.Console) {
	for _, field := range []*record.Field{record.Title, record.Body, record.Steps} {
		for _, edit := range s.task.Heads(field.Name) {
			if edit.Time.After(s.last.CreatedAt()) {
				console.Warn("%s has changed the %s of task %s since it was %s; `belay record history` shows how",
					edit.Actor.Name, field.Name, record.Short(s.task.ID), s.last.Standing())
			}
		}
	}
}

// hasPass reports whether the task has a pass that has not lapsed.
func (s *submission) hasPass() bool {
	return s.task.Standing() == record.InHumanReview && len(s.changed) == 0
}

// checkReviewer refuses a caller that may not give a verdict. A reason lifts the policy on vendors.
func (s *submission) checkReviewer(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	verdict Ruling,
	reason string,
) error {
	if err := checkNotAuthor(ws.Caller, tx, s.authors); err != nil {
		return err
	}
	if ws.Caller.Person {
		return nil
	}

	if verdict == Accept {
		return fault.New(fault.Refused, "only a person accepts a task, and you are the agent %s", ws.Caller.Name).
			WithHint("An agent's yes is pass.")
	}
	if s.hasPass() {
		return fault.New(fault.Refused, "task %s has passed, and now waits for a person", s.task.Item(tx.Now)).
			WithHint("Add what you found with `belay task comment`.")
	}

	why := SameVendor(ws.Caller.Actor, s.authors)
	if why == "" || reason != "" || !WantsOtherVendor(ctx, ws) {
		return nil
	}
	return fault.New(fault.Refused, "the policy wants a person or another vendor's model as the reviewer, and %s", why).
		WithHint("Leave it to one of those, or give a reason, which is recorded. BELAY_MODEL names your model.")
}

// checkDigest refuses unless the files are those that were read. The digest is the start of theirs, and may be empty.
func (w *work) checkDigest(digest string) error {
	current := w.digest()
	if strings.HasPrefix(current, digest) {
		return nil
	}
	return fault.New(fault.Stale, "the task's files now have the digest %.12s, not %.12s", current, digest).
		WithHint("Read them again.")
}

// checkBytes refuses a verdict on other bytes than its giver has read, or than the pass that it relies on was of.
func (s *submission) checkBytes(ws *workspace.Workspace, verdict Ruling, digest string) error {
	if err := s.checkDigest(digest); err != nil {
		return err
	}
	if len(s.changed) == 0 || verdict.sendsBack() {
		return nil
	}

	changed := text.Some(s.changed, 5)
	if _, isHere := s.last.Where(ws); !isHere {
		const format = "the work was submitted from a worktree that is not here, and yours differs from it in %s"
		return fault.New(fault.Refused, format, changed).WithHint("Check that work out, and review it there.")
	}
	if verdict == Accept {
		const format = "the review has lapsed: %s changed after the task was %s by %s"
		return fault.New(fault.Refused, format, changed, s.last.Standing(), s.last.AuthorName()).
			WithHint("It needs a new pass, on the files as they are now. That may be your own.")
	}

	ws.Warn("%s changed after the task was %s; your verdict is on the files as they are now",
		changed, s.last.Standing())
	return nil
}
