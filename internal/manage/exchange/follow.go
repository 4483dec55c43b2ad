package exchange

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// followed lists the fields in which a task follows a source that people go on editing, as they do a plan or an issue.
// Its fingerprint has a sum for each, so that a repeated import writes only what the source has changed since. The
// sums are stored: only ever append to this list.
var followed = []*record.Field{
	record.Title, record.Body, record.Status, record.Steps, record.StepsDone, record.Tags, record.Quotes,
}

func fieldSum(values ...string) string { return shortSum(values...)[:8] }

func fieldSums(rec *incoming) string {
	sums := make([]string, len(followed))
	for i, f := range followed {
		sums[i] = fieldSum(rec.valuesOf(f)...)
	}
	return strings.Join(sums, ".")
}

// sourceSums holds what a task's source said of each field at the last import.
type sourceSums map[*record.Field]string

func sumsOf(task *record.Record) sourceSums {
	sums := sourceSums{}
	for i, sum := range strings.Split(task.Get(record.Imported), ".") {
		if i < len(followed) {
			sums[followed[i]] = sum
		}
	}
	return sums
}

func (s sourceSums) String() string {
	sums := make([]string, len(followed))
	for i, f := range followed {
		sums[i] = s[f]
	}
	return strings.Join(sums, ".")
}

// followAll brings the tasks of an earlier import up to date.
func (l loader) followAll(records []*incoming) error {
	for _, rec := range records {
		if rec.stored == nil || rec.stored.IsAbsent() || rec.stored.Get(record.Imported) == rec.fingerprint {
			continue
		}
		if err := rec.draft().Check(); err != nil {
			rec.skipReason = err.Error()
			continue
		}

		l.follow(rec)
		if err := l.tx.Seal(); err != nil {
			return err
		}
	}
	return nil
}

func (l loader) follow(rec *incoming) {
	task := rec.stored
	sums := sumsOf(task)
	d := l.tx.Edit(task)
	for _, f := range followed {
		values := rec.valuesOf(f)
		sum := fieldSum(values...)
		if sum == sums[f] {
			continue
		}

		switch f {
		case record.Status:
			if !l.followStatus(d, values[0]) {
				continue
			}
		case record.StepsDone: // what was ticked here stays so
			isGone := func(step string) bool { return !slices.Contains(d.List(record.Steps), step) }
			d.Replace(f, slices.DeleteFunc(slices.Concat(task.List(f), values), isGone)...)
		case record.Tags: // and so does a tag that was never a label
			labels := task.Issue().Labels
			wasLabel := func(tag string) bool { return slices.Contains(labels, tag) }
			d.Replace(f, append(slices.DeleteFunc(task.List(f), wasLabel), values...)...)
			d.Set(record.Extra, rec.valueOf(record.Extra))
		default:
			d.Replace(f, values...)
		}
		sums[f] = sum
		rec.isUpdated = true
	}
	d.Set(record.Imported, sums.String())

	asksForOtherWork := d.Touches(record.Title) || d.Touches(record.Body)
	if asksForOtherWork && !rec.isFinished() && !d.Touches(record.Status) && !l.isIdle(task) {
		l.console.Warn("task %s has a new text, but is %s already; `belay task reopen %s` has it done again",
			task.Item(l.tx.Now), task.StatusAt(l.tx.Now), record.Short(task.ID))
	}
}

// followStatus closes or reopens a task, and reports whether it now agrees with its source. Work under way stays.
func (l loader) followStatus(d *record.Draft, wanted string) bool {
	task := d.Base
	isFinished := record.Task.Finished(task.Standing())
	switch {
	case isFinished == record.Task.Finished(wanted):
		return true
	case isFinished || l.isIdle(task) && (wanted == record.Dropped || !task.NeedsReview()):
		d.Set(record.Status, wanted)
		return true
	default:
		l.console.Warn("task %s is %s in its source, but stays %s here, since work on it has begun",
			task.Item(l.tx.Now), wanted, task.StatusAt(l.tx.Now))
		return false
	}
}

// isIdle reports whether a task is unfinished, and neither in someone's hands nor in review.
func (l loader) isIdle(task *record.Record) bool {
	return slices.Contains([]string{record.Open, record.Blocked, record.Deferred}, task.StatusAt(l.tx.Now))
}
