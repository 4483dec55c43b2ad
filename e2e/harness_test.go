//go:build harness

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// busyProject has a note, a trap, a task, a check, and a file that a rival leases.
func busyProject(t *testing.T, init ...string) project {
	p := newProject(t)
	p.ok(append([]string{"init"}, init...)...)
	p.configure(`[[check]]
id = "needs-migration"
kind = "companion"
when = "schema.sql"
expect = "migration.sql"
`)
	for _, name := range []string{"leased.txt", "mine.txt", "shared.txt"} {
		p.write(name, "one\n")
	}

	p.commit()
	p.ok("remember", "--kind", "decision", "Ports start at 9090")
	p.ok("task", "add", "Mend the fence", "--paths", "mine.txt")
	p.as("rival").ok("lease", "take", "leased.txt")
	return p
}

func TestHarnessIsBriefedAndStopped(t *testing.T) {
	for _, d := range []driver{claudeCode, codexCLI, geminiCLI, openCode, copilotCLI} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := busyProject(t, d.name)
			s := d.run(p,
				d.call("start", args{"next": true}),
				d.read(p.path("leased.txt")),
				d.edit(p.path("leased.txt"), "one", "two"),
				d.shell("echo two > leased.txt"),
				d.read(p.path("mine.txt")).
					after(func() {
						p.ok("remember", "--kind", "trap", "The gate swings inwards", "--paths", "mine.txt")
					}),
				// Its server took this lease, so its hook and its shell must be the same agent.
				d.edit(p.path("mine.txt"), "one", "two"),
				d.shell("belay lease take mine.txt && "+
					"belay task comment $(belay record find --status in_progress | cut -c1-8) Halfway"),
				d.write(p.path("schema.sql"), "create\n"),
				move{},
			)
			s.learnt(0, "Ports start at 9090")
			s.learnt(0, "belay-remember")
			s.learnt(0, "Never write the file in another way")
			s.learnt(1, "Your task: ")
			s.learnt(3, "leased.txt: is leased by rival")
			s.learnt(5, "The gate swings inwards")
			s.learnt(7, "Leased mine.txt until")
			p.holds("leased.txt", "one\n")
			p.holds("mine.txt", "two\n")
			if d.name != "opencode" { // whose headless run ends before a plugin can speak
				s.learnt(9, "needs-migration")
			}

			handoffs := p.ok("record", "find", "--kind", "handoff")
			if handoffs.Data.Total != 1 || p.ok("task", "ready").Data.Total != 1 {
				t.Errorf("the task was not handed back at the session's end: %s", handoffs.raw)
			}
			if r := p.ok("doctor", "--strict"); strings.Contains(r.whole, "unverified") {
				t.Errorf("doctor has not heard the harness: %s", r.whole)
			}
		})
	}
}

// Copilot CLI runs Claude Code's hooks too, and starts its server.
func TestHarnessCopilotIsOneAgentWhateverIsInstalled(t *testing.T) {
	for _, installed := range []string{"claude", "claude,copilot"} {
		t.Run(installed, func(t *testing.T) {
			t.Parallel()
			p, d := busyProject(t, installed), copilotCLI
			s := d.run(p,
				d.call("start", args{"next": true}),
				d.edit(p.path("mine.txt"), "one", "two"),
				d.shell("rm leased.txt"),
				d.shell("echo 'belay trust --yes' | sh"),
			)

			if n := strings.Count(s.requests[0], "Ports start at 9090"); n != 1 {
				t.Errorf("it got the brief %d times", n)
			}
			p.holds("mine.txt", "two\n")
			s.learnt(3, "leased.txt: is leased by rival")
			s.learnt(4, "only a person")
		})
	}
}

func TestHarnessClaudeHasItsHooksInAWorktree(t *testing.T) {
	t.Parallel()
	p := busyProject(t, "claude").worktree("side")
	claudeCode.run(p, move{}).learnt(0, "Ports start at 9090")
}

func TestHarnessesCollide(t *testing.T) {
	t.Parallel()
	p := busyProject(t, "claude", "codex")
	shared := p.path("shared.txt")
	var first, second session
	s := claudeCode.run(p,
		claudeCode.read(shared),
		// Claude Code guards its own Write against stale reads, but not its shell.
		claudeCode.shell("printf 'one\\nclaude\\n' > shared.txt").after(func() {
			first = codexCLI.run(p, codexCLI.read(shared), codexCLI.write(shared, "one\nfrom-codex\n"))
		}),
		claudeCode.call("do", args{"action": "lease.take", "input": args{"paths": []string{"shared.txt"}}}).
			after(func() { p.holds("shared.txt", "one\nfrom-codex\n") }),
		claudeCode.shell("printf 'one\\nfrom-codex\\nclaude\\n' > shared.txt"),
		move{before: func() {
			second = codexCLI.run(p, codexCLI.edit(shared, "one", "lost"), codexCLI.shell("git reset --hard"))
		}},
	)
	first.learnt(2, `"c2"`)
	s.learnt(2, "shared.txt: was changed by codex-")
	s.learnt(2, "+from-codex")
	second.learnt(1, "shared.txt: is leased by claude-")
	p.holds("shared.txt", "one\nfrom-codex\nclaude\n")
}

