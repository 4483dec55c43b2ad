package task

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type reconcileInput struct {
	Base    string `json:"base" is:"line" doc:"Read only the commits since this git ref"`
	Commits int    `json:"commits" is:"min=1 max=10000 default=500" doc:"How many commits to read"`
	Apply   bool   `json:"apply" doc:"Close the tasks that are found"`
}

// fixedTask is an unfinished task that a commit says it fixes.
type fixedTask struct {
	record.Item
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Closed  bool   `json:"closed"`
	Kept    string `json:"kept,omitempty"` // why it cannot be closed this way
}

func (f fixedTask) Print(p *term.Page) {
	f.Title += fmt.Sprintf(", by %.8s %q", f.Commit, f.Subject)
	if f.Kept != "" {
		f.Title += "; left as it is: " + f.Kept
	}
	f.Item.Print(p)
}

func (f fixedTask) canClose() bool { return f.Kept == "" }

func reconcile(c *action.Call, in reconcileInput) (action.List[fixedTask], error) {
	commits, err := c.Repo.Messages(c.Ctx, in.Base, in.Commits)
	if err != nil {
		return action.List[fixedTask]{}, err
	}

	transact := c.View
	if in.Apply {
		transact = c.Update
	}
	var found []fixedTask
	err = transact(c.Ctx, func(tx *store.Tx) error {
		var err error
		found, err = reconcileCommits(c.Caller, c.Console, tx, withoutReverted(commits), in.Apply)
		return err
	})
	if err != nil {
		return action.List[fixedTask]{}, err
	}

	if !in.Apply && slices.ContainsFunc(found, fixedTask.canClose) {
		c.Warn("nothing was closed; `belay task reconcile --apply` does that")
	}
	return action.List[fixedTask]{Items: found, Total: len(found)}, nil
}

// reconcileCommits returns each task that the commits fix, once. With apply, it closes those that it can.
func reconcileCommits(
	caller workspace.Caller, console *workspace.Console, tx *store.Tx, commits []git.Message, apply bool,
) ([]fixedTask, error) {
	found := []fixedTask{}
	listed := map[string]bool{}
	for _, commit := range commits {
		for _, name := range saidToBeFixed(commit.Text) {
			task, err := mentionedTask(tx, name)
			if err != nil {
				return nil, err
			}
			if task == nil || listed[task.ID] || !isOpenSince(task, commit.At) {
				continue
			}

			fixed := describeFix(caller, task, commit, tx.Now)
			if apply && fixed.canClose() {
				summary := fmt.Sprintf("Fixed by commit %.12s: %s", commit.ID, fixed.Subject)
				if _, err := Close(caller, console, tx, task, summary); err != nil {
					return nil, err
				}
				fixed.Closed = true
				fixed.Status = record.Done
			}
			listed[task.ID] = true
			found = append(found, fixed)
		}
	}
	return found, nil
}

// isOpenSince reports whether a task is unfinished, and was not reopened after the time of a commit.
func isOpenSince(task *record.Record, committed time.Time) bool {
	if task.IsAbsent() || record.Task.Finished(task.Standing()) {
		return false
	}

	status, isWritten := task.Shown(record.Status)
	wasReopened := isWritten && status.Value == record.Open && status.Op != task.First.Op
	return !wasReopened || status.Time.Unix() <= committed.Unix() // git's times are whole seconds
}

func describeFix(caller workspace.Caller, task *record.Record, commit git.Message, now time.Time) fixedTask {
	subject, _, _ := strings.Cut(commit.Text, "\n")
	fixed := fixedTask{
		Item:    task.Item(now),
		Commit:  commit.ID,
		Subject: text.Clip(secret.Redact(text.Line(subject)), record.TitleLength),
	}

	held, live := task.LiveClaim(now)
	switch {
	case task.NeedsReview():
		fixed.Kept = "only a review closes it"
	case live && !caller.Under(held.Agent):
		fixed.Kept = held.Name + " holds it"
	}
	return fixed
}

// mentionedTask returns the task that a word names, or nil. The start of an id must have as many digits as lists show.
func mentionedTask(tx *store.Tx, word string) (*record.Record, error) {
	for _, name := range []string{word, strings.TrimPrefix(word, "#")} {
		task, err := tx.Get(name, record.Tasks)
		if namesNoTask(err) {
			continue
		}
		if err != nil {
			return nil, err
		}

		if task.Get(record.Ref) == name || len(name) >= len(record.Short(task.ID)) {
			return task, nil
		}
	}
	return nil, nil
}

// namesNoTask reports whether an error of Tx.Get means that the name is unknown or ambiguous.
func namesNoTask(err error) bool {
	return fault.Is(err, fault.NotFound) || fault.Is(err, fault.Invalid)
}

// withoutReverted leaves out the commits that a later one has reverted. Both lists are newest first.
func withoutReverted(commits []git.Message) []git.Message {
	revertLine := regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,})`)

	var kept []git.Message
	var reverted []string // starts of ids
	for _, commit := range commits {
		isReverted := slices.ContainsFunc(reverted, func(start string) bool {
			return strings.HasPrefix(commit.ID, start)
		})
		if isReverted {
			continue
		}

		for _, match := range revertLine.FindAllStringSubmatch(commit.Text, -1) {
			reverted = append(reverted, match[1])
		}
		kept = append(kept, commit)
	}
	return kept
}
