package store

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// History returns a page of the ops on a record, newest first, and their number.
func (tx *Tx) History(id string, limit, offset int) (ops []*oplog.Op, total int, err error) {
	ops, err = tx.opsOn(id, limit, offset)
	if err != nil {
		return nil, 0, err
	}
	total, err = One[int](tx, "SELECT COUNT(*)"+fromHistory, id)
	return ops, total, err
}

const fromHistory = " FROM history h JOIN ops o ON o.seq = h.seq WHERE h.num = (SELECT num FROM records WHERE id = ?)"

func (tx *Tx) opsOn(id string, limit, offset int) ([]*oplog.Op, error) {
	const query = "SELECT o.line" + fromHistory + " ORDER BY h.seq DESC LIMIT ? OFFSET ?"
	lines, err := Column[[]byte](tx, query, id, limit, offset)
	if err != nil {
		return nil, err
	}
	return parseAll(lines, "on record "+id)
}

// Spell is a stretch of time for which one agent held a record.
type Spell struct {
	Agent    string
	From, To time.Time
}

// Spells returns a record's claims as its history has them, oldest first. One that lapsed ends with its last renewal's
// term.
func (tx *Tx) Spells(id string) ([]Spell, error) {
	ops, err := tx.opsOn(id, record.Ceiling, 0)
	if err != nil {
		return nil, err
	}

	var spells []Spell
	for _, op := range slices.Backward(ops) {
		claim, isWritten := record.ClaimIn(op, id)
		if isWritten {
			spells = withClaim(spells, claim, op.Header.Time)
		}
	}
	return spells, nil
}

// withClaim extends some spells by a claim that was taken, renewed or released at some time.
func withClaim(spells []Spell, claim record.Claim, at time.Time) []Spell {
	last := len(spells) - 1
	isLive := last >= 0 && spells[last].To.After(at)
	if isLive && spells[last].Agent == claim.Agent {
		spells[last].To = claim.ExpiresAt
		return spells
	}

	if isLive {
		spells[last].To = at
	}
	isRelease := claim.Agent == ""
	if isRelease {
		return spells
	}
	return append(spells, Spell{Agent: claim.Agent, From: at, To: claim.ExpiresAt})
}
