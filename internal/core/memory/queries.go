package memory

import (
	"cmp"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// noteKinds returns the names of the kinds of note.
func noteKinds() []string { return record.NoteKind("").Choices() }

// ofKinds narrows a query to some kinds, of which there must be at least one.
func ofKinds(q store.Query, kinds []string) store.Query {
	list, args := store.In(kinds)
	return q.And("kind IN "+list, args...)
}

// activeNotes selects the active notes, expired or not, newest first.
func activeNotes() store.Query {
	return ofKinds(store.Query{Where: "status = 'active'", Order: "born DESC"}, noteKinds()).Tallied()
}

// notesMatching selects the notes that memory.list was asked for, newest first. It is counted in full.
func notesMatching(tx *store.Tx, in listInput) store.Query {
	kinds := noteKinds()
	if in.Kind != "" {
		kinds = []string{string(in.Kind)}
	}

	status := cmp.Or(string(in.Status), record.Active)
	q := ofKinds(store.Query{Where: "status = ?", Args: []any{status}}, kinds).Tallied()
	if status == record.Expired {
		q = tx.WithStatus(ofKinds(store.Query{}, kinds), status)
	}

	q = tx.WithTag(q, in.Tag)
	q.Order = store.NewestFirst
	q.Cap = store.NoCap
	return q
}

// liveNotes selects the active notes that have not expired, oldest first.
func liveNotes(tx *store.Tx) store.Query {
	q := activeNotes().And("expires > ?", tx.Micros())
	q.Order = "born, id"
	return q
}

// liveFacts selects the live notes of the kind fact, oldest first.
func liveFacts(tx *store.Tx) store.Query {
	return liveNotes(tx).And("kind = 'fact'")
}

// pendingNotes selects the notes that wait for a person, oldest first.
func pendingNotes() store.Query {
	return store.Query{Where: "status = 'pending'", Order: "born"}.Tallied()
}

// NotesWithChecks selects the current notes that carry a check.
func NotesWithChecks(tx *store.Tx) store.Query {
	return tx.Current(store.Labelled(store.LabelCheck, ""))
}

// compactableNotes selects the live notes of at least some age, and with a tag unless that is "". It leaves out those
// that are private, carry a check or are for some agents only.
func compactableNotes(tx *store.Tx, age time.Duration, tag string) store.Query {
	// The column born also counts a record's place in its op, so it can be a little later than the op's time.
	bornBy := tx.Now.Add(time.Millisecond - age)

	q := liveNotes(tx).And(
		"born <= ? AND num NOT IN (SELECT num FROM labels WHERE name IN (?, ?, ?))",
		bornBy.UnixMicro(), store.LabelPrivate, store.LabelCheck, store.LabelFor,
	)
	if tag != "" {
		q = q.And("num IN (SELECT num FROM labels WHERE name = ? AND value = ?)", store.LabelTag, fsx.Fold(tag))
	}
	return q
}

// notesSaying selects the notes of any status that have the gist of this text.
func notesSaying(title, body string) store.Query {
	return store.Labelled(store.LabelGist, store.GistLabel(title, body))
}

// notesLike selects the unexpired notes with a draft's gist and kind that are active, pending or in its own status.
func notesLike(tx *store.Tx, d *record.Draft) store.Query {
	return notesSaying(d.Get(record.Title), d.Get(record.Body)).And(
		"status IN ('active', 'pending', ?) AND expires > ? AND kind = ?",
		d.Get(record.Status), tx.Micros(), d.Base.Kind.Name,
	)
}

// successorsOf selects the notes that have superseded one, unless they are archived.
func successorsOf(id string) store.Query {
	return store.Linking(id, record.Supersedes).And(
		"status <> 'archived' AND EXISTS (SELECT 1 FROM records old WHERE old.id = dst AND old.status = 'superseded')",
	)
}

// notesOfTask selects the notes that were written for a task, including those that have been superseded.
func notesOfTask(task string) store.Query {
	return ofKinds(store.Linking(task, record.ForTask).And("status IN ('active', 'superseded')"), noteKinds())
}

// notesOn selects the notes with a path whose stem is exactly this one.
func notesOn(stem string) store.Query {
	return store.Labelled(store.LabelStem, stem)
}

// notesInside selects the notes with a path inside a folder.
func notesInside(folder string) store.Query {
	q := store.Labels(store.LabelStem)
	if folder == "." {
		return q
	}
	return q.And("value > ? AND value < ?", folder+"/", folder+"0") // "0" is the character after "/"
}

// hasAnchors reports whether any note is anchored to code.
func hasAnchors(tx *store.Tx) (bool, error) {
	return store.One[bool](tx, "SELECT TRUE FROM labels WHERE name = ? LIMIT 1", store.LabelAnchor)
}

// eachAddressed visits the live instructions that are for some agents only, newest first.
func eachAddressed(tx *store.Tx, visit func(id, audience string)) error {
	const query = `SELECT id, value FROM labels CROSS JOIN records
		WHERE name = ? AND records.num = labels.num AND status = 'active' AND expires > ?
		ORDER BY born DESC`

	var id, audience string
	return tx.Each(query, []any{store.LabelFor, tx.Micros()}, []any{&id, &audience}, func() error {
		visit(id, audience)
		return nil
	})
}

// countAll counts the records that a query on that table alone selects. Unlike Tx.Count, it never stops early.
func countAll(tx *store.Tx, q store.Query) (int, error) {
	return store.One[int](tx, "SELECT COUNT(*) FROM records WHERE "+q.Where, q.Args...)
}

// insertReceipt stores a receipt's JSON, and deletes all but the latest receiptsKept.
func insertReceipt(tx *store.Tx, receipt string) error {
	const insert = `INSERT INTO receipts (num, at, receipt)
		VALUES ((SELECT COALESCE(MAX(num), 0) + 1 FROM receipts), ?, ?)`

	if err := tx.Exec(insert, tx.Micros(), receipt); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM receipts WHERE num <= (SELECT MAX(num) FROM receipts) - ?", receiptsKept)
}

// storedReceipts returns the JSON of each receipt, newest first.
func storedReceipts(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT receipt FROM receipts ORDER BY num DESC")
}
