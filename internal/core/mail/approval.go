package mail

import (
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// The answers to a request for approval.
const (
	approve = "approve"
	refuse  = "refuse"
)

// AskApproval files a request that a person decides once, and returns its id. Unless it is decided and used in time, it
// expires.
func AskApproval(tx *store.Tx, title, body, task string, ttl time.Duration) string {
	d := tx.Create(record.Request)
	d.Set(record.Title, title)
	d.Set(record.Body, body)
	d.Set(record.ForTask, task)
	d.Add(record.Options, approve, refuse)
	d.Set(record.Expires, tx.Now.Add(ttl).UTC().Format(time.RFC3339Nano))
	return d.Base.ID
}

// Approval is where a request for approval stands.
type Approval struct {
	Status  string // waiting, accepted, rejected or, once it can no longer be used, expired
	By      string
	Note    string
	Version int // of the request

	request *record.Record
}

// ApprovalOf reads a request for approval. One that is not in the store counts as expired.
func ApprovalOf(tx *store.Tx, id string) (Approval, error) {
	r, err := tx.Load(id)
	if err != nil || r == nil {
		return Approval{Status: record.Expired}, err
	}

	note := ""
	for _, comment := range r.Comments() {
		note = strings.TrimSpace(note + " " + comment.Body)
	}
	return Approval{
		Status:  approvalStatus(r, tx.Now),
		By:      answeredBy(r),
		Note:    note,
		Version: r.Version,
		request: r,
	}, nil
}

// approvalStatus lets a refusal stand for good, and an approval only until it is used or expires.
func approvalStatus(r *record.Record, now time.Time) string {
	answer := r.Get(record.Answer)
	if r.Conflicted { // two clones have decided it differently, so it still waits
		answer = ""
	}
	isTakenBack := r.Standing() == record.Withdrawn || r.IsRemoved()
	isUsed := r.Get(record.Used) != ""

	switch {
	case answer == refuse:
		return record.Rejected
	case hasExpired(r, now) || isUsed || isTakenBack:
		return record.Expired
	case answer == approve:
		return record.Accepted
	default:
		return record.Waiting
	}
}

// Use spends an approval that was given.
func (a Approval) Use(tx *store.Tx) { tx.Edit(a.request).Set(record.Used, "true") }

// Withdraw takes a request back, unless it is settled.
func (a Approval) Withdraw(tx *store.Tx) {
	if a.request != nil && a.request.Standing() == record.Waiting {
		tx.Edit(a.request).Set(record.Status, record.Withdrawn)
	}
}
