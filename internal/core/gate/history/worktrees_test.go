package history

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestOtherWorktreesHideNoChange(t *testing.T) {
	ws := wstest.New(t)
	sum := fsx.Sum(nil)
	write := func(worktree string, count int) {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			for range count {
				d := tx.Create(record.Change)
				d.Set(record.Title, "In "+worktree)
				d.Set(record.Method, string(Apply))
				d.Set(record.Digest, sum)
				d.SetJSON(record.Files, []record.File{{Path: "f", After: record.Image{SHA256: sum, Mode: "0644"}}})
				d.Set(record.Worktree, worktree)
				d.Set(record.Clone, ws.Clone)
			}
			return nil
		})
	}
	write(ws.Repo.Worktree, 1)
	write("lane", LookBack)

	wstest.View(t, ws, func(tx *store.Tx) error {
		past := NewReader(t.Context(), ws, tx)
		defer past.Close()

		last, err := past.LastChange("f")
		if last == nil {
			t.Error("this worktree's change was not found")
		}
		return err
	})
}
