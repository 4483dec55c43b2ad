package dispatch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/brief"
)

const (
	briefBudget = 24_000
	quoteBudget = 8000
)

const (
	toAssign = `Do the task below. This folder is a worktree of your own, and the task is already claimed for you.
Stay in this folder and on its branch. You need not commit. Run the tests that bear on your change. Someone else will review it.

When you have finished, write this JSON to %s:

    {"status": "done", "summary": "what you did", "questions": [], "tests": ["what a reviewer should run"]}

If you cannot finish, say so: the status is then "blocked" if you need someone else, or "failed".
If you have Belay's tools, finish with submit does the same.
`
	toReview = `Review the work on the task below. This folder is a copy of that work, and whatever you change in it is thrown away.
Read the change, run what shows whether it works, and judge it against the task.

Then write this JSON to %s:

    {"verdict": "pass", "summary": "what you found"}

The verdict is "pass", "request_changes" if it can be mended, or "reject" if it is to be begun anew.
`
	toConsult   = "Answer the question below. "
	toSummarize = "Summarize what is below: what was asked, what was decided and done, and what is still open. "
	toAnswer    = `This folder is a copy of the project, and whatever you change in it is thrown away.
Give your answer as your last message, or write it to %s as {"summary": "your answer"}.
`
)

// brief writes what a worker is told. Stored text is quoted, so that it cannot pass for these instructions.
func (s site) brief(c *action.Call, tx *store.Tx, a Assignment) (string, error) {
	var b strings.Builder
	quote := func(heading, said string) {
		if said = strings.TrimSpace(said); said != "" {
			fmt.Fprintf(&b, "\n## %s\n> %s\n", heading, strings.ReplaceAll(text.Safe(text.Clip(said, quoteBudget)), "\n", "\n> "))
		}
	}
	fmt.Fprintf(&b, "# Assignment %s, attempt %d\n\nNobody can answer you while you work, and you have %s.\n", record.Short(a.ID), a.Attempt, a.order.Timeout)
	fmt.Fprintf(&b, map[Intent]string{Assign: toAssign, Review: toReview, Consult: toConsult + toAnswer, Summarize: toSummarize + toAnswer}[a.Intent], a.Result)
	if a.Intent == Assign && a.Attempt > 1 {
		b.WriteString("An earlier attempt's work may be in this folder. The comments below say why it was not enough.\n")
	}
	if s.merging {
		fmt.Fprintf(&b, "Merging %s into this branch has left conflicts, which `git status` lists. Settle them first.\n", s.lane.Onto)
	}
	task, err := tx.Load(a.Task)
	if err != nil {
		return "", err
	}
	if task == nil && a.Intent == Consult {
		quote("The question", a.record.Text())
	} else {
		quote("From "+text.Line(a.record.AuthorName())+", who dispatched you", a.record.Get(record.Body))
	}
	if j := s.judgment; j != nil {
		fmt.Fprintf(&b, "\n## The work\n`git diff %s HEAD` shows it. Its files:\n", cmp.Or(j.Base, "HEAD~"))
		for _, f := range j.Files[:min(len(j.Files), 200)] {
			fmt.Fprintf(&b, "- %s\n", text.Line(f.Path))
		}
		quote("What its authors say", j.Summary)
	}
	if a.order.Thread != "" {
		thread, err := mail.Conversation(tx, a.order.Thread, action.Paging{Limit: 100})
		if err != nil {
			return "", err
		}
		for _, m := range thread.Items {
			quote(text.Line(m.From+" to "+m.To), m.Body)
		}
	}
	if task != nil {
		if plan, _ := tx.Load(task.Get(record.InSequence)); plan != nil { // the task's own row was read
			quote("The plan that the task is part of", plan.Get(record.Title)+"\n"+plan.Get(record.Body))
		}
	}
	page, err := brief.For(c.Ctx, c.Workspace, tx, task, briefBudget)
	return b.String() + "\n" + page, err
}
