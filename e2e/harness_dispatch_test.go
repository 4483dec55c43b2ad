//go:build harness

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// scripted puts the harness on the project's PATH, with a scripted model behind it.
func (d driver) scripted(p project, moves ...move) (project, *model) {
	m := newModel(p.t, d.wire, moves)
	temp := filepath.Join(p.home, "tmp")
	check(p.t, os.MkdirAll(temp, 0o700))
	return d.installed(p).with(d.prepare(p, m.URL)...).with("TMPDIR=" + temp), m
}

func TestHarnessesWorkAndReviewHeadless(t *testing.T) {
	for author, reviewer := range map[*driver]*driver{
		&claudeCode: &codexCLI,
		&codexCLI:   &geminiCLI,
		&geminiCLI:  &openCode,
		&openCode:   &claudeCode,
	} {
		t.Run(author.name+"-"+reviewer.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.ok("init", author.name, "--user") // with its hooks; the reviewer has only what dispatch gives it
			p.configure(`[review]
other_vendor = true
`)
			p.commit()
			p.ok("remember", "--kind", "decision", "Greetings are lower case")
			task := p.ok("task", "add", "Write a greeting").Data.ID
			p, writing := author.scripted(p,
				author.shell("echo hello > hello.txt"),
				author.call("finish", args{"summary": "It greets", "done": true}),
			)
			verdict := args{"id": task, "verdict": "pass", "note": "Reads well", "reason": "The models are scripted"}
			p, reading := reviewer.scripted(p,
				reviewer.shell("cat hello.txt | tr a-z A-Z"),
				reviewer.call("do", args{"action": "task.review", "input": verdict}),
			)

			r := p.run("dispatch", "run", task, "--to", author.name, "--review-by", reviewer.name,
				"--reason", "The models are scripted", "--timeout", "2m")
			if !r.OK || strings.Count(r.whole, `"input_tokens":300`) != 2 {
				t.Fatalf("%s\n%s", r.whole, p.ok("dispatch", "show", task).whole)
			}

			session{p, author.name, writing.requests}.learnt(0, "Greetings are lower case")
			session{p, reviewer.name, reading.requests}.learnt(0, "It greets")
			session{p, reviewer.name, reading.requests}.learnt(1, "HELLO")
			p.says(p.ok("task", "review", task).whole,
				`"status":"passed","by":"`+reviewer.name+"-", `"authors":["`+author.name+"-")
			p.ok("dispatch", "land", "--accept")
			p.holds("hello.txt", "hello\n")
		})
	}
}

func TestHarnessCopilotWorksHeadless(t *testing.T) {
	t.Parallel()
	p, d := newProject(t), copilotCLI
	p.commit()
	task := p.ok("task", "add", "Write a greeting").Data.ID
	p, model := d.scripted(p,
		d.shell("echo hello > hello.txt"),
		d.call("finish", args{"summary": "It greets", "done": true}),
	)

	r := p.run("dispatch", "run", task, "--to", d.name, "--timeout", "2m")
	if !r.OK || !strings.Contains(r.whole, `"input_tokens":300`) {
		t.Fatalf("%s\n%s", r.whole, p.ok("dispatch", "show", task).whole)
	}

	session{p, d.name, model.requests}.learnt(0, "Write a greeting")
	p.says(p.ok("task", "review", task).whole, "It greets", `"authors":["copilot-`)
}

func TestHarnessesGetTheirRolesSkillsAndTools(t *testing.T) {
	for _, d := range []*driver{&claudeCode, &codexCLI, &geminiCLI, &openCode} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.write(".belay/recipes/one.toml", `name = 'one'
[[phase]]
name = 'build'
task = 'Build'
role = 'implementer'
timeout = '1m'
done_when = { gate = true }`)
			p.ok("trust", "--yes")
			p.commit()
			done := p.ok("task", "add", "Count the zebras", "--body", "There are eleven").Data.ID
			p.ok("task", "done", done)
			p, model := d.scripted(p,
				d.call("record_get", args{"id": done}),
				d.shell("cp .belay-run/skills/test-first/SKILL.md seen.md"),
			)
			if r := p.run("mission", "run", "one", "Greet", "--to", d.name); !r.OK {
				t.Fatal(r.whole)
			}
			session{p, d.name, model.requests}.learnt(0, "Never weaken or delete a test")
			session{p, d.name, model.requests}.learnt(1, "There are eleven")
			contains(t, p.ok("skill", "usage").whole, `"triggered":"yes","followed":"no"`)
		})
	}
}
