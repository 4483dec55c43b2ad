package sync

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestNothingIsIngestedAfterTheClaimsCouldNotBeRead(t *testing.T) {
	ws := wstest.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	ingested := false
	err := ws.Update(ctx, func(tx *store.Tx) error {
		cancel() // every query fails from here on
		return newClaimWatcher(ws).around(tx, func() error {
			ingested = true
			return nil
		})
	})

	if err == nil {
		t.Error("the failed read gave no error")
	}
	if ingested {
		t.Error("ops were ingested after the read had failed")
	}
}

func TestLossNotice(t *testing.T) {
	ws := wstest.New(t)
	heldBy := func(name string) func(*record.Draft) {
		return func(d *record.Draft) { d.Hold(wstest.Agent(name).Actor, time.Now(), time.Hour) }
	}
	edited := func(id string, edit func(*record.Draft)) *record.Record {
		var task *record.Record
		wstest.Update(t, ws, func(tx *store.Tx) (err error) {
			task, err = tx.Load(id)
			if err != nil {
				return err
			}
			edit(tx.Edit(task))
			if err := tx.Seal(); err != nil {
				return err
			}
			task, err = tx.Load(id)
			return err
		})
		return task
	}

	tests := []struct {
		name string
		edit func(*record.Draft)
		want string
	}{
		{name: "renamed", edit: func(d *record.Draft) { d.Set(record.Title, "Other") }},
		{name: "renewed", edit: heldBy("red")},
		{name: "taken", edit: heldBy("blue"), want: "blue claimed task"},
		{name: "released", edit: func(d *record.Draft) { d.Set(record.ClaimField, "") }, want: "it is now open"},
		{name: "finished", edit: func(d *record.Draft) { d.Set(record.Status, record.Done) }, want: "it is now done"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			id := addTask(t, ws, tt.name)
			before := edited(id, heldBy("red"))
			after := edited(id, tt.edit)

			notice, isLost := lossNotice(before, after, time.Now())
			if isLost != (tt.want != "") || !strings.Contains(notice, tt.want) {
				t.Errorf("got %q, %v; want %q", notice, isLost, tt.want)
			}
		})
	}
}
