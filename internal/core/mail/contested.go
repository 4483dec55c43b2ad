package mail

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// isContested reports whether clones have answered a request differently.
func isContested(r *record.Record) bool {
	answers := r.Heads(record.Answer.Name)
	return slices.ContainsFunc(answers, func(h oplog.Head) bool { return h.Value != answers[0].Value })
}

// RetractContested takes the rival answers to a request out of its author's inbox, and says by mail that neither holds.
// It does so once for each disagreement.
func RetractContested(tx *store.Tx) error {
	requests, err := tx.Records(conflictedRequests())
	if err != nil {
		return err
	}

	for _, r := range requests {
		if !isContested(r) || isForApproval(r) {
			continue
		}
		if err := retract(tx, r); err != nil {
			return err
		}
	}
	return tx.Seal()
}

func retract(tx *store.Tx, r *record.Record) error {
	const retraction = "Request %s is not decided after all: two clones answered it differently. " +
		"Act on neither answer. You get mail once a person has settled it."

	// The message's id follows from the answers, so clones that each notice the disagreement write the same one.
	answers := r.Heads(record.Answer.Name)
	var ops []byte
	for _, answer := range answers {
		ops = append(ops, answer.Op...)
	}
	id := fsx.Sum(ops)[:store.IDLength]

	sent, err := tx.Load(id)
	if err != nil || sent != nil {
		return err
	}
	for _, answer := range answers {
		if err := acknowledgeSentIn(tx, answer.Op); err != nil {
			return err
		}
	}

	d := tx.Add(record.Create(id, record.Mail))
	d.SetText(fmt.Sprintf(retraction, record.Short(r.ID)))
	d.Set(record.To, r.AuthorName())
	d.Set(record.ForTask, r.Get(record.ForTask))
	return nil
}

// acknowledgeSentIn acknowledges the mail that an op has sent.
func acknowledgeSentIn(tx *store.Tx, opID string) error {
	line, err := tx.Line(opID)
	if err != nil {
		return err
	}
	op, err := oplog.Parse(line.Bytes)
	if err != nil {
		return err
	}

	for _, change := range op.Header.Changes {
		r, err := tx.Load(change.Record)
		if err != nil {
			return err
		}
		if r != nil && r.Kind == record.Mail && r.Standing() == record.Unread {
			tx.Edit(r).Set(record.Status, record.Acknowledged)
		}
	}
	return nil
}
