package store

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// erase takes bodies out of this store's log, and writes the op that has other clones do the same.
func (tx *Tx) erase(terms oplog.Terms) error {
	if len(terms.Erases) == 0 {
		return nil
	}
	if _, err := tx.strip(terms.Erases); err != nil {
		return err
	}
	return tx.write(terms)
}

// An erasure that arrives calls for a rebuild and a search of the whole log. All those of a run of ops share one of
// each, which is made when the run's records are saved.

// unpurged is what the erasures of the current run still call for.
type unpurged struct {
	isDue   bool // bodies have been stripped, which the query tables still hold
	secrets []Secret
	spared  map[string]int // for each op that came after some of the secrets, their number
}

// arrived notes a new op. An erasure concerns only what was here before it: a record's later text must stay.
func (u *unpurged) arrived(op string) {
	if len(u.secrets) == 0 {
		return
	}
	if u.spared == nil {
		u.spared = map[string]int{}
	}
	u.spared[op] = len(u.secrets)
}

// obey carries out an erasure that has arrived, as far as the log goes. finishErasures does the rest.
func (tx *Tx) obey(erasures []oplog.Erasure) error {
	secrets, err := tx.strip(erasures)
	if err != nil || len(secrets) == 0 {
		return err
	}

	secrets = slices.DeleteFunc(slices.Compact(secrets), Secret.isTooShort)
	tx.unpurged.secrets = append(tx.unpurged.secrets, secrets...)
	tx.unpurged.isDue = true
	return nil
}

// finishErasures takes erased text out of the query tables, and purges its secrets from the writes that the erasures'
// authors had not seen.
func (tx *Tx) finishErasures() error {
	due := tx.unpurged
	if !due.isDue {
		return nil
	}
	tx.unpurged = unpurged{}

	if err := tx.Rebuild(); err != nil {
		return err
	}
	_, err := tx.purge(due.secrets, due.spared)
	return err
}

// strip takes bodies out of the stored ops, and returns the secrets that were in them.
func (tx *Tx) strip(erasures []oplog.Erasure) ([]Secret, error) {
	var secrets []Secret
	for _, e := range erasures {
		l, err := tx.Line(e.Op)
		if err != nil {
			return nil, err
		}
		stripped, removed := oplog.Strip(l.Bytes, e.Body)
		if len(removed) == 0 {
			continue
		}

		if err := tx.replaceLine(e.Op, stripped); err != nil {
			return nil, err
		}
		secrets = append(secrets, secretIn(removed[0].Text, e))
	}
	return secrets, tx.dropCopies()
}

// secretIn returns the secret at which an erasure points within its body.
func secretIn(body string, e oplog.Erasure) Secret {
	if e.Whole && e.Record != "" {
		return Secret{Record: e.Record, learnt: true}
	}
	text := body[min(e.From, len(body)):min(e.To, len(body))]
	return Secret{Text: text, Record: e.Record, learnt: true}
}

func (tx *Tx) replaceLine(op string, line []byte) error {
	if err := tx.Exec("UPDATE ops SET line = ? WHERE id = ?", line, op); err != nil {
		return err
	}
	return tx.Exec("UPDATE unapplied SET line = ? WHERE id = ?", line, op)
}

// dropCopies empties what may hold erased text in a form that cannot be searched, and notes that a scrub is due.
func (tx *Tx) dropCopies() error {
	if err := tx.Exec("UPDATE unapplied SET line = ? WHERE reason = ?", []byte{}, Quarantined); err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM receipts"); err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM vectors"); err != nil {
		return err
	}
	return tx.Exec("UPDATE project SET unscrubbed = TRUE")
}

// erasedIn returns the digests of an op's bodies that have been purged.
func (tx *Tx) erasedIn(op string) ([]string, error) {
	if tx.erased != nil {
		return tx.erased[op], nil
	}

	erased := map[string][]string{}
	var id, body string
	err := tx.Each("SELECT op, body FROM erased", nil, []any{&id, &body}, func() error {
		erased[id] = append(erased[id], body)
		return nil
	})
	if err != nil {
		return nil, err
	}
	tx.erased = erased
	return erased[op], nil
}

// Scrub clears the database's files of erased text, unless that has been done since the last erasure.
func (s *Store) Scrub(ctx context.Context) error {
	var isDue bool
	var seq int64
	err := s.View(ctx, func(tx *Tx) (err error) {
		isDue, err = One[bool](tx, "SELECT unscrubbed FROM project")
		if err != nil || !isDue {
			return err
		}
		seq, err = tx.Seq()
		return err
	})
	if err != nil || !isDue {
		return err
	}

	if err := s.engine.scrub(ctx); err != nil {
		return s.engine.explain(err)
	}

	// Another erasure may have come meanwhile.
	return s.Update(ctx, Writer{}, func(tx *Tx) error {
		return tx.Exec("UPDATE project SET unscrubbed = EXISTS (SELECT 1 FROM ops WHERE seq > ? AND sort <> '')", seq)
	})
}
