package store

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// ShortestSecret keeps a purge from taking everyday words out of every record.
const ShortestSecret = 6

// Secret is what a purge erases: some text, all the free text of a record, or some text in one record.
type Secret struct {
	Text, Record string

	learnt bool // from another's erasure, so that erasing more must not spread it further
}

// find returns where in a body the secret lies, also as JSON spells it.
func (s Secret) find(body string) (from, to int, found bool) {
	if s.Text == "" {
		return 0, len(body), true
	}
	quoted, _ := json.Marshal(s.Text) // text always encodes
	for _, spelling := range []string{s.Text, string(quoted[1 : len(quoted)-1])} {
		if from = strings.Index(body, spelling); from >= 0 {
			return from, from + len(spelling), true
		}
	}
	return 0, 0, false
}

// Purged is what a purge found.
type Purged struct {
	Texts   int
	Records []string
}

// Purge erases every body that holds one of the secrets, from all history. Where that would empty a
// record's current text, the rest of it is first written again. Call Scrub once it is committed.
func (tx *Tx) Purge(secrets ...Secret) (purged Purged, err error) {
	erasures, records := map[bool][]oplog.Erasure{}, map[string]bool{} // by privacy
	err = tx.Lines(func(l Line) error {
		owners := ownersOf(l.Bytes)
		oplog.Strip(l.Bytes, func(digest, body string) bool {
			for _, s := range secrets {
				if from, to, found := s.find(body); found && (s.Record == "" || s.Record == owners[digest]) {
					erasures[l.Private] = append(erasures[l.Private], oplog.Erasure{Op: l.ID, Body: digest, From: from, To: to, Record: s.Record, Whole: s.Text == "" && !s.learnt})
					purged.Texts, records[owners[digest]] = purged.Texts+1, true
					break
				}
			}
			return false
		})
		return nil
	})
	delete(records, "")
	purged.Records = slices.Sorted(maps.Keys(records))
	for _, id := range purged.Records {
		if err == nil {
			err = tx.rewrite(id, secrets)
		}
	}
	for _, private := range []bool{false, true} {
		origin := tx.origin()
		if origin.Private, origin.Erases = private, erasures[private]; err == nil && len(origin.Erases) > 0 {
			if _, err = tx.strip(origin.Erases); err == nil {
				err = tx.write(origin, nil)
			}
		}
	}
	if err != nil || purged.Texts == 0 {
		return purged, err
	}
	return purged, tx.Rebuild()
}

// ownersOf maps an op's bodies to their records. A claim is no part of a record's text.
func ownersOf(line []byte) map[string]string {
	owners := map[string]string{}
	if op, err := oplog.Parse(line); err == nil {
		for _, change := range op.Header.Changes {
			for _, w := range change.Writes {
				if w.Field != record.ClaimField.Name {
					owners[w.Body] = change.Record
				}
			}
		}
	}
	return owners
}

// rewrite obeys no rules, since none may keep a secret from going.
func (tx *Tx) rewrite(id string, secrets []Secret) error {
	r, err := tx.Load(id)
	if r == nil || r.IsRemoved() {
		return err
	}
	d := &record.Draft{Base: r}
	for _, f := range []*record.Field{record.Title, record.Body, record.Summary, record.Extra} {
		clean := r.Get(f)
		for _, s := range secrets {
			if from, to, found := s.find(clean); found && s.Text != "" && (s.Record == "" || s.Record == id) {
				clean = strings.ReplaceAll(clean, clean[from:to], oplog.Erased)
			}
		}
		if len(r.Heads(f.Name)) == 1 && !slices.ContainsFunc(secrets, func(s Secret) bool { return s.Text != "" && strings.Contains(clean, s.Text) }) {
			d.Set(f, clean)
		}
	}
	if len(d.Edit().Puts) == 0 {
		return nil
	}
	origin := tx.origin()
	origin.Private = d.IsPrivate()
	return tx.write(origin, []oplog.Edit{d.Edit()})
}

// strip takes bodies out of the stored ops, and returns the secrets that were in them.
func (tx *Tx) strip(erasures []oplog.Erasure) (secrets []Secret, err error) {
	tx.erased = nil
	for _, e := range erasures {
		l, err := tx.Line(e.Op)
		if err != nil {
			return nil, err
		}
		stripped, had := oplog.Strip(l.Bytes, func(digest, body string) bool {
			if text := body[min(e.From, len(body)):min(e.To, len(body))]; digest == e.Body && e.Whole && e.Record != "" {
				secrets = append(secrets, Secret{"", e.Record, true})
			} else if digest == e.Body {
				secrets = append(secrets, Secret{text, e.Record, true})
			}
			return digest == e.Body
		})
		for _, table := range []string{"ops", "unapplied"} {
			if had && err == nil {
				err = tx.Exec("UPDATE "+table+" SET line = ? WHERE id = ?", stripped, e.Op)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	// Nobody can tell what quarantined bytes hold, or what these were made from.
	return secrets, cmp.Or(tx.Exec("UPDATE unapplied SET line = ? WHERE reason = ?", []byte{}, Quarantined),
		tx.Exec("DELETE FROM receipts"), tx.Exec("DELETE FROM vectors"), tx.Exec("UPDATE project SET unscrubbed = TRUE"))
}

// obey carries out an erasure, and purges its secrets from the writes that its author had not seen.
func (tx *Tx) obey(erasures []oplog.Erasure) error {
	secrets, err := tx.strip(erasures)
	if len(secrets) == 0 || err != nil {
		return err
	}
	if err := tx.Rebuild(); err != nil {
		return err
	}
	secrets = slices.DeleteFunc(slices.Compact(secrets), func(s Secret) bool { return len(s.Text) < ShortestSecret && (s.Text != "" || s.Record == "") })
	_, err = tx.Purge(secrets...)
	return err
}

// withoutErased strips an arriving op of the bodies that have been purged.
func (tx *Tx) withoutErased(op string, line []byte) (_ []byte, had bool, err error) {
	if tx.erased == nil {
		var id, body string
		tx.erased = map[string][]string{}
		err = tx.Each("SELECT op, body FROM erased", nil, []any{&id, &body}, func() error {
			tx.erased[id] = append(tx.erased[id], body)
			return nil
		})
	}
	if bodies := tx.erased[op]; len(bodies) > 0 {
		line, had = oplog.Strip(line, func(digest, _ string) bool { return slices.Contains(bodies, digest) })
	}
	return line, had, err
}

// Scrub clears the database's files of erased text, unless that has been done since the last erasure.
func (s *Store) Scrub(ctx context.Context) error {
	var (
		due bool
		seq int64
	)
	err := s.View(ctx, func(tx *Tx) (err error) {
		if due, err = One[bool](tx, "SELECT unscrubbed FROM project"); due {
			seq, err = tx.Seq()
		}
		return err
	})
	if !due || err != nil {
		return err
	}
	if err := s.engine.scrub(ctx); err != nil {
		return s.engine.explain(err)
	}
	return s.Update(ctx, Writer{}, func(tx *Tx) error { // another erasure may have come meanwhile
		return tx.Exec("UPDATE project SET unscrubbed = EXISTS (SELECT 1 FROM ops WHERE seq > ? AND sort <> '')", seq)
	})
}
