package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

// An agent that adds a test, and has its tools judge that. The test leaves a mark if it can write beside the project.
const testWriter = `cat > /dev/null
echo 'echo "ran with [$ASKED/$PASSED]"; (echo ran >> "%s") 2> /dev/null; test ! -f broken' > test.sh
{ echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}'
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"change_seal","arguments":{"intent":"Test","paths":["test.sh"]}}}'
until grep -q '"id":2' /tmp/$BELAY_ASSIGNMENT; do sleep 0.1; done; } | belay mcp > /tmp/$BELAY_ASSIGNMENT
mv /tmp/$BELAY_ASSIGNMENT tools.txt`

// withTestWriter returns a project whose guard runs what its agent writes, and the mark that this leaves on the machine.
func (p project) withTestWriter() (project, string) {
	mark := filepath.Join(p.home, "mark")
	p.configure("[[check]]\nid = 'tests'\nkind = 'guard'\ncommand = ['sh', 'test.sh']\nenv = ['ASKED']\n")
	p.worker("writer", "m", fmt.Sprintf(testWriter, mark))
	p.write(".belay/teams/default.toml", "[[role]]\nname = 'implementer'\ntools = ['change_seal']\n")
	p.write(".belay/recipes/one.toml", `name = "one"
[[phase]]
name = "build"
task = "Build"
role = "implementer"
timeout = "90s"
done_when = { gate = true }`)
	p.ok("trust", "--yes")
	p.commit()
	return p.with("ASKED=asked", "PASSED=key"), mark
}

func TestSystemGuardsRunWhereTheWorkWasDone(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"local", "sandbox", "container", "vm"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			needsSystem(t)
			p := newProject(t)
			if runner != "local" {
				p = p.withIsolation(runner)
			}
			p, mark := p.withTestWriter()
			judged := func(when, said string) {
				t.Helper()
				if !strings.Contains(said, "ran with [asked/]") {
					t.Errorf("%s, the guard did not run with only its own variables: %s", when, said)
				}
				ranHere := os.Remove(mark) == nil
				if ranHere != (runner == "local") {
					t.Errorf("%s, whether the guard could write outside its copy was %t", when, ranHere)
				}
			}

			m := dataOf[mission.Mission](t, p.ok("mission", "run", "one", "Test", "--to", "writer", "--runner", runner))
			lane := p
			lane.dir = m.Worktree
			if runner != "vm" { // which has no tools that change files
				judged("in the mission", lane.read("tools.txt"))
			}

			lane.write("broken", "")
			judged("in the lane", p.want(5, lane.run("change", "seal", "broken", "--intent", "Break")).whole)
			check(t, os.Remove(filepath.Join(lane.dir, "broken")))

			p.as("reviewer").ok("task", "review", m.Task, "pass", "--note", "Read it")
			if runner != "local" {
				refused := p.want(3, p.with("PATH="+bin).run("dispatch", "land", "--accept"))
				if !strings.Contains(refused.whole, "the runner "+runner+" lacks") {
					t.Errorf("without its runner: %s", refused.whole)
				}
			}
			judged("at landing", p.ok("dispatch", "land", "--accept").whole)
		})
	}
}
