package memory

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

type confirmed struct {
	record.Item
	Paths []string `json:"paths"`
}

func (r confirmed) Print(p *term.Page) { p.Line("Note %s is confirmed, as the code is now.", r.Item) }

// confirm moves a note's paths along with renamed files. The rule NotesAnchor then hashes the code anew.
func confirm(c *action.Call, tx *store.Tx, in noteInput) (confirmed, error) {
	note, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return confirmed{}, err
	}
	if err := in.CheckUnchanged(note); err != nil {
		return confirmed{}, err
	}
	if err := checkConfirmable(note, tx.Now); err != nil {
		return confirmed{}, err
	}

	paths := note.List(record.Paths)
	for _, anchor := range note.Anchors() {
		if isGone(c.Ctx, c.Workspace, anchor) {
			return confirmed{}, fault.New(fault.Conflict, "%s has gone", anchor.Path).WithHint(
				"`belay record update %s --set paths=…` names what the note is about now.", record.Short(note.ID))
		}
		if i := slices.Index(paths, anchor.Path); i >= 0 {
			paths[i] = currentPath(c.Ctx, c.Workspace, anchor)
		}
	}

	d := tx.Edit(note)
	d.Replace(record.Paths, paths...)
	d.Add(record.Confirmed, "true")
	return confirmed{Item: note.Item(tx.Now), Paths: paths}, nil
}

func checkConfirmable(note *record.Record, now time.Time) error {
	status := note.StatusAt(now)
	if status == record.Active || status == record.Pending || status == record.Proposed {
		return nil
	}

	if err := note.CheckPresent(); err != nil {
		return err
	}
	return fault.New(fault.Conflict, "note %s is %s", note.Item(now), status).
		WithHint("If it holds, `belay remember` it again.")
}
