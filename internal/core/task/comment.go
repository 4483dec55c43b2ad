package task

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

type commentInput struct {
	ID   string `json:"id" is:"required word" doc:"The task"`
	Body string `json:"body" is:"required" doc:"The comment"`
}

type commented struct {
	ID string `json:"id"`
}

func (c commented) Print(p *term.Page) { p.Line("Commented on task %s.", record.Short(c.ID)) }

func comment(_ *action.Call, tx *store.Tx, in commentInput) (commented, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return commented{}, err
	}

	tx.Edit(task).Add(record.Comments, in.Body)
	return commented{ID: task.ID}, nil
}
