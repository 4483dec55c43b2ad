package projects

import (
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// standIns is what there is to do about a project's stand-ins.
type standIns struct {
	awaited map[string][]string // the ids of those that unfinished tasks come after, by their home
	adopted []string            // the homes that an adoption has made one with this project
}

func readStandIns(ctx context.Context, ws *workspace.Workspace) (standIns, error) {
	var found standIns
	err := ws.View(ctx, func(tx *store.Tx) error {
		homes, err := homesOfStandIns(tx)
		if err != nil {
			return err
		}
		if len(homes) == 0 {
			return nil
		}

		found.awaited, err = awaitedByHome(tx)
		if err != nil {
			return err
		}
		for _, home := range homes {
			isAdopted, err := tx.IsKin(home)
			if err != nil {
				return err
			}
			if isAdopted {
				found.adopted = append(found.adopted, home)
				delete(found.awaited, home)
			}
		}
		return nil
	})
	return found, err
}

// Refresh brings up to date the stand-ins that tasks wait for, so that a task becomes ready once its prerequisites
// have ended in other projects. It never fails the call: it returns why some projects could not be asked, for a caller
// whose answer depends on them.
func Refresh(ctx context.Context, ws *workspace.Workspace) []error {
	found, err := readStandIns(ctx, ws)
	if err != nil {
		return nil // the action itself will meet a store that cannot be read
	}

	for _, home := range found.adopted {
		if err := dissolveStandIns(ctx, ws, home); err != nil {
			ws.Warn("some records of an adopted project still read as elsewhere: %v", err)
		}
	}

	var unasked []error
	for _, home := range slices.Sorted(maps.Keys(found.awaited)) {
		if err := refreshFrom(ctx, ws, home, found.awaited[home]); err != nil {
			unasked = append(unasked, err)
		}
	}
	return unasked
}

// upkeep returns the terms for a write that is no part of the caller's action. No rules apply to it, and it is no dry
// run. The name is what the log shows as its action.
func upkeep(caller workspace.Caller, name string) store.Writer {
	return store.Writer{Actor: caller.Actor, Action: name}
}

// dissolveStandIns makes an adopted project's stand-ins the records that they stood for, since the log has both.
func dissolveStandIns(ctx context.Context, ws *workspace.Workspace, home string) error {
	return ws.Store.Update(ctx, upkeep(ws.Caller, "reunite"), func(tx *store.Tx) error {
		records, err := tx.Records(standInsFrom(home))
		if err != nil {
			return err
		}

		for _, r := range records {
			d := tx.Edit(r)
			d.Set(record.Home, "")
			d.Set(record.Ended, "")
			if titles := ownTitles(r); len(titles) == 1 {
				d.Set(record.Title, titles[0].Value)
			}
		}
		return nil
	})
}

// ownTitles leaves out the title that a stand-in was made with, which the record may have changed since.
func ownTitles(r *record.Record) []oplog.Head {
	homes := r.Heads(record.Home.Name)
	return slices.DeleteFunc(r.Heads(record.Title.Name), func(title oplog.Head) bool {
		return slices.ContainsFunc(homes, func(home oplog.Head) bool { return home.Op == title.Op })
	})
}

// refreshFrom updates some stand-ins from their home. It takes the write lock only if one is out of date.
func refreshFrom(ctx context.Context, ws *workspace.Workspace, home string, ids []string) error {
	originals, err := loadFrom(ctx, ws, home, ids)
	if err != nil {
		return err
	}
	changed, err := changedOriginals(ctx, ws, originals)
	if err != nil {
		return err
	}
	if len(changed) == 0 {
		return nil
	}

	return ws.Store.Update(ctx, upkeep(ws.Caller, "wake"), func(tx *store.Tx) error {
		for _, original := range changed {
			if err := updateStandIn(tx, original, home, ws.ProjectID()); err != nil {
				return err
			}
		}
		return nil
	})
}

// changedOriginals returns those of another project's records whose stand-ins here are out of date.
func changedOriginals(
	ctx context.Context, ws *workspace.Workspace, originals []*record.Record,
) ([]*record.Record, error) {
	var changed []*record.Record
	err := ws.View(ctx, func(tx *store.Tx) error {
		for _, original := range originals {
			standIn, err := tx.Load(original.ID)
			if err != nil {
				return err
			}
			if standIn.Get(record.Ended) != endedValue(original) || hasMovedOn(original, ws.ProjectID()) {
				changed = append(changed, original)
			}
		}
		return nil
	})
	return changed, err
}

// hasMovedOn reports whether another project's record has moved from there to a third project.
func hasMovedOn(original *record.Record, thisProject string) bool {
	home := original.Get(record.Home)
	return home != "" && home != thisProject
}

// updateStandIn copies what has become of a record in its home, and tells the authors of the tasks that this makes
// ready.
func updateStandIn(tx *store.Tx, original *record.Record, home, thisProject string) error {
	standIn, err := tx.Load(original.ID)
	if err != nil {
		return err
	}
	if standIn.Get(record.Home) != home { // another process has changed it meanwhile
		return nil
	}

	d := tx.Edit(standIn)
	if hasMovedOn(original, thisProject) {
		d.Set(record.Home, original.Get(record.Home))
	}
	d.Set(record.Ended, endedValue(original))
	if err := tx.Seal(); err != nil {
		return err
	}

	if !d.Touches(record.Ended) {
		return nil
	}
	return notifyUnblocked(tx, original.ID)
}

func notifyUnblocked(tx *store.Tx, ended string) error {
	const notice = "task %s is ready, since task %s has ended in another project"

	tasks, err := tx.Records(unblockedAfter(tx, ended))
	if err != nil {
		return err
	}
	for _, task := range tasks {
		author := task.First.Actor.ID
		if err := agent.Notify(tx, author, notice, record.Short(task.ID), record.Short(ended)); err != nil {
			return err
		}
	}
	return nil
}
