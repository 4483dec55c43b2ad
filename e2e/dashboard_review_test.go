package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func inFile(path string) string { return fmt.Sprintf(".review-files [data-path=%q]", path) }

func (p project) hasStatus(task, want string) {
	p.t.Helper()
	if got := p.ok("record", "get", task).Data.Status; got != want {
		p.t.Fatalf("the task is %s, want %s", got, want)
	}
}

func TestSystemDashboardReviewSendsCommentsOnLines(t *testing.T) {
	p := browsable(t)
	p.configure("[[check]]\nkind = 'guard'\nid = 'tests'\ncommand = ['sh', '-c', 'seq 9000; echo ok $((6*2)) tests']\n")
	p.ok("trust", "--yes")
	const day = "package auth\n\n// ttl is in seconds.\nconst ttl = 86400\n"
	p.write("auth/ttl.go", day)
	p.commit()
	task := p.ok("task", "add", "Expire tokens", "--paths", "auth", "--body", "Tokens must **expire**.").Data.ID
	red := p.as("red")
	red.ok("start", task)
	hour := args{
		"path":    "auth/ttl.go",
		"base":    fsx.Sum([]byte(day)),
		"content": strings.Replace(day, "86400", "3600", 1),
	}
	red.want(0, red.call(args{"intent": "Keep tokens for an hour", "files": []args{hour}}, "change", "apply"))
	red.ok("task", "submit", task, "Tokens last an hour.")

	b := p.browse(p.site())
	b.open(
		"review?id="+task,
		"Tokens last an hour.",
		"by red",
		"Tokens must expire",
		"ok 12 tests",
		"passed on these files",
	)
	b.click(inFile("auth/ttl.go"), "Comment on removed line 4")
	b.until("document.activeElement.matches('textarea')")
	b.do(chromedp.KeyEvent("Who relied on a day?" + kb.Escape + kb.ArrowDown + kb.Enter))
	b.until("document.activeElement === document.querySelectorAll('.review-draft textarea')[1]")
	b.do(chromedp.KeyEvent("Make it a time.Duration"))

	b.click("main", "Side by side")
	b.open("review")
	b.eval("sessionStorage.clear(), ''") // as in a new tab
	b.do(chromedp.Reload())
	b.open("review?id="+task, "your 2 comments")
	b.until("document.querySelector('.line.paired')")
	b.looksRight("review")

	b.write("main", "What you found", "Nearly")
	b.click("main", "Request changes")
	b.sees("nothing to judge", "Who relied on a day?")
	b.lacks("not sent")
	p.hasStatus(task, "open")
	for _, said := range []string{red.prints("mail", "inbox"), red.prints("start", task)} {
		p.says(said, "auth/ttl.go:4 (removed) `const ttl = 86400`: Who relied on a day?",
			"auth/ttl.go:4 `const ttl = 3600`: Make it a time.Duration")
	}

	p.write("auth/ttl.go", "package auth\n\nconst ttl = time.Hour\n")
	red.ok("task", "submit", task, "Now a duration.")
	b.sees("Changed since your last verdict", "passed on other files")
	b.click(inFile("auth/ttl.go"), "Comment on line 3")
	b.write("main", "Your comment on auth/ttl.go:3", "Well named")
	b.click("main", "Accept")
	b.sees("nothing to judge")
	p.hasStatus(task, "done")
	p.says(red.prints("mail", "inbox"), "Well named")
}

func TestSystemDashboardReviewAcceptsOnlyWhatWasSeen(t *testing.T) {
	p := browsable(t)
	p.write("README", "\n")
	p.commit()
	task := p.ok("task", "add", "Expire tokens", "--paths", "auth").Data.ID
	red := p.as("red")
	red.ok("start", task)
	p.write("auth/ttl.go", "const ttl = 1\n")
	red.ok("task", "submit", task)
	b := p.browse(p.site())
	b.open("review?id="+task, "const ttl = 1", "Request changes")

	b.open("review")
	p.write("auth/ttl.go", "const ttl = 2\n")
	p.write("auth/door.go", "const backDoor = true\n")
	red.ok("task", "submit", task)
	b.do(chromedp.Reload())
	b.open("review?id="+task, "Changed since you looked", "const ttl = 1", "const ttl = 2", "backDoor")
	b.click("main", "Accept")
	b.sees("Your verdict was refused")
	p.hasStatus(task, "in_review")
	b.looksRight("review-changed")

	// A pass lapses when a file changes, here with the page open and no new submission.
	b.press("main", "Mark these changes as read")
	b.lacks("Changed since you looked")
	p.as("blue").ok("task", "review", task, "pass")
	b.sees("in human review")
	p.write("auth/ttl.go", "const ttl = 3\n")
	b.press("main", "Accept")
	b.sees("Changed since you looked", "The pass by blue has lapsed", "const ttl = 2", "const ttl = 3")
	p.hasStatus(task, "in_human_review")

	b.press("main", "Mark these changes as read")
	b.press("main", "Pass anew and accept")
	b.sees("nothing to judge")
	p.hasStatus(task, "done")
}

func TestSystemDashboardReviewShowsEveryFile(t *testing.T) {
	p := browsable(t)
	p.write("src/gone.txt", "gone\n")
	p.write("src/run.sh", "true\n")
	p.write("src/was.txt", "moved\n")
	p.commit()
	task := p.ok("task", "add", "Generate clients", "--paths", "src").Data.ID
	empty := p.ok("task", "add", "Think").Data.ID
	red := p.as("red")
	red.ok("task", "submit", empty)
	red.ok("task", "claim", task)
	for i := range 300 {
		p.write(fmt.Sprintf("src/z/%03d.go", i), strings.Repeat(fmt.Sprintf("var client%03d = %q\n", i, task), 150))
	}
	p.write("src/a b/é.txt", "crlf\r\nuser\u202eadmin\n-- a\n"+strings.Repeat("x", 3010))
	p.write("src/logo.png", "\x00\x01")
	p.write("src/.env", "PASSWORD=hunter2\n")
	p.sh("rm src/gone.txt; mv src/was.txt src/is.txt; chmod +x src/run.sh")
	red.ok("task", "submit", task)

	token := p.token("ann", "viewer")
	b := p.browse(p.site())
	b.signIn(token)
	b.open("review?id="+empty, "The task has no files")
	b.open(
		"review?id="+task,
		"306 files",
		"src/was.txt → src/is.txt",
		"+45,004",
		"src/a b/é.txt",
		"U+202E",
		"no newline at the end",
		"Show 10 more characters",
		"Binary files",
		"deleted",
		"100755",
		"local or ignored file",
	)
	b.lacks("hunter2", "Accept", "client299", "unchanged file")
	b.click("nav", "src/z/299.go")
	b.sees("client299")
	b.until("!document.querySelector('button.number')")
}

func (p project) prints(args ...string) string {
	p.t.Helper()
	out, err := p.command(args...).Output()
	check(p.t, err)
	return string(out)
}
