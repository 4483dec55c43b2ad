//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
)

// reportContext reports what one hook has added to the model's context: its size, and each line of news.
func (a *agent) reportContext(began time.Time, h hookAnswer) {
	a.report(event{Kind: hookCall, Bytes: len(h.PermissionDecisionReason) + len(h.AdditionalContext)})

	for line := range strings.Lines(h.PermissionDecisionReason + "\n" + h.AdditionalContext) {
		line = strings.TrimSpace(line)
		if isNews(line, h) {
			sum := fmt.Sprintf("%x", sha256.Sum256([]byte(line))) // Said may be cut
			a.report(event{Kind: news, Said: line, Sum: sum, Began: began, Ended: time.Now()})
		}
	}
}

// isNews tells news from the verdict on a call, which each call must get: that it is denied, unchecked or not copied.
// In a denial, news stands before the verdict.
func isNews(line string, h hookAnswer) bool {
	if line == "" || isUnchecked(line) {
		return false
	}
	if strings.Contains(h.AdditionalContext, line) {
		return true
	}

	verdict := strings.LastIndex("\n"+h.PermissionDecisionReason, "\nBelay")
	return verdict > 0 && strings.Contains(h.PermissionDecisionReason[:verdict], line)
}

// checkRepeats wants no agent told a thing twice. On a full disk Belay cannot note what it has told, and would rather
// repeat that than lose it.
func (f findings) checkRepeats(told history) {
	var fullDisks history
	for _, e := range told {
		if e.Kind == fullDisk {
			fullDisks = append(fullDisks, e)
		}
	}

	type heard struct{ agent, sum string }
	isKnown := map[heard]bool{}
	for _, e := range told {
		if e.Kind != news {
			continue
		}
		if isKnown[heard{e.Agent, e.Sum}] {
			f.add(saidTwice, "%s was told again: %s", e.Agent, e.Said)
		}
		if !slices.ContainsFunc(fullDisks, e.overlaps) {
			isKnown[heard{e.Agent, e.Sum}] = true
		}
	}
}

func (e event) overlaps(other event) bool {
	return e.Began.Before(other.Ended) && other.Began.Before(e.Ended)
}

// contextSummary says how many bytes the hooks added to a model's context.
func (h history) contextSummary() string {
	var sizes []int
	total, silent := 0, 0
	for _, e := range h {
		if e.Kind != hookCall {
			continue
		}
		sizes = append(sizes, e.Bytes)
		total += e.Bytes
		if e.Bytes == 0 {
			silent++
		}
	}
	if len(sizes) == 0 {
		return ""
	}

	slices.Sort(sizes)
	n := len(sizes)
	return fmt.Sprintf("bytes of context for each of %d hook calls: mean %d, median %d, largest %d; %d%% are silent\n",
		n, total/n, sizes[n/2], sizes[n-1], 100*silent/n)
}
