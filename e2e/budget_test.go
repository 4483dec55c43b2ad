package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

// withSpender has a recipe of one phase, and a harness that uses tokens by a script and then goes on for ever.
func (p project) withSpender(harness, script string) project {
	p.write("programs/"+harness, "#!/bin/sh\n"+script+"\nexec sleep 600\n")
	check(p.t, os.Chmod(p.path("programs/"+harness), 0o700))
	p.write(".belay/recipes/one.toml", `name = "one"
[[phase]]
name = "build"
task = "Build"
role = "implementer"
timeout = "90s"
done_when = { gate = true }`)
	p.configure("[[price]]\nmodel = '*'\ninput = 4\noutput = 1\n")
	p.commit()
	return p.with("PATH=" + bin + ":" + p.path("programs") + ":/usr/bin:/bin:/usr/sbin")
}

func TestTheTokensOfAKilledEngineCount(t *testing.T) {
	t.Parallel()
	p := newProject(t).withSpender("claude",
		`echo '{"type": "assistant", "message": {"id": "a", "usage": {"cache_creation_input_tokens": 600}}}'`)

	engine, killed := p.background("mission", "run", "one", "Greet", "--to", "claude", "--max-tokens", "1000")
	eventually(t, "its tokens were counted", func() bool {
		tallies, _ := filepath.Glob(p.path(".git/belay/runs/*/tally.json")) // the pattern is valid
		return len(tallies) > 0
	})
	check(t, engine.Process.Signal(syscall.SIGKILL))
	killed()

	id := p.ok("mission", "list").Data.Items[0].ID
	m := dataOf[mission.Mission](t, p.want(1, p.run("mission", "resume", id)))
	if m.Spent.Usage.Input != 1200 || m.Spent.Cost.String() != "0.006" {
		t.Errorf("it has spent %s, and ended so: %s", m.Spent, m.Reason)
	}
}

func TestSystemTokensCountAsTheyAreUsedInAnImage(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"container", "vm"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p := newProject(t).withSpender("codex", `mkdir -p $HOME/.codex/sessions/1/2/3
echo '{"type": "thread.started", "thread_id": "id"}'
echo '{"type": "token_usage_record", "payload": {"thread_token_usage": {"input_tokens": 2000}}}' \
	> $HOME/.codex/sessions/1/2/3/rollout-time-id.jsonl`)
			p = p.withIsolation(runner, p.path("programs/codex"))

			r := p.run("mission", "run", "one", "Greet", "--to", "codex", "--runner", runner, "--max-tokens", "1000")
			m := dataOf[mission.Mission](t, p.want(1, r))
			p.says(m.Reason, "it has used 2000 tokens")
		})
	}
}
