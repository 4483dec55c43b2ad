package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
)

func TestSystemDashboardShowsEveryPageAndTakesEveryDecision(t *testing.T) {
	t.Parallel()
	needsSystem(t, "chromium")
	p := newProject(t)
	b := p.browse(p.site())
	for page, hint := range map[string]string{
		"now":      "Nothing waits for you",
		"tasks":    "belay task add",
		"memory":   "belay remember",
		"changes":  "belay change seal",
		"missions": "belay mission run",
		"system":   "belay link add",
	} {
		b.open(page, hint)
	}

	b.open("now")
	b.eval("window.loaded = 'once'")

	add := func(title string, flags ...string) string {
		return p.ok(append([]string{"task", "add", title}, flags...)...).Data.ID
	}

	red := p.as("red").with("BELAY_MODEL=claude-opus-4-5")
	blue := p.as("blue").with("BELAY_MODEL=gpt-5.5")
	p.configure("[[price]]\nmodel = '*'\ninput = 3\noutput = 15\n")
	p.configure("[[check]]\nkind = 'guard'\nid = 'tests'\ncommand = ['echo', 'ok 12 tests']\n")
	p.worker(
		"agent",
		"m",
		`echo "Reading the rate limiter"; echo '{"usage": {"input_tokens": 41000, "output_tokens": 2300}}' > $BELAY_RESULT; echo $BELAY_PHASE >> notes.txt
if test $BELAY_PHASE = ship; then until test -f $HOME/more; do sleep 0.05; done; echo Second line; until test -f $HOME/end; do sleep 0.05; done; fi`,
	)
	p.write(".belay/recipes/release.toml", `name = "release"
phase = [{name = "code", role = "implementer", task = "Build", done_when = {gate = true}}, {name = "docs", after = [], role = "researcher", task = "Read", done_when = {command = ["true"]}},
  {name = "ship", after = ["code", "docs"], risky = true, role = "implementer", task = "Ship", done_when = {gate = true}}]`)
	p.ok("trust", "--yes")
	p.commit()
	tokens := add("Expire tokens after an hour", "--paths", "auth")
	refresh := add("Refresh a token before it expires", "--after", tokens)
	add("Document the login flow", "--after", refresh)
	add("Rate-limit failed logins", "--after", tokens)
	invoices := add("Round invoices to cents", "--paths", "billing")
	logs := add("Drop passwords from logs")

	write := func(agent project, intent, path, content string) reply {
		input := args{"intent": intent, "files": []args{{"path": path, "content": content}}}
		return agent.call(input, "change", "apply")
	}

	red.ok("start", tokens)
	ttl := write(red, "Keep tokens for an hour", "auth/ttl.go", "package auth\n\nconst ttl = 3600\n")
	change := red.want(0, ttl).Data.ID
	const why = "Longer ones **leak** through `logs`:\n\n- proxies keep them\n- so do browsers"
	note := red.ok("remember", "--kind", "decision", "Tokens last an hour", why, "--paths", "auth/ttl.go").Data.ID

	blue.ok("task", "claim", logs)
	blue.want(0, write(blue, "Mask passwords", "log.go", "package log\n"))
	blue.ok("task", "submit", logs, "--summary", "Passwords are masked.")
	blue.ok("start", invoices)
	blue.want(4, write(blue, "Lengthen", "auth/other.go", "package auth\n"))

	request := red.ok("request", "add", "Log everyone out when this ships?",
		"--body", "Old tokens would **never** expire otherwise.", "--options", "Yes", "--options", "No").Data.ID
	b.sees(
		"Log everyone out when this ships?",
		"would never expire",
		"Expire tokens after an hour",
		"change.apply",
		"auth/other.go",
	)
	b.shoot("now")

	paused := p.want(1, p.run("mission", "run", "release", "Release the rate limiter", "--to", "agent"))
	m := dataOf[mission.Mission](t, paused)
	_, ended := p.background("mission", "resume", m.ID, "--wait")
	p.write("auth/ttl.go", "package auth\n")
	proposal := red.ok("role", "propose", "reviewer", "--tools", "search", "--reason", "It needs no more").Data.ID
	for page, texts := range map[string][]string{
		"tasks":                 {"Rate-limit failed logins", "Dependencies"},
		"memory":                {"Tokens last an hour", "auth/ttl.go has changed"},
		"memory?q=proxies":      {"Results", "Tokens last an hour"},
		"health":                {"auth/ttl.go has changed"},
		"record?id=" + note:     {"proxies keep them", "History"},
		"changes":               {"Mask passwords"},
		"changes?q=auth/ttl.go": {"Keep tokens for an hour"},
		"change?id=" + change:   {"+const ttl = 3600", "ok 12 tests"},
		"missions":              {"Release the rate limiter", "the role reviewer"},
		"mission?id=" + m.ID:    {"Reading the rate limiter", "0.3150 in all"},
		"system":                {"sandbox", "Sync"},
		"doctor":                {"a replay gives the same tables"},
		"record?id=" + logs:     {"Passwords are masked.", "log.go"},
		"now":                   {"Needs a person"},
	} {
		name, _, _ := strings.Cut(page, "?")
		b.open(page, texts...)
		b.shoot(name + "-" + fmt.Sprint(len(texts[0])))
		b.do(chromedp.EmulateViewport(375, 700))
		if b.eval("document.documentElement.scrollWidth") != "375" {
			t.Errorf("%s is wider than a phone", page)
		}

		b.do(chromedp.EmulateViewport(1280, 760))
	}

	b.open("tasks")
	if arrows := b.eval("document.querySelectorAll('svg > path').length"); arrows != "3" {
		t.Errorf("the graph has %s arrows", arrows)
	}

	b.open("mission?id=" + m.ID)
	b.press(m.Phases[2].Request, "approve", "", "")
	eventually(t, "the last phase runs", func() bool { return len(p.assignments()) == 3 })
	p.write("../more", "")
	b.sees("Second line")
	p.write("../end", "")
	p.want(0, ended())

	b.open("now")
	b.press(request, "No", "A note", "Too rude")
	b.sees("Done: No")
	contains(t, p.ok("record", "get", request).whole, `"answer":"No"`, "Too rude")
	p.ok("memory", "policy", "--set", "auto_promote=false")

	for button, c := range map[string]struct{ title, status string }{
		"Promote": {"Sessions are kept in Redis", "active"},
		"Reject":  {"The billing cron runs at noon", "rejected"},
	} {
		id := red.ok("remember", c.title).Data.ID
		b.open("record?id="+id, c.title)
		b.press(id, button, "Why, if you reject it", "Not so")
		b.sees("Done: " + button)
		if p.ok("record", "get", id).Data.Status != c.status {
			t.Errorf("after %s, the note is not %s", button, c.status)
		}
	}

	b.open("record?id=" + proposal)
	b.press(proposal, "Refuse", "", "")
	b.sees("reason: is empty")
	b.press(proposal, "Approve", "", "")
	b.sees("Done: Approve")
	b.open("record?id="+logs, "Passwords are masked.")
	p.write("log.go", "package log // changed\n")
	b.press(logs, "Accept", "", "")
	b.sees("Read them again")
	eventually(t, "the refusal is shown", func() bool {
		return b.eval("document.querySelector('#notice .fault') !== null") == "true"
	})
	p.write("log.go", "package log\n")
	b.open("now")
	b.open("record?id=" + logs)
	b.press(logs, "Accept", "What you found", "Good")
	b.sees("Done: Accept")
	if p.ok("record", "get", logs).Data.Status != "done" {
		t.Error("the task was not accepted")
	}

	const attack = `<script>window.loaded = "never"</script><img src=x onerror="window.loaded = 0">`
	body := attack + "\n\n[link](javascript:alert(1)) ![image](http://127.0.0.1/x)"
	id := add(attack, "--after", tokens, "--body", body)
	b.open("tasks", attack)
	b.open("record?id="+id, attack, "[link](javascript:alert(1))")
	said := b.eval(`window.loaded + document.querySelectorAll("main script, main img, a[href^=javascript]").length`)
	if said != "once0" {
		t.Errorf("an agent's text took effect, or the page was reloaded: %s", said)
	}

	light := b.eval("getComputedStyle(document.body).backgroundColor")
	dark := emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	}

	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, dark)
	check(t, err)
	if b.eval("getComputedStyle(document.body).backgroundColor") == light {
		t.Error("it has no dark theme")
	}

	b.do(chromedp.EmulateViewport(375, 700))
	b.open("now")
	b.shoot("phone")
}

