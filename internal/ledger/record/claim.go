package record

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// Claim is an agent's hold on a task or a lease. It lapses by itself.
type Claim struct {
	Agent     string        `json:"agent"` // the holder's id
	Name      string        `json:"name"`
	ExpiresAt time.Time     `json:"expires_at"`
	TTL       time.Duration `json:"ttl"` // 0 if it is not to be renewed
}

// Claim returns the record's claim, lapsed or not.
func (r *Record) Claim() (Claim, bool) {
	value := r.Get(ClaimField)
	if value == "" {
		return Claim{}, false
	}

	var claim Claim
	err := json.Unmarshal([]byte(value), &claim) // it may have been erased
	return claim, err == nil
}

// LiveClaim returns the record's claim if it has not lapsed.
func (r *Record) LiveClaim(now time.Time) (Claim, bool) {
	claim, ok := r.Claim()
	return claim, ok && claim.ExpiresAt.After(now)
}

// claimOutranks decides between two writes to the claim that did not see each other. The claim that lasts longer wins,
// so that neither a lapsed one nor its release ends one that is live. A release wins only along with the work's end.
func (r *Record) claimOutranks(earlier, later string) bool {
	status := r.Standing()
	canBeHeld := status == InProgress || r.Kind.State(status).Claimed != ""
	if !canBeHeld && (earlier == "" || later == "") {
		return earlier == ""
	}
	return endOfClaim(earlier).After(endOfClaim(later))
}

func endOfClaim(value string) time.Time {
	var claim Claim
	_ = json.Unmarshal([]byte(value), &claim) // a release, or an erased claim, has ended long ago
	return claim.ExpiresAt
}

// RenewAt returns when its holder's activity starts to renew the claim: once
// half its life, or a minute, is left. Until then activity writes nothing.
func (c Claim) RenewAt() time.Time {
	if c.TTL == 0 {
		return c.ExpiresAt
	}
	return c.ExpiresAt.Add(-max(c.TTL/2, time.Minute))
}

// Until says how long the claim lasts, for a message.
func (c Claim) Until(now time.Time) string {
	left := c.ExpiresAt.Sub(now).Round(time.Second)
	return fmt.Sprintf("until %s (%s from now)", c.ExpiresAt.Format("15:04:05 UTC"), left)
}

// Hold gives the record's claim to the actor, from now.
func (d *Draft) Hold(actor oplog.Actor, now time.Time, ttl time.Duration) Claim {
	claim := Claim{Agent: actor.ID, Name: actor.Name, ExpiresAt: now.Add(ttl), TTL: ttl}
	d.SetJSON(ClaimField, claim)
	return claim
}

// ExpireAt makes the record's claim run out at the given time, whatever its holder does.
func (d *Draft) ExpireAt(at time.Time) {
	claim, _ := d.Base.Claim()
	claim.ExpiresAt = at
	claim.TTL = 0
	d.SetJSON(ClaimField, claim)
}

// Move takes the record to a status as readers see it. Any move ends a claim.
func (d *Draft) Move(to string, now time.Time) {
	_, claimed := d.Base.LiveClaim(now)
	if claimed && to == d.Base.StatusAt(now) {
		d.Set(Status, d.Base.Get(Status)) // no move, but it may end a conflict
		return
	}

	d.Set(Status, to)
	if d.Base.Kind.Field(ClaimField.Name) != nil {
		d.Set(ClaimField, "")
	}
}

// ClaimIn returns the claim that an op gave a record. written is false if it left that field alone, and a release
// has no Agent.
func ClaimIn(op *oplog.Op, id string) (claim Claim, written bool) {
	for _, change := range op.Header.Changes {
		if change.Record != id {
			continue
		}
		for _, w := range change.Writes {
			if w.Field == ClaimField.Name {
				_ = json.Unmarshal([]byte(op.Value(w)), &claim) // it may be empty, or erased
				return claim, true
			}
		}
	}
	return Claim{}, false
}
