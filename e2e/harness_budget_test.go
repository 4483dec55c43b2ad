//go:build harness

package e2e

import (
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
