package store

import (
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
	Text   string
	Record string

	learnt bool   // from another's erasure, so that erasing more must not spread it further
	inJSON string // the text as JSON spells it
}

// withSpellings readies secrets to be looked for.
func withSpellings(secrets []Secret) []Secret {
	spelt := make([]Secret, len(secrets))
	for i, s := range secrets {
		quoted, _ := json.Marshal(s.Text) // text always encodes
		s.inJSON = string(quoted[1 : len(quoted)-1])
		spelt[i] = s
	}
	return spelt
}

// find returns where in a body the secret lies, also as JSON spells it.
func (s Secret) find(body string) (from, to int, found bool) {
	if s.Text == "" {
		return 0, len(body), true
	}

	for _, spelling := range []string{s.Text, s.inJSON} {
		at := strings.Index(body, spelling)
		if at >= 0 {
			return at, at + len(spelling), true
		}
	}
	return 0, 0, false
}

// covers reports whether the secret is looked for in a record.
func (s Secret) covers(id string) bool { return s.Record == "" || s.Record == id }

// isTooShort reports whether purging the secret would take too much with it.
func (s Secret) isTooShort() bool {
	isWholeRecord := s.Text == "" && s.Record != ""
	return !isWholeRecord && len(s.Text) < ShortestSecret
}

// Purged is what a purge found.
type Purged struct {
	Texts   int
	Records []string
}

// Purge erases every body that holds one of the secrets, from all history. Where that would empty a
// record's current text, the rest of it is first written again. Call Scrub once it is committed.
func (tx *Tx) Purge(secrets ...Secret) (Purged, error) {
	return tx.purge(secrets, nil)
}

// purge is Purge that spares some ops a number of the first secrets.
func (tx *Tx) purge(secrets []Secret, spared map[string]int) (Purged, error) {
	secrets = withSpellings(secrets)
	found, err := tx.findSecrets(secrets, spared)
	if err != nil {
		return Purged{}, err
	}
	purged := Purged{Texts: len(found.shared) + len(found.private), Records: slices.Sorted(maps.Keys(found.records))}
	if purged.Texts == 0 {
		return purged, nil
	}

	for _, id := range purged.Records {
		if err := tx.rewrite(id, secrets); err != nil {
			return Purged{}, err
		}
	}
	if err := tx.erase(oplog.Terms{Erases: found.shared}); err != nil {
		return Purged{}, err
	}
	if err := tx.erase(oplog.Terms{Erases: found.private, Private: true}); err != nil {
		return Purged{}, err
	}
	return purged, tx.Rebuild()
}

// findings says where the log holds some secrets.
type findings struct {
	shared  []oplog.Erasure
	private []oplog.Erasure
	records map[string]bool
}

func (tx *Tx) findSecrets(secrets []Secret, spared map[string]int) (findings, error) {
	found := findings{records: map[string]bool{}}
	err := tx.Lines(func(l Line) error {
		owners := ownersOf(l.Bytes)
		for _, text := range oplog.Texts(l.Bytes) {
			owner := owners[text.Digest]
			erasure, holdsSecret := erasureOf(l.ID, text, owner, secrets[spared[l.ID]:])
			if !holdsSecret {
				continue
			}

			if l.Private {
				found.private = append(found.private, erasure)
			} else {
				found.shared = append(found.shared, erasure)
			}
			if owner != "" {
				found.records[owner] = true
			}
		}
		return nil
	})
	return found, err
}

// erasureOf returns the erasure that one of an op's texts needs, for the first secret that it holds.
func erasureOf(op string, text oplog.Text, owner string, secrets []Secret) (oplog.Erasure, bool) {
	for _, s := range secrets {
		from, to, found := s.find(text.Text)
		if found && s.covers(owner) {
			whole := s.Text == "" && !s.learnt
			return oplog.Erasure{Op: op, Body: text.Digest, From: from, To: to, Record: s.Record, Whole: whole}, true
		}
	}
	return oplog.Erasure{}, false
}

// ownersOf maps an op's bodies to their records. A claim is no part of a record's text.
func ownersOf(line []byte) map[string]string {
	op, err := oplog.Parse(line)
	if err != nil {
		return nil // it has a later format
	}

	owners := map[string]string{}
	for _, change := range op.Header.Changes {
		for _, w := range change.Writes {
			if w.Field != record.ClaimField.Name {
				owners[w.Body] = change.Record
			}
		}
	}
	return owners
}

// rewrite writes a record's text again without the secrets. It obeys no rules, since none may keep a secret from going.
func (tx *Tx) rewrite(id string, secrets []Secret) error {
	r, err := tx.Load(id)
	if err != nil {
		return err
	}
	if r == nil || r.IsRemoved() {
		return nil
	}

	d := &record.Draft{Base: r}
	for _, f := range []*record.Field{record.Title, record.Body, record.Summary, record.Extra} {
		for _, side := range r.Heads(f.Name) { // there are several in a conflict
			clean, isClean := withoutSecrets(side.Value, id, secrets)
			if isClean && clean != side.Value {
				d.SetSide(f, side, clean)
			}
		}
	}
	edit := d.Edit()
	if len(edit.Puts) == 0 {
		return nil
	}
	return tx.write(oplog.Terms{Private: d.IsPrivate()}, edit)
}

// withoutSecrets blanks the secrets in a record's text, and reports whether that has left none of them.
func withoutSecrets(text, id string, secrets []Secret) (string, bool) {
	for _, s := range secrets {
		from, to, found := s.find(text)
		if found && s.Text != "" && s.covers(id) {
			text = strings.ReplaceAll(text, text[from:to], oplog.Erased)
		}
	}

	remains := func(s Secret) bool { return s.Text != "" && strings.Contains(text, s.Text) }
	return text, !slices.ContainsFunc(secrets, remains)
}
