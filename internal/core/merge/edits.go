package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// piece is a line, or a token with the spaces before it.
type piece struct {
	key  string // what makes two pieces the same
	text string
}

func keysOf(pieces []piece) []string {
	keys := make([]string, len(pieces))
	for i, p := range pieces {
		keys[i] = p.key
	}
	return keys
}

func textOf(pieces []piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.text)
	}
	return b.String()
}

func isSame(a, b []piece) bool {
	return slices.EqualFunc(a, b, func(x, y piece) bool { return x.key == y.key })
}

// edit puts some pieces in the place of the base's from one to before another.
type edit struct {
	from, to int
	pieces   []piece
	by       side
}

func (e edit) isInsertion() bool { return e.from == e.to }

// meeting is a place in the base that both sides have changed, with what each has there.
type meeting struct {
	sides         [3][]piece
	before, after piece // the base's, around the place; zero at its ends
}

// combiner applies two sides' edits to a base. Edits that only touch are no conflict.
type combiner struct {
	base   []piece
	spaced []piece // the base, with either side's changes to what its keys leave out
	edits  []edit
}

// combine merges three lists of pieces, and leaves the places where edits overlap to a function.
func combine(sides [3][]piece, settle func(meeting) (string, bool)) (string, bool) {
	c := combiner{base: sides[base], spaced: slices.Clone(sides[base])}
	c.addEdits(theirs, sides[theirs])
	c.addEdits(ours, sides[ours])
	slices.SortStableFunc(c.edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })

	var merged strings.Builder
	done := 0
	for rest := c.edits; len(rest) > 0; {
		group, from, to := overlapping(rest)
		rest = rest[len(group):]

		text, isSettled := c.settleGroup(group, from, to, settle)
		if !isSettled {
			return "", false
		}
		merged.WriteString(textOf(c.spaced[done:from]) + text)
		done = to
	}
	return merged.String() + textOf(c.spaced[done:]), true
}

func (c *combiner) addEdits(by side, version []piece) {
	from := lines.Align(keysOf(c.base), keysOf(version))
	for j, i := range from {
		if i != lines.None && version[j].text != c.base[i].text {
			c.spaced[i] = version[j]
		}
	}
	for _, h := range lines.Hunks(from, len(c.base)) {
		c.edits = append(c.edits, edit{h.From, h.To, version[h.Start:h.End], by})
	}
}

// overlapping returns the first edit and those that overlap it, with the part of the base that they cover.
func overlapping(edits []edit) (group []edit, from, to int) {
	from, to = edits[0].from, edits[0].to
	count := 1
	for _, e := range edits[1:] {
		insertsAtSamePlace := e.isInsertion() && from == to && e.from == from
		if e.from >= to && !insertsAtSamePlace {
			break
		}
		to = max(to, e.to)
		count++
	}
	return edits[:count], from, to
}

func (c *combiner) settleGroup(group []edit, from, to int, settle func(meeting) (string, bool)) (string, bool) {
	if len(group) == 1 {
		return textOf(group[0].pieces), true
	}
	if !slices.ContainsFunc(group, func(e edit) bool { return len(e.pieces) > 0 }) { // both only delete
		return "", true
	}

	m := meeting{sides: [3][]piece{base: c.base[from:to]}}
	for _, s := range []side{ours, theirs} {
		done := from
		for _, e := range group {
			if e.by == s {
				m.sides[s] = slices.Concat(m.sides[s], c.base[done:e.from], e.pieces)
				done = e.to
			}
		}
		m.sides[s] = append(m.sides[s], c.base[done:to]...)
	}
	if isSame(m.sides[ours], m.sides[theirs]) {
		return textOf(m.sides[ours]), true
	}

	if from > 0 {
		m.before = c.base[from-1]
	}
	if to < len(c.base) {
		m.after = c.base[to]
	}
	return settle(m)
}
