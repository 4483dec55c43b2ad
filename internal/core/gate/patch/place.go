package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// comparisons lists what is left of a line when it is compared, the strictest first. A looser one is tried only if a
// hunk fits nowhere by the one before. The last ignores indentation.
var comparisons = []func(line string) string{withoutEnding, withoutTrailingSpace, strings.TrimSpace}

// ignoringIndentation is the place of the last of the comparisons.
const ignoringIndentation = 2

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

func withoutTrailingSpace(line string) string { return strings.TrimRight(line, " \t\r\n") }

// placement is a hunk with the lines of the old file that it covers, counted from 0.
type placement struct {
	Hunk
	start, end int
	reindented bool // it fits only if indentation is ignored
}

// place finds the one place of a hunk, and takes its lines.
func (t *target) place(h Hunk) (placement, error) {
	anchors, err := t.findAnchors(h.Anchors)
	if err != nil {
		return placement{}, err
	}

	old := h.oldLines()
	for level := range comparisons {
		starts := t.candidates(h, newMatcher(t, old, level), anchors)
		if len(starts) == 0 {
			continue
		}
		if len(starts) > 1 {
			return placement{}, ambiguousError(starts)
		}

		p := placement{Hunk: h, start: starts[0], end: starts[0] + len(old), reindented: level == ignoringIndentation}
		t.take(p)
		return p, nil
	}

	if len(old) == 0 {
		return placement{}, errors.New("it has no context, and no line number that the file has")
	}
	content := []byte(strings.Join(t.lines, ""))
	return placement{}, errors.New("its lines are not in the file" + nearest(content, strings.Join(old, "\n"), ""))
}

func ambiguousError(starts []int) error {
	return fmt.Errorf("its lines occur more than once, at %s; add context until they are unique",
		lineList(plusOne(starts)))
}

func (t *target) take(p placement) {
	for i := p.start; i < p.end; i++ {
		t.taken[i] = true
	}
	t.next = p.end
	t.shift = p.start - p.Start
}

// candidates returns the places of a hunk that its line number, its anchors and the hunk before it leave open.
func (t *target) candidates(h Hunk, m matcher, anchors []int) []int {
	m = t.narrowToSection(m, h)
	last := len(t.lines) - len(m.wanted)

	switch {
	case h.AtEnd && m.fits(last):
		return []int{last}
	case h.Numbered && m.fits(h.Start+t.shift):
		return []int{h.Start + t.shift}
	case h.Numbered && m.fits(h.Start):
		return []int{h.Start}
	case len(m.wanted) == 0:
		return t.insertionPoints(h, anchors)
	}

	// Hunks usually come in order, so places after the last one come first.
	if len(anchors) == 0 {
		ahead := m.firstFew(t.next)
		if len(ahead) > 0 {
			return ahead
		}
		return m.firstFew(0)
	}

	starts := firstFromEach(anchors, m.first)
	ahead, _ := slices.BinarySearch(starts, t.next)
	if ahead < len(starts) {
		return starts[ahead:]
	}
	return starts
}

// insertionPoints returns the places of a hunk that has neither old lines nor a line number that fits.
func (t *target) insertionPoints(h Hunk, anchors []int) []int {
	if len(anchors) > 0 {
		return plusOne(anchors)
	}

	appends := !h.Numbered && h.ending == ended // as Codex does with such a hunk
	if appends || len(t.lines) == 0 {
		return []int{len(t.lines)}
	}
	return nil
}

// narrowToSection rules out the places before a hunk's section. If the hunk fits nowhere else, the section is as wrong
// as a line number can be, and rules out nothing.
func (t *target) narrowToSection(m matcher, h Hunk) matcher {
	found, err := t.findAnchors(h.Section)
	if err != nil || len(found) == 0 || len(m.wanted) == 0 {
		return m
	}

	narrowed := m
	narrowed.earliest = max(found[0]-len(m.wanted)+1, 0) // the section's line may be among the hunk's own
	if h.Numbered && narrowed.fits(h.Start+t.shift) {    // as is usual, and needs no search
		return narrowed
	}
	if _, fits := narrowed.first(0); fits {
		return narrowed
	}
	return m
}

// matcher compares a hunk's old lines with the file in one way.
type matcher struct {
	target   *target
	wanted   []string // simplified
	level    int      // among the comparisons
	earliest int      // the first line at which they may start
}

func newMatcher(t *target, old []string, level int) matcher {
	wanted := make([]string, len(old))
	for i, line := range old {
		wanted[i] = comparisons[level](line)
	}
	return matcher{target: t, wanted: wanted, level: level}
}

// first returns the first place that fits, from a line on. It tries only those of the rarest wanted line.
func (m matcher) first(from int) (start int, found bool) {
	var places []int
	rarest := 0
	for i, line := range m.wanted {
		same := m.target.index.equal(m.level, line)
		if i == 0 || len(same) < len(places) {
			places = same
			rarest = i
		}
	}

	skipped, _ := slices.BinarySearch(places, max(from, m.earliest)+rarest)
	for _, place := range places[skipped:] {
		if m.fits(place - rarest) {
			return place - rarest, true
		}
	}
	return 0, false
}

// firstFew returns the places that fit from a line on, up to one more than an error names.
func (m matcher) firstFew(from int) []int {
	var starts []int
	for len(starts) <= maxLinesNamed {
		start, found := m.first(from)
		if !found {
			break
		}
		starts = append(starts, start)
		from = start + 1
	}
	return starts
}

// fits reports whether the file has the lines at a place that no other hunk has taken.
func (m matcher) fits(start int) bool {
	m.target.compared++
	if start < m.earliest || start+len(m.wanted) > len(m.target.lines) {
		return false
	}

	simplify := comparisons[m.level]
	for i, line := range m.wanted {
		if m.target.taken[start+i] || simplify(m.target.lines[start+i]) != line {
			return false
		}
	}
	return true
}

// findAnchors returns the lines at which the last of some nested anchors may be.
func (t *target) findAnchors(anchors []string) ([]int, error) {
	var found []int
	for depth, anchor := range anchors {
		matches := t.index.equal(ignoringIndentation, anchor)
		if len(matches) == 0 {
			matches = t.index.containing(anchor)
		}
		if depth > 0 {
			matches = firstFromEach(found, firstAmong(matches))
		}

		if len(matches) == 0 {
			return nil, fmt.Errorf("the line %q, which its @@ names, is not in the file", text.Clip(anchor, maxQuoted))
		}
		found = matches
	}
	return found, nil
}

// finder returns the first line of some sort that is not before a given one.
type finder func(from int) (line int, found bool)

// firstAmong returns a finder of some sorted lines.
func firstAmong(lines []int) finder {
	return func(from int) (int, bool) {
		i, _ := slices.BinarySearch(lines, from)
		if i == len(lines) {
			return 0, false
		}
		return lines[i], true
	}
}

// firstFromEach picks the first line from each of some sorted marks on, each once.
func firstFromEach(marks []int, first finder) []int {
	var picked []int
	for len(marks) > 0 {
		line, found := first(marks[0])
		if !found {
			break
		}
		picked = append(picked, line)

		served, _ := slices.BinarySearch(marks, line+1)
		marks = marks[served:]
	}
	return picked
}

func plusOne(numbers []int) []int {
	next := make([]int, len(numbers))
	for i, n := range numbers {
		next[i] = n + 1
	}
	return next
}
