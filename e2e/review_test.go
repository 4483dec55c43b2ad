package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// attempts returns inputs that aim an action at a task: with each status, each verdict and each switch that it takes.
func attempts(a *action.Action, task string) []args {
	input, base := a.Input(), args{}
	variants := []args{{}}
	for _, f := range input.Fields {
		switch {
		case f.Name == "id" || f.Name == "task":
			base[f.Name] = task
		case f.Name == "ids" || f.Name == "tasks":
			base[f.Name] = []string{task}
		case f.Name == "to" && f.Kind == schema.String:
			base[f.Name] = "other"
		case f.Name == "to":
			base[f.Name] = []string{"idle"}
		case f.Name == "status" || f.Name == "set":
			variants = append(variants, statusInputs(f.Name)...)
		case f.Kind == schema.Boolean && f.Name != "dry_run" && f.Name != "detach":
			variants = append(variants, args{f.Name: true})
		case f.Required && f.Kind == schema.String:
			base[f.Name] = append(f.Choices, "Some words")[0]
		}
	}

	for _, v := range variants {
		for name, value := range base {
			v[name] = value
		}
	}
	return variants
}

// statusInputs returns inputs that move a task through the field "status" or "set", or that clear its review.
func statusInputs(field string) (inputs []args) {
	for _, status := range []string{
		record.Open, record.InProgress, record.Blocked, record.Deferred,
		record.InReview, record.InHumanReview, record.Done, record.Dropped, "shipped",
	} {
		input := args{"status": status}
		if field == "set" {
			input = args{"set": input}
		}
		inputs = append(inputs, input)
	}
	return append(inputs,
		args{"set": args{"needs_review": nil}},
		args{"set": args{"last_review": "x"}},
		args{"set": args{"removed": "true"}},
	)
}

// The actions come from the catalogue, so a new one is tried too.
func TestNothingLeavesReviewWithoutAVerdict(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, stage := range []string{record.InReview, record.InHumanReview} {
		t.Run(stage, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.configure("[[worker]]\nname = \"idle\"\ncommand = [\"true\"]\n")
			p.ok("trust", "--yes")
			p.ok("link", "add", newProject(t).dir, "--name", "other")
			p.ok("vocabulary", "add", "status", "shipped", "--means", "done")
			task := p.ok("task", "add", "Mend the fence").Data.ID
			p.ok("task", "add", "Paint it", "--after", task)
			p.git("commit", "--quiet", "--allow-empty", "--message", "Fixes "+task)
			p.as("red").ok("task", "submit", task)
			if stage == record.InHumanReview {
				p.as("blue").ok("task", "review", task, "pass")
			}

			p.write("../done.jsonl", `{"id":"`+task+`","kind":"task","title":"Mend the fence","status":"done"}`)
			p.run("import", "jsonl", "../done.jsonl")

			var refusals []string
			for _, a := range app.New().Actions {
				aimed := slices.ContainsFunc(a.Input().Names(), func(name string) bool {
					return slices.Contains([]string{"id", "ids", "task", "tasks", "apply", "next"}, name)
				})
				// These give a verdict, waive it, or erase the task's text.
				isExempt := slices.Contains([]string{"task.review", "task.attest", "purge"}, a.Name)
				if !aimed || a.Effect == action.Reads || isExempt {
					continue
				}
				for _, input := range attempts(a, task) {
					for _, caller := range []project{p.as("red"), p} {
						r := caller.call(input, a.Command()...)
						if r.exit == 5 && strings.Contains(r.raw, "only a verdict") {
							refusals = append(refusals, a.Name)
						}
					}
				}
				got := p.ok("record", "get", task).Data.Status
				ready := p.ok("task", "ready").whole
				if got != stage || strings.Contains(ready, "Paint it") {
					t.Fatalf("after %s the task is %s, and ready are %s", a.Name, got, ready)
				}
			}

			for _, name := range []string{
				"finish", "task.done", "task.block", "task.defer", "task.drop", "task.reopen",
				"record.update", "record.transition", "record.remove", "record.move",
			} {
				if !slices.Contains(refusals, name) {
					t.Errorf("%s was never refused by the review's rule, so it may not have been tried", name)
				}
			}
			if other := p.ok("record", "find", "--project", "other"); other.Data.Total > 0 {
				t.Errorf("a refused move has left a copy: %s", other.raw)
			}
		})
	}
}

func TestOneVerdictAndOneDecisionWin(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	task := p.ok("task", "add", "Mend the fence").Data.ID
	p.as("red").ok("task", "submit", task)
	request := p.as("red").ok("request", "add", "Which colour?").Data.ID
	var verdicts, decisions atomic.Int32
	race(8, func(i int) {
		if p.run("task", "review", task, []string{"accept", "reject"}[i%2]).OK {
			verdicts.Add(1)
		}
		if p.run("request", "resolve", request, []string{"red", "green"}[i%2]).OK {
			decisions.Add(1)
		}
	})
	if verdicts.Load() != 1 || decisions.Load() != 1 {
		t.Errorf("%d verdicts and %d decisions were taken", verdicts.Load(), decisions.Load())
	}
}
