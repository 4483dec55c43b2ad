package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// noteStatus is input that names a status which a note can have.
type noteStatus string

// Choices implements schema.Chooser.
func (noteStatus) Choices() []string {
	return []string{
		record.Active, record.Proposed, record.Pending, record.Expired, record.Superseded, record.Archived,
		record.Rejected,
	}
}

type listInput struct {
	Kind   record.NoteKind `json:"kind" doc:"Only this kind"`
	Status noteStatus      `json:"status" doc:"Default: active"`
	Tag    string          `json:"tag" is:"word" doc:"A tag that it has"`
	Query  string          `json:"query" is:"content" doc:"Words that it has"`
	action.Paging
}

// listedNote is a note in a list. Checking one reads its files, so only those that a query finds are checked.
type listedNote struct {
	record.Item
	Stale bool `json:"stale,omitempty"`
}

func (n listedNote) Print(p *term.Page) {
	if n.Stale {
		n.Title = "(stale) " + n.Title
	}
	n.Item.Print(p)
}

func listNotes(c *action.Call, tx *store.Tx, in listInput) (action.List[listedNote], error) {
	if in.Query != "" {
		return listNotesWithWords(c, tx, in)
	}

	page, err := action.ListItems(tx, notesMatching(tx, in), in.Paging)
	if err != nil {
		return action.List[listedNote]{}, err
	}
	notes := make([]listedNote, len(page.Items))
	for i, item := range page.Items {
		notes[i].Item = item
	}
	return action.List[listedNote]{Items: notes, Total: page.Total}, nil
}

// listNotesWithWords reads the notes themselves, since the index of search lacks those that are not in force.
func listNotesWithWords(c *action.Call, tx *store.Tx, in listInput) (action.List[listedNote], error) {
	ids, err := tx.IDs(notesMatching(tx, in))
	if err != nil {
		return action.List[listedNote]{}, err
	}

	list := action.List[listedNote]{Items: []listedNote{}}
	for _, id := range ids {
		note, err := tx.Load(id)
		if err != nil {
			return action.List[listedNote]{}, err
		}
		if !store.HasAllWords(note, in.Query) {
			continue
		}

		list.Total++
		if list.Total > in.Offset && len(list.Items) < in.Limit {
			list.Items = append(list.Items, listedNote{Item: note.Item(tx.Now), Stale: Stale(c.Ctx, c.Workspace, note)})
		}
	}
	return list, nil
}

// surveyInput is the input of the actions that go through all active notes.
type surveyInput struct {
	action.Paging
	Latest int  `json:"latest" is:"min=1" doc:"Look only at this many of the newest notes. Default: all"`
	DryRun bool `json:"dry_run" doc:"It changes nothing anyway"`
}

// eachActiveNote visits the active notes, expired or not, newest first. It keeps only one in memory at a time. A limit
// of 0 means all.
func eachActiveNote(console *workspace.Console, tx *store.Tx, limit int, visit func(*record.Record) error) error {
	q := activeNotes()
	q.Limit = limit
	ids, err := tx.IDs(q)
	if err != nil {
		return err
	}

	for i, id := range ids {
		console.Progress("reading", i, len(ids))
		note, err := tx.Load(id)
		if err != nil {
			return err
		}
		if err := visit(note); err != nil {
			return err
		}
	}
	return nil
}
