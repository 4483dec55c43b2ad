package patch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// maxMisfits is how many hunks may fail before the rest are not tried. Explaining a failure reads the whole file.
const maxMisfits = 20

// Apply returns data with the hunks applied, and what the caller should know of how. It fails with one error for each
// hunk that has no single place, or with ctx's.
func Apply(ctx context.Context, data []byte, hunks []Hunk) (patched []byte, remarks []string, errs []error) {
	return newTarget(data, hunks).apply(ctx, hunks)
}

func (t *target) apply(ctx context.Context, hunks []Hunk) (patched []byte, remarks []string, errs []error) {
	var placed []placement
	for i, h := range hunks {
		if err := ctx.Err(); err != nil {
			return nil, nil, []error{err}
		}
		if len(errs) == maxMisfits {
			errs = append(errs, fmt.Errorf("the hunks from %d on were not tried", i+1))
			break
		}

		p, err := t.place(h)
		if err != nil {
			errs = append(errs, fmt.Errorf("hunk %d: %w", i+1, err))
			continue
		}
		placed = append(placed, p)
	}
	if len(errs) > 0 {
		return nil, nil, errs
	}

	remarks = remarksOn(placed)
	return t.write(placed), remarks, nil
}

// remarksOn names the hunks that may not have done what their author meant.
func remarksOn(placed []placement) []string {
	var remarks []string
	for i, p := range placed {
		if p.reindented {
			remarks = append(remarks, fmt.Sprintf(
				"hunk %d fits line %d only if indentation is ignored; check what it added", i+1, p.start+1))
		}
		if p.Miscounted {
			remarks = append(remarks, fmt.Sprintf(
				"hunk %d has other numbers of lines than its header states; check that it is whole", i+1))
		}
	}
	return remarks
}

// target is a file whose hunks are being placed.
type target struct {
	bom   string   // set aside, unless a hunk expects it
	lines []string // with their endings
	taken []bool   // for each line, whether a hunk has it
	next  int      // the line after the last hunk
	shift int      // how far the last hunk was from its stated line

	index    *lineIndex
	compared int // how many places were tried, which tests hold against the size of the patch
}

func newTarget(data []byte, hunks []Hunk) *target {
	t := &target{}
	content := string(data)
	if strings.HasPrefix(content, text.BOM) && !slices.ContainsFunc(hunks, Hunk.expectsBOM) {
		t.bom = text.BOM
		content = strings.TrimPrefix(content, text.BOM)
	}

	t.lines = slices.Collect(strings.Lines(content))
	t.index = newLineIndex(t.lines)
	t.taken = make([]bool, len(t.lines))
	return t
}

func (h Hunk) expectsBOM() bool {
	return slices.ContainsFunc(h.Lines, func(l Line) bool { return l.isOld() && strings.HasPrefix(l.Text, text.BOM) })
}

// write returns the file with the placed hunks in it. It sorts them.
func (t *target) write(placed []placement) []byte {
	slices.SortStableFunc(placed, func(a, b placement) int { return cmp.Or(a.start-b.start, a.end-b.end) })

	var out []string
	at := 0 // the next line of the old file
	endsInBreak := len(t.lines) == 0 || strings.HasSuffix(t.lines[len(t.lines)-1], "\n")
	for _, p := range placed {
		if p.start > at {
			out = append(out, t.lines[at:p.start]...)
			at = p.start
		}

		out, at = t.appendHunk(out, p.Hunk, at)
		if at == len(t.lines) && p.decidesEnding() {
			endsInBreak = p.ending == ended
		}
	}
	out = append(out, t.lines[at:]...)

	mendEndings(out, t.endingNear(len(t.lines)), endsInBreak)
	return []byte(t.bom + strings.Join(out, ""))
}

// appendHunk adds the lines that a hunk leaves, and returns the line of the old file that follows it.
func (t *target) appendHunk(out []string, h Hunk, at int) ([]string, int) {
	// A hunk that spells out CRs means its endings just as it gives them.
	spellsEndings := slices.ContainsFunc(h.Lines, func(l Line) bool { return strings.HasSuffix(l.Text, "\r") })

	for _, line := range h.Lines {
		switch {
		case line.Op == Context:
			out = append(out, t.lines[at])
			at++
		case line.Op == Removed:
			at++
		case spellsEndings:
			out = append(out, line.Text+"\n")
		default:
			out = append(out, line.Text+t.endingNear(max(at-1, 0)))
		}
	}
	return out, at
}

// decidesEnding reports whether a hunk at the end of a file says if the last line has a line break. One that ends in
// context does so only with "\ No newline at end of file".
func (h Hunk) decidesEnding() bool {
	switch h.ending {
	case unended:
		return true
	case ended:
		return h.Lines[len(h.Lines)-1].Op != Context
	default:
		return false
	}
}

// mendEndings gives every line a line break, or every line but the last.
func mendEndings(lines []string, newline string, endsInBreak bool) {
	for i, line := range lines {
		isLast := i == len(lines)-1
		switch {
		case isLast && !endsInBreak:
			lines[i] = strings.TrimSuffix(strings.TrimSuffix(line, newline), "\n")
		case !strings.HasSuffix(line, "\n"):
			lines[i] += newline
		}
	}
}

// endingNear returns the ending of a line, or of the last one before it that has one.
func (t *target) endingNear(line int) string {
	for i := min(line, len(t.lines)-1); i >= 0; i-- {
		if strings.HasSuffix(t.lines[i], "\r\n") {
			return "\r\n"
		}
		if strings.HasSuffix(t.lines[i], "\n") {
			return "\n"
		}
	}
	return "\n"
}
