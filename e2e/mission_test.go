package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
)

func dataOf[T any](t *testing.T, r reply) T {
	t.Helper()
	var envelope struct{ Data T }
	check(t, json.Unmarshal([]byte(r.whole), &envelope))
	return envelope.Data
}

type listOf[T any] struct{ Items []T }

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

func (p project) inHome(file string) string {
	data, _ := os.ReadFile(filepath.Join(p.home, file)) // a missing one is empty
	return string(data)
}

func TestShippedNamesResolveBothWays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var played, given, roles, skills []string
	teams, err := filepath.Glob("../internal/orchestrate/role/shipped/teams/*.toml")
	check(t, err)
	teamName := func(file string) string { return strings.TrimSuffix(filepath.Base(file), ".toml") }

	type recipe struct {
		Name  string
		Roles []string
	}

	for _, r := range dataOf[listOf[recipe]](t, p.ok("recipe", "list")).Items {
		for _, team := range teams {
			got := p.ok("recipe", "show", r.Name, "--team", teamName(team)).Data.Name
			if got != r.Name {
				t.Errorf("the recipe %s calls itself %s", r.Name, got)
			}
		}

		played = append(played, r.Roles...)
	}

	workers := p.ok("dispatch", "workers").whole
	for _, team := range teams {
		for _, role := range dataOf[listOf[role.Role]](t, p.ok("role", "list", teamName(team))).Items {
			roles = append(roles, role.Name)
			given = append(given, role.Skills...)
			if len(role.Skills) == 0 || role.Prompt == "" {
				t.Errorf("the role %s has no skill or no prompt", role.Name)
			} else if role.Harness != "" && !strings.Contains(workers, `"name":"`+role.Harness+`"`) {
				t.Errorf("the role %s has the unknown harness %s", role.Name, role.Harness)
			}
		}
	}

	for _, s := range dataOf[listOf[role.Skill]](t, p.ok("skill", "list")).Items {
		skills = append(skills, s.Name)
		if s.Evidence == "" {
			t.Errorf("nothing would show that %s was followed", s.Name)
		}
	}

	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	allUsed := slices.Equal(set(played), set(roles)) && slices.Equal(set(given), set(skills))
	if !allUsed || len(teams) < 2 || len(skills) == 0 {
		t.Errorf("recipes use %v of the roles %v, and roles use %v of the skills %v",
			set(played), set(roles), set(given), skills)
	}
}

func TestSystemEachShippedRecipeCanCompleteAndCanFail(t *testing.T) {
	t.Parallel()
	needsSystem(t)
	for _, r := range dataOf[listOf[struct{ Name string }]](t, newProject(t).ok("recipe", "list")).Items {
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.configure(`[mission]
test = ["test", "!", "-f", "bug"]
benchmark = ["sh", "-c", "echo $BELAY_PHASE >> $HOME/measured; echo took $(cat cost) ms"]
scan = ["sh", "-c", "echo >> $HOME/scanned; echo app.py:3 runs a query from its input; exit 1"]
`)
			p.worker("script", "m", `if grep -q '^Judge whether'; then echo "VERDICT: $VERDICT"; exit; fi
echo I have done it; if test $BELAY_PHASE = reproduce; then touch bug; elif test -z "$IDLE"; then rm -f bug; echo 90 > cost; fi`)
			p.write("cost", "100\n")
			p.commit()
			run := func(exit int, env ...string) mission.Mission {
				ran := p.with(env...).run("mission", "run", r.Name, "A goal", "--to", "script")
				return dataOf[mission.Mission](t, p.want(exit, ran))
			}
			if m := run(0, "VERDICT=pass"); m.Status != "completed" {
				t.Errorf("it ended as %s", m.Status)
			}
			if m := run(1, "VERDICT=reject"); m.Status != "failed" || !strings.Contains(m.Reason, "rejects it") {
				t.Errorf("against its judge, it ended as %s: %s", m.Status, m.Reason)
			}

			switch r.Name {
			case "implement", "debug", "benchmark":
				run(1, "VERDICT=pass", "IDLE=1")
			case "security":
				filed := p.ok("record", "find", "--kind", "task").whole
				if p.inHome("scanned") != "\n\n" || strings.Count(filed, "app.py:3") != 1 {
					t.Errorf("two missions scanned %d times, and filed %s", len(p.inHome("scanned")), filed)
				}
				p.write("package.json", `{"dependencies": {"left-pad": "^1"}}`)
				p.commit()
				if m := run(1, "VERDICT=pass"); !strings.Contains(m.Reason, "the scan is not whole") {
					t.Errorf("what could not be looked up gave: %s", m.Reason)
				}
			}

			measured := p.inHome("measured")
			if r.Name == "benchmark" && !strings.HasPrefix(measured, "baseline\noptimize\n") {
				t.Errorf("it measured in %q", measured)
			}
		})
	}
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
			do := func(action string, input args) reply { return agent.ok("do", args{"action": action, "input": input}) }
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

