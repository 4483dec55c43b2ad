package webhook

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/manage/projects"
)

// mailProject tells whoever works in a linked project of a new request, or of a task that one of theirs comes after.
func mailProject(ctx context.Context, ws *workspace.Workspace, project string, e event.Event) error {
	if !e.IsAwaited() {
		return nil
	}
	link, err := ws.FindLink(ctx, project)
	if err != nil {
		return err
	}

	return ws.Visit(ctx, link, func(there *workspace.Workspace) error {
		projects.Refresh(ctx, there) // so that their task is ready by the time that they read of it
		return there.Update(ctx, func(tx *store.Tx) error { return mailOnce(ctx, there, tx, e) })
	})
}

// mailOnce gives the mail the event's id as its ref, so that an event which is delivered twice makes one mail.
func mailOnce(ctx context.Context, there *workspace.Workspace, tx *store.Tx, e event.Event) error {
	sent, err := tx.First(withRef(e.ID))
	if err != nil || sent != nil {
		return err
	}
	waitingTasks, err := tx.Sources(e.Record, record.After)
	if err != nil {
		return err
	}
	if e.Type != event.RequestCreated && len(waitingTasks) == 0 {
		return nil
	}

	letter := mail.Letter{To: mail.Anyone, Body: "In the project " + there.NameOf(ctx, e.Project) + ", " + e.String()}
	if len(waitingTasks) > 0 {
		letter.Task = waitingTasks[0]
		letter.Body += "\nTask " + record.Short(letter.Task) + " comes after it."
	}

	message := mail.Post(tx, letter)
	tx.Drafted(message.ID).Set(record.Ref, e.ID)
	return nil
}
