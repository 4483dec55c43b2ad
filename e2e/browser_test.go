package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/belay-dev/belay/internal/platform/chrometest"
)

const (
	desktopWidth, desktopHeight = 1280, 800
	phoneWidth, phoneHeight     = 375, 700
	browserPatience             = 20 * time.Second
)

// chromium is the one browser that all tests share, since starting one takes longer than most of them.
var chromium struct {
	once  sync.Once
	ctx   context.Context
	err   error
	close func() // nil until it has started
}

func startChromium() {
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		chromium.err = err
		return
	}

	ctx, closeBrowser := chrometest.New(context.Background(), profile)
	chromium.ctx = ctx
	chromium.err = chromedp.Do(ctx)
	chromium.close = func() {
		closeBrowser()
		_ = os.RemoveAll(profile)
	}
}

func stopChromium() {
	if chromium.close != nil {
		chromium.close()
	}
}

// tab is a window of Chromium on one site. Its test fails if the page throws, or breaks its security policy.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func (p project) browse(s site) tab {
	p.t.Helper()
	needsSystem(p.t, "chromium")
	chromium.once.Do(startChromium)
	check(p.t, chromium.err)

	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewWindow(true))
	b := tab{t: p.t, ctx: ctx, url: s.url}
	check(p.t, chromedp.Do(ctx)) // the tab lives as long as the context of its first call

	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			isRefusal := strings.Contains(message.Text, "Failed to load resource") // which a page shows by itself
			isError := message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException
			if err == nil && isError && !isRefusal {
				p.t.Errorf("the page's console says: %s", message.Text)
			}
		}
	})
	p.t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})

	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight), chromedp.Navigate(s.url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

// eval returns the value of an expression, as text.
func (b tab) eval(expression string) string {
	b.t.Helper()
	said, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	check(b.t, err)
	return said
}

// until waits for an expression to be true.
func (b tab) until(expression string) {
	b.t.Helper()
	deadline := time.Now().Add(browserPatience)
	for b.eval("Boolean("+expression+")") != "true" {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is not so in:\n%.6000s", expression, b.eval("document.body.innerText"))
		}
		time.Sleep(25 * time.Millisecond)
	}
}

// sees waits for the page to show some texts.
func (b tab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body?.innerText.includes(%s)", encode(text)))
	}
}

// lacks waits for the page not to show some texts.
func (b tab) lacks(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("!document.body?.innerText.includes(%s)", encode(text)))
	}
}

// open goes to an address such as record?id=…, and waits for all of it to load and to show some texts.
func (b tab) open(address string, texts ...string) {
	b.t.Helper()
	b.eval(fmt.Sprintf("location.hash = %s", encode("#/"+address)))
	b.until("document.querySelector('main')?.dataset.shows === location.hash && !document.querySelector('.loading')")
	b.sees(texts...)
}

// control returns an expression for the button, link or field with a label, inside what a selector finds.
func control(within, label string) string {
	const find = `[...document.querySelectorAll(%s)].flatMap(e => [...e.querySelectorAll(
		'button, a, summary, input, textarea, select')]).find(e => (e.ariaLabel ?? e.textContent).trim() === %s)`
	return fmt.Sprintf(find, encode(within), encode(label))
}

// decision returns the selector of the choices on a subject, such as a record's id.
func decision(subject string) string { return fmt.Sprintf("[data-decides=%q]", subject) }

type point struct{ X, Y float64 }

// pointAt moves the mouse onto a control.
func (b tab) pointAt(within, label string) point {
	b.t.Helper()
	b.until(control(within, label))
	const centre = `(e => { e.scrollIntoView({block: 'nearest'}); const r = e.getBoundingClientRect();
		return JSON.stringify({X: r.x + r.width / 2, Y: r.y + r.height / 2}) })(%s)`

	var at point
	check(b.t, json.Unmarshal([]byte(b.eval(fmt.Sprintf(centre, control(within, label)))), &at))
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
	return at
}

// pointAway takes the mouse off the buttons, so that news shows.
func (b tab) pointAway() {
	b.t.Helper()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 1, 1))
}

// clickAt makes the nth click of a series: 2 is the second of a double click.
func (b tab) clickAt(at point, nth int) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(nth)))
}

// lookAt waits for a control, and lets the page think that a person has had the time to see it.
func (b tab) lookAt(within, label string) {
	b.t.Helper()
	b.until(control(within, label) + " && !document.querySelector('.loading')")
	b.eval("(now => performance.now = () => now() + 1000)(performance.now.bind(performance))")
}

// click uses the mouse on a control, and takes it away again.
func (b tab) click(within, label string) {
	b.t.Helper()
	b.lookAt(within, label)
	b.clickAt(b.pointAt(within, label), 1)
	b.pointAway()
}

// write types into a field.
func (b tab) write(within, label, text string) {
	b.t.Helper()
	b.until(control(within, label))
	b.eval(control(within, label) + ".focus()")
	b.do(chromedp.KeyEvent(text))
}

// press uses the keyboard on a control.
func (b tab) press(within, label string) {
	b.t.Helper()
	b.lookAt(within, label)
	b.write(within, label, kb.Enter)
}

// looksRight checks that the page fits a phone. If BELAY_SCREENSHOTS names a folder, it keeps a picture from a desktop
// in the light, and one from a phone in the dark.
func (b tab) looksRight(name string) {
	b.t.Helper()
	b.shoot(name)

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.prefer("dark")
	if width := b.eval("document.documentElement.scrollWidth"); width != fmt.Sprint(phoneWidth) {
		b.t.Errorf("%s is %s pixels wide on a phone", name, width)
	}
	b.shoot(name + "-phone")

	b.prefer("light")
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
}

func (b tab) prefer(colours string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: colours}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	check(b.t, err)
}

func (b tab) shoot(name string) {
	b.t.Helper()
	dir := os.Getenv("BELAY_SCREENSHOTS")
	if dir == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	check(b.t, err)
	check(b.t, os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o666))
}