func TestOnlyTheRolesThatAMissionUsesCanRefuseIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".belay/teams/default.toml",
		"[[role]]\nname = 'hardener'\nskills = ['absent']\n[[role]]\nname = 'planer'\n")
	p.says(strings.Join(p.ok("mission", "draft", "ideate", "Think").Warnings, "\n"),
		`role hardener: there is no skill "absent"`, "did you mean planner")
	p.says(p.want(2, p.run("mission", "draft", "security", "Harden")).Error.Message,
		`role hardener: there is no skill "absent"`)
}

func TestARecipeTakesANumberInQuotes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("count.toml", `name = 'count'
[[phase]]
name = 'a'
task = '7'
on_fail = 'a'
cycles = '2'
done_when = { command = ['false'] }`)
	p.ok("trust", "--yes", "--recipe", "count.toml")
	p.commit()
	p.says(p.want(1, p.run("mission", "run", "count.toml")).Error.Message, "failed 2 times")
	p.write("count.toml", strings.Replace(p.read("count.toml"), "'2'", "'two'", 1))
	p.says(p.want(2, p.run("recipe", "show", "count.toml")).Error.Message, "cycles", "must be a whole number")
}

// needsSystem skips a test that is slow, or needs other people's large programs, unless `make test-system` runs it.
func needsSystem(t *testing.T, programs ...string) {
	t.Helper()
	if os.Getenv("BELAY_TEST_SYSTEM") == "" {
		t.Skip("make test-system runs it")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatal(err)
		}
	}
}

// withIsolation sets the runners up with BusyBox as their whole system.
func (p project) withIsolation(runner string) project {
	t := p.t
	programs := map[string]string{"sandbox": "bwrap", "container": "podman", "vm": "qemu-system-x86_64"}
	needsSystem(t, "busybox", "tar", programs[runner])

	root := filepath.Join(p.home, "root.tar")
	sh := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Env = p.home, p.env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}

	sh(`mkdir -p root/bin root/tmp .config/belay; cp "$(command -v busybox)" root/bin; for name in $(busybox --list); do test $name = busybox || ln -s busybox root/bin/$name; done; tar -C root -cf root.tar .
printf '[runner]\nnetwork = false\nenv = ["PASSED"]\n[runner.container]\nimage = "localhost/box"\n[runner.vm]\nmemory = 512\nroot = "` + root + `"\n' > .config/belay/config.toml
touch .config/belay/kvm-does-not-work`)
	if runner == "container" {
		state, err := os.MkdirTemp("", "pod") // Podman wants a short name
		check(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(state) })
		p = p.with(
			"CONTAINERS_CONF="+p.home+"/containers.conf",
			"CONTAINERS_STORAGE_CONF="+p.home+"/storage.conf",
			"PATH="+bin+":/usr/bin:/bin:/usr/sbin",
		)
		sh(`printf '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "` + state + `/tmp"\n' > containers.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "` + state + `/graph"\nrunroot = "` + state + `/run"\n' > storage.conf
podman import -q root.tar localhost/box`)
	}
	return p
}

// An agent that writes down all that it was given, and what its tools answer.
const witness = `cat > prompt.txt; cp $BELAY_SKILLS/test-first/SKILL.md skill.txt; echo "$PASSED/$WITHHELD" > env.txt; rm old.txt
{ echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}'
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
echo '{"jsonrpc":"2.0","id":2,"method":"tools/list"}'
echo '{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"search","arguments":{"query":"invoices"}}}'
echo '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"do","arguments":{"action":"task.list"}}}'
until test "$(grep -c '"id"' tools.txt)" = 4; do sleep 0.1; done; } | belay mcp > tools.txt`

