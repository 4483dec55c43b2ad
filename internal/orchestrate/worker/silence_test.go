package worker

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

func TestWhatIsASignOfLife(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no worker counts as silent there")
	}

	const repeatedly = "for i in 1 2 3 4 5 6; do sleep 0.3; "
	for _, tt := range []struct {
		name, script string
		wantSilent   bool
	}{
		{"nothing", "echo once; sleep 60", true},
		{"output", repeatedly + "echo . >&2; done", false},
		{"files", "mkdir deep; " + repeatedly + "echo . >> deep/file; done", false},
		{"calls", repeatedly + `touch "$HEARD"; done`, false},
		{"a busy child", "env -i /bin/sh -c 'while :; do :; done' & sleep 1.8", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			kept := statedir.Run(t.TempDir())
			if err := os.WriteFile(kept.Worker(), nil, 0o600); err != nil {
				t.Fatal(err)
			}

			w := Worker{Worker: config.Worker{Command: []string{"sh", "-c", tt.script}}}
			out := w.Run(t.Context(), Job{
				ID:      store.NewID(),
				Dir:     t.TempDir(),
				Runner:  runner.New(runner.Local, config.Runners{}, ""),
				Env:     []string{"HEARD=" + kept.Worker()},
				Timeout: time.Minute,
				Silence: time.Second,
				Kept:    kept,
				Started: func(int) {},
				Enough:  func(harness.Report) bool { return false },
			})
			if out.WasSilent != tt.wantSilent || (out.Fault != "") != tt.wantSilent {
				t.Errorf("it was silent: %t; its fault: %s", out.WasSilent, out.Fault)
			}
		})
	}
}
