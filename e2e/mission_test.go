package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

// scriptPhase is a phase that runs a shell script, and is done once NAME.txt exists.
type scriptPhase struct {
	name, script string
	more         string // further lines of TOML
}

// recipe adds a trusted one whose phases, in order unless they say otherwise, each run a script.
func (p project) recipe(name string, phases ...scriptPhase) {
	const format = `[[phase]]
name = %[1]q
task = "Do it"
command = ["sh", "-ec", %[2]q]
done_when = { command = ["test", "-f", "%[1]s.txt"] }
%[3]s
`
	source := fmt.Sprintf("name = %q\n", name)
	for _, phase := range phases {
		source += fmt.Sprintf(format, phase.name, phase.script, phase.more)
	}

	p.write(".belay/recipes/"+name+".toml", source)
	p.ok("trust", "--yes")
}

func TestAMissionSurvivesTheDeathOfItsEngine(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.recipe("three",
		scriptPhase{name: "a", script: "echo a >> $HOME/ran; touch a.txt"},
		scriptPhase{
			name: "b",
			script: "echo b$BELAY_ATTEMPT >> $HOME/ran; if test $BELAY_ATTEMPT = 1; then touch half; " +
				"sleep 600 & echo $! > $HOME/hung; wait; fi; mv half b.txt",
			more: "after = [\"a\"]\n[[phase]]\nname = \"beside\"\ntask = \"Nothing\"\n" +
				"after = [\"a\"]\ndone_when = { command = [\"true\"] }",
		},
		scriptPhase{name: "c", script: "echo c >> $HOME/ran; cat a.txt b.txt > c.txt", more: `after = ["b"]`},
	)
	p.commit()
	engine, killed := p.background("mission", "run", "three")
	orphan := p.pid("hung")
	id := p.ok("mission", "list").Data.Items[0].ID
	p.want(4, p.run("mission", "resume", id))
	check(t, engine.Process.Signal(syscall.SIGKILL))
	killed()
	if !strings.Contains(strings.Join(p.ok("mission", "show", id).Warnings, ""), "lost its engine") {
		t.Error("nothing says that its engine has gone")
	}

	r := p.ok("mission", "resume", id)
	if r.Data.Status != "completed" || p.inHome("ran") != "a\nb1\nb2\nc\n" || isAlive(orphan) {
		t.Errorf("it is %s after %q, and its orphan lives: %v", r.Data.Status, p.inHome("ran"), isAlive(orphan))
	}
}

func TestSystemNoWorkIsRepeatedWhereverTheEngineDies(t *testing.T) {
	t.Parallel()
	needsSystem(t)
	p := newProject(t)
	work := "echo $BELAY_PHASE >> $HOME/ran$BELAY_MISSION; touch $BELAY_PHASE.txt"
	p.recipe("fork",
		scriptPhase{name: "a", script: work},
		scriptPhase{name: "b", script: work, more: "after = []"},
		scriptPhase{name: "c", script: "cat a.txt b.txt; " + work, more: `after = ["a", "b"]`},
	)
	p.commit()

	for _, point := range []string{
		"mission#1", "phase#1", "phase#2", "mission#2", "phase#3", "mission#4", "phase#5", "phase#6", "mission#5",
	} {
		p.want(-1, p.faulty("BELAY_KILL_AT="+point).run("mission", "run", "fork", "--parallel", "1"))
		id := p.ok("mission", "list").Data.Items[0].ID
		if r := p.ok("mission", "resume", id); r.Data.Status != "completed" || p.inHome("ran"+id) != "a\nb\nc\n" {
			t.Errorf("killed at %s, it is %s after %q", point, r.Data.Status, p.inHome("ran"+id))
		}
	}
}

func TestCancellingAMissionStopsItsAgent(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.recipe("slow", scriptPhase{name: "a", script: "echo kept > half; echo $$ > $HOME/hung; exec sleep 600"})
	p.commit()
	_, ended := p.background("mission", "run", "slow")
	agent := p.pid("hung")
	id := p.ok("mission", "list").Data.Items[0].ID
	p.want(4, p.as("eve").run("mission", "cancel", id))
	p.want(4, p.run("dispatch", "cancel", p.assignments()[0].ID))
	m := dataOf[mission.Mission](t, p.ok("mission", "cancel", id))
	r := p.want(1, ended())
	if r.Data.Status != "cancelled" || isAlive(agent) || p.git("show", m.Branch+":half") != "kept\n" {
		t.Errorf("its agent lives: %v; %s", isAlive(agent), r.raw)
	}
}

