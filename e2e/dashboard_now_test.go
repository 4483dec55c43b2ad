package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// subjects waits for the page to offer so many decisions, and returns their subjects from the top down.
func (b tab) subjects(count int) []string {
	b.t.Helper()
	const all = "[...document.querySelectorAll('[data-decides]')]"
	b.until(fmt.Sprintf("%s.length === %d && !document.querySelector('.loading')", all, count))
	return strings.Split(b.eval(all+".map(e => e.dataset.decides)"), ",")
}

// settleDown makes all redraws so far seem long ago, and stops the page's clock, so that later ones seem to be just now.
func (b tab) settleDown() {
	b.t.Helper()
	b.eval("(now => performance.now = () => now)(performance.now() + 60000)")
}

// doubleClick lets the list close up between its two clicks, so that the second lands on the next item.
func (b tab) doubleClick(count int, label string) {
	b.t.Helper()
	first := b.subjects(count)[0]
	b.settleDown()
	at := b.pointAt(decision(first), label)
	b.clickAt(at, 1)
	b.clickAt(at, 2)
	b.sees("Done: " + label)

	b.pointAway()
	next := b.subjects(count - 1)[0]
	b.settleDown()
	b.clickAt(b.pointAt(decision(next), label), 2)
	b.pointAway()
	if b.eval(control(decision(next), label)+"?.ariaDisabled") != "false" {
		b.t.Errorf("a double click on %s has decided the next item", label)
	}
}

func (p project) ask(count int) {
	p.t.Helper()
	for i := range count {
		p.as("red").ok("request", "add", fmt.Sprint("Question ", i), "--options", "Yes", "--options", "No")
	}
}

func (p project) wantStatus(id, want string) {
	p.t.Helper()
	if got := p.ok("record", "get", id).Data.Status; got != want {
		p.t.Errorf("record %s is %s, want %s", id, got, want)
	}
}

func TestSystemDashboardDecidesOnlyWhatWasAimedAt(t *testing.T) {
	p := browsable(t)
	p.ask(7)
	b := p.browse(p.site())
	b.doubleClick(7, "Yes")
	ids := b.subjects(6)

	// The pointer rests on a button while the item above it goes.
	b.write(decision(ids[1]), "A note", "Too rude")
	at := b.pointAt(decision(ids[1]), "No")
	p.ok("request", "withdraw", ids[0])
	b.sees("There is news")
	b.settleDown()
	b.clickAt(at, 1)
	b.sees("Done: No")
	b.pointAway()
	contains(t, p.ok("record", "get", ids[1]).whole, `"answer":"No"`, "Too rude")
	b.subjects(4)

	// The list closes up just before the click.
	b.write(decision(ids[3]), "A note", "Half a thought")
	b.settleDown()
	at = b.pointAt(decision(ids[2]), "Yes")
	b.pointAway()
	p.ok("request", "withdraw", ids[2])
	b.until(fmt.Sprintf("document.elementFromPoint(%f, %f) === %s", at.X, at.Y, control(decision(ids[3]), "Yes")))
	b.clickAt(at, 1)
	b.sees("nothing was decided")
	b.pointAway()
	b.until(control(decision(ids[3]), "A note") + ".value === 'Half a thought'")

	// Enter is still held when the focus comes to a button.
	b.settleDown()
	b.eval(control(decision(ids[3]), "Yes") + ".focus()")
	held := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r", AutoRepeat: new(true)}
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, held)
	check(t, err)
	b.press(decision(ids[4]), "No")
	b.lacks("Done: Yes")
	eventually(t, "Enter answers", func() bool { return p.ok("record", "get", ids[4]).Data.Status == "resolved" })
	p.wantStatus(ids[3], "waiting")
	p.wantStatus(ids[5], "waiting")

	b.open("record?id="+ids[1], "Answered by")
}

