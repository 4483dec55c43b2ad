package patch

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var hunkNumbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?`)
})

// hunkHeader is what the numbers in a line like "@@ -7,3 +7,4 @@" state.
type hunkHeader struct {
	numbered bool // it has any
	start    int  // the first old line, counted from 1
	counts   lineCounts
}

// lineCounts are numbers of a hunk's lines in the file before and after it.
type lineCounts struct {
	before int
	after  int
}

func parseHunkHeader(line string) hunkHeader {
	match := hunkNumbers().FindStringSubmatch(line)
	if match == nil {
		return hunkHeader{}
	}

	number := func(digits string) int {
		n, err := strconv.Atoi(digits)
		if err != nil {
			return 1 // a count that is left out
		}
		return n
	}
	return hunkHeader{
		numbered: true,
		start:    number(match[1]),
		counts:   lineCounts{before: number(match[2]), after: number(match[3])},
	}
}

// sectionIn returns the text with which a hunk's header says where in the file it is.
func sectionIn(line string, numbered bool) []string {
	_, section, closed := strings.Cut(strings.TrimPrefix(line, hunkStart), hunkStart)
	if numbered && !closed {
		return nil
	}

	if section == "" { // models also put it in place of the numbers
		section = line
	}
	section = strings.Trim(section, "@. \t\r")
	if section == "" {
		return nil
	}
	return []string{section}
}

// parseUnifiedHunk reads a hunk for as long as its lines look like one. The header's counts only settle doubts.
func parseUnifiedHunk(r *reader) (Hunk, error) {
	header := parseHunkHeader(r.line())
	h := Hunk{Numbered: header.numbered, Section: sectionIn(r.line(), header.numbered)}
	r.advance()

	lacking := header.counts
	sure := 0 // how many lines there are up to the last that is surely the hunk's
	for ; !r.done(); r.advance() {
		if strings.HasPrefix(r.line(), `\`) && len(h.Lines) > 0 {
			h.noteMissingNewline()
			continue
		}

		isComplete := header.numbered && lacking.before <= 0 && lacking.after <= 0
		isSignature := isComplete && r.line() == mailSignature
		line, isHunkLine := parseHunkLine(r.line())
		if !isHunkLine || isSignature || r.atNextFile(lacking) {
			break
		}

		h.Lines = append(h.Lines, line)
		isBlank := r.line() == "" || isComplete && strings.TrimSpace(r.line()) == ""
		if !isBlank || r.emptyLinesFill(lacking) {
			sure = len(h.Lines)
		}

		if line.isOld() {
			lacking.before--
		}
		if line.isNew() {
			lacking.after--
		}
	}
	if sure == 0 {
		return Hunk{}, r.errorf("a hunk has no lines")
	}

	// The blank lines at the end are a gap after the hunk, though they were counted as its context.
	gap := len(h.Lines) - sure
	h.Lines = h.Lines[:sure]
	lacking.before += gap
	lacking.after += gap

	if header.numbered {
		h.Miscounted = lacking.before != 0 || lacking.after != 0
		h.unfinished = lacking.after > 0
	} else {
		h.unfinished = gap == 0
	}

	h.Start = header.start // a hunk without old lines names the line before it
	if h.hasOldLines() {
		h.Start = max(header.start-1, 0)
	}
	return h, nil
}

// noteMissingNewline takes in "\ No newline at end of file", which is about the line before it.
func (h *Hunk) noteMissingNewline() {
	h.AtEnd = true
	if h.Lines[len(h.Lines)-1].Op == Removed {
		h.ending = ended
	} else {
		h.ending = unended
	}
}

// atNextFile reports whether another file's diff starts here. "--- x" and "+++ y" may also turn the line "-- x" into
// "++ y", and are taken so if the hunk lacks just that.
func (r *reader) atNextFile(lacking lineCounts) bool {
	lacksOnePair := lacking.before == 1 && lacking.after == 1
	return r.atNames() && strings.HasPrefix(r.peek(2), hunkStart) && !lacksOnePair
}

// emptyLinesFill reports whether the empty lines from here are just what a hunk still lacks, and so are its context
// instead of a gap after it.
func (r *reader) emptyLinesFill(lacking lineCounts) bool {
	const usualContext = 3

	count := lacking.before
	lacksOnlyContext := count == lacking.after && count > 0 && count <= usualContext
	if !lacksOnlyContext || r.at+count > len(r.lines) {
		return false
	}
	return strings.Join(r.lines[r.at:r.at+count], "") == ""
}
