package store

import (
	"cmp"
	"crypto/rand"
	"errors"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Create starts a record of the given kind.
func (tx *Tx) Create(kind *record.Kind) *record.Draft {
	id := cmp.Or(tx.nextID, NewID())
	tx.nextID = ""
	return tx.Add(record.Create(id, kind))
}

// Drafted returns the transaction's draft for an id, or nil.
func (tx *Tx) Drafted(id string) *record.Draft { return tx.draftOf[id] }

// Edit returns the transaction's draft for a record.
func (tx *Tx) Edit(r *record.Record) *record.Draft {
	if d := tx.Drafted(r.ID); d != nil {
		return d
	}
	return tx.Add(&record.Draft{Base: r})
}

// Add takes a draft into the transaction.
func (tx *Tx) Add(d *record.Draft) *record.Draft {
	if tx.draftOf == nil {
		tx.draftOf = map[string]*record.Draft{}
	}
	tx.drafts = append(tx.drafts, d)
	tx.draftOf[d.Base.ID] = d
	return d
}

// Saved seals the transaction, and returns a draft's record as it now is.
func (tx *Tx) Saved(d *record.Draft) (*record.Record, error) {
	if err := tx.Seal(); err != nil {
		return nil, err
	}
	return tx.Load(d.Base.ID)
}

// Seal checks the drafts, appends them to the log as one op, and applies it. Private records get an op of their own.
// Update does this at its end; call it earlier to read the result. Records
// read before a Seal must be read again before they are edited.
func (tx *Tx) Seal() error {
	if len(tx.drafts) == 0 {
		return nil
	}
	if tx.writer == nil {
		return errors.New("store: a write inside a view")
	}
	if err := tx.runRules(); err != nil {
		return err
	}

	hide := tx.reveal()
	defer hide()
	if err := tx.checkDrafts(); err != nil {
		return err
	}
	if err := tx.checkRefs(); err != nil {
		return err
	}

	drafts := tx.drafts
	tx.drafts = nil
	tx.draftOf = nil
	if err := tx.writeDrafts(drafts, oplog.Terms{}); err != nil {
		return err
	}
	if err := tx.writeDrafts(drafts, oplog.Terms{Private: true}); err != nil {
		return err
	}

	for _, d := range drafts {
		if err := tx.checkCycles(d); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) runRules() error {
	for i := 0; i < len(tx.drafts); i++ { // rules may add drafts
		for _, rule := range tx.writer.Rules {
			if err := rule(tx, tx.drafts[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) checkDrafts() error {
	for _, d := range tx.drafts {
		if changesNothing(d) {
			continue
		}
		if err := d.Check(); err != nil {
			return err
		}
		if err := tx.checkPrivacy(d); err != nil {
			return err
		}
	}
	return nil
}

func changesNothing(d *record.Draft) bool { return len(d.Edit().Puts) == 0 }

// checkRefs refuses a ref that another record has.
func (tx *Tx) checkRefs() error {
	var refs []string
	takenBy := map[string]string{}
	for _, d := range tx.drafts {
		for _, ref := range d.Written(record.Ref) {
			refs = append(refs, ref)
			takenBy[ref] = d.Base.ID
		}
	}

	for _, q := range Among("ref", refs) {
		holders, err := tx.Items(q)
		if err != nil {
			return err
		}
		for _, holder := range holders {
			if holder.ID != takenBy[holder.Ref] {
				return fault.New(fault.Conflict, "record %s already has the ref %s",
					record.Short(holder.ID), schema.Quote(holder.Ref))
			}
		}
	}
	return nil
}

// writeDrafts makes one op of the private drafts or of the shared ones, as the terms say, unless they change nothing.
func (tx *Tx) writeDrafts(drafts []*record.Draft, terms oplog.Terms) error {
	var edits []oplog.Edit
	for _, d := range drafts {
		if !changesNothing(d) && d.IsPrivate() == terms.Private {
			edits = append(edits, d.Edit())
		}
	}

	if len(edits) == 0 {
		return nil
	}
	return tx.write(terms, edits...)
}

// write makes an op, and appends it to the log.
func (tx *Tx) write(terms oplog.Terms, edits ...oplog.Edit) error {
	op, err := tx.newOp(terms, edits)
	if err != nil {
		return err
	}
	return tx.append(op)
}

func (tx *Tx) newOp(terms oplog.Terms, edits []oplog.Edit) (*oplog.Op, error) {
	origin := oplog.Origin{
		Project: tx.store.Project,
		Action:  tx.writer.Action,
		Actor:   tx.writer.Actor,
		Time:    tx.Now,
		Terms:   terms,
	}
	return oplog.Seal(origin, edits, rand.Reader)
}
