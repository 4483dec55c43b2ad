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

	"github.com/belay-dev/belay/internal/platform/fault"
)

// worker adds a trusted worker that runs a shell script.
func (p project) worker(name, model, script string) {
	p.t.Helper()
	const format = "[[worker]]\nname = %q\nmodel = %q\ncommand = [\"sh\", \"-ec\", %q]\n"
	p.configure(fmt.Sprintf(format, name, model, script))
	p.ok("trust", "--yes")
}

type assignment struct{ ID, Title, Status, Intent, Worker string }

func (p project) assignments() []assignment {
	p.t.Helper()
	var r struct{ Data struct{ Items []assignment } }
	check(p.t, json.Unmarshal([]byte(p.ok("dispatch", "list", "--limit", "100").whole), &r))
	return r.Data.Items
}

func TestAPlanIsDispatchedReviewedAndLanded(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure(`[gate]
commit_manifests = true
[review]
other_vendor = true
[[check]]
kind = "guard"
command = ["sh", "-c", "! grep -l half *.txt"]
`)
	// A task's body is the command that does it. The first attempt at the API hangs, half done.
	const work = `mkdir $HOME/running/$$; ls $HOME/running | wc -l >> $HOME/crowd
sed -n 's/^> run: //p' > .belay-run/job
if grep -q '> api.txt' .belay-run/job && test $BELAY_ATTEMPT = 1; then echo half > api.txt; rmdir $HOME/running/$$; echo $$ > $HOME/hung; exec sleep 600; fi
sh -e .belay-run/job; rmdir $HOME/running/$$`
	check(t, os.Mkdir(filepath.Join(p.home, "running"), 0o777))
	p.worker("ant", "claude-opus-4-5", work)
	p.worker("bee", "claude-sonnet-4-5", work+"; belay finish --done Finished")
	p.worker("cat", "gemini-2.5-pro", work+`; echo '{"summary": "Finished"}' > $BELAY_RESULT`)
	p.worker("kin", "claude-haiku-4-5", "if grep -qs draft docs.txt; "+
		"then belay task review $BELAY_TASK request_changes; else belay task review $BELAY_TASK pass; fi")
	p.worker("owl", "gpt-5.5", `if grep -qs draft docs.txt; `+
		`then echo '{"verdict": "request_changes", "summary": "Still a draft"}'; `+
		`else echo '{"verdict": "pass"}'; fi > $BELAY_RESULT`)
	p.commit()
	start := strings.TrimSpace(p.git("rev-parse", "HEAD"))
	lane := func(name, command string, after ...string) args {
		return args{
			"name":       name,
			"title":      "Make the " + name,
			"body":       "run: " + command,
			"hard_after": after,
			"scope":      []string{name + ".txt"},
		}
	}

	plan := p.want(0, p.call(args{"title": "Orders", "lanes": []args{
		lane("schema", "echo tables > schema.txt"),
		lane("style", "echo blue > style.txt"),
		lane("docs", "if test -f docs.txt; then echo manual; else echo draft; fi > ../docs; mv ../docs docs.txt"),
		lane("api", "cat schema.txt > api.txt", "schema"),
		lane("ui", "cat api.txt style.txt > ui.txt", "api", "style"),
		lane("release", "cat ui.txt docs.txt > release.txt", "ui", "docs"),
	}}, "sequence", "add")).Data.ID

	_, first := p.background("dispatch", "run", plan,
		"--to", "ant,bee,cat", "--review-by", "kin,owl", "--parallel", "3")
	check(t, syscall.Kill(p.pid("hung"), syscall.SIGKILL))
	r := p.want(1, first())
	if r.Error.Code != fault.Failed || !strings.Contains(r.Error.Message, "ended by a signal") {
		t.Errorf("the dispatch does not own up: %s", r.raw)
	}

	all := p.assignments()
	dead := all[slices.IndexFunc(all, func(a assignment) bool { return a.Status == "failed" })]
	heir := "cat"
	if dead.Worker == "cat" {
		heir = "ant"
	}

	p.ok("dispatch", "reroute", dead.ID, heir)
	if r := p.run("dispatch", "run", plan, "--to", "ant,bee,cat", "--review-by", "kin,owl"); !r.OK {
		t.Fatal(r.Error.Message)
	}

	if queue := p.ok("task", "queue"); queue.Data.Total != 6 || strings.Count(queue.whole, `"needs":"person"`) != 6 {
		t.Fatalf("not all six have passed: %s", queue.whole)
	}

	p.write("mine.txt", "unrelated\n")
	if landed := p.ok("dispatch", "land", plan, "--accept"); strings.Count(landed.whole, `"status":"landed"`) != 6 {
		t.Errorf("not all six have landed: %s", landed.whole)
	}

	p.holds("release.txt", "tables\nblue\nmanual\n")
	p.ok("verify", start)
	p.ok("dispatch", "clean")
	if got := p.git("status", "--porcelain") + p.git("branch"); got != "?? mine.txt\n* main\n" {
		t.Errorf("git has:\n%s", got)
	}

	workers := map[string]bool{}
	all = p.assignments()
	for i, a := range all { // newest first
		workers[a.Intent+" "+a.Worker] = true
		authored := slices.ContainsFunc(all[i:], func(b assignment) bool {
			return b.Title == a.Title && (b.Worker == "ant" || b.Worker == "bee")
		})
		if a.Worker == "kin" && authored {
			t.Errorf("%s was reviewed by its authors' own vendor", a.Title)
		}
	}

	if !workers["assign ant"] || !workers["assign bee"] || !workers["assign cat"] || !workers["review owl"] {
		t.Errorf("the work went to %v", workers)
	}

	crowd, err := os.ReadFile(filepath.Join(p.home, "crowd"))
	check(t, err)
	if slices.Max(strings.Fields(string(crowd))) > "3" {
		t.Errorf("more than three ran at once: %q", crowd)
	}

	p.says(p.ok("stats", "agents").whole, `"changes_requested":1`, `"failed_runs":1`)
	p.healthy()
}

