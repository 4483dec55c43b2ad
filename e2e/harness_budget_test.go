//go:build harness

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

func TestHarnessesAreStoppedAtTheBudget(t *testing.T) {
	for _, d := range []*driver{&claudeCode, &codexCLI, &geminiCLI, &openCode} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write(".belay/recipes/one.toml", `name = 'one'
[[phase]]
name = 'build'
task = 'Build'
role = 'implementer'
timeout = '2m'
done_when = { gate = true }`)
			p.commit()
			p, _ = d.scripted(p, d.shell("true"), d.shell("sleep 100"), d.shell("sleep 100"))

			r := p.run("mission", "run", "one", "Greet", "--to", d.name, "--max-tokens", "50")
			m := dataOf[mission.Mission](t, p.want(1, r))
			p.says(m.Reason, "tokens, and may use 50")
			if used := m.Spent.Usage.Input; used < 100 || used > 200 {
				t.Errorf("it was stopped after %d tokens of input, at 100 for each call", used)
			}
		})
	}
}

func TestHarnessCodexSubagentsTokensCount(t *testing.T) {
	t.Parallel()
	collaborate := func(tool string, input args) move {
		const call = `{"type":"function_call","call_id":%[1]q,"namespace":"collaboration","name":%[1]q,"arguments":%s}`
		return move{item: fmt.Sprintf(call, tool, quoted(input))}
	}
	waitOrHelp := move{decide: func(request string) move {
		if strings.Contains(request, "parent_thread_id") {
			return move{}
		}
		return collaborate("wait_agent", args{"timeout_ms": 60000})
	}}

	p := newProject(t)
	p.commit()
	task := p.ok("task", "add", "Write a greeting").Data.ID
	p, model := codexCLI.scripted(p,
		codexCLI.shell("echo hello > hello.txt"),
		collaborate("spawn_agent", args{"task_name": "help", "message": "Help"}),
		waitOrHelp,
		waitOrHelp,
	)

	r := p.ok("dispatch", "run", task, "--to", "codex", "--timeout", "2m")
	if len(model.requests) != 5 {
		t.Fatalf("the model was called %d times", len(model.requests))
	}
	p.says(r.whole, `"input_tokens":500`)
}

func TestHarnessCopilotTellsOfItsLimit(t *testing.T) {
	for code, status := range map[string]int{
		"quota_exceeded":           http.StatusPaymentRequired,
		"user_weekly_rate_limited": http.StatusTooManyRequests,
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.configure("[dispatch]\nlimit_wait = '1s'\n")
			p.commit()
			task := p.ok("task", "add", "Write a greeting").Data.ID
			refusal := move{status: status, refusal: `{"error":{"message":"Not now","code":"` + code + `"}}`}
			p, _ = copilotCLI.scripted(p, slices.Repeat([]move{refusal}, 20)...)

			r := p.run("dispatch", "run", task, "--to", "copilot", "--timeout", "70s")
			p.says(r.whole, "has reached its usage limit")
		})
	}
}
