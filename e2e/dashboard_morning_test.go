package e2e

import "testing"

// Its picture, morning.png, is the README's.
func TestSystemDashboardPutsLostWorkFirst(t *testing.T) {
	needsSystem(t, "chromium")
	p, red, blue := twoAgents(t)
	p.write("auth/token.go", "package auth\n\nfunc valid(t Token) bool {\n\treturn t.Signed\n}\n")
	p.commit()
	add := func(words ...string) string { return p.ok(append([]string{"task", "add"}, words...)...).Data.ID }
	tokens := add("Expire tokens after an hour")
	logs := add("Drop passwords from logs")
	invoices := add("Round invoices to cents", "--paths", "billing")
	add("Refresh a token before it expires", "--after", tokens)
	add("Rate-limit failed logins")

	blue.ok("start", logs)
	blue.edits("b.txt", "two", "2")
	blue.ok("task", "submit", logs, "--summary", "Passwords are masked.")
	blue.ok("start", invoices)
	red.ok("start", tokens)
	red.edits("auth/token.go", "t.Signed", "t.Signed && t.Age() < time.Hour")
	red.ok("request", "add", "Log everyone out when this ships?", "--options", "Yes", "--options", "No")
	p.write("../generate.sh", "git checkout -- auth\n")
	blue.insists("sh ../generate.sh")

	b := p.browse(p.site())
	b.open("now", "t.Age() < time.Hour", "Log everyone out", "Drop passwords from logs", "Round invoices to cents")
	b.until("document.querySelector('main [data-decides]').textContent.startsWith('Restore')")
	b.looksRight("morning")
}