func TestSystemDashboardDecidesNotesAndProposals(t *testing.T) {
	p := browsable(t)
	red := p.as("red")
	p.write("ttl.go", "package ttl\n")
	old := p.ok("remember", "Tokens last an hour", "--paths", "ttl.go").Data.ID
	p.ok("memory", "policy", "--set", "auto_promote=false")
	red.ok("remember", "Sessions are kept in Redis")
	second := red.ok("remember", "The billing cron runs at noon").Data.ID
	rule := args{"kind": "regex_absent", "pattern": "console.log", "paths": []string{"*.js"}}
	constraint := red.want(0, red.call(args{"kind": "constraint", "title": "No stray logs", "check": rule}, "remember"))
	red.ok("remember", "Tokens last a day", "--supersedes", old)

	b := p.browse(p.site())
	b.sees("adds this check to the policy", "console.log", "Promoting it replaces", "Tokens last an hour")
	b.looksRight("now-notes")
	b.doubleClick(4, "Promote")
	p.wantStatus(second, "pending")

	// The note changes while the pointer holds the page still.
	at := b.pointAt(decision(second), "Promote")
	p.ok("record", "update", second, "--set", "title=The billing cron never runs")
	b.sees("There is news")
	b.clickAt(at, 1)
	b.sees("wrote to it last")
	b.pointAway()
	b.sees("never runs")
	p.wantStatus(second, "pending")

	decide := func(subject, label string) {
		t.Helper()
		b.until(control(decision(subject), label) + " && !document.querySelector('.loading')")
		b.settleDown()
		b.press(decision(subject), label)
		b.sees("Done: " + label)
	}
	decide(second, "Reject")
	p.wantStatus(second, "rejected")
	b.subjects(2)
	decide(constraint.Data.ID, "Promote")
	contains(t, p.read(".belay/config.toml"), "console.log")

	for _, label := range []string{"It still holds", "Archive"} {
		p.write("ttl.go", "package ttl // "+label+"\n")
		b.open("now")
		b.open("record?id="+old, "has changed")
		decide(old+" stale", label)
	}
	p.wantStatus(old, "archived")

	proposal := red.ok("role", "propose", "reviewer", "--tools", "search", "--reason", "It needs no more").Data.ID
	b.open("now?kind=proposal")
	b.click("main", "Read and decide")
	b.sees("The role reviewer", "search")
	b.looksRight("proposal")
	decide(proposal, "Approve")
	b.sees("Approved by")
}

func TestSystemDashboardSettlesConflicts(t *testing.T) {
	p := browsable(t)
	ids := []string{p.ok("task", "add", "First").Data.ID, p.ok("task", "add", "Second").Data.ID}
	other := p.syncedClone()
	for _, id := range ids {
		p.ok("record", "update", id, "--set", "priority=0")
		other.ok("record", "update", id, "--set", "priority=4")
	}
	other.ok("sync")
	p.ok("sync")

	b := p.browse(p.site())
	top, _, _ := strings.Cut(b.subjects(2)[0], " ")
	kept := b.eval("document.querySelector('.sides .value').textContent")
	b.looksRight("now-conflicts")
	b.doubleClick(2, "Keep side 1")
	contains(t, p.ok("record", "get", top).whole, `"priority":`+kept, `"conflicts":[]`)
	contains(t, p.ok("needs").whole, `"total":1,`)

	p.ask(1)
	onlooker := p.browse(p.site("--read-only"))
	onlooker.sees("Conflict in priority", "Question 0")
	if onlooker.eval("document.querySelectorAll('main button, main textarea').length") != "0" {
		t.Error("a read-only dashboard offers a decision")
	}
}

