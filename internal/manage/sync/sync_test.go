package sync

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func addTask(t *testing.T, ws *workspace.Workspace, title string) string {
	t.Helper()
	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		draft := tx.Create(record.Task)
		draft.Set(record.Title, title)
		id = draft.Base.ID
		return nil
	})
	return id
}

func TestOnlyAKnownProjectIsAdopted(t *testing.T) {
	ws := wstest.New(t)
	configured := store.NewID()
	ws.DryRun = true

	tests := []struct {
		name, config, given, want string
	}{
		{name: "none is known"},
		{name: "the config names one", config: configured, want: configured},
		{name: "that one by its id", config: configured, given: configured, want: configured},
		{name: "an unknown id", config: configured, given: store.NewID()},
		{name: "itself", given: ws.Store.Project, want: ws.Store.Project},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws.Config.Project = tt.config
			out, err := adoptOther(t.Context(), ws, tt.given)
			if out.Adopted != tt.want || fault.Is(err, fault.NotFound) != (tt.want == "") {
				t.Errorf("got %q, %v; want %q", out.Adopted, err, tt.want)
			}
		})
	}
}

func TestTheFeedGoesOnFromItsCursor(t *testing.T) {
	ws := wstest.New(t)
	for _, title := range []string{"a", "b", "c"} {
		addTask(t, ws, title)
	}

	var f feed
	for _, want := range [][]string{{"a", "b"}, {"c"}, nil, nil} {
		if err := f.read(t.Context(), ws.Store, action.Paging{Limit: 2}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, item := range f.Items {
			got = append(got, item.Title)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnOutdatedBackupFailsItsProof(t *testing.T) {
	ws := wstest.New(t)
	addTask(t, ws, "saved")
	var backup bytes.Buffer
	wstest.View(t, ws, func(tx *store.Tx) error {
		_, err := exchange.WriteBackup(ws.Console, tx, ws.Store.Project, &backup)
		return err
	})
	wstest.WriteFile(t, ws, "backup", backup.String())

	if _, err := ProveBackup(t.Context(), ws, "backup"); err != nil {
		t.Errorf("a current backup: %v", err)
	}

	addTask(t, ws, "not saved")
	_, err := ProveBackup(t.Context(), ws, "backup")
	if !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "lacks 1 op") {
		t.Errorf("an outdated backup: %v", err)
	}
}

func TestPurgeQueue(t *testing.T) {
	tests := []struct {
		name, secret, queued, want string
	}{
		{name: "plain", secret: "hunter22", queued: `["a hunter22"]`, want: `["a ` + oplog.Erased + `"]`},
		{name: "escaped in JSON", secret: `hunter"22`, queued: `["hunter\"22"]`, want: `["` + oplog.Erased + `"]`},
		{name: "a whole record is purged", queued: `["a"]`, want: `["a"]`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			name := filepath.Join(t.TempDir(), "write.json")
			if err := os.WriteFile(name, []byte(tt.queued), 0o600); err != nil {
				t.Fatal(err)
			}

			if err := purgeQueue(filepath.Dir(name), tt.secret); err != nil {
				t.Fatal(err)
			}
			if got, _ := os.ReadFile(name); string(got) != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}