// sawItsSkillsAndTools checks what the witness has left in a mission's worktree.
func sawItsSkillsAndTools(t *testing.T, m mission.Mission) {
	t.Helper()
	tree := project{t: t, dir: m.Worktree}
	skill, err := os.ReadFile("../internal/orchestrate/role/shipped/skills/test-first/SKILL.md")
	check(t, err)
	if tree.read("skill.txt") != string(skill) ||
		!strings.Contains(tree.read("prompt.txt"), "Never weaken or delete a test") {
		t.Errorf("its skill is not among its files and in its prompt:\n%s", tree.read("prompt.txt"))
	}

	tools := tree.read("tools.txt")
	if !strings.Contains(tools, `"name":"skill_propose"`) || !strings.Contains(tools, "Invoices are in cents") ||
		strings.Contains(tools, "change_apply") ||
		!strings.Contains(tools, "unknown tool") {
		t.Errorf("its tools are not its role's: %s", tools)
	}
	if _, err := os.Stat(filepath.Join(m.Worktree, "old.txt")); err == nil {
		t.Error("a file that it deleted is still there")
	}
}

func (p project) withWitness(more string) project {
	p.worker("witness", "m", witness+more)
	p.write(".belay/recipes/one.toml", `name = "one"
[[phase]]
name = "build"
task = "Build"
role = "implementer"
timeout = "90s"
done_when = { gate = true, command = ["test", "-s", "tools.txt"] }`)
	p.write("old.txt", "old\n")
	p.ok("trust", "--yes")
	p.ok("remember", "Invoices are in cents")
	p.commit()
	return p.with("PASSED=yes", "WITHHELD=secret")
}

func TestSystemEachRunnerDeliversSkillsAndTools(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"local", "sandbox", "container", "vm"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			p, escape := newProject(t), ""
			if runner != "local" {
				p = p.withIsolation(runner)
				outside := filepath.Join("/var/tmp", filepath.Base(filepath.Dir(p.home)))
				t.Cleanup(func() {
					if os.Remove(outside) == nil {
						t.Error("it wrote " + outside)
					}
				})
				const script = "\nfor f in %s %s/escaped %s/escaped ../escaped %[3]s/.git/config .git; " +
					"do (echo escaped >> $f) 2> /dev/null || true; done"
				escape = fmt.Sprintf(script, outside, p.home, p.dir)
			}

			p = p.withWitness(escape)
			ran := p.ok("mission", "run", "one", "Bill", "--to", "witness", "--runner", runner)
			m := dataOf[mission.Mission](t, ran)
			sawItsSkillsAndTools(t, m)
			tree := project{t: t, dir: m.Worktree}
			if env := tree.read("env.txt"); (env == "yes/\n") != (runner == "container" || runner == "vm") {
				t.Errorf("its variables were %q", env)
			}

			p.write(".belay/recipes/absent.toml", `name = 'absent'
[[phase]]
name = 'a'
task = 'Fail'
done_when = { command = ['./absent'], fails = true }`)
			p.ok("trust", "--yes")
			p.want(1, p.run("mission", "run", "absent", "--runner", runner))
			for _, file := range []string{
				"../escaped", "escaped", ".belay/worktrees/escaped", ".git/config",
				".belay/worktrees/" + filepath.Base(m.Worktree) + "/.git",
			} {
				if data, _ := os.ReadFile(filepath.Join(p.dir, file)); strings.Contains(string(data), "escaped") {
					t.Errorf("it wrote %s", file)
				}
			}
		})
	}
}

