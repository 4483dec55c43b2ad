package exchange

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// hold is the status that an open task starts in here, since it is not ready in its own tool and no link can say so.
// It follows from the time and from other records, so it is no part of the task's fingerprint.
type hold struct {
	status string
	why    string
}

// deferral is the time at which a task becomes ready by itself. The fingerprint has it as part of the task's extra.
type deferral struct {
	until          string
	replacesStatus bool // its own tool calls it deferred only until then
}

// holdAs keeps an open task from being ready. The first cause counts.
func (rec *incoming) holdAs(status, why string) {
	if rec.isOpenTask() && rec.hold.status == "" {
		rec.hold = hold{status: status, why: why}
	}
}

func (rec *incoming) isOpenTask() bool {
	status := rec.valueOf(record.Status)
	return rec.kind == record.Task && (status == "" || status == record.Open || rec.deferral.replacesStatus)
}

func (rec *incoming) isFinished() bool { return record.Task.Finished(rec.valueOf(record.Status)) }

// isFaulty reports whether a record was meant to be imported, and is not in the store.
func (rec *incoming) isFaulty() bool { return rec.isSkipped() && !rec.isLeftOut && !rec.isPresent }

// holdForSkipped blocks the tasks of another tool whose prerequisite or parent was skipped, since they lose that link.
// Their links must still hold names.
func (l linker) holdForSkipped(records []*incoming) error {
	// A line that gave no name may be any record that is missing.
	hasNameless := slices.ContainsFunc(records, func(rec *incoming) bool { return rec.isFaulty() && rec.ref == "" })

	for _, rec := range records {
		if !rec.isForeign || rec.isSkipped() {
			continue
		}

		for _, name := range slices.Concat(rec.valuesOf(record.After), rec.valuesOf(record.Parent)) {
			other := l.byName[name]
			if other != nil && other.isFaulty() {
				rec.holdAs(record.Blocked, "it depends on "+schema.Quote(name)+", which was skipped")
			}
			if other != nil || !hasNameless {
				continue
			}

			_, whyNot, err := l.findTarget(rec, record.After, name)
			if err != nil {
				return err
			}
			if whyNot != "" {
				rec.holdAs(record.Blocked, "it depends on "+schema.Quote(name)+", which may be on a skipped line")
			}
		}
	}
	return nil
}

// liftHold opens a task that an earlier import has blocked for a link that is now made. A status that anyone has
// written since stays.
func (l loader) liftHold(rec *incoming) error {
	if !rec.isOpenTask() || rec.hold.status != "" {
		return nil
	}
	if err := l.tx.Seal(); err != nil {
		return err
	}
	task, err := l.tx.Load(rec.id)
	if err != nil {
		return err
	}

	if task.Get(record.Status) == record.Blocked && hasStatusOfItsImport(task) {
		l.tx.Edit(task).Set(record.Status, record.Open)
	}
	return nil
}

func hasStatusOfItsImport(task *record.Record) bool {
	status := task.Heads(record.Status.Name)
	imported := task.Heads(record.Imported.Name)
	return len(status) == 1 && len(imported) == 1 && status[0].Op == imported[0].Op
}
