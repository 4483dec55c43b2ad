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

// AskApproval files a request that a person decides once. Unless it is decided and used in time, it expires.
func AskApproval(tx *store.Tx, title, body, task string, ttl time.Duration) (id string) {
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
	Status string // waiting, accepted, rejected or, once it can no longer be used, expired
	By     string
	Note   string

	request *record.Record
}

// ApprovalOf reads one. If two clones have decided it differently, it still waits.
func ApprovalOf(tx *store.Tx, id string) (Approval, error) {
	r, err := tx.Load(id)
	if r == nil {
		return Approval{Status: record.Expired}, err
	}
	a := Approval{Status: record.Waiting, By: questionOf(tx, r).ResolvedBy, request: r}
	for _, comment := range r.Comments() {
		a.Note = strings.TrimSpace(a.Note + " " + comment.Body)
	}
	switch answer := r.Get(record.Answer); {
	case answer == refuse && !r.Conflicted:
		a.Status = record.Rejected
	case hasExpired(tx, r) || r.Get(record.Used) != "" || r.Standing() == record.Withdrawn || r.IsRemoved():
		a.Status = record.Expired
	case answer == approve && !r.Conflicted:
		a.Status = record.Accepted
	}
	return a, nil
}

// Use spends an approval that was given.
func (a Approval) Use(tx *store.Tx) { tx.Edit(a.request).Set(record.Used, "true") }

// Withdraw takes a request back, unless it is settled.
func (a Approval) Withdraw(tx *store.Tx) {
	if a.request != nil && a.request.Standing() == record.Waiting {
		tx.Edit(a.request).Set(record.Status, record.Withdrawn)
	}
}

func hasExpired(tx *store.Tx, request *record.Record) bool {
	at := request.ExpiresAt()
	return !at.IsZero() && !at.After(tx.Now)
}

// Undecided selects the requests that a person can still decide, oldest first.
func Undecided(tx *store.Tx) store.Query {
	return store.Of(record.Request, record.Waiting).And("expires > ?", tx.Micros())
}