// newHangingProject has a task, and a worker that leaves a file and a child in a session of its own, and then hangs.
func newHangingProject(t *testing.T) (p project, task string) {
	p = newProject(t)
	p.worker("slow", "gpt-5.5", "echo half > a.txt; setsid sleep 600 & echo $! > $HOME/child; wait")
	p.worker("quick", "gpt-5.5", "echo whole >> a.txt")
	p.commit()
	return p, p.ok("task", "add", "Write it").Data.ID
}

func TestNoWorkerOutlivesItsAssignment(t *testing.T) {
	t.Parallel()
	for how, stop := range map[string]func(p project, task string, dispatcher *exec.Cmd) (status string){
		"cancelled": func(p project, task string, _ *exec.Cmd) string {
			return p.ok("dispatch", "cancel", task).Data.Status
		},
		"interrupted": func(p project, _ string, dispatcher *exec.Cmd) string {
			check(p.t, dispatcher.Process.Signal(os.Interrupt))
			return "cancelled"
		},
		"its terminal is closed": func(p project, _ string, dispatcher *exec.Cmd) string {
			check(p.t, dispatcher.Process.Signal(syscall.SIGHUP))
			return "cancelled"
		},
		"its dispatcher is killed": func(p project, _ string, dispatcher *exec.Cmd) string {
			check(p.t, dispatcher.Process.Kill())
			eventually(p.t, "the loss was seen", func() bool {
				return strings.Contains(p.ok("dispatch", "list").raw, "has lost its dispatcher")
			})
			p.want(1, p.run("dispatch", "harvest"))
			return "failed"
		},
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			p, task := newHangingProject(t)
			dispatcher, wait := p.background("dispatch", "run", task, "--to", "slow")
			child := p.pid("child")
			status := stop(p, task, dispatcher)
			if r := wait(); r.OK || isAlive(child) || p.assignments()[0].Status != status {
				t.Errorf("the child lives: %t; the assignments are %v; the dispatcher said %s",
					isAlive(child), p.assignments(), r.raw)
			}

			p.ok("dispatch", "reroute", task, "quick")
			p.ok("task", "review", task, "accept")
			p.ok("dispatch", "land")
			p.holds("a.txt", "half\nwhole\n")
		})
	}
}

func TestARunningWorkerIsReroutedFromATool(t *testing.T) {
	t.Parallel()
	p, task := newHangingProject(t)
	lead := p.serve()
	do := func(name string, input args) reply {
		return lead.ok("do", args{"action": name, "input": input, "agent": "lead"})
	}

	p.says(do("dispatch.run", args{"ids": []string{task}, "to": []string{"slow"}}).raw, `"detached":true`)
	child := p.pid("child")
	again := args{"ids": []string{task}, "to": []string{"quick"}}
	lead.gives(fault.NotFound, "do", args{"action": "dispatch.run", "input": again})
	do("dispatch.reroute", args{"id": task, "to": "quick"})

	for mail := ""; !strings.Contains(mail, "succeeded") || !strings.Contains(mail, "rerouted to quick"); {
		r := do("mail.wait", nil)
		mail += r.whole
		if r.Data.Total == 0 {
			t.Fatalf("the outcomes never came: %s", mail)
		}
		do("mail.ack", args{"id": r.Data.Items[0].ID})
	}

	if status := p.ok("record", "get", task).Data.Status; isAlive(child) || status != "in_review" {
		t.Errorf("the task is %s, and the first worker lives: %t", status, isAlive(child))
	}
}

func TestASequenceGoesOnAfterAReroute(t *testing.T) {
	t.Parallel()
	p, first := newHangingProject(t)
	p.worker("either", "gpt-5.5", "if test -f a.txt; then echo more > b.txt; else echo $$ > $HOME/child; sleep 600; fi")
	p.worker("judge", "claude-opus-4-5", "belay task review $BELAY_TASK pass")
	p.ok("task", "add", "Add to it", "--after", first)
	_, wait := p.background("dispatch", "run", "--all", "--to", "either", "--review-by", "judge")
	p.pid("child")
	p.ok("dispatch", "reroute", first, "quick")
	p.want(0, wait())
	p.ok("dispatch", "land", "--accept")
	p.holds("b.txt", "more\n")
}

func TestTheCapHoldsAcrossDispatchers(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.worker("one", "gpt-5.5", "mkdir $HOME/busy; echo x > $BELAY_TASK; sleep 0.1; rmdir $HOME/busy")
	p.commit()
	for i := range 4 {
		p.ok("task", "add", fmt.Sprint("Task ", i))
	}
	race(3, func(int) { p.run("dispatch", "run", "--all", "--to", "one", "--parallel", "1") })
	all := p.assignments()
	if len(all) != 4 || slices.ContainsFunc(all, func(a assignment) bool { return a.Status != "succeeded" }) {
		t.Errorf("want four runs, one at a time: %v", all)
	}
}

func TestALandingThatWasCutShortIsCompleted(t *testing.T) {
	t.Parallel()
	p, task := newHangingProject(t)
	p.ok("dispatch", "run", task, "--to", "quick")
	p.ok("task", "review", task, "accept")
	p.want(-1, p.faulty("BELAY_KILL_AT=advanced").run("dispatch", "land"))
	head := p.git("rev-parse", "HEAD")
	p.says(p.ok("dispatch", "land").raw, `"status":"landed"`)
	p.holds("a.txt", "whole\n")
	if p.git("rev-parse", "HEAD") != head {
		t.Error("it was merged twice")
	}
}
