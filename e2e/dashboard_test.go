package e2e

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// browsable starts a test of the dashboard, beside the others.
func browsable(t *testing.T) project {
	t.Helper()
	t.Parallel()
	needsSystem(t, "chromium")
	return newProject(t)
}

func (b tab) signIn(token string) {
	b.t.Helper()
	b.write("main", "Token", token+kb.Enter)
	b.sees("Sign out")
}

func TestSystemDashboardSignsInAndOut(t *testing.T) {
	p := browsable(t)
	token := p.token("ann", "person")
	b := p.browse(p.site())
	b.sees("This server needs a token")
	b.looksRight("sign-in")

	b.signIn(token)
	b.sees("ann", "live")
	b.click("header", "Sign out")
	b.sees("This server needs a token")
	b.lacks("ann")

	b.signIn(token)
	p.ok("token", "revoke", "ann")
	b.sees("This server needs a token", "revoked")
	b.lacks("Sign out")
}

func TestSystemDashboardShowsALostConnection(t *testing.T) {
	p := browsable(t)
	s := p.site()
	b := p.browse(s)
	b.sees("live")

	s.kill()
	b.sees("offline", "The connection to the server is lost")

	p.site("--addr", filepath.Base(s.url))
	b.sees("live")
	b.lacks("The connection to the server is lost")

	light := b.eval("getComputedStyle(document.body).backgroundColor")
	b.prefer("dark")
	b.do(chromedp.Reload())
	if b.eval("getComputedStyle(document.body).backgroundColor") == light {
		t.Error("it has no dark theme")
	}
}
