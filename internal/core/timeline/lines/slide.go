package lines

import "strings"

// Where text is inserted or deleted beside lines that equal its own first or last ones, a diff may put it in several
// places. All give the same file, but only one gives each author whole functions, which can be committed apart.

// slide moves each plain insertion and deletion of an alignment to the best of its equivalent places.
func slide(before, after Version, from []int) {
	hunks := Hunks(from, len(before.Lines))
	floor := 0 // in before: the end of the hunk above
	for n, h := range hunks {
		ceiling := len(before.Lines)
		if n+1 < len(hunks) {
			ceiling = hunks[n+1].From
		}

		shift := 0
		switch {
		case h.From == h.To:
			b := block{lines: after.Lines, start: h.Start, end: h.End}
			shift = b.bestShift(h.From-floor, ceiling-h.To, func(by int) int { return before.splits(h.From + by) })
		case h.Start == h.End:
			b := block{lines: before.Lines, start: h.From, end: h.To}
			shift = b.bestShift(h.From-floor, ceiling-h.To, func(by int) int {
				return before.splits(h.From+by) + before.splits(h.To+by)
			})
		}
		move(from, h, shift)
		floor = h.To + shift
	}
}

// splits is 1 if the place above a line lies inside what one edit wrote, and else 0.
func (v Version) splits(line int) int {
	if line > 0 && line < len(v.Edits) && v.Edits[line] != 0 && v.Edits[line] == v.Edits[line-1] {
		return 1
	}
	return 0
}

// move shifts a hunk by some lines, which then pair up on its other side.
func move(from []int, h Hunk, by int) {
	for j := h.Start + by; j < h.End+by; j++ {
		from[j] = None
	}
	for k := by; k < 0; k++ {
		from[h.End+k] = h.To + k
	}
	for k := range by {
		from[h.Start+k] = h.From + k
	}
}

// block is the lines that only one of two versions has.
type block struct {
	lines      []string // all of that version
	start, end int
}

// bestShift returns how far to move the block, within the room above and below it.
func (b block) bestShift(above, below int, splits func(by int) int) int {
	const reach, splitCost = 100, 1000
	cost := func(by int) int { return splitCost*splits(by) + b.oddness(by) }

	best := 0
	for by := -1; by >= -min(above, reach) && b.lines[b.start+by] == b.lines[b.end+by]; by-- {
		if cost(by) < cost(best) {
			best = by
		}
	}
	for by := 1; by <= min(below, reach) && b.lines[b.start+by-1] == b.lines[b.end+by-1]; by++ {
		if cost(by) < cost(best) {
			best = by
		}
	}
	return best
}

// oddness is low if the moved block is a unit as people write them: set off by blank lines, and opening at the
// outermost level.
func (b block) oddness(by int) int {
	const midParagraph, closing, deepest = 100, 50, 40
	start, end := b.start+by, b.end+by

	oddness := 0
	for _, edge := range []int{start, end} {
		if edge > 0 && edge < len(b.lines) && !IsBlank(b.lines[edge-1]) && !IsBlank(b.lines[edge]) {
			oddness += midParagraph
		}
	}
	if !IsBlank(b.lines[start]) { // all blocks must keep their blank line on one side, and a file's last has it above
		oddness++
	}
	for _, line := range b.lines[start:end] {
		if IsBlank(line) {
			continue
		}
		if strings.ContainsAny(strings.TrimSpace(line)[:1], "})]") {
			oddness += closing
		}
		return oddness + min(Indent(line), deepest)
	}
	return oddness
}

// IsBlank reports whether a line holds only white space.
func IsBlank(line string) bool { return strings.TrimSpace(line) == "" }

// Indent counts the spaces and tabs that a line begins with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
