package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// looseness lists the ways to compare lines, the strictest first. A looser one
// is tried only if a hunk fits nowhere by the one before.
var looseness = []func(string) string{
	func(s string) string { return strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r") },
	func(s string) string { return strings.TrimRight(s, " \t\r\n") },
	strings.TrimSpace,
}

// Apply returns data with the hunks applied, and what the caller should know
// of how. It fails with one error for each hunk that has no single place.
func Apply(data []byte, hunks []Hunk) (patched []byte, remarks []string, errs []error) {
	t := newTarget(data, hunks)
	var placed []placement
	for i, h := range hunks {
		p, err := t.place(h)
		if err != nil {
			errs = append(errs, fmt.Errorf("hunk %d: %w", i+1, err))
			continue
		}
		if p.reindented {
			remarks = append(remarks, fmt.Sprintf("hunk %d fits line %d only if indentation is ignored; check what it added", i+1, p.start+1))
		}
		if h.Miscounted {
			remarks = append(remarks, fmt.Sprintf("hunk %d has other numbers of lines than its header states; check that it is whole", i+1))
		}
		placed = append(placed, p)
	}
	if len(errs) > 0 {
		return nil, nil, errs
	}
	return t.write(placed), remarks, nil
}

// target is a file whose hunks are being placed.
type target struct {
	bom   string
	lines []string // with their endings
	taken []bool
	next  int // the line after the last hunk
	shift int // how far the last hunk was from its stated line
}

type placement struct {
	Hunk
	start, end int
	reindented bool
}

func newTarget(data []byte, hunks []Hunk) *target {
	t := &target{}
	spelled := slices.ContainsFunc(hunks, func(h Hunk) bool {
		return slices.ContainsFunc(h.Lines, func(l Line) bool { return strings.HasPrefix(l.Text, text.BOM) && l.Op != '+' })
	})
	if bytes.HasPrefix(data, []byte(text.BOM)) && !spelled {
		t.bom = text.BOM
	}
	t.lines = slices.Collect(strings.Lines(string(data[len(t.bom):])))
	t.taken = make([]bool, len(t.lines))
	return t
}

func (t *target) place(h Hunk) (p placement, err error) {
	var old []string
	for _, line := range h.Lines {
		if line.Op != '+' {
			old = append(old, line.Text)
		}
	}
	anchored, err := t.after(h.Anchors)
	if err != nil {
		return p, err
	}
	var starts []int
	for level, loosen := range looseness {
		if starts = t.candidates(h, old, anchored, loosen); len(starts) > 0 {
			p.reindented = level == len(looseness)-1
			break
		}
	}
	switch {
	case len(starts) == 0 && len(old) == 0:
		return p, errors.New("it has no context, and no line number that the file has")
	case len(starts) == 0:
		return p, errors.New("its lines are not in the file" + nearest([]byte(strings.Join(t.lines, "")), strings.Join(old, "\n"), ""))
	case len(starts) > 1:
		for i := range starts {
			starts[i]++
		}
		return p, fmt.Errorf("its lines occur more than once, at %s; add context until they are unique", lineList(starts))
	}
	p.Hunk, p.start, p.end = h, starts[0], starts[0]+len(old)
	for i := p.start; i < p.end; i++ {
		t.taken[i] = true
	}
	t.next, t.shift = p.end, p.start-h.Start
	return p, nil
}

// after returns the lines at which the last of some nested anchors may be.
func (t *target) after(anchors []string) (found []int, err error) {
	for depth, anchor := range anchors {
		var all []int
		for _, matches := range []func(line, anchor string) bool{func(a, b string) bool { return a == b }, strings.Contains} {
			for i, line := range t.lines {
				if matches(strings.TrimSpace(line), anchor) {
					all = append(all, i)
				}
			}
			if len(all) > 0 {
				break
			}
		}
		if depth > 0 {
			all = firstFrom(found, all)
		}
		if found = all; len(found) == 0 {
			return nil, fmt.Errorf("the line %q, which its @@ names, is not in the file", text.Clip(anchor, 60))
		}
	}
	return found, nil
}

// firstFrom picks, for each mark, the first of some sorted lines that is not before it.
func firstFrom(marks, lines []int) (picked []int) {
	for _, mark := range marks {
		if i, _ := slices.BinarySearch(lines, mark); i < len(lines) {
			picked = append(picked, lines[i])
		}
	}
	return slices.Compact(picked)
}

// candidates returns the places of a hunk that its line number, its anchors and
// the hunk before it leave open.
func (t *target) candidates(h Hunk, old []string, anchored []int, loosen func(string) string) []int {
	wanted := make([]string, len(old))
	for i, line := range old {
		wanted[i] = loosen(line)
	}
	fits := func(start int) bool {
		if start < 0 || start+len(old) > len(t.lines) {
			return false
		}
		for i, line := range wanted {
			if t.taken[start+i] || loosen(t.lines[start+i]) != line {
				return false
			}
		}
		return true
	}
	if section, _ := t.after(h.Section); len(section) > 0 && len(old) > 0 {
		anywhere := fits
		inSection := func(start int) bool { return start+len(old) > section[0] && anywhere(start) }
		for start := section[0] - len(old); start < len(t.lines); start++ {
			if inSection(start) { // or else the section is as wrong as a number can be
				fits = inSection
				break
			}
		}
	}
	last := len(t.lines) - len(old)
	switch {
	case h.AtEnd && fits(last):
		return []int{last}
	case h.Numbered && fits(h.Start+t.shift):
		return []int{h.Start + t.shift}
	case h.Numbered && fits(h.Start):
		return []int{h.Start}
	case len(old) == 0 && len(anchored) > 0:
		for i := range anchored {
			anchored[i]++
		}
		return anchored
	case len(old) == 0 && (len(t.lines) == 0 || !h.Numbered && h.Ending == ended): // Codex appends
		return []int{last}
	case len(old) == 0:
		return nil
	}
	var starts []int
	for start := range last + 1 {
		if fits(start) {
			starts = append(starts, start)
		}
	}
	if len(anchored) > 0 {
		starts = firstFrom(anchored, starts)
	}
	if ahead, _ := slices.BinarySearch(starts, t.next); ahead < len(starts) {
		return starts[ahead:] // hunks usually come in order
	}
	return starts
}

func (t *target) write(placed []placement) []byte {
	slices.SortStableFunc(placed, func(a, b placement) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var (
		out      []string
		at       int
		finished = len(t.lines) == 0 || strings.HasSuffix(t.lines[len(t.lines)-1], "\n")
	)
	for _, p := range placed {
		out, at = append(out, t.lines[at:max(at, p.start)]...), max(at, p.start)
		// A hunk that spells out CRs means its endings just as it gives them.
		spelled := slices.ContainsFunc(p.Lines, func(l Line) bool { return strings.HasSuffix(l.Text, "\r") })
		for _, line := range p.Lines {
			switch {
			case line.Op == ' ':
				out = append(out, t.lines[at])
				fallthrough
			case line.Op == '-':
				at++
			case spelled:
				out = append(out, line.Text+"\n")
			default:
				out = append(out, line.Text+t.endingNear(max(at-1, 0)))
			}
		}
		if at == len(t.lines) && p.Ending != asItWas && (p.Lines[len(p.Lines)-1].Op != ' ' || p.Ending == unended) {
			finished = p.Ending == ended
		}
	}
	out = append(out, t.lines[at:]...)
	newline := t.endingNear(len(t.lines))
	for i, line := range out {
		switch isLast := i == len(out)-1; {
		case isLast && !finished:
			out[i] = strings.TrimSuffix(strings.TrimSuffix(line, newline), "\n")
		case !strings.HasSuffix(line, "\n"):
			out[i] += newline
		}
	}
	return []byte(t.bom + strings.Join(out, ""))
}

// endingNear returns the ending of a line, or of the last one before it that has one.
func (t *target) endingNear(line int) string {
	for i := min(line, len(t.lines)-1); i >= 0; i-- {
		if strings.HasSuffix(t.lines[i], "\r\n") {
			return "\r\n"
		} else if strings.HasSuffix(t.lines[i], "\n") {
			break
		}
	}
	return "\n"
}
