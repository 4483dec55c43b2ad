package exchange

import (
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/checklist"
)

// The share of their words that two titles must have in common for one to be the other, reworded. A mistake about a
// task that was worked on would pass new work off as done, so that takes more.
const (
	alikeIfIdle   = 0.5
	alikeIfWorked = 0.85
)

// maxComparisons bounds the search for reworded titles, which compares each new one with each that is gone.
const maxComparisons = 250_000

// match gives each item of a plan an id: that of its task from an earlier import, or a new one. It returns the tasks
// whose items are gone.
func (w planWriter) match(records []*incoming, lanes []*record.Record) (gone []*record.Record) {
	isUsed := map[string]bool{}
	for _, t := range lanes {
		isUsed[t.ID] = true
		if t.Get(record.Imported) != "" { // a person may have added others
			gone = append(gone, t)
		}
	}

	// Items with one title differ by their text or their section, so those are compared first.
	gone = matchBy(records, gone,
		func(rec *incoming) string { return titleKey(rec) + fieldSum(rec.valuesOf(record.Body)...) },
		func(t *record.Record) string { return checklist.Key(t.Get(record.Title)) + sumsOf(t)[record.Body] })
	gone = matchBy(records, gone,
		func(rec *incoming) string { return fieldSum(rec.valuesOf(record.Title)...) },
		func(t *record.Record) string { return sumsOf(t)[record.Title] })
	gone = matchBy(records, gone, titleKey, func(t *record.Record) string { return checklist.Key(t.Get(record.Title)) })

	unmatched := slices.DeleteFunc(slices.Clone(records), func(rec *incoming) bool { return rec.id != "" })
	if len(unmatched)*len(gone) <= maxComparisons {
		gone = w.matchReworded(unmatched, gone)
	}

	repeats := map[string]int{}
	for _, rec := range unmatched {
		key := titleKey(rec)
		for rec.id == "" {
			repeats[key]++
			if id := shortSum(w.sequence, key, strconv.Itoa(repeats[key])); !isUsed[id] {
				rec.id = id
			}
		}
	}
	return gone
}

func titleKey(rec *incoming) string { return checklist.Key(rec.valueOf(record.Title)) }

// matchBy pairs items and tasks that have the same key, in their order, and returns the tasks that are left.
func matchBy(
	records []*incoming, tasks []*record.Record, ofItem func(*incoming) string, ofTask func(*record.Record) string,
) []*record.Record {
	byKey := map[string][]string{}
	for _, t := range tasks {
		key := ofTask(t)
		byKey[key] = append(byKey[key], t.ID)
	}

	isMatched := map[string]bool{}
	for _, rec := range records {
		key := ofItem(rec)
		if rec.id == "" && len(byKey[key]) > 0 {
			rec.id = byKey[key][0]
			byKey[key] = byKey[key][1:]
			isMatched[rec.id] = true
		}
	}
	return slices.DeleteFunc(tasks, func(t *record.Record) bool { return isMatched[t.ID] })
}

// matchReworded gives each item the task that is most like it, if one is enough so, and returns those that are left.
func (w planWriter) matchReworded(records []*incoming, tasks []*record.Record) []*record.Record {
	for _, rec := range records {
		best := -1
		bestScore := 0.0
		for i, t := range tasks {
			if score := w.likeness(rec, t); score > bestScore {
				best = i
				bestScore = score
			}
		}
		if best >= 0 {
			rec.id = tasks[best].ID
			tasks = slices.Delete(tasks, best, best+1)
		}
	}
	return tasks
}

// likeness says how much an item is like a task, or returns 0 if it is not enough.
func (w planWriter) likeness(rec *incoming, t *record.Record) float64 {
	if t.Standing() == record.Dropped {
		return 0
	}
	score := sharedWords(titleKey(rec), checklist.Key(t.Get(record.Title)))

	needed := alikeIfWorked
	if w.isIdle(t) || rec.isFinished() && t.Standing() == record.Done {
		needed = alikeIfIdle
		if rec.hasOwnText && fieldSum(rec.valuesOf(record.Body)...) == sumsOf(t)[record.Body] {
			score++
		}
	}
	// Nor may a ticked item close a task that is only somewhat like it.
	if score < needed || rec.isFinished() && w.isIdle(t) && score < alikeIfWorked {
		return 0
	}
	return score
}

// sharedWords returns the share of two titles' words that the other has too.
func sharedWords(a, b string) float64 {
	ours := strings.Fields(a)
	theirs := strings.Fields(b)
	total := len(ours) + len(theirs)

	shared := 0
	for _, word := range ours {
		if i := slices.Index(theirs, word); i >= 0 {
			theirs = slices.Delete(theirs, i, i+1)
			shared += 2
		}
	}
	return float64(shared) / float64(max(total, 1))
}