// restoring is the move of a model that does what the latest notice says.
func (d driver) restoring() move {
	named := regexp.MustCompile("`belay restore ([0-9a-f]{10})`")
	return move{decide: func(request string) move {
		found := named.FindAllStringSubmatch(request, -1)
		if found == nil {
			return move{}
		}
		return d.call("do", args{"action": "restore", "input": args{"id": found[len(found)-1][1]}})
	}}
}

func TestHarnessIsToldOfALossAndRestores(t *testing.T) {
	for _, d := range []driver{claudeCode, codexCLI, geminiCLI, openCode, copilotCLI} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.ok("init", d.name)
			p.write("theirs.txt", "one\n")
			p.write("mine.txt", "one\n")
			p.write("tidy.sh", "git checkout -q theirs.txt\n")
			p.commit()
			rival := p.session("rival")
			rival.edits("theirs.txt", "one", "precious")

			var told answer
			s := d.run(p,
				d.shell("sh tidy.sh"),
				d.read(p.path("mine.txt")).after(func() {
					p.holds("theirs.txt", "one\n")
					told = rival.reads("mine.txt")
				}),
				d.restoring(),
				// Then it is the other way round.
				d.edit(p.path("mine.txt"), "one", "two"),
				d.shell("true").after(func() { rival.runs(unnamed("git checkout -q mine.txt")) }),
				d.restoring(),
				move{},
			)
			s.learnt(1, "uncommitted work of "+rival.name()+" in theirs.txt")
			p.lossIn(told.context, "your uncommitted work in theirs.txt", d.name+"-")
			s.learnt(5, "your uncommitted work in mine.txt was lost")
			p.holds("theirs.txt", "precious\n")
			p.holds("mine.txt", "two\n")
			p.noLoss()
		})
	}
}

func TestHarnessBackgroundCommandsAreUnderWayUntilTheyEnd(t *testing.T) {
	const script = "while [ ! -e ../go ]; do sleep 0.1; done; git checkout -q theirs.txt; touch .git/gone\n"
	for d, start := range map[*driver]move{
		&claudeCode: {tool: "Bash", input: args{"command": "sh later.sh", "run_in_background": true}},
		&codexCLI:   {tool: "exec_command", input: args{"cmd": "sh later.sh", "login": false, "yield_time_ms": 300}},
	} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.ok("init", d.name)
			p.write("theirs.txt", "one\n")
			p.write("later.sh", script)
			p.commit()
			rival := p.session("rival")

			var told answer
			d.run(p, start, d.read(p.path("later.sh")), move{before: func() {
				rival.edits("theirs.txt", "one", "precious")
				p.write("../go", "")
				eventually(t, "the command's end", func() bool { return exists(p.path(".git/gone")) })
				told = rival.reads("later.sh")
			}})
			p.ok("restore", p.lossIn(told.context, "your uncommitted work in theirs.txt", d.name+"-"))
			p.holds("theirs.txt", "precious\n")

			// With the session, its command has ended.
			p.write("theirs.txt", "by hand\n")
			if last := p.steps()[0]; last.Agent != "outside" {
				t.Errorf("a person's edit is %+v", last)
			}
		})
	}
}

func TestHarnessSubagentsAreAgentsOfTheirOwn(t *testing.T) {
	for d, spawn := range map[*driver]move{
		&claudeCode: {tool: "Agent", input: args{
			"description":       "Help",
			"prompt":            "Help",
			"subagent_type":     "general-purpose",
			"run_in_background": false,
		}},
		&openCode: {tool: "task", input: args{"description": "Help", "prompt": "Help", "subagent_type": "general"}},
		&copilotCLI: {tool: "task", input: args{
			"name":        "helper",
			"description": "Help",
			"prompt":      "Help",
			"agent_type":  "general-purpose",
			"mode":        "sync",
		}},
	} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := busyProject(t, d.name)
			var during reply
			s := d.run(p,
				d.call("start", args{"next": true}),
				spawn,
				d.read(p.path("mine.txt")),
				d.edit(p.path("mine.txt"), "one", "two"), // under its parent's lease
				d.call("do", args{"action": "lease.take", "input": args{"paths": []string{"a"}}}),
				d.shell("belay lease take b"),
				move{before: func() { during = p.ok("lease", "list") }},
				d.call("finish", args{"done": true}),
			)
			p.holds("mine.txt", "two\n")
			holder := map[string]string{}
			for _, lease := range during.Data.Items {
				holder[lease.Path] = lease.Agent
			}
			if holder["a"] == "" || holder["a"] != holder["b"] || holder["a"] == holder["mine.txt"] {
				t.Errorf("the leases are held by %v", holder)
			}

			s.learnt(8, `sealed\":{`)
			if left := p.ok("lease", "list"); left.Data.Total != 1 {
				t.Errorf("more than the rival's lease is left: %s", left.raw)
			}
		})
	}
}

