package merge

import (
	"bytes"
	goformat "go/format"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// way is one way of settling conflicts. Which is right shows only in the result.
type way struct {
	byToken     bool // from the start, as lists with commas need
	theirsFirst bool
	sharesEnds  bool // what both sides begin or end with comes once, as the name of a table that both add
}

var ways = []way{{}, {theirsFirst: true}, {byToken: true}, {byToken: true, theirsFirst: true}, {sharesEnds: true}}

// settle returns the file with all its conflicts settled in one way, unless some edits contradict each other.
func (d draft) settle(w way, f format) ([]byte, bool) {
	return d.render(func(n int) (string, bool) {
		var sides [3][]piece
		for s, texts := range d.chunks[n].conflict {
			for _, line := range texts {
				sides[s] = append(sides[s], piece{key: line, text: line})
			}
		}

		if w.byToken && len(sides[base]) > 0 {
			return w.combineTokens(sides)
		}
		return combine(sides, func(m meeting) (string, bool) {
			switch {
			case w.sharesEnds:
				return w.joinMiddles(f, m.sides[ours], m.sides[theirs]), true
			case len(m.sides[base]) > 0:
				return w.combineTokens(m.sides)
			}
			return w.joinLines(f, m.sides[ours], m.sides[theirs]), true
		})
	})
}

func (w way) joinMiddles(f format, a, b []piece) string {
	above, below := sharedEnds(keysOf(a), keysOf(b))
	return textOf(a[:above]) + w.joinLines(f, a[above:len(a)-below], b[above:len(b)-below]) + textOf(a[len(a)-below:])
}

// joinLines keeps what both sides have inserted at one place.
func (w way) joinLines(f format, a, b []piece) string {
	switch {
	case holds(a, b):
		return textOf(a)
	case holds(b, a):
		return textOf(b)
	case f.isList(a) && f.isList(b):
		return textOf(interleave(a, b))
	}

	// A side that begins deeper goes on with the block above, which the other may end.
	depthOfA, depthOfB := depth(a), depth(b)
	if depthOfB > depthOfA || depthOfA == depthOfB && w.theirsFirst {
		a, b = b, a
	}
	return textOf(a) + textOf(withoutParagraphsOf(a, b))
}

// holds reports whether some lines begin or end with all of the others.
func holds(all, part []piece) bool {
	if len(part) > len(all) || !slices.ContainsFunc(part, func(p piece) bool { return lines.HasSubstance(p.key) }) {
		return false
	}
	return isSame(all[:len(part)], part) || isSame(all[len(all)-len(part):], part)
}

func depth(pieces []piece) int {
	for _, p := range pieces {
		if !lines.IsBlank(p.key) {
			return lines.Indent(p.key)
		}
	}
	return 0
}

// interleave joins two lists of lines, which stay sorted if both are. A line that both have comes once.
func interleave(a, b []piece) (joined []piece) {
	inA := map[string]bool{}
	for _, p := range a {
		inA[p.key] = true
	}
	b = slices.DeleteFunc(slices.Clone(b), func(p piece) bool { return inA[p.key] })

	for len(a) > 0 && len(b) > 0 {
		if sortKey(b[0].key) < sortKey(a[0].key) {
			joined, b = append(joined, b[0]), b[1:]
		} else {
			joined, a = append(joined, a[0]), a[1:]
		}
	}
	return slices.Concat(joined, a, b)
}

// sortKey is what a line quotes, as an import does its path, or else all of it.
func sortKey(line string) string {
	return strings.TrimSpace(line[max(strings.IndexAny(line, `"'`), 0):])
}

// withoutParagraphsOf leaves out the whole declarations that the other side has added too. Such a one begins at the
// outermost level after a blank line, and ends before the next that does.
func withoutParagraphsOf(other, own []piece) (rest []piece) {
	has := map[string]bool{}
	for _, p := range paragraphs(other) {
		has[strings.TrimSpace(textOf(p))] = true
	}
	for _, p := range paragraphs(own) {
		text := strings.TrimSpace(textOf(p))
		if depth(p) > 0 || !lines.HasSubstance(text) || !has[text] {
			rest = append(rest, p...)
		}
	}
	return rest
}

func paragraphs(all []piece) (parts [][]piece) {
	start := 0
	for i := 1; i < len(all); i++ {
		beginsOne := lines.IsBlank(all[i-1].key) && !lines.IsBlank(all[i].key) && lines.Indent(all[i].key) == 0
		if beginsOne && i-1 > start {
			parts = append(parts, all[start:i-1])
			start = i - 1
		}
	}
	return append(parts, all[start:])
}

// tidy formats a Go file whose two sides were formatted, since new neighbours change how lines are aligned and sorted.
func tidy(v Versions, text []byte) []byte {
	if formatOf(v.Path) != code || !strings.HasSuffix(v.Path, ".go") {
		return text
	}
	for _, source := range [][]byte{v.Ours, v.Theirs} {
		if formatted, err := goformat.Source(source); err != nil || !bytes.Equal(formatted, source) {
			return text
		}
	}

	formatted, err := goformat.Source(text)
	if err != nil { // the judge refuses it
		return text
	}
	return formatted
}