func TestAPhaseKeepsTheCopyWhoseWorkCannotBeCommitted(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]string{"nested": "git init --quiet vendored", "broken": "rm .git; exit 1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.recipe("fork",
				scriptPhase{name: "a", script: "echo precious > a.txt; " + mishap},
				scriptPhase{name: "b", script: "touch b.txt; exit 1", more: "after = []"},
			)
			p.commit()
			m := dataOf[mission.Mission](t, p.want(1, p.run("mission", "run", "fork")))
			p.keptOnly(m.Phases[0], "precious\n")
		})
	}
}

func TestAPhaseKeepsTheCopyThatHasAllItsWorkOutsideItsCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".gitignore", "*.log\n")
	p.recipe("fork",
		scriptPhase{name: "a", script: "git init --quiet vendored; echo precious > vendored/a.txt; exit 1"},
		scriptPhase{name: "b", script: "touch b.txt; echo precious > b.log", more: "after = []"},
	)
	p.commit()
	m := dataOf[mission.Mission](t, p.want(1, p.run("mission", "run", "fork")))

	p.says(m.Phases[0].Why, "kept in ")
	p.holds(".belay/worktrees/phase-"+m.Phases[0].ID[:8]+"/vendored/a.txt", "precious\n")
	p.says(m.Phases[1].Kept, "do not land: b.log")
	p.holds(".belay/worktrees/phase-"+m.Phases[1].ID[:8]+"/b.log", "precious\n")
}

// keptOnly checks that the one copy which is left has a phase's a.txt, and that the phase says where.
func (p project) keptOnly(phase mission.Phase, content string) {
	p.t.Helper()
	copies, err := filepath.Glob(p.path(".belay/worktrees/phase-*"))
	check(p.t, err)
	if len(copies) != 1 {
		p.t.Fatalf("the copies %v are left after: %s", copies, phase.Why)
	}
	p.says(phase.Why, "kept in "+copies[0])
	project{t: p.t, dir: copies[0]}.holds("a.txt", content)
}

func TestAWorkerKeepsTheCopyWhoseWorkCannotBePushed(t *testing.T) {
	t.Parallel()
	p := newProject(t, onServer(server.Get(t).URL))
	p.recipe("one", scriptPhase{name: "a", script: "echo precious > a.txt; mv $HOME/origin.git $HOME/away.git"})
	p.commit()
	p.git("clone", "--quiet", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", p.home+"/origin.git")
	worker, stopped := p.background("worker")
	m := dataOf[mission.Mission](t, p.want(1, p.run("mission", "run", "one", "--runner", "remote")))
	p.keptOnly(m.Phases[0], "precious\n")
	check(t, worker.Process.Signal(syscall.SIGTERM))
	p.says(stopped().whole, `"name":"a","status":"failed"`)
}

func TestADetachedMissionGoesOnAndSendsItsOutcome(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"flag", "tool"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			const work = "for i in $(seq 1200); do test -f $HOME/go && break; sleep 0.05; done; echo done > a.txt"
			p.recipe("one", scriptPhase{name: "a", script: work})
			p.commit()
			agent := p.serve()
			do := func(action string, input args) reply {
				return agent.ok("do", args{"action": action, "input": input})
			}
			inbox := func() string { return do("mail.inbox", args{}).whole }
			var started reply
			if how == "tool" {
				started = do("mission.run", args{"recipe": "one"})
			} else {
				started = p.ok("mission", "run", "one", "--detach")
				inbox = func() string { return p.ok("mail", "inbox").whole }
			}
			if r := do("mission.show", args{"id": started.Data.ID}); r.Data.Status != "running" || len(r.Warnings) > 0 {
				t.Errorf("just after its start: %v, %s", r.Warnings, r.raw)
			}

			p.write("../go", "")
			var mail string
			eventually(t, "its outcome has come", func() bool {
				mail = inbox()
				return strings.Contains(mail, "Your mission has stopped")
			})
			p.says(mail, "completed")

			m := dataOf[mission.Mission](t, p.ok("mission", "show", started.Data.ID))
			tree := project{t: t, dir: m.Worktree}
			tree.holds("a.txt", "done\n")
		})
	}
}

func TestDispatchLeavesARunningMissionsTaskAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.worker("script", "m", "touch intruded.txt")
	p.commit()
	m := dataOf[mission.Mission](t, p.ok("loop", "open", "ideate", "Think"))
	p.says(p.want(3, p.run("dispatch", "run", "--all", "--to", "script")).Error.Message, "held by mission "+m.ID[:8])
}
