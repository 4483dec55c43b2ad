package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Parse reads a unified diff or a Codex patch. Prose and fences around it are passed over, but nothing that could be
// part of the change is.
func Parse(patch string) ([]File, error) {
	r := newReader(patch)
	parse := parseUnified
	if isCodex(r.lines) {
		parse = parseCodex
	}

	files, err := parse(r)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("changes no file; a unified diff starts with --- and +++, and a Codex patch with *** %s",
			beginPatch)
	}
	return files, nil
}

// isCodex tells the two formats apart by the first line that belongs to either.
func isCodex(lines []string) bool {
	for _, line := range lines {
		marker, _ := codexMarker(line)
		if marker == beginPatch || isFileMarker(marker) {
			return true
		}
		if strings.HasPrefix(line, hunkStart) || strings.HasPrefix(line, gitHeaderStart) {
			return false
		}
	}
	return false
}

// reader walks the lines of a patch.
type reader struct {
	lines []string
	at    int
}

func newReader(patch string) *reader {
	patch = strings.TrimPrefix(patch, text.BOM)

	// If every line has a CR, the patch was saved that way. Otherwise a CR is the file's.
	if strings.Count(patch, "\r\n") == strings.Count(patch, "\n") {
		patch = strings.ReplaceAll(patch, "\r\n", "\n")
	}
	return &reader{lines: strings.Split(strings.TrimSuffix(patch, "\n"), "\n")}
}

func (r *reader) done() bool { return r.at >= len(r.lines) }

func (r *reader) advance() { r.at++ }

// line returns the current line, or "" past the end.
func (r *reader) line() string { return r.peek(0) }

// peek returns the line n ahead, or "" past the end.
func (r *reader) peek(n int) string {
	if r.at+n >= len(r.lines) {
		return ""
	}
	return r.lines[r.at+n]
}

func (r *reader) atHunk() bool { return strings.HasPrefix(r.line(), hunkStart) }

// errorf returns an error that names the current line.
func (r *reader) errorf(format string, args ...any) error {
	number := min(r.at+1, len(r.lines))
	return fmt.Errorf("line %d: %s", number, fmt.Sprintf(format, args...))
}

func (r *reader) strayLineError() error {
	return r.errorf("%q is in a hunk, but starts with none of space, - and +", text.Clip(r.line(), maxQuoted))
}

// parseHunkLine reads a line of a hunk. An empty one is context that lost its space.
func parseHunkLine(line string) (Line, bool) {
	if line == "" || line == "\r" {
		return Line{Op: Context, Text: line}, true
	}
	if !startsWithAny(line, " -+") {
		return Line{}, false
	}
	return Line{Op: line[0], Text: line[1:]}, true
}

// startsWithAny reports whether a line starts with one of some ASCII characters.
func startsWithAny(line, chars string) bool {
	return line != "" && strings.IndexByte(chars, line[0]) >= 0
}

func hasAnyPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
