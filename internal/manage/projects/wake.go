package projects

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// awaited returns the stand-ins that unfinished tasks come after, by their home.
// It also returns the homes that an adoption has made one with this project.
func awaited(ctx context.Context, ws *workspace.Workspace) (byHome map[string][]string, joined []string, err error) {
	byHome = map[string][]string{}
	var home, id string
	err = ws.View(ctx, func(tx *store.Tx) error {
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

// Refresh wakes the tasks whose prerequisites have ended in other projects. It never fails the call: it returns why some
// projects could not be asked, for a caller whose answer depends on them.
func Refresh(ctx context.Context, ws *workspace.Workspace) (unasked []error) {
	byHome, joined, _ := awaited(ctx, ws) // the action itself meets a store that cannot be read
	for _, home := range joined {
		if err := reunite(ctx, ws, home); err != nil {
			ws.Warn("some records of an adopted project still read as elsewhere: %v", err)
		}
	}
	for _, home := range slices.Sorted(maps.Keys(byHome)) {
		if err := refresh(ctx, ws, home, byHome[home]); err != nil {
			unasked = append(unasked, err)
		}
	}
	return unasked
}

// reunite makes stand-ins the records that they stood for, since the log now has both.
func reunite(ctx context.Context, ws *workspace.Workspace, home string) error {
	return ws.Store.Update(ctx, store.Writer{Actor: ws.Caller.Actor, Action: "reunite"}, func(tx *store.Tx) error {
		records, err := tx.Records(store.Labelled(store.LabelHome, home))
		for _, r := range records {
			tx.Edit(r).Set(record.Home, "")
			tx.Edit(r).Set(record.Ended, "")
		}
		return err
	})
}

func refresh(ctx context.Context, ws *workspace.Workspace, home string, ids []string) error {
	theirs, err := follow(ctx, ws, home, ids)
	if err != nil {
		return err
	}
	var outdated []*record.Record
	err = ws.View(ctx, func(tx *store.Tx) error {
		for _, r := range theirs {
			mine, err := tx.Load(r.ID)
			if err != nil {
				return err
			}
			if moved := r.Get(record.Home); mine.Get(record.Ended) != ending(r) || moved != "" && moved != ws.ProjectID() {
				outdated = append(outdated, r)
			}
		}
		return nil
	})
	if len(outdated) == 0 {
		return err
	}
	return ws.Store.Update(ctx, store.Writer{Actor: ws.Caller.Actor, Action: "wake"}, func(tx *store.Tx) (err error) {
		for _, r := range outdated {
			err = cmp.Or(err, wake(ws, tx, r, home))
		}
		return err
	})
}

// wake brings a stand-in up to date, and tells the authors of the tasks that this makes ready.
func wake(ws *workspace.Workspace, tx *store.Tx, theirs *record.Record, home string) error {
	mine, err := tx.Load(theirs.ID)
	if err != nil || mine.Get(record.Home) != home {
		return err
	}
	d := tx.Edit(mine)
	if moved := theirs.Get(record.Home); moved != "" && moved != ws.ProjectID() {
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
func Watch(ctx context.Context, ws *workspace.Workspace) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var all sync.WaitGroup
	byHome, _, _ := awaited(ctx, ws) // the caller's own wait meets a store that cannot be read
	for home, ids := range byHome {
		own := action.Shim(ctx, ws).Copy(ctx)
		all.Go(func() {
			for watch(own.Ctx, own.Workspace, home, ids); ctx.Err() == nil; watch(own.Ctx, own.Workspace, home, ids) {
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
func watch(ctx context.Context, ws *workspace.Workspace, home string, ids []string) {
	l, err := ws.FindLink(ctx, home)
	if err != nil {
		return
	}
	_ = action.Shim(ctx, ws).VisitCall(l, func(other *action.Call) (err error) {
		for seq := int64(0); err == nil; err = other.Store.Await(ctx, seq) {
			err := other.View(other.Ctx, func(tx *store.Tx) (err error) {
				seq, err = tx.Seq()
				return err
			})
			if err := cmp.Or(err, refresh(ctx, ws, home, ids)); err != nil {
				return err
			}
		}
		return err
	})
}
