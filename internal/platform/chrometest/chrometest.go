// Package chrometest starts Chromium for the tests and the benchmark.
package chrometest

import (
	"context"

	"github.com/chromedp/chromedp"
)

// New returns the context of a browser that reaches only loopback, and the function that ends it. Its first action
// starts it. The profile's path must be short, since a socket is made there.
func New(ctx context.Context, profile string) (browser context.Context, end func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.NoSandbox, // it refuses to run as root with one
		chromedp.Env("HOME="+profile),
		chromedp.UserDataDir(profile),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
	)

	process, closeProcess := chromedp.NewExecAllocator(ctx, options...)
	browser, closeBrowser := chromedp.NewContext(process)
	return browser, func() {
		closeBrowser()
		closeProcess()
	}
}
