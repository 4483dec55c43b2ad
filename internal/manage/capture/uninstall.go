package capture

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// uninstall removes the notes that bootstrap has stored, except those that anyone has edited, confirmed or promoted
// since.
func uninstall(ctx context.Context, ws *workspace.Workspace) (bootstrapReply, error) {
	var listed []suggestion
	err := ws.Update(ctx, func(tx *store.Tx) error {
		notes, err := tx.Records(taggedAsBootstrap())
		if err != nil {
			return err
		}

		for _, note := range notes {
			if note.Provenance() == record.Automatic { // anyone can use the tag
				listed = append(listed, removeIfUntouched(tx, note))
			}
		}
		return nil
	})
	if err != nil {
		return bootstrapReply{}, err
	}
	return newBootstrapReply(uninstallStep, []question{}, listed), nil
}

func removeIfUntouched(tx *store.Tx, note *record.Record) suggestion {
	listed := suggestion{Kind: note.Kind.Name, Title: note.Get(record.Title), ID: note.ID}
	if note.Version != 1 {
		listed.Source = "touched since"
		listed.Outcome = outcomeKept
		return listed
	}

	tx.Edit(note).Set(record.Removed, "true")
	listed.Source = bootstrapTag
	listed.Outcome = outcomeRemoved
	return listed
}
