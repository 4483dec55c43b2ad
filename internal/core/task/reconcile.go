package task

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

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

type fixed struct {
	record.Item
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Closed  bool   `json:"closed"`
	Kept    string `json:"kept,omitempty"` // why it cannot be closed this way
}

func (f fixed) Print(p *term.Page) {
	if f.Title += fmt.Sprintf(", by %.8s %q", f.Commit, f.Subject); f.Kept != "" {
		f.Title += "; left as it is: " + f.Kept
	}
	f.Item.Print(p)
}

func reconcile(c *action.Call, in reconcileInput) (list action.List[fixed], err error) {
	messages, err := c.Repo.Messages(c.Ctx, in.Base, in.Commits)
	if err != nil {
		return list, err
	}
	transact := c.View
	if in.Apply {
		transact = c.Update
	}
	list.Items = []fixed{}
	err = transact(c.Ctx, func(tx *store.Tx) error {
		for _, m := range standing(messages) {
			for _, name := range saidToBeFixed(m.Text) {
				task, err := mentioned(tx, name)
				if err != nil {
					return err
				}
				if task != nil && isNews(task, m) && !slices.ContainsFunc(list.Items, func(f fixed) bool { return f.ID == task.ID }) {
					f, err := settle(c.Caller, c.Console, tx, task, m, in.Apply)
					if list.Items = append(list.Items, f); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	if list.Total = len(list.Items); !in.Apply && slices.ContainsFunc(list.Items, func(f fixed) bool { return f.Kept == "" }) {
		c.Warn("nothing was closed; `belay task reconcile --apply` does that")
	}
	return list, err
}

// isNews passes over a task that is finished, or was reopened after the commit.
func isNews(task *record.Record, m git.Message) bool {
	moved, has := task.Shown(record.Status)
	reopened := has && moved.Op != task.First.Op && moved.Value == record.Open && moved.Time.Unix() > m.At.Unix()
	return !task.IsAbsent() && !record.Task.Finished(task.Standing()) && !reopened
}

func settle(caller workspace.Caller, console *workspace.Console, tx *store.Tx, task *record.Record, m git.Message, apply bool) (out fixed, err error) {
	subject, _, _ := strings.Cut(m.Text, "\n")
	out = fixed{Item: task.Item(tx.Now), Commit: m.ID, Subject: text.Clip(secret.Redact(text.Line(subject)), record.TitleLength)}
	switch held, live := task.LiveClaim(tx.Now); {
	case task.NeedsReview():
		out.Kept = "only a review closes it"
	case live && !caller.Under(held.Agent):
		out.Kept = held.Name + " holds it"
	case apply:
		out.Closed, out.Status = true, record.Done
		_, err = Close(caller, console, tx, task, fmt.Sprintf("Fixed by commit %.12s: %s", m.ID, out.Subject))
	}
	return out, err
}

// mentioned returns the task that a word names, or nil. An id needs the digits that people see.
func mentioned(tx *store.Tx, word string) (*record.Record, error) {
	for _, name := range []string{word, strings.TrimPrefix(word, "#")} {
		task, err := tx.Get(name, record.Tasks)
		if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Invalid) {
			return nil, err
		} else if err == nil && (task.Get(record.Ref) == name || len(name) >= len(record.Short(task.ID))) {
			return task, nil
		}
	}
	return nil, nil
}

// standing leaves out the commits that a later one has reverted. Both lists are newest first.
func standing(messages []git.Message) (kept []git.Message) {
	reverts := regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,})`)
	var reverted []string
	for _, m := range messages {
		if slices.ContainsFunc(reverted, func(id string) bool { return strings.HasPrefix(m.ID, id) }) {
			continue
		}
		for _, match := range reverts.FindAllStringSubmatch(m.Text, -1) {
			reverted = append(reverted, match[1])
		}
		kept = append(kept, m)
	}
	return kept
}
