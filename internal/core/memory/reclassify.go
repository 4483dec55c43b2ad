package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

type reclassifyInput struct {
	ID   string          `json:"id" is:"word" doc:"The note. Default: every fact that reads like another kind"`
	Kind record.NoteKind `json:"kind" doc:"Default: what its title reads like"`
}

// Check implements action.Checker.
func (in *reclassifyInput) Check(issues *fault.Issues) {
	if in.Kind != "" && in.ID == "" {
		issues.Add("id", "is needed with kind")
	}
}

type reclassified struct {
	record.Item
	Was string `json:"was"`
}

func (r reclassified) Print(p *term.Page) {
	p.Row(record.Short(r.ID), r.Kind, r.Title+" (was a "+r.Was+")")
}

func reclassify(_ *action.Call, tx *store.Tx, in reclassifyInput) (action.List[reclassified], error) {
	notes, err := notesToReclassify(tx, in.ID)
	if err != nil {
		return action.List[reclassified]{}, err
	}

	var changed []reclassified
	for _, note := range notes {
		kind := string(in.Kind)
		if kind == "" {
			kind = guessKind(note)
		}
		if kind == note.Kind.Name {
			continue
		}

		item := note.Item(tx.Now)
		item.Kind = kind
		changed = append(changed, reclassified{Item: item, Was: note.Kind.Name})
		tx.Edit(note).Set(record.KindField, kind)
	}
	return action.PageOf(changed, action.Paging{Limit: store.CountCap}), nil
}

// notesToReclassify returns the named note or, without a name, all live facts.
func notesToReclassify(tx *store.Tx, name string) ([]*record.Record, error) {
	if name == "" {
		return tx.Records(liveFacts(tx))
	}
	return getNotes(tx, []string{name})
}

// guessKind returns the kind of note that a note's title reads like. If the title has no cue, or reads like a task,
// that is the kind which the note has.
func guessKind(note *record.Record) string {
	guess := Classify(note.Get(record.Title))
	if guess.Family != record.Notes || guess.Name == factKind {
		return note.Kind.Name
	}
	return guess.Name
}
