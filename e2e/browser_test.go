package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a headless Chromium on one site.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func (p project) browse(s site) tab {
	needsSystem(p.t, "chromium")
	profile, err := os.MkdirTemp("", "chromium") // its socket's name must be short
	check(p.t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.NoSandbox,
		chromedp.Env("HOME="+profile),
		chromedp.UserDataDir(profile),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
	)

	ctx, cancel := context.WithTimeout(context.Background(), 150*time.Second)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p.t.Cleanup(func() {
		closeTab()
		closeBrowser()
		cancel()
		_ = os.RemoveAll(profile)
	})

	b := tab{p.t, ctx, s.url}
	b.do(chromedp.EmulateViewport(1280, 760), chromedp.Navigate(s.url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) eval(script string) string {
	b.t.Helper()
	said, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	check(b.t, err)
	return said
}

// sees waits for the page to have some texts.
func (b tab) sees(texts ...string) {
	b.t.Helper()
	const pageText = "document.body.lastElementChild.previousElementSibling.textContent + " +
		"document.querySelector('main').textContent"
	for _, text := range texts {
		deadline := time.Now().Add(10 * time.Second)
		for !strings.Contains(b.eval(pageText), text) {
			if time.Now().After(deadline) {
				b.t.Fatalf("%q is not in:\n%s", text, b.eval("document.body.innerText"))
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func (b tab) open(page string, texts ...string) {
	b.t.Helper()
	b.eval(fmt.Sprintf("location.hash = %q", "#/"+page))
	eventually(b.t, page+" is shown", func() bool {
		return b.eval("document.querySelector('main').dataset.shows === location.hash") == "true"
	})
	b.sees(texts...)
}

// press uses the keyboard alone: it types into a field, if there is text, and presses Enter on a button.
func (b tab) press(id, button, field, text string) {
	b.t.Helper()
	if text != "" {
		b.eval(fmt.Sprintf("document.getElementsByName(%q)[0].focus()", id+field))
		b.do(chromedp.KeyEvent(text))
	}
	const focus = "(document.querySelector('#notice').replaceChildren(), document.getElementsByName(%q)[0].focus())"
	b.eval(fmt.Sprintf(focus, id+button))
	b.do(chromedp.KeyEvent(kb.Enter))
}

// shoot keeps a picture, if BELAY_SCREENSHOTS names a folder.
func (b tab) shoot(name string) {
	if dir := os.Getenv("BELAY_SCREENSHOTS"); dir != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		check(b.t, err)
		check(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o666))
	}
}
