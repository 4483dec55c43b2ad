package dispatch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// writeToInbox is all that dispatch does in another project: what runs there is for those who work there to say.
func writeToInbox(ctx context.Context, ws *workspace.Workspace, in runInput) (report, error) {
	recipients := in.To
	if len(recipients) == 0 {
		recipients = []string{mail.Anyone}
	}

	out := newReport()
	err := ws.Update(ctx, func(tx *store.Tx) error {
		tasks, err := in.tasks(tx)
		if err != nil {
			return err
		}
		if in.Intent == Assign {
			tasks = slices.DeleteFunc(tasks, func(t *record.Record) bool { return record.Task.Finished(t.Standing()) })
		}

		for i, t := range tasks {
			m, err := postRequest(tx, in, t, recipients[i%len(recipients)])
			if err != nil {
				return err
			}
			out.Mail = append(out.Mail, m)
		}

		ws.Warn("in a linked project, dispatch only sends mail; nothing was claimed or started")
		if len(out.Mail) == 0 {
			return fault.New(fault.NotFound, "there is no task to dispatch")
		}
		return nil
	})
	return out, err
}

// postRequest asks someone by mail for what a worker would have been asked. The task is nil for a plain question.
func postRequest(tx *store.Tx, in runInput, t *record.Record, recipient string) (mail.Message, error) {
	to, err := mail.Recipient(tx, recipient)
	if err != nil {
		return mail.Message{}, fault.From(err).
			WithHint("In a linked project, dispatch only sends mail. Without --to, it goes to whoever works there.")
	}

	letter := mail.Letter{To: to}
	subject := "this"
	if t != nil {
		letter.Task = t.ID
		subject = fmt.Sprintf("task %s", t.Item(tx.Now))
	}
	letter.Body = strings.TrimSpace(fmt.Sprintf("Please %s %s. %s", in.Intent.verb(), subject, in.Question))
	return mail.Post(tx, letter), nil
}

func (i Intent) verb() string {
	switch i {
	case Review:
		return "review"
	case Summarize:
		return "summarize"
	case Consult:
		return "advise on"
	default:
		return "take"
	}
}
