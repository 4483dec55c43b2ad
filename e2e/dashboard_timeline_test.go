package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestSystemDashboardRestoresWhatWasPreviewed(t *testing.T) {
	needsSystem(t, "chromium")
	p, red, blue := twoAgents(t)
	b := p.browse(p.site())
	b.open("timeline", "No work is lost", "No step is recorded yet")

	id := p.loses(red, blue, "a.txt")
	b.sees("Restore would do this", "precious line", red.name(), blue.name())
	b.looksRight("timeline")

	// The file changes while the pointer is on the button, so the page still shows the old preview.
	at := b.pointAt(decision(id), "Restore")
	p.write("a.txt", committedText+"four\n")
	b.clickAt(at, 1)
	b.sees("changed since the preview")
	p.holds("a.txt", committedText+"four\n")
	b.pointAway()
	b.sees("four")

	b.open("step?id="+id, "Open loss", "Restore would do this", "What it did")
	b.looksRight("step")
	b.press(decision(id), "Restore")
	b.sees("Preview a restore")
	p.holds("a.txt", precious+"four\n")
	p.noLoss()
}

func TestSystemDashboardLeadsOnFromARestoresConflict(t *testing.T) {
	needsSystem(t, "chromium")
	p, red, blue := twoAgents(t)
	id := p.loses(red, blue, "a.txt", "b.txt")
	p.write("b.txt", "one\nall other\n")

	reader := p.browse(p.site("--read-only"))
	reader.open("timeline", "b.txt", "in the same lines")
	reader.lacks("Dismiss the loss")

	b := p.browse(p.site())
	b.open("timeline", "in the same lines", "--to FOLDER")
	b.looksRight("timeline-conflict")
	b.click("main", "Preview the 1 file without a conflict")
	b.click(decision(id), "Restore")
	b.sees("There is nothing to restore")
	p.holds("a.txt", precious)
	p.holds("b.txt", "one\nall other\n")

	b.open("step?id="+id, "Open loss")
	b.press(decision(id), "Dismiss the loss")
	b.lacks("Open loss")
	p.noLoss()
}

func TestSystemDashboardShowsStepsOwnersAndChanges(t *testing.T) {
	needsSystem(t, "chromium")
	p, red, blue := twoAgents(t)
	p.guardedBy("seq 400; echo ok 12 tests", "")
	p.write("auth/ttl.go", "package auth\n\nconst ttl = 60\n")
	p.write("logo.png", "\x00\x01")
	p.write("long.txt", strings.Repeat("filler\n", 1500)+"the last line\n")
	p.commit()

	task := p.ok("task", "add", "Expire tokens").Data.ID
	red.ok("start", task)
	red.edits("auth/ttl.go", "60\n", "60\n\nfunc Expire(age int) bool {\n\treturn age > ttl\n}\n")
	blue.edits("auth/ttl.go", "= 60", "= 3600")
	blue.runs("rm b.txt")
	var big strings.Builder
	for n := range 600 {
		fmt.Fprintf(&big, "row %d of a diff that is longer than a reply by default\n", n)
	}
	input := args{"intent": "Add the table", "files": []args{{"path": "table.txt", "content": big.String()}}}
	change := p.want(0, p.as("green").call(input, "change", "apply")).Data.ID

	b := p.browse(p.site())
	b.open("timeline", "table.txt", "b.txt")
	b.looksRight("timeline-steps")
	b.write("main", "Task's id or ref", task[:8]+kb.Enter)
	b.until("document.querySelectorAll('.step-row').length === 1 && location.hash.includes('task=')")
	b.press("main", "Diff of "+p.steps("--task", task)[0].ID)
	b.sees("func Expire")
	b.open("timeline?path=auth&agent="+blue.name(), "auth/ttl.go")
	b.lacks("b.txt", red.name())

	b.open("file?path=auth/ttl.go%23Expire", red.name()+" 4 lines", blue.name()+" 1 line", "No known owner 2 lines")
	b.until("document.querySelectorAll('.line[aria-current]').length === 3")
	b.looksRight("file")
	b.click("main", "Step of line 3")
	b.sees("What it did", "3600")
	b.open("file?path=auth/ttl.go")
	b.click("main", "Why line 4")
	b.sees("Why auth/ttl.go:4", "Expire tokens")

	b.open("file?path=long.txt&line=1501", "the last line", "1,001–1,501 of 1,501 lines")
	b.press("main", "Previous")
	b.sees("1–1,000 of 1,501 lines")
	b.open("file?path=logo.png", "binary")
	b.open("file?path=b.txt", "has been deleted")
	b.open("file?path=never.txt", "there is no file never.txt")

	b.open("changes?q=auth/ttl.go%23Expire", "Expire tokens", blue.name())
	b.looksRight("why")
	b.open("changes", "Add the table", "green")
	b.looksRight("changes")
	b.open("change?id="+change, "600", "ok 12 tests")
	b.lacks("cut here", "Only the first")
	b.looksRight("change")
}