func TestSystemDashboardShowsTheMorning(t *testing.T) {
	p := browsable(t)
	s := p.site()
	b := p.browse(s)
	b.sees("Nothing waits for you", "Nothing waits to land", "No agent has been stopped")

	tokens := p.ok("task", "add", "Expire tokens after an hour", "--paths", "auth").Data.ID
	p.as("red").ok("start", tokens)
	edit := args{"intent": "Lengthen", "files": []args{{"path": "auth/other.go", "content": "package auth\n"}}}
	p.want(4, p.as("blue").call(edit, "change", "apply"))
	blocked := p.ok("task", "add", "Round invoices to cents").Data.ID
	p.ok("task", "add", "Send invoices", "--after", blocked)
	p.ok("record", "transition", blocked, "blocked")

	const markup = `<img src=x onerror="document.title = 1"><script>document.title = 1</script>`
	request := p.as("red").ok("request", "add", markup, "--body", "Tokens **never** expire. "+markup).Data.ID
	b.sees(markup, "Tokens never expire", "Holds back Send invoices", "belay task reopen", "auth/other.go", "1 blocked")
	if b.eval("document.querySelectorAll('main img, main script').length") != "0" {
		t.Error("an agent's HTML became elements")
	}
	b.looksRight("now")

	b.write(decision(request), "Your answer", "Next week")
	b.settleDown()
	b.click(decision(request), "Answer")
	b.sees("Done: Answer")
	contains(t, p.ok("record", "get", request).whole, `"answer":"Next week"`)

	p.as("red").ok("task", "submit", tokens)
	p.as("blue").ok("task", "review", tokens, "pass")
	b.sees("1 in human review")
	p.ok("task", "review", tokens, "accept")

	p.ask(20)
	b.sees("1–20 of 21")
	b.subjects(20)
	b.click("main", "Next")
	b.sees("21–21 of 21", "Round invoices to cents")
}

func TestSystemDashboardKeepsTenTabsLive(t *testing.T) {
	p := browsable(t)
	s := p.site()
	var tabs []tab
	for range 10 {
		tabs = append(tabs, p.browse(s))
	}

	p.ask(1)
	for _, b := range tabs {
		b.sees("Question 0", "Yes")
	}
}

func TestADecisionIsRefusedOnceItsRecordHasChanged(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	red := p.as("red")
	p.ok("memory", "policy", "--set", "auto_promote=false")
	note := red.ok("remember", "Sessions are kept in Redis").Data.ID
	request := red.ok("request", "add", "Ship it?").Data.ID
	proposal := red.ok("role", "propose", "reviewer", "--tools", "search", "--reason", "Enough").Data.ID

	for _, command := range [][]string{
		{"request", "resolve", request, "Yes"},
		{"request", "withdraw", request},
		{"memory", "promote", note},
		{"memory", "reject", note},
		{"memory", "confirm", note},
		{"record", "transition", note, "active"},
		{"proposal", "approve", proposal},
		{"proposal", "reject", proposal, "No"},
	} {
		contains(t, p.run(append(command, "--if-version", "7")...).whole, `"code":"`+string(fault.Stale)+`"`)
		p.ok(append(command, "--if-version", "1", "--dry-run")...)
	}
}

func TestAPersonKeepsEitherSideOfAConflictAboutReview(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	red := p.as("red")
	deferred := p.ok("task", "add", "Deferred meanwhile").Data.ID
	red.ok("task", "claim", deferred)
	judged := p.ok("task", "add", "Judged twice").Data.ID
	red.ok("task", "claim", judged)
	red.ok("task", "submit", judged)
	other := p.syncedClone()

	red.ok("task", "submit", deferred)
	other.as("red").ok("record", "transition", deferred, "deferred")
	p.as("blue").ok("task", "review", judged, "pass")
	other.ok("task", "review", judged, "request_changes", "--note", "Not yet")
	other.ok("sync")
	p.ok("sync")

	type task struct {
		Status    string
		Conflicts []struct{ Values []struct{ Value string } }
	}
	read := func(command ...string) task {
		t.Helper()
		var got struct{ Data task }
		check(t, json.Unmarshal([]byte(p.ok(command...).whole), &got))
		return got.Data
	}
	for _, id := range []string{deferred, judged} {
		for i, side := range read("record", "get", id).Conflicts[0].Values {
			settle := []string{"record", "settle", id, "status", fmt.Sprint(i + 1), "--dry-run"}
			contains(t, red.run(settle...).whole, `"ok":false`)

			got := read(settle...)
			if got.Status != side.Value || len(got.Conflicts) > 0 {
				t.Errorf("keeping %s gives %+v", side.Value, got)
			}
		}
	}
}

// syncedClone returns a second clone that has the project's records.
func (p project) syncedClone() project {
	p.t.Helper()
	p.commit()
	p.git("clone", "--quiet", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", "../origin.git")
	p.git("clone", "--quiet", "../origin.git", "../other")
	other := p
	other.dir = filepath.Join(p.home, "other")
	p.ok("sync")
	other.ok("init")
	other.ok("sync")
	return other
}
