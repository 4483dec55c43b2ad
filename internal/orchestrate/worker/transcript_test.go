package worker

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// endlessRunner prints one line, and goes on until it is stopped.
type endlessRunner struct {
	runner.Runner
	line string
}

func (r endlessRunner) Run(ctx context.Context, j runner.Job) (proc.Outcome, error) {
	fmt.Fprintln(j.Stdout, r.line)
	select {
	case <-ctx.Done():
		return proc.Outcome{}, ctx.Err()
	case <-time.After(j.Timeout):
		return proc.Outcome{TimedOut: true}, nil
	}
}

func TestARunIsStoppedAtItsBudget(t *testing.T) {
	for _, tt := range []struct {
		worker            config.Worker
		line, file, noted string
	}{
		{
			config.Worker{Harness: "claude"},
			`{"type": "assistant", "message": {"id": "a", "usage": {"input_tokens": 2000}}}`,
			"unused", "",
		},
		{
			config.Worker{Harness: "codex"},
			`{"type": "thread.started", "thread_id": "id"}`,
			".codex/sessions/2026/01/02/rollout-time-id.jsonl",
			`{"payload": {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 2000}}}}`,
		},
		{
			config.Worker{Harness: "gemini"},
			`{"type": "init", "session_id": "12345678-9"}`,
			".gemini/tmp/project/chats/session-time-12345678.jsonl",
			`{"id": "a", "tokens": {"input": 100, "total": 2000}}`,
		},
	} {
		t.Run(string(tt.worker.Harness), func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			if err := fsx.Save(filepath.Join(home, tt.file), []byte(tt.noted+"\n")); err != nil {
				t.Fatal(err)
			}

			out := Worker{Worker: tt.worker}.Run(t.Context(), Job{
				ID:      filepath.Base(filepath.Dir(home)),
				Dir:     t.TempDir(),
				Kept:    statedir.Run(t.TempDir()),
				Env:     []string{"HOME=" + home, "CODEX_HOME=", "GEMINI_CLI_HOME="},
				Runner:  endlessRunner{line: tt.line},
				Timeout: time.Minute,
				Enough:  func(r harness.Report) bool { return r.Usage.Tokens() > 1000 },
			})
			if out.Fault != "was stopped" || out.Usage.Tokens() != 2000 {
				t.Errorf("got %+v", out)
			}
		})
	}
}
