package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/review"
)

// The limits on a brief's parts.
const (
	briefBudget    = 24_000 // bytes, for what the project knows about the task
	quoteBudget    = 8000   // bytes, for each quotation
	maxListedFiles = 200
	maxMessages    = 100
)

// The instructions for each intent. The %s is the result file.
const (
	assignInstructions = "Do the task below. " +
		`This folder is a worktree of your own, and the task is already claimed for you.
Stay in this folder and on its branch. You need not commit. Run the tests that bear on your change. ` +
		`Someone else will review it.

When you have finished, write this JSON to %s:

    {"status": "done", "summary": "what you did", "questions": [], "tests": ["what a reviewer should run"]}

If you cannot finish, say so: the status is then "blocked" if you need someone else, or "failed".
If you have Belay's tools, finish with submit does the same.
`
	reviewInstructions = "Review the work on the task below. " +
		`This folder is a copy of that work, and whatever you change in it is thrown away.
Read the change, run what shows whether it works, and judge it against the task.

Then write this JSON to %s:

    {"verdict": "pass", "summary": "what you found"}

The verdict is "pass", "request_changes" if it can be mended, or "reject" if it is to be begun anew.
`
	consultInstructions   = "Answer the question below. " + answerInstructions
	summarizeInstructions = "Summarize what is below: what was asked, what was decided and done, " +
		"and what is still open. " + answerInstructions
	answerInstructions = `This folder is a copy of the project, and whatever you change in it is thrown away.
Give your answer as your last message, or write it to %s as {"summary": "your answer"}.
`
)

// writeBrief returns what a worker is told. The workspace is the worker's own.
func writeBrief(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, a Assignment, s site) (string, error) {
	t, err := tx.Load(a.Task)
	if err != nil {
		return "", err
	}

	var b strings.Builder
	b.WriteString(instructions(a, s))
	if t == nil && a.Intent == Consult {
		b.WriteString(quote("The question", a.record.Text()))
	} else {
		from := text.Line(a.record.AuthorName())
		b.WriteString(quote("From "+from+", who dispatched you", a.record.Get(record.Body)))
	}
	if a.Intent == Review {
		b.WriteString(describeWork(s.underReview))
	}
	if s.held.Reason != "" {
		b.WriteString(quote("Why the merge queue did not take the earlier work", s.held.Reason+"\n\n"+s.held.Evidence))
	}

	if a.order.Thread != "" {
		thread, err := mail.Conversation(tx, a.order.Thread, action.Paging{Limit: maxMessages})
		if err != nil {
			return "", err
		}
		for _, m := range thread.Items {
			b.WriteString(quote(text.Line(m.From+" to "+m.To), m.Body))
		}
	}

	background, err := brief.For(ctx, ws, tx, t, briefBudget)
	if err != nil {
		return "", err
	}
	return b.String() + "\n" + background, nil
}

// instructions is the part of a brief that Belay itself says.
func instructions(a Assignment, s site) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Assignment %s, attempt %d\n\n", record.Short(a.ID), a.Attempt)
	fmt.Fprintf(&b, "Nobody can answer you while you work, and you have %s.\n", a.order.Timeout)

	switch a.Intent {
	case Assign:
		fmt.Fprintf(&b, assignInstructions, a.Result)
	case Review:
		fmt.Fprintf(&b, reviewInstructions, a.Result)
	case Consult:
		fmt.Fprintf(&b, consultInstructions, a.Result)
	case Summarize:
		fmt.Fprintf(&b, summarizeInstructions, a.Result)
	}

	if a.Intent == Assign && a.Attempt > 1 {
		b.WriteString("An earlier attempt's work may be in this folder. ")
		b.WriteString("The comments below say why it was not enough.\n")
	}
	if a.order.TakesOver {
		b.WriteString("The last worker was cut short, and its unfinished work is in this folder. Go on from there.\n")
	}
	if s.held.Reason != "" {
		b.WriteString("The work that is ahead of yours is in this folder now. Keep it, and make yours go with it.\n")
	}
	if s.isMerging {
		fmt.Fprintf(&b, "Merging the work for %s has left conflicts, which `git status` lists. ", s.onto)
		b.WriteString("Settle them first.\n")
	}
	return b.String()
}

// describeWork tells a reviewer what there is to judge.
func describeWork(work review.Case) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## The work\n`git diff %s HEAD` shows it. Its files:\n", cmp.Or(work.Base, "HEAD~"))
	for _, f := range firstOf(work.Files, maxListedFiles) {
		fmt.Fprintf(&b, "- %s\n", text.Line(f.Path))
	}
	if len(work.LeftOut) > 0 {
		fmt.Fprintf(&b, "\nYour copy lacks its %s.\n", worktree.DescribeLeftOut(work.LeftOut))
	}
	b.WriteString(quote("What its authors say", work.Summary))
	return b.String()
}

func quote(heading, said string) string { return worker.Quote(heading, said, quoteBudget) }
