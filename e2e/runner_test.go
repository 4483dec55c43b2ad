package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

// withIsolation sets the runners up with BusyBox and some more programs as their whole system.
func (p project) withIsolation(runner string, more ...string) project {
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

	for _, program := range more {
		sh("mkdir -p root/bin; cp '" + program + "' root/bin")
	}
	sh(
		`mkdir -p root/bin root/tmp .config/belay; cp "$(command -v busybox)" root/bin; for name in $(busybox --list); do test $name = busybox || ln -s busybox root/bin/$name; done; tar -C root -cf root.tar .
printf '[runner]\nnetwork = false\nenv = ["PASSED"]\n[runner.container]\nimage = "localhost/box"\n[runner.vm]\nmemory = 512\nroot = "` + root + `"\n' > .config/belay/config.toml
touch .config/belay/kvm-does-not-work`,
	)
	if runner == "container" {
		state, err := os.MkdirTemp("", "pod") // Podman wants a short name
		check(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(state) })
		p = p.with(
			"CONTAINERS_CONF="+p.home+"/containers.conf",
			"CONTAINERS_STORAGE_CONF="+p.home+"/storage.conf",
			"PATH="+bin+":/usr/bin:/bin:/usr/sbin",
		)
		sh(
			`printf '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "` + state + `/tmp"\n' > containers.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "` + state + `/graph"\nrunroot = "` + state + `/run"\n' > storage.conf
podman import -q root.tar localhost/box`,
		)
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

	p.write("../.config/belay/config.toml", "[runner]\nports = [80]\n")
	if r := p.want(2, p.run("mission", "preflight", "sandbox")); !strings.Contains(r.whole, "from 1024 to 65535") {
		t.Errorf("of a port that cannot be passed on: %s", r.whole)
	}
}

func TestSystemWorkersOnPostgreSQLRunEachPhaseOnce(t *testing.T) {
	t.Parallel()
	needsSystem(t)
	p := newProject(t, onServer(server.Get(t).URL))
	p.configure("[mission]\nlease = \"3s\"\n")
	const work = `echo $BELAY_PHASE$BELAY_ATTEMPT >> $HOME/ran; echo $MACHINE > $BELAY_PHASE.txt; ` +
		`touch $HOME/at-$MACHINE; until test -f $HOME/at-one -a -f $HOME/at-two; do sleep 0.05; done`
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
