// Package memory keeps notes and finds records.
package memory

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns remember and search.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "remember", Category: action.Memory, Tier: action.Core, Effect: action.Adds, Args: []string{"title", "body"}, Idempotent: true, Queues: true,
			Summary: "Keep a fact, decision, constraint or trap for later agents. Never a credential.",
			Help:    "A note with paths comes up when an agent works there, and reads as stale once one of those files changes.",
		}, action.Writing(remember)),
		action.Define(action.Spec{
			Name: "search", Category: action.Memory, Tier: action.Core, Args: []string{"query"}, Phrase: true,
			Summary: "Search notes, tasks and changes, best match first.",
			Help:    "Any text is a valid query. Word order, case, accents and English endings do not matter, and parseConfig matches \"parse config\".",
		}, action.Reading(search)),
	}
}

type rememberInput struct {
	Title      string          `json:"title" is:"required line" doc:"The point, in one sentence"`
	Body       string          `json:"body" doc:"Why, and the details"`
	Kind       record.NoteKind `json:"kind" is:"default=fact" doc:"What sort of note"`
	Tags       []string        `json:"tags" is:"word" doc:"Labels to find it by"`
	Paths      []string        `json:"paths" is:"pattern" doc:"Files, folders or globs that it is about"`
	Supersedes []string        `json:"supersedes" is:"word" doc:"Ids of the notes that it replaces"`
}

type remembered struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
}

const (
	stored    = "stored"
	duplicate = "duplicate"
)

func (r remembered) Print(p *term.Page) {
	if r.Outcome == duplicate {
		p.Line("Note %s already says this.", record.Short(r.ID))
		return
	}
	p.Line("Stored note %s.", record.Short(r.ID))
}

func remember(c *action.Call, tx *store.Tx, in rememberInput) (remembered, error) {
	older := record.Supersedes.Given(in.Supersedes...)
	if err := tx.Resolve(record.Values{older}); err != nil {
		return remembered{}, err
	}
	same, err := tx.Records(store.Labelled(store.LabelGist, store.GistLabel(in.Title, in.Body)).And("status = 'active' AND kind = ?", string(in.Kind)))
	if err != nil {
		return remembered{}, err
	}
	same = slices.DeleteFunc(same, func(r *record.Record) bool { return slices.Contains(older.Values, r.ID) })

	var d *record.Draft
	outcome := stored
	if len(same) > 0 { // whatever else the caller gave is still kept
		d, outcome = tx.Edit(same[0]), duplicate
	} else {
		d = tx.Create(record.KindOf(string(in.Kind)))
		task, err := tx.TaskInHand("", c.Caller.ID)
		if err != nil {
			return remembered{}, err
		}
		d.Set(record.Title, in.Title)
		d.Set(record.Body, in.Body)
		d.Set(record.ForTask, task)
	}
	d.Add(record.Tags, in.Tags...)
	d.Add(record.Paths, in.Paths...)
	d.Add(record.Supersedes, older.Values...)
	return remembered{ID: d.Base.ID, Outcome: outcome}, checkCurrent(tx, d.Written(record.Supersedes))
}

// checkCurrent refuses to supersede a note that was superseded already: the
// caller has not seen its successor, and the two would be rivals.
func checkCurrent(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		newer, err := tx.Items(store.Linking(id, record.Supersedes).And("status <> 'archived' AND EXISTS (SELECT 1 FROM records old WHERE old.id = dst AND old.status = 'superseded')"))
		if err != nil {
			return err
		}
		if len(newer) > 0 {
			return fault.New(fault.Stale, "note %s was already superseded by %s", record.Short(id), newer[0]).
				WithHint("Read it with `belay record get %s`, and supersede that one if it is wrong.", record.Short(newer[0].ID))
		}
	}
	return nil
}
