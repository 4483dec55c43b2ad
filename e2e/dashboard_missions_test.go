package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

func TestSystemDashboardApprovesAPhaseAndFollowsItsLog(t *testing.T) {
	p := browsable(t)
	p.configure("[[price]]\nmodel = '*'\ninput = 3\noutput = 15\n")
	p.write(".belay/recipes/release.toml", `name = "release"
phase = [{name = "code", role = "implementer", task = "Build the limiter", done_when = {gate = true}},
  {name = "ship", risky = true, role = "implementer", task = "Publish the package", done_when = {gate = true}}]`)
	p.worker("agent", "m", `echo '{"usage": {"input_tokens": 41000, "output_tokens": 2300}}' > $BELAY_RESULT
echo done > $BELAY_PHASE.txt
if test $BELAY_PHASE = code; then echo Wrote the limiter; exit; fi
seq 1000000001 1000012000; printf '\033]0;title\007\033[2K10%%\r\033[32mUploaded\033[0m\r\n'
for word in more end; do until test -f $HOME/$word; do sleep 0.05; done; echo Line $word; done`)
	p.commit()
	m := dataOf[mission.Mission](
		t,
		p.want(1, p.run("mission", "run", "release", "Release the limiter", "--to", "agent")),
	)
	request := m.Phases[1].Request
	p.as("red").ok("role", "propose", "reviewer", "--tools", "search", "--reason", "It needs no more")

	b := p.browse(p.site())
	b.open("missions", "Release the limiter", "the role reviewer", "0.1575 in all")
	b.looksRight("missions")

	b.open("record?id="+request, "Running the phase ship", "Wrote the limiter", "code.txt")
	b.open("now", "Publish the package", "Wrote the limiter", "The request expires", "0.1575")
	b.looksRight("now-approval")

	b.open("mission?id=" + m.ID)
	beside := b.eval(`document.querySelector('[aria-label="Approval of ship"]').innerText`)
	contains(t, beside, "Publish the package", "implementer", "risky", "Wrote the limiter", "code.txt", "Refuse")
	b.looksRight("mission-approval")

	b.eval(
		"(send => window.fetch = (to, how) => { window.sent = how?.body ?? window.sent; return send(to, how) })(fetch)",
	)
	b.write(decision(request), "A note", "Go ahead")
	b.click(decision(request), "Approve")
	b.sees("Approved by", "Go ahead", "The approval has its answer", "belay mission resume")
	contains(t, b.eval("sent"), `"if_version":1`)
	b.lacks("waiting", "for a person to approve", "Refuse")
	contains(t, p.ok("mission", "show", m.ID).whole, `"approval":{"status":"accepted"`)
	b.looksRight("mission-approved")

	_, ended := p.background("mission", "resume", m.ID)
	b.sees("Uploaded", "Its start is cut off")
	const log = "document.querySelector('.run-log pre')"
	b.until(log + `.textContent.endsWith('12000\nUploaded\n')`)
	b.until(log + ".querySelector('.ansi-green').textContent === 'Uploaded'")

	p.write("../more", "")
	b.sees("Line more")
	b.until("(e => e.scrollHeight - e.scrollTop - e.clientHeight < 2)(" + log + ")")

	b.eval(log + ".addEventListener('scroll', () => window.hasScrolled = " + log + ".scrollTop === 0)")
	b.eval(log + ".scrollTop = 0")
	b.until("window.hasScrolled")
	p.write("../end", "")
	b.sees("Line end")
	if top := b.eval(log + ".scrollTop"); top != "0" {
		t.Errorf("a new line took the reader from the top to %s", top)
	}
	p.want(0, ended())
	b.sees("0.3150 in all")
}

func TestSystemDashboardShowsTheEndOfAFailure(t *testing.T) {
	p := browsable(t)
	p.write(".belay/recipes/try.toml", `name = "try"
phase = [{name = "code", role = "implementer", task = "Build", done_when = {command = ["sh", "-c", '''
seq 5000; printf '\033[31mFAIL\033[0m: off by %s\n' one; exit 1''']}}]`)
	p.worker("agent", "m", "echo Wrote it; echo a > a.txt")
	p.commit()
	failed := p.want(1, p.run("mission", "run", "try", "Count right", "--to", "agent"))
	contains(t, failed.Error.Message, "FAIL: off by one")
	m := dataOf[mission.Mission](t, failed)

	b := p.browse(p.site())
	b.open("mission?id="+m.ID, "belay mission resume")
	const evidence = "document.querySelector('.phase-evidence pre')"
	b.until(evidence + ".textContent.endsWith('FAIL: off by one') && " + evidence + ".scrollTop > 0")
	b.until(evidence + ".querySelector('.ansi-red').textContent === 'FAIL'")
	b.looksRight("mission-failed")

	b.open("run?id="+m.Phases[0].Runs[0].Assignment, "Wrote it", "Events")
	b.looksRight("run")
}

func TestSystemDashboardSaysHowEachPartStands(t *testing.T) {
	p := browsable(t)
	p.configure("[[worker]]\nname = 'stranger'\ncommand = ['sh', '--key', 'hunter2']\n")
	p.commit()
	person, agent := p.token("ann", "person"), p.token("red", "agent")
	s := p.site()
	b := p.browse(s)
	b.signIn(person)
	b.open("system", "SQLite", "never synced", "not trusted", "belay trust", "sandbox", "belay link add")
	said := s.as(person).gives(http.StatusOK, "GET /view/dispatch.workers", "")
	if strings.Contains(said, "hunter2") {
		t.Errorf("a worker's arguments are served: %s", said)
	}

	p.git("clone", "--quiet", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", "../origin.git")
	p.ok("sync")
	p.ok("task", "add", "Not sent")
	b.sees("with origin", "last synced just now", "not sent yet")
	b.looksRight("system")

	b.click("main", "Run the doctor")
	b.sees("a replay gives the same tables")
	b.looksRight("doctor")

	b.click("header", "Sign out")
	b.sees("This server needs a token")
	b.signIn(agent)
	b.open("system", "is not shown to agents")
	b.lacks("stranger")
}

func TestSystemDashboardHasAnEmptyOrAnErrorStateOnEveryPage(t *testing.T) {
	p := browsable(t)
	source, err := os.ReadFile("../dashboard/src/shell/pages.ts")
	check(t, err)
	pages := regexp.MustCompile(`(?m)^ +\["(\w+)",`).FindAllStringSubmatch(string(source), -1)
	if len(pages) == 0 || len(pages) != strings.Count(string(source), "{ component: ") {
		t.Fatalf("found only the pages %v", pages)
	}

	// The pages that show one thing, with the parameter that names it.
	naming := map[string]string{
		"change": "id", "file": "path", "mission": "id", "record": "id", "review": "id", "run": "id", "step": "id",
	}

	b := p.browse(p.site())
	for _, match := range pages {
		page := match[1]
		b.open(page)

		parameter, showsOneThing := naming[page]
		if showsOneThing {
			b.until("document.querySelector('main [role=alert], main .empty')")
			b.open(page + "?" + parameter + "=abcdef12")
			b.until("document.querySelector('main [role=alert]')?.textContent.includes('abcdef12')")
			continue
		}

		b.until("document.querySelector('main h1') && !document.querySelector('main [role=alert]')")
		if page != "doctor" {
			b.until("document.querySelector('main .empty')")
		}
	}
}
