package patch

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// File is what a patch does to one file. Its paths are as the patch spells
// them, and have not been checked.
type File struct {
	From, To string // From is empty for a new file, and To for a deleted one
	Copy     bool   // From stays
	Mode     string // as git writes it; empty to keep it
	Hunks    []Hunk
}

// Hunk is one run of lines with its context.
type Hunk struct {
	Lines []Line

	// What tells equal contexts apart.
	Numbered bool     // it states its Start
	Start    int      // how many lines of the old file come before it
	Anchors  []string // lines that come before it, the outermost first
	Section  []string // the start of one that may, as git shows it
	AtEnd    bool

	// Whether the file's last line ends, where the hunk changes that line.
	Ending ending
	// Miscounted says that its header states other numbers of lines than it has.
	Miscounted bool

	unfinished bool // nothing says that it ends where it does
}

type ending int

const (
	asItWas ending = iota
	ended
	unended
)

// Line is a line of a hunk, without its LF.
type Line struct {
	Op   byte // ' ', '-' or '+'
	Text string
}

// Parse reads a unified diff or a Codex patch. Prose and fences around it are
// passed over, but nothing that could be part of the change is.
func Parse(patch string) ([]File, error) {
	r := newReader(patch)
	parse := parseUnified
	for _, line := range r.lines {
		if marker, _ := codexMarker(line); marker == beginPatch || isFileMarker(marker) {
			parse = parseCodex
		} else if !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "diff --git ") {
			continue
		}
		break
	}
	files, err := parse(r)
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("changes no file; a unified diff starts with --- and +++, and a Codex patch with *** %s", beginPatch)
	}
	return files, err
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

// peek returns the line n ahead, or "" past the end.
func (r *reader) peek(n int) string {
	if r.at+n >= len(r.lines) {
		return ""
	}
	return r.lines[r.at+n]
}

func (r *reader) fault(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", min(r.at+1, len(r.lines)), fmt.Sprintf(format, args...))
}

func (r *reader) stray() error {
	return r.fault("%q is in a hunk, but starts with none of space, - and +", text.Clip(r.peek(0), 60))
}

// hunkLine reads a line of a hunk. An empty one is context that lost its space.
func hunkLine(line string) (Line, bool) {
	if line == "" || line == "\r" {
		return Line{Op: ' ', Text: line}, true
	}
	return Line{Op: line[0], Text: line[1:]}, strings.ContainsRune(" -+", rune(line[0]))
}

// count returns the hunk's numbers of old and new lines.
func (h Hunk) count() (before, after int) {
	for _, line := range h.Lines {
		if line.Op != '+' {
			before++
		}
		if line.Op != '-' {
			after++
		}
	}
	return before, after
}

// Creates reports whether the hunks start from an empty file, which is how
// diff -N, and many a model, writes a new one.
func (f File) Creates() bool {
	if len(f.Hunks) != 1 {
		return false
	}
	before, _ := f.Hunks[0].count()
	return before == 0 && f.Hunks[0].Numbered && f.Hunks[0].Start == 0
}
