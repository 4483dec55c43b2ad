package recordcmd

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func newCall(t *testing.T) *action.Call {
	t.Helper()
	return &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
}

// addRecord writes a record as it is given, without curation, and returns its id.
func addRecord(t *testing.T, c *action.Call, kind *record.Kind, title string, others ...record.Value) string {
	t.Helper()
	var id string
	wstest.Update(t, c.Workspace, func(tx *store.Tx) error {
		d := tx.Create(kind)
		id = d.Base.ID
		d.Set(record.Title, title)
		return tx.Fill(d, others)
	})
	return id
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
