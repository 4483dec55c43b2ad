package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Breach is a write that got past a lease, as a script's can.
type Breach struct {
	Step   Seq       `cbor:"1,keyasint"`
	At     time.Time `cbor:"2,keyasint"`
	Path   string    `cbor:"3,keyasint"`
	By     Author    `cbor:"4,keyasint"`
	Holder Agent     `cbor:"5,keyasint"`
}

// Said words a breach for one of its parties.
func (b Breach) Said(to Agent) string {
	switch {
	case to.ID != b.Holder.ID:
		return "your call changed " + b.Path +
			", which another agent leases; leave it now, and tell its holder with mail.send"
	case b.By.Certainty == Unknown:
		return b.Path + ", which you lease, was changed by something other than Belay or an edit tool; read it again"
	}
	return b.Path + ", which you lease, was changed during a call of " + b.By.Name() + "; read it again"
}

// Parties returns the holder, and the writer if that is known.
func (b Breach) Parties() []Agent {
	if writer, isKnown := b.By.One(); isKnown {
		return []Agent{b.Holder, writer}
	}
	return []Agent{b.Holder}
}

// Unchecked returns the worktree's steps that nobody has held against the leases. One that was pruned has no files.
func (t Timeline) Unchecked(ctx context.Context) (due []Step, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		return unchecked.Each(tx, t.key(), func(_ string, seq Seq) error {
			step, _, err := steps.Get(tx, seq.key())
			step.Seq = seq
			due = append(due, step)
			return err
		})
	})
	return due, err
}

// CheckLeases holds some of Unchecked's steps against the leases, each once, and leaves word of the breaches.
// holderOf returns the agent that leased a file when it was written, unless the author may write under that lease.
func (t Timeline) CheckLeases(ctx context.Context, due []Step, holderOf func(Author, Change) (Agent, bool)) error {
	return t.db.Update(ctx, func(tx *kv.Tx) error {
		for _, step := range due {
			key := t.key(step.Seq.key())
			if !unchecked.Has(tx, key) { // another process was first
				continue
			}
			if err := t.checkStep(tx, step, holderOf); err != nil {
				return err
			}
			if err := unchecked.Delete(tx, key); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t Timeline) checkStep(tx *kv.Tx, step Step, holderOf func(Author, Change) (Agent, bool)) error {
	const most = 20
	found := 0
	for _, f := range step.Files {
		if f.Checkout || f.Cosmetic || f.Place != InTree || found == most {
			continue
		}
		holder, isLeased := holderOf(step.Author, f)
		if !isLeased {
			continue
		}
		found++
		b := Breach{Step: step.Seq, At: step.At, Path: f.Path, By: step.Author, Holder: holder}
		if err := breaches.Put(tx, kv.Key(step.Seq.key(), f.Path), b); err != nil {
			return err
		}
		if err := t.postBreach(tx, b, f.After.Sum); err != nil {
			return err
		}
	}
	return nil
}

// postBreach tells the parties, apart from one who hears of the same step anyway or has read its result.
func (t Timeline) postBreach(tx *kv.Tx, b Breach, result string) error {
	for _, party := range b.Parties() {
		seen, _, err := sights.Get(tx, t.key(party.ID, b.Path))
		if err != nil {
			return err
		}
		isTold := slices.ContainsFunc([]string{"lost", "changed", "stashed"}, func(subject string) bool {
			return notices.Has(tx, kv.Key(party.ID, b.Step.key(), subject))
		})
		hasRead := party.ID == b.Holder.ID && seen.Sum != "" && seen.Sum == result
		if isTold || hasRead {
			continue
		}

		subject := "drift " + b.Path // a stored key, which nobody is shown
		if err := post(tx, party, notice{Step: b.Step, Subject: subject, Text: b.Said(party)}); err != nil {
			return err
		}
	}
	return nil
}

// Breaches returns those since a time, the latest first.
func (t Timeline) Breaches(ctx context.Context, since time.Time) (found []Breach, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		return breaches.Backward(tx, "", func(_ string, b Breach) error {
			if b.At.Before(since) {
				return kv.Stop
			}
			found = append(found, b)
			return nil
		})
	})
	return found, err
}
