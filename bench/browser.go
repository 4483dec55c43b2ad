package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/belay-dev/belay/internal/platform/chrometest"
)

// readsOf opens some addresses of the dashboard in Chromium, and returns the URLs that each has read. So what is
// measured cannot drift from the pages.
func (b *bench) readsOf(url string, addresses []string) ([][]string, error) {
	profile, err := os.MkdirTemp(b.home, "c")
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	ctx, closeBrowser := chrometest.New(ctx, profile)
	defer closeBrowser()

	var all [][]string
	for _, address := range addresses {
		reads, err := watchPage(ctx, url+"/#/"+address)
		if err != nil {
			return nil, fmt.Errorf("the page %s: %w", address, err)
		}
		all = append(all, reads)
	}
	return all, nil
}

// watchPage loads a page afresh, and waits until no part of it is loading and it has stopped asking for more.
func watchPage(ctx context.Context, url string) ([]string, error) {
	const readsOnceLoaded = `document.querySelector('main h1, main [role=alert]') && !document.querySelector('.loading')
		? performance.getEntriesByType('resource').map(r => r.name).filter(url => url.includes('/view/')) : []`

	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(url)); err != nil {
		return nil, err
	}

	var earlier []string
	for {
		time.Sleep(300 * time.Millisecond)
		reads, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](readsOnceLoaded))
		if err != nil {
			return nil, err
		}

		slices.Sort(reads)
		reads = slices.Compact(reads)
		if len(reads) > 0 && slices.Equal(reads, earlier) {
			return reads, nil
		}
		earlier = reads
	}
}
