package review

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Binds is the rule that no action takes a task into review, out of it, or past it, without a round that says so.
func Binds(tx *store.Tx, d *record.Draft) error {
	task := d.Base
	if task.Kind != record.Task || d.IsNew() {
		return nil
	}
	comesWithRound := d.Touches(record.LastReview)
	isOfOtherProject := task.Get(record.Home) != ""
	if comesWithRound || isOfOtherProject {
		return nil
	}

	from := task.Get(record.Status)
	to := d.Get(record.Status)
	changesStatus := d.Touches(record.Status) && to != from
	leavesProject := len(d.Written(record.Removed)) > 0 || len(d.Written(record.Home)) > 0
	id := record.Short(task.ID)

	switch {
	case task.IsInReview() && (changesStatus || leavesProject):
		return fault.New(fault.Refused, "task %s is %s, and only a verdict takes it out", task.Item(tx.Now), from).
			WithHint("Someone who did not work on it gives one with `belay task review %s`.", id)
	case changesStatus && (to == record.InReview || to == record.InHumanReview):
		return fault.New(fault.Refused, "a task goes into review with its files and its authors").
			WithHint("`belay task submit %s` does that.", id)
	case changesStatus && to == record.Done && task.NeedsReview():
		return fault.New(fault.Refused, "task %s needs a review before it is done", task.Item(tx.Now)).
			WithHint("`belay task submit %s` hands it in.", id)
	default:
		return nil
	}
}
