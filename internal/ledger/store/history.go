package store

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// History returns a page of the ops on a record, newest first, and their number.
func (tx *Tx) History(id string, limit, offset int) (ops []*oplog.Op, total int, err error) {
	lines, err := tx.linesOn(id, limit, offset)
	if err != nil {
		return nil, 0, err
	}
	ops, err = parseAll(lines, "on record "+id)
	if err != nil {
		return nil, 0, err
	}
	total, err = One[int](tx, "SELECT COUNT(*)"+fromHistory, id)
	return ops, total, err
}

const fromHistory = " FROM history h JOIN ops o ON o.seq = h.seq WHERE h.num = (SELECT num FROM records WHERE id = ?)"

// linesOn returns a page of the ops on a record as they are stored, newest first.
func (tx *Tx) linesOn(id string, limit, offset int) ([][]byte, error) {
	const query = "SELECT o.line" + fromHistory + " ORDER BY h.seq DESC LIMIT ? OFFSET ?"
	return Column[[]byte](tx, query, id, limit, offset)
}

// Replaced returns the values that a write to a record took the place of. There are several after a conflict.
func (tx *Tx) Replaced(id string, w oplog.Write) ([]string, error) {
	var values []string
	for _, replaced := range w.Replaces {
		lines, err := Column[[]byte](tx, "SELECT line FROM ops WHERE id = ?", replaced.Op())
		if err != nil {
			return nil, err
		}
		ops, err := parseAll(lines, "on record "+id)
		if err != nil {
			return nil, err
		}

		for _, op := range ops {
			if value, ok := op.Written(id, replaced); ok {
				values = append(values, value)
			}
		}
	}
	return values, nil
}

// ClaimPeriod is a stretch of time for which one agent held a record.
type ClaimPeriod struct {
	Agent    string
	From, To time.Time
}

// ClaimPeriods returns a record's claims as its history has them, oldest first. One that lapsed ends with its last
// renewal's term.
func (tx *Tx) ClaimPeriods(id string) ([]ClaimPeriod, error) {
	lines, err := tx.linesOn(id, record.MaxMembers, 0)
	if err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(line []byte) bool { return !oplog.MayWrite(line, record.ClaimField.Name) })
	ops, err := parseAll(lines, "on record "+id)
	if err != nil {
		return nil, err
	}

	var periods []ClaimPeriod
	for _, op := range slices.Backward(ops) {
		claim, isWritten := record.ClaimIn(op, id)
		if isWritten {
			periods = withClaim(periods, claim, op.Header.Time)
		}
	}
	return periods, nil
}

// withClaim extends some periods by a claim that was taken, renewed or released at some time.
func withClaim(periods []ClaimPeriod, claim record.Claim, at time.Time) []ClaimPeriod {
	last := len(periods) - 1
	isLive := last >= 0 && periods[last].To.After(at)
	if isLive && periods[last].Agent == claim.Agent {
		periods[last].To = claim.ExpiresAt
		return periods
	}

	if isLive {
		periods[last].To = at
	}
	isRelease := claim.Agent == ""
	if isRelease {
		return periods
	}
	return append(periods, ClaimPeriod{Agent: claim.Agent, From: at, To: claim.ExpiresAt})
}