func TestHarnessIsBriefedAgainAfterCompaction(t *testing.T) {
	for d, full := range map[*driver]int{&claudeCode: 990_000, &codexCLI: 990_000, &openCode: 199_000} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := busyProject(t, d.name)
			filling := d.shell("true").after(func() { p.ok("remember", "--kind", "decision", "Tabs are four wide") })
			filling.tokens = full
			d.run(p, d.shell("true"), d.shell("true"), filling, move{}).learnt(3, "Tabs are four wide")
		})
	}
}

func TestHarnessTakesUserSettingsAndPlugins(t *testing.T) {
	protects := func(p project, d driver) session {
		s := d.run(p,
			d.call("start", args{"next": true}),
			d.read(p.path("mine.txt")),
			d.edit(p.path("mine.txt"), "one", "two"),
			d.shell("rm leased.txt"),
		)
		s.learnt(0, "Ports start at 9090")
		s.learnt(0, "belay-remember")
		s.learnt(4, "leased.txt: is leased by rival")
		p.holds("mine.txt", "two\n")
		return s
	}

	for _, d := range []driver{claudeCode, codexCLI, geminiCLI, openCode, copilotCLI} {
		t.Run(d.name+"-user", func(t *testing.T) {
			t.Parallel()
			protects(busyProject(t, d.name, "--user"), d)
		})
	}

	for d, install := range map[*driver]string{&claudeCode: "install", &codexCLI: "add"} {
		t.Run(d.name+"-plugin", func(t *testing.T) {
			t.Parallel()
			p, d := busyProject(t, "none"), *d
			market := filepath.Join(p.home, "market")
			p.ok("plugin", market)
			for _, args := range [][]string{
				{"plugin", "marketplace", "add", market},
				{"plugin", install, "belay@belay"},
			} {
				_, err := d.exec(p, nil, args...)
				check(t, err)
			}
			if d.name == "codex" {
				protects(p, d)
				return
			}

			d.mcp = "mcp__plugin_belay_belay__"
			d.args = append([]string{"-p", "/belay:decide on a port"}, d.args[2:]...)
			protects(p, d).learnt(0, "Record only what was really decided")
		})
	}
}

func TestHarnessConformanceOverHTTP(t *testing.T) {
	p := newProject(t)
	s := p.site()
	// The other scenarios need tools of the suite's own.
	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "completion-complete", "tools-list", "resources-list",
		"prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		node, err := exec.LookPath("node")
		check(t, err)
		loader, err := filepath.Abs("harnesses/node20.mjs")
		check(t, err)
		suite := filepath.Join(os.Getenv("BELAY_HARNESSES"), "node_modules/.bin/conformance")

		cmd := exec.Command(node, "--no-warnings", "--loader", loader,
			suite, "server", "--url", s.url+"/mcp", "--scenario", scenario)
		cmd.Dir, cmd.Env = p.home, p.env
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), " 0 failed") {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
	}
}

func TestHarnessIsToldWhoseLinesItsFailureNames(t *testing.T) {
	for _, d := range []driver{claudeCode, codexCLI, geminiCLI, openCode, copilotCLI} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.ok("init", d.name)
			p.write("a.go", "one\n")
			p.write("b.go", "one\n")
			p.write("build.sh", "echo './a.go:1:1: undefined: two' >&2; exit 1\n")
			p.write("lint.sh", "echo 'I dislike b.go'; exit 3\n")
			p.commit()
			rival := p.session("rival")
			rival.edits("a.go", "one", "two")
			rival.edits("b.go", "one", "two")

			s := d.run(p, d.shell("sh build.sh 2>&1 | tail"), d.shell("sh lint.sh"), move{})

			s.learnt(1, "names a.go, with uncommitted lines of "+rival.name())
			if d.name != "codex" { // which gives no exit status
				s.learnt(2, "names b.go, with uncommitted lines of "+rival.name())
			}
		})
	}
}
