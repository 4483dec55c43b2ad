package projects

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// awaited returns the stand-ins that unfinished tasks come after, by their home.
// It also returns the homes that an adoption has made one with this project.
func awaited(c *action.Call) (byHome map[string][]string, joined []string, err error) {
	byHome = map[string][]string{}
	var home, id string
	err = c.View(func(tx *store.Tx) error {
		homes, err := store.Column[string](tx, "SELECT DISTINCT value FROM labels WHERE name = ?", store.LabelHome)
		for _, home := range homes {
			if isKin, _ := tx.IsKin(home); isKin { // a failure comes again below
				joined = append(joined, home)
			}
		}
		if len(homes) == 0 {
			return err
		}
		return tx.Each(`SELECT value, r.id FROM labels CROSS JOIN records r WHERE name = ? AND r.num = labels.num AND EXISTS (SELECT 1 FROM links
			CROSS JOIN records w WHERE dst = r.id AND type = 'after' AND w.id = src AND w.status NOT IN ('done', 'dropped'))`,
			[]any{store.LabelHome}, []any{&home, &id}, func() error {
				byHome[home] = append(byHome[home], id)
				return nil
			})
	})
	for _, home := range joined {
		delete(byHome, home)
	}
	return byHome, joined, err
}

// Refresh wakes the tasks whose prerequisites have ended in other projects. It never fails the call.
func Refresh(c *action.Call) {
	byHome, joined, _ := awaited(c) // the action itself meets a store that cannot be read
	for _, home := range joined {
		if err := reunite(c, home); err != nil {
			c.Warn("some records of an adopted project still read as elsewhere: %v", err)
		}
	}
	for _, home := range slices.Sorted(maps.Keys(byHome)) {
		if err := refresh(c, home, byHome[home]); err != nil && (c.Action == "task.ready" || c.Action == "task.next") {
			c.Warn("some tasks wait on a project that could not be asked: %v. %s", err, fault.From(err).Hint)
		}
	}
}

// reunite makes stand-ins the records that they stood for, since the log now has both.
func reunite(c *action.Call, home string) error {
	return c.Store.Update(c.Ctx, store.Writer{Actor: c.Caller.Actor, Action: "reunite"}, func(tx *store.Tx) error {
		records, err := tx.Records(store.Labelled(store.LabelHome, home))
		for _, r := range records {
			tx.Edit(r).Set(record.Home, "")
			tx.Edit(r).Set(record.Ended, "")
		}
		return err
	})
}

func refresh(c *action.Call, home string, ids []string) error {
	theirs, err := follow(c, home, ids)
	if err != nil {
		return err
	}
	var outdated []*record.Record
	err = c.View(func(tx *store.Tx) error {
		for _, r := range theirs {
			mine, err := tx.Load(r.ID)
			if err != nil {
				return err
			}
			if moved := r.Get(record.Home); mine.Get(record.Ended) != ending(r) || moved != "" && moved != c.ProjectID() {
				outdated = append(outdated, r)
			}
		}
		return nil
	})
	if len(outdated) == 0 {
		return err
	}
	return c.Store.Update(c.Ctx, store.Writer{Actor: c.Caller.Actor, Action: "wake"}, func(tx *store.Tx) (err error) {
		for _, r := range outdated {
			err = cmp.Or(err, wake(c, tx, r, home))
		}
		return err
	})
}

// wake brings a stand-in up to date, and tells the authors of the tasks that this makes ready.
func wake(c *action.Call, tx *store.Tx, theirs *record.Record, home string) error {
	mine, err := tx.Load(theirs.ID)
	if err != nil || mine.Get(record.Home) != home {
		return err
	}
	d := tx.Edit(mine)
	if moved := theirs.Get(record.Home); moved != "" && moved != c.ProjectID() {
		d.Set(record.Home, moved)
	}
	d.Set(record.Ended, ending(theirs))
	if err := tx.Seal(); err != nil || !d.Touches(record.Ended) {
		return err
	}
	ready, err := tx.Records(store.Linking(mine.ID, record.After).And("queue IS NOT NULL"))
	for _, task := range ready {
		err = cmp.Or(err, agent.Notify(tx, task.First.Actor.ID, "task %s is ready, since task %s has ended in another project", record.Short(task.ID), record.Short(theirs.ID)))
	}
	return err
}

// Watch refreshes stand-ins as their projects change, until stop is called.
func Watch(ctx context.Context, c *action.Call) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var all sync.WaitGroup
	byHome, _, _ := awaited(c) // the caller's own wait meets a store that cannot be read
	for home, ids := range byHome {
		own := c.Copy(ctx)
		all.Go(func() {
			for watch(own, home, ids); ctx.Err() == nil; watch(own, home, ids) {
				select {
				case <-ctx.Done():
				case <-time.After(time.Second): // it may come back within reach
				}
			}
		})
	}
	return func() {
		cancel()
		all.Wait()
	}
}

// watch returns when the other project is out of reach, or the call ends.
func watch(c *action.Call, home string, ids []string) {
	l, err := Find(c, home)
	if err != nil {
		return
	}
	_ = c.Visit(l, func(other *action.Call) (err error) {
		for seq := int64(0); err == nil; err = other.Store.Await(c.Ctx, seq) {
			err := other.View(func(tx *store.Tx) (err error) {
				seq, err = tx.Seq()
				return err
			})
			if err := cmp.Or(err, refresh(c, home, ids)); err != nil {
				return err
			}
		}
		return err
	})
}
