package task

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// WhyWaiting gives the first of a task's reasons to wait, in words that can follow "it". It returns "" if it has none.
func WhyWaiting(tx *store.Tx, id string, waits store.Waits) (string, error) {
	switch {
	case len(waits.Prerequisites) > 0:
		return describePrerequisites(tx, id, waits.Prerequisites)
	case waits.Epic.ID != "":
		return describeHold(tx, waits.Epic)
	case !waits.Until.IsZero():
		return "is put off until " + waits.Until.Local().Format(time.DateTime), nil
	case waits.HasParts:
		parts, _, err := tx.Count(store.UnfinishedParts(id))
		return "waits for " + text.Count(parts, "unfinished part"), err
	default:
		return "", nil
	}
}

// waitingFor is WhyWaiting apart from a task's parts, since whoever names a task may claim it to oversee them.
func waitingFor(tx *store.Tx, task *record.Record) (string, error) {
	if len(task.List(record.After)) == 0 && task.Get(record.Parent) == "" && task.Get(record.NotBefore) == "" {
		return "", nil
	}
	waits, err := tx.Waits(task.ID)
	if err != nil {
		return "", err
	}

	waits.HasParts = false
	return WhyWaiting(tx, task.ID, waits)
}

func describeHold(tx *store.Tx, hold store.Hold) (string, error) {
	items, err := tx.ItemsOf([]string{hold.ID})
	if err != nil {
		return "", err
	}
	epic := items[0]
	if len(hold.Prerequisites) == 0 {
		return fmt.Sprintf("is part of %s, which is %s", epic, epic.Status), nil
	}

	waits, err := describePrerequisites(tx, hold.ID, hold.Prerequisites)
	return fmt.Sprintf("is part of %s, which %s", epic, waits), err
}

func describePrerequisites(tx *store.Tx, id string, unfinished []string) (string, error) {
	// Local writes cannot make a cycle, but two clones can make one half each.
	cycle, err := tx.Cycle(id, record.After, unfinished)
	if err != nil {
		return "", err
	}
	if cycle != nil {
		return describeCycle(tx, cycle)
	}

	items, err := tx.ItemsOf(unfinished)
	if err != nil {
		return "", err
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = fmt.Sprintf("%s, %s", item, item.Status)
	}
	return "waits for " + text.Some(names, 5), nil
}

func describeCycle(tx *store.Tx, cycle []string) (string, error) {
	shown, err := tx.ShowCycle(cycle)
	if err != nil {
		return "", err
	}
	return "is blocked by the cycle " + shown, nil
}

// cyclesOf looks for cycles from the tasks that a query selects, and returns them by the ids of their members.
func cyclesOf(tx *store.Tx, q store.Query) (map[string][]string, error) {
	ids, err := tx.IDs(q)
	if err != nil {
		return nil, err
	}
	cycles, err := tx.Deadlocks(ids)
	if err != nil {
		return nil, err
	}

	byMember := map[string][]string{}
	for _, cycle := range cycles {
		for _, id := range cycle {
			byMember[id] = cycle
		}
	}
	return byMember, nil
}
