package capture

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// bootstrapTag marks the notes that bootstrap has stored, so that uninstall finds them.
const bootstrapTag = "bootstrap"

// storeSuggestions curates each suggestion, and fills in its id and outcome. With review, the notes wait for a person.
func storeSuggestions(ws *workspace.Workspace, tx *store.Tx, notes []suggestion, review bool) error {
	idByGist := map[string]string{}
	idByRef := map[string]string{}
	for i := range notes {
		note := &notes[i]
		if err := storeSuggestion(ws, tx, note, review, idByGist); err != nil {
			return err
		}
		idByRef[note.ref] = note.ID
	}

	// This comes last, since a decision record may supersede one that is listed after it.
	for _, note := range notes {
		if !note.isNew() {
			continue
		}
		for _, ref := range note.supersedes {
			if older := idByRef[ref]; older != "" && older != note.ID {
				supersede(tx, note, older)
			}
		}
	}
	return nil
}

// storeSuggestion passes over what the store has had before, so that a note which was superseded or turned down does
// not come back. Queries do not see this transaction's drafts, so idByGist keeps track of those.
func storeSuggestion(
	ws *workspace.Workspace, tx *store.Tx, note *suggestion, review bool, idByGist map[string]string,
) error {
	// This draft stays outside the transaction, and only serves to read the values.
	d := record.Create("", record.KindOf(note.Kind))
	for _, v := range note.values {
		d.Replace(v.Field, v.Values...)
	}

	gist := store.GistLabel(d.Get(record.Title), d.Get(record.Body))
	stored, err := tx.IDs(notesWithGist(gist))
	if err != nil {
		return err
	}
	known := idByGist[gist]
	if len(stored) > 0 {
		known = stored[0]
	}
	if known != "" {
		note.ID = known
		note.Outcome = outcomeKnown
		return nil
	}

	tags := append(d.List(record.Tags), bootstrapTag)
	values := append(slices.Clone(note.values), record.Source.Given(record.Automatic), record.Tags.Given(tags...))
	outcome, err := memory.Curate(ws, tx, memory.Proposal{Kind: d.Base.Kind, Values: values, Staged: review})
	if err != nil {
		return err
	}
	note.ID = outcome.ID
	note.Outcome = outcome.Outcome
	idByGist[gist] = outcome.ID

	if note.ref == "" || !note.isNew() {
		return nil
	}
	return replaceEarlierReadings(tx, *note)
}

// replaceEarlierReadings has a new decision take the place of what bootstrap read from its file before. If the
// decision record is no longer in force, there is nothing to supersede them with, so they are archived.
func replaceEarlierReadings(tx *store.Tx, decision suggestion) error {
	earlier, err := tx.Records(decisionsOn(decision.Source))
	if err != nil {
		return err
	}

	inForce := decision.Outcome == memory.Pending || tx.Drafted(decision.ID).Get(record.Status) == record.Active
	for _, note := range earlier {
		if !slices.Contains(note.List(record.Tags), bootstrapTag) {
			continue
		}

		if inForce {
			supersede(tx, decision, note.ID)
		} else {
			tx.Edit(note).Set(record.Status, record.Archived)
		}
	}
	return nil
}

// supersede has a new note supersede an older one, or propose to while it waits for a person.
func supersede(tx *store.Tx, note suggestion, older string) {
	link := record.Supersedes
	if note.Outcome == memory.Pending {
		link = record.Proposes
	}
	tx.Drafted(note.ID).Add(link, older)
}
