package doctor

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestCheckConfig(t *testing.T) {
	const storesOwn = "the store's own"
	tests := []struct {
		name    string
		project string
		beside  string
		want    fault.Code
	}{
		{name: "it names the store's project", project: storesOwn},
		{name: "it names none", want: fault.NotInitialised},
		{name: "it names another", project: "other", want: fault.Conflict},
		{
			name:    "settings lie in a file that is not read",
			project: storesOwn,
			beside:  "config.yaml",
			want:    fault.Invalid,
		},
		{name: "another file lies beside it", project: storesOwn, beside: "notes.txt"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws := wstest.New(t)
			ws.Config = config.Config{Project: tt.project}
			if tt.project == storesOwn {
				ws.Config.Project = ws.Store.Project
			}
			if tt.beside != "" {
				wstest.WriteFile(t, ws, ".belay/"+tt.beside, "")
			}

			err := ws.View(t.Context(), func(tx *store.Tx) error { return checkConfig(ws, tx) })

			var got fault.Code
			if err != nil {
				got = fault.From(err).Code
			}
			if got != tt.want {
				t.Errorf("got %v, want the code %q", err, tt.want)
			}
		})
	}
}

func TestOnlyAFailedCheckFailsAStrictRun(t *testing.T) {
	var r report
	r.add("git", "git version 2", nil)
	r.addDoubt("checks", "one matches no file.", "")
	r.add("log", "", fault.New(fault.Damaged, "it is torn"))

	got := r.failures()
	if len(got) != 1 || got[0].Path != "log" || got[0].Message != "it is torn." {
		t.Errorf("got the failures %v", got)
	}
}
