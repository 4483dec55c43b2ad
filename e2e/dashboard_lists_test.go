package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// panel returns the selector of the panel with a title.
func panel(title string) string { return fmt.Sprintf("section[aria-label=%q]", title) }

// seesIn waits for a panel to show a text.
func (b tab) seesIn(title, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%s)?.innerText.includes(%s)", encode(panel(title)), encode(text)))
}

func TestSystemDashboardListsTasks(t *testing.T) {
	p := browsable(t)
	b := p.browse(p.site())
	b.open("tasks", "belay task add")

	var issues strings.Builder
	for n := range 1100 {
		issue := args{"id": fmt.Sprint("bd-", n), "title": fmt.Sprint("Chore ", n), "status": "open", "priority": 3}
		fmt.Fprintf(&issues, "%s\n", encode(issue))
	}
	p.write("issues.jsonl", issues.String())
	p.ok("import", "beads", "issues.jsonl")
	bug := p.ok("task", "add", "Logins fail", "--type", "bug", "--priority", "0", "--tags", "auth").Data.ID
	p.ok("task", "add", "Tell the users", "--after", bug)
	p.as("red").ok("task", "claim", bug)

	b.sees("1–50 of 1,102", "Open 1,101", "In progress 1")
	b.looksRight("tasks")
	b.click("main", "Next")
	b.sees("51–100 of 1,102")
	b.until("document.activeElement.matches('.record-list > li:first-child > a')")

	// Back returns to the row that was opened.
	const row = "document.querySelector('.record-list > li:nth-child(45) > a')"
	b.eval(row + ".focus()")
	top := b.eval("scrollY")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("History")
	b.eval("history.back()")
	b.until("scrollY > 0 && scrollY === " + top + " && document.activeElement === " + row)

	b.write("main", "Held by", "red"+kb.Enter)
	b.sees("1 task", "Logins fail", "Open 0")
	b.do(chromedp.Reload())
	b.sees("1 task", "Logins fail")

	for _, filter := range []string{"type=bug", "tag=auth", "priority=0", "status=in_progress"} {
		b.open("tasks?"+filter, "1 task", "Logins fail")
	}
	b.open("tasks?status=waiting", "1 task", "Tell the users")
	b.open("tasks?parent=none-such", "no task has the id or ref")
	b.open("tasks?view=board", "See all 1,100")
	b.looksRight("board")

	b.open("tasks?q=users", "1 task", "Tell the users")
	b.write("main", "Type", "bug"+kb.Enter)
	b.sees("No task matches")
	b.open("tasks?q=login&type=bug", "1 task", "Logins fail", "All 1", "Open 0")

	b.open("tasks?q=" + bug[:8])
	b.seesIn("With that id or ref", "Logins fail")
	b.open("tasks?q=bd-1007")
	b.seesIn("With that id or ref", "Chore 1007")

	b.open("tasks")
	b.eval("document.activeElement.blur()")
	b.do(chromedp.KeyEvent("jj" + kb.ArrowDown + "k" + kb.Enter))
	b.until("document.querySelector('h1')?.innerText === 'Tell the users'")
}

