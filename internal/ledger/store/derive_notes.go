package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// affectedByNote lists the notes that may have been superseded or freed, or may have gained or lost a rival.
func (tx *Tx) affectedByNote(old, note *record.Record, mayBeLinked bool) ([]string, error) {
	older := note.List(record.Supersedes)
	if !mayBeLinked && len(older) == 0 {
		return nil, nil
	}
	if old != nil {
		older = append(older, old.List(record.Supersedes)...)
	}

	newer, err := tx.Sources(note.ID, record.Supersedes)
	if err != nil {
		return nil, err
	}
	mayBeInRing := len(newer) > 0

	group, err := tx.notesAround(note.ID, older, mayBeInRing)
	if err != nil {
		return nil, err
	}
	if old == nil && len(group) == 1 {
		return nil, nil
	}
	return group, nil
}

// notesAround returns a note and those on which it bears, along the links of supersession in both directions. older
// is those that it supersedes, or did until now.
//
// A note bears on those that it supersedes, on their rivals, and so on the notes three links away. If it can be part of
// a ring, it bears on the whole ring.
func (tx *Tx) notesAround(id string, older []string, mayBeInRing bool) ([]string, error) {
	const reach = 3
	const neighbours = `SELECT dst FROM links WHERE src = ? AND type = 'supersedes'
		UNION ALL SELECT src FROM links WHERE dst = ? AND type = 'supersedes'`

	var group []string
	distance := map[string]int{}
	add := func(away int, ids ...string) {
		for _, id := range ids {
			if _, isMet := distance[id]; !isMet {
				distance[id] = away
				group = append(group, id)
			}
		}
	}

	add(0, id)
	add(1, older...)
	for i := 0; i < len(group); i++ { // the group grows meanwhile
		from := group[i]
		if distance[from] == reach && !mayBeInRing {
			break
		}
		near, err := Column[string](tx, neighbours, from, from)
		if err != nil {
			return nil, err
		}
		add(distance[from]+1, near...)
	}
	return group, nil
}

// deriveNote works out whether a note is superseded, or has rivals.
func (tx *Tx) deriveNote(note row) error {
	before := documentOf(note.Record)

	retired, err := tx.isRetired(note.ID)
	if err != nil {
		return err
	}
	note.Retired = retired

	rivals, err := tx.Rivals(note.Record)
	if err != nil {
		return err
	}
	conflicted := oneIf(len(rivals) > 0 || len(note.Conflicts()) > 0)

	err = tx.Exec("UPDATE records SET status = ?, conflicted = ? WHERE num = ?", note.Standing(), conflicted, note.num)
	if err != nil {
		return err
	}

	derived := note
	derived.bucket = bucketOf(note.Record)
	tx.recount(note, derived.bucket)
	if err := tx.retag(note, derived); err != nil {
		return err
	}
	return tx.index.replace(tx, note.num, before, documentOf(note.Record))
}

// isRetired reports whether a note is superseded by one that it does not in
// turn supersede: the members of a ring all stay live.
func (tx *Tx) isRetired(id string) (bool, error) {
	newer, err := tx.Sources(id, record.Supersedes)
	if err != nil {
		return false, err
	}
	if len(newer) == 0 {
		return false, nil
	}

	isRingFree, err := tx.isRingFree(id)
	if err != nil || isRingFree {
		return isRingFree, err
	}

	for _, other := range newer {
		ring, err := tx.Cycle(other, record.Supersedes, []string{id})
		if err != nil {
			return false, err
		}
		if ring == nil {
			return true, nil
		}
	}
	return false, nil
}

// isRingFree reports whether no ring of supersession can be reached from a note. It remembers its answers, so that a
// long chain of notes is walked once for all of them.
func (tx *Tx) isRingFree(id string) (bool, error) {
	if isFree, isMet := tx.ringFree[id]; isMet {
		return isFree, nil
	}
	if tx.ringFree == nil {
		tx.ringFree = map[string]bool{}
	}
	tx.ringFree[id] = false // to meet it again on this walk is to have found a ring

	older, err := tx.Targets(id, record.Supersedes)
	if err != nil {
		return false, err
	}
	for _, other := range older {
		isFree, err := tx.isRingFree(other)
		if err != nil || !isFree {
			return false, err
		}
	}

	tx.ringFree[id] = true
	return true, nil
}

// Rivals lists the live notes that contest a live note: those that supersede
// the same note as it does, and those in a ring of supersession with it.
func (tx *Tx) Rivals(note *record.Record) ([]string, error) {
	if note.Standing() != record.Active || len(note.List(record.Supersedes)) == 0 {
		return nil, nil
	}

	// Whatever supersedes a live note is in a ring with it.
	const candidates = `SELECT src FROM links WHERE dst = ? AND type = 'supersedes'
		UNION
		SELECT b.src FROM links a JOIN links b ON b.dst = a.dst AND b.type = a.type
		WHERE a.src = ? AND a.type = 'supersedes'`
	others, err := Column[string](tx, candidates, note.ID, note.ID)
	if err != nil {
		return nil, err
	}

	var rivals []string
	for _, id := range others {
		if id == note.ID {
			continue
		}
		isLive, err := tx.isLive(id)
		if err != nil {
			return nil, err
		}
		if isLive {
			rivals = append(rivals, id)
		}
	}
	slices.Sort(rivals)
	return rivals, nil
}

// isLive does not trust the note's row to say whether it is superseded, since that may not be worked out yet.
func (tx *Tx) isLive(id string) (bool, error) {
	note, err := tx.Load(id)
	if err != nil {
		return false, err
	}
	if note == nil || note.Get(record.Status) != record.Active {
		return false, nil
	}

	retired, err := tx.isRetired(id)
	if err != nil {
		return false, err
	}
	return !retired, nil
}