func TestSystemEachPhaseOfAGraphHasItsOwnVM(t *testing.T) {
	t.Parallel()
	p := newProject(t).withIsolation("vm")
	const boot = "cat /proc/sys/kernel/random/boot_id > $BELAY_PHASE.txt"
	const phase = `[[phase]]
name = %q
task = "Boot"
runner = "vm"
after = []
command = ["sh", "-c", %q]
done_when = { gate = true }
`
	p.write(".belay/recipes/two.toml", "name = \"two\"\n"+fmt.Sprintf(phase, "a", boot)+fmt.Sprintf(phase, "b", boot))
	p.ok("trust", "--yes")
	p.commit()
	tree := project{t: t, dir: dataOf[mission.Mission](t, p.ok("mission", "run", "two")).Worktree}
	own, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	bootIDs := []string{tree.read("a.txt"), tree.read("b.txt"), string(own), tree.read("a.txt")}
	if len(slices.Compact(bootIDs)) != 4 {
		t.Errorf("their kernels were %s and %s", tree.read("a.txt"), tree.read("b.txt"))
	}
}

func TestPreflightSaysWhatARunnerLacks(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.recipe("one", scriptPhase{name: "a", script: "touch a.txt"})
	p = p.with("PATH=" + bin)
	for runner, lack := range map[string]string{
		"sandbox":   "bubblewrap",
		"container": "Podman or Docker",
		"vm":        "qemu-system-x86",
		"remote":    "git remote origin",
	} {
		r := p.want(3, p.run("mission", "preflight", runner))
		if !strings.Contains(r.whole, lack) || !strings.Contains(r.whole, `"prevents":"any run"`) {
			t.Errorf("%s: %s", runner, r.whole)
		}
		p.want(3, p.run("mission", "run", "one", "--runner", runner))
	}

	p.ok("mission", "preflight", "local")
}

func TestSystemWorkersOnPostgreSQLRunEachPhaseOnce(t *testing.T) {
	t.Parallel()
	needsSystem(t)
	p := newProject(t, onServer(server.Get(t).URL))
	p.configure("[mission]\nlease = \"3s\"\n")
	const work = `echo $BELAY_PHASE$BELAY_ATTEMPT >> $HOME/ran; echo $MACHINE > $BELAY_PHASE.txt; touch $HOME/at-$MACHINE; ` +
		`until test -f $HOME/at-one -a -f $HOME/at-two; do sleep 0.05; done`
	p.recipe("wide",
		scriptPhase{name: "a", script: work},
		scriptPhase{name: "b", script: work, more: "after = []"},
		scriptPhase{name: "c", script: work, more: "after = []"},
		scriptPhase{name: "d", script: work, more: "after = []"},
		scriptPhase{
			name: "e",
			script: "cat a.txt b.txt c.txt d.txt; " + work +
				"; if test $BELAY_ATTEMPT = 1; then echo $PPID > $HOME/doomed; sleep 600; fi",
			more: `after = ["a", "b", "c", "d"]`,
		},
	)
	p = p.withWitness("")
	p.git("clone", "--quiet", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", "../origin.git")

	for _, name := range []string{"one", "two"} {
		machine := p.with("MACHINE=" + name)
		p.git("clone", "--quiet", "../origin.git", "../"+name)
		machine.dir = filepath.Join(p.home, name)
		machine.ok("init")
		machine.ok("trust", "--yes")
		machine.background("worker")
	}

	p.write("unpushed.txt", "only here\n")
	p.commit()
	billed := p.ok("mission", "run", "one", "Bill", "--to", "witness", "--runner", "remote")
	sawItsSkillsAndTools(t, dataOf[mission.Mission](t, billed))

	_, ended := p.background("mission", "run", "wide", "--runner", "remote")
	check(t, syscall.Kill(p.pid("doomed"), syscall.SIGKILL))
	m := dataOf[mission.Mission](t, p.want(0, ended()))
	tree := project{t: t, dir: m.Worktree}
	machines := tree.read("a.txt") + tree.read("b.txt") + tree.read("c.txt") + tree.read("d.txt")
	ran := slices.Sorted(strings.FieldsSeq(p.inHome("ran")))
	bothWorked := strings.Contains(machines, "one") && strings.Contains(machines, "two")
	if !slices.Equal(ran, []string{"a1", "b1", "c1", "d1", "e1", "e2"}) || !bothWorked {
		t.Errorf("%v ran on %q", ran, machines)
	}
	if refs := p.git("ls-remote", "origin", "refs/belay/missions/*"); refs != "" {
		t.Errorf("the remote keeps %s", refs)
	}
}