func TestSystemDashboardSettlesAConflictBehindAToken(t *testing.T) {
	t.Parallel()
	needsSystem(t, "chromium")
	p := newProject(t)
	id := p.ok("task", "add", "First").Data.ID
	p.commit()
	p.git("clone", "--quiet", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", "../origin.git")
	p.git("clone", "--quiet", "../origin.git", "../other")
	other := p
	other.dir = filepath.Join(p.home, "other")
	p.ok("sync")
	other.ok("init")
	other.ok("sync")
	p.ok("record", "update", id, "--set", "title=Mine")
	other.ok("record", "update", id, "--set", "title=Theirs")
	other.ok("sync")
	p.ok("sync")

	token := p.token("ann", "person")
	s := p.site()
	signIn := func(b tab) {
		b.sees("This server needs a token")
		b.eval("document.querySelector('input').focus()")
		b.do(chromedp.KeyEvent(token + kb.Enter))
		b.sees("Open it to choose a side")
		b.open("record?id="+id, "Conflict in title", "Mine", "Theirs")
	}

	s.gives(http.StatusUnauthorized, "GET /", "")
	b := p.browse(p.site("--read-only"))
	signIn(b)
	if b.eval("document.querySelectorAll('main button').length") != "0" {
		t.Error("a read-only dashboard offers a decision")
	}

	b.do(chromedp.Navigate(s.url))
	signIn(b)
	kept := b.eval("document.querySelector('main .rows .line span').textContent")
	b.press(id+"title0", "Keep this", "", "")
	b.sees("Done: Keep this")
	contains(t, p.ok("record", "get", id).whole, `"title":"`+kept+`"`, `"conflicts":[]`)
}