func TestSystemDashboardShowsARecord(t *testing.T) {
	p := browsable(t)
	epic := p.ok("task", "add", "Safer logins").Data.ID
	first := p.ok("task", "add", "Expire tokens").Data.ID
	id := p.ok("task", "add", "Refresh tokens", "--after", first, "--parent", epic, "--severity", "high",
		"--estimate", "2h", "--steps", "Write it", "--steps", "Test it", "--body", "Keep this.\n\nHourly.").Data.ID
	p.ok("task", "add", "Document the flow", "--after", id)
	p.ok("task", "step", id, "--done", "1")
	p.ok("record", "update", id, "--set", "body=Keep this.\n\nDaily.")

	b := p.browse(p.site())
	b.open("record?id="+id[:8], "high", "2h", "1 of 2 done")
	b.seesIn("Blocked by", "Expire tokens")
	b.seesIn("Blocks", "Document the flow")
	b.seesIn("Parent", "Safer logins")
	b.until("document.querySelector('del')?.innerText.trim() === '− Hourly.'")
	b.until("document.querySelector('ins')?.innerText.trim() === '+ Daily.'")
	b.until("document.querySelectorAll('.graph .edge').length === 3")
	b.looksRight("record")

	const view = "document.querySelector('.graph g').getAttribute('transform')"
	before := b.eval(view)
	b.click("main", "Zoom in")
	b.until(view + " !== " + string(encode(before)))
	before = b.eval(view)
	b.eval("document.querySelector('.graph svg').focus()")
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.until(view + " !== " + string(encode(before)))

	b.write("main", "Add a comment", "Looks **right**")
	b.click("main", "Comment")
	b.until("document.querySelector('.markdown strong')?.innerText === 'right'")
	contains(t, p.ok("record", "get", id).whole, "Looks **right**")
}

func TestSystemDashboardShowsNotes(t *testing.T) {
	p := browsable(t)
	b := p.browse(p.site())
	b.open("memory", "belay remember")

	p.write("ttl.go", "package auth\n\nfunc TTL() int { return 1 }\n")
	note := p.ok("remember", "--kind", "decision", "Tokens last an hour", "Proxies keep them",
		"--paths", "ttl.go#TTL").Data.ID
	p.ok("remember", "--kind", "trap", "The cron runs twice")
	p.write("ttl.go", "package auth\n\nfunc TTL() int { return 2 }\n")
	p.ok("memory", "policy", "--set", "auto_promote=false")
	pending := p.as("red").ok("remember", "Sessions are kept in Redis").Data.ID

	b.open("memory?kind=trap", "The cron runs twice")
	b.seesIn("Newest first", "1 note")
	b.open("memory?q=proxies&kind=trap", "No text has these words")
	b.open("memory?q=redis&status=pending")
	b.seesIn("Newest first", "1 note")
	b.open("memory?q=proxies")
	b.seesIn("Results", "stale")
	b.seesIn("Waiting to be let in", "Promote")
	b.looksRight("memory")
	b.press(panel("Waiting to be let in"), "Promote")
	b.sees("No note waits")
	if status := p.ok("record", "get", pending).Data.Status; status != "active" {
		t.Errorf("the promoted note is %s", status)
	}

	b.open("health", "has changed")
	b.looksRight("health")
	b.open("record?id=" + note)
	b.click(panel("About"), "ttl.go#TTL")
	b.sees("func TTL() int { return 2 }")
}

func TestSystemDashboardFormatsMarkdown(t *testing.T) {
	p := browsable(t)
	b := p.browse(p.site())
	show := func(title, body string, texts ...string) {
		id := p.want(0, p.call(args{"title": title, "body": body}, "task", "add")).Data.ID
		b.open("record?id="+id, texts...)
	}

	show(
		"Plan",
		"---\nstatus: new\n---\n### Part\n\n3. one\n   - two\n\n|a|\n|-|\n|[b](https://example.com)|\n\n<!-- c -->",
		"status: new",
		"<!-- c -->",
	)
	for _, selector := range []string{"pre code", "h3", "ol[start='3'] ul li", "td a[href='https://example.com']"} {
		b.until(fmt.Sprintf("document.querySelector(%s)", encode(".markdown "+selector)))
	}

	show("Linked", "See [it](0013-use-yaml.md).")
	b.click("main", "it")
	b.until("location.hash === '#/record?id=0013-use-yaml'")

	const attack = `<script>window.hit = 1</script><img src=x onerror="window.hit = 1">`
	show(attack, attack+"\n\n[link](javascript:alert(1)) ![image](http://127.0.0.1/x)", attack)
	b.until("!window.hit && !document.querySelector('main script, main img, a[href^=javascript]')")

	show("Deep", strings.Repeat("> ", 10_000)+"end", "too intricate")
	show("Tangled", strings.Repeat("![", 10_000)+"end", "too intricate")
}
