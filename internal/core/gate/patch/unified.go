package patch

import (
	"strings"
)

const (
	gitHeaderStart = "diff --git "
	oldNameStart   = "--- "
	newNameStart   = "+++ "
	hunkStart      = "@@"
	fence          = "```"
	mailSignature  = "-- " // with which git format-patch ends a diff
)

// parseUnified reads git's diffs and plain ones. The libraries for this trust a hunk's line counts, which models get
// wrong.
func parseUnified(r *reader) ([]File, error) {
	var files []File
	var around prose
	for !r.done() {
		if !strings.HasPrefix(r.line(), gitHeaderStart) && !r.atNames() {
			if err := around.check(r); err != nil {
				return nil, err
			}
			r.advance()
			continue
		}

		f, err := parseUnifiedFile(r)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
		around.follow(f, r)
	}
	return files, nil
}

// prose watches the lines between the files' diffs, so that a stray line cannot cut a hunk short. An unfinished hunk
// may be followed by no text, and any other by no + or -, until a fence or a signature ends the diff.
type prose struct {
	fenced     bool
	afterDiff  bool   // a file's diff came last, and nothing has ended it
	diffEnd    reader // where that diff stopped
	unfinished bool   // its last hunk is
}

// follow notes that a file's diff has just been read.
func (p *prose) follow(f File, r *reader) {
	p.afterDiff = true
	p.diffEnd = *r
	p.unfinished = len(f.Hunks) > 0 && f.Hunks[len(f.Hunks)-1].unfinished
}

// check refuses the current line if it may be part of the change.
func (p *prose) check(r *reader) error {
	line := r.line()
	switch {
	case strings.HasPrefix(line, fence) && !p.afterDiff:
		p.fenced = !p.fenced
	case p.closesFence(r), line == mailSignature:
		*p = prose{}
	case hasAnyPrefix(line, "diff ", "Index: ", "Only in "):
		p.unfinished = false
	case p.mayContinueHunk(line):
		return p.diffEnd.strayLineError()
	case r.atHunk():
		return r.errorf("this hunk follows no --- and +++ lines that name its file")
	case strings.HasPrefix(line, binaryNotice):
		return r.binaryError()
	}
	return nil
}

// closesFence tells the fence around the diff from one in the patched file that lost its leading space.
func (p *prose) closesFence(r *reader) bool {
	if !p.fenced || strings.TrimSpace(r.line()) != fence {
		return false
	}

	next := r.peek(1)
	isListItem := strings.HasPrefix(next, "- ")
	hunkGoesOn := p.unfinished && startsWithAny(next, " +-@") && !isListItem
	return !hunkGoesOn
}

func (p *prose) mayContinueHunk(line string) bool {
	if !p.afterDiff || line == "" {
		return false
	}
	return p.unfinished || startsWithAny(line, "+-@")
}

// atNames reports whether the --- and +++ lines come next.
func (r *reader) atNames() bool {
	return strings.HasPrefix(r.line(), oldNameStart) && strings.HasPrefix(r.peek(1), newNameStart)
}

func (r *reader) binaryError() error {
	return r.errorf("a patch cannot hold a binary file; give it in files, as content_base64")
}

// parseUnifiedFile reads one file's header and hunks.
func parseUnifiedFile(r *reader) (File, error) {
	f, err := parseFileHeader(r)
	if err != nil {
		return File{}, err
	}

	for r.atHunk() {
		h, err := parseUnifiedHunk(r)
		if err != nil {
			return File{}, err
		}
		if f.From == "" {
			addEmptyLines(h.Lines)
		}
		f.Hunks = append(f.Hunks, h)
	}

	if f.From == "" && f.To == "" {
		return File{}, r.errorf("the diff that ends here names no file")
	}
	if f.From == f.To && f.Mode == "" && len(f.Hunks) == 0 {
		return File{}, r.errorf("the diff of %s has no hunk, which starts with @@", f.To)
	}
	return f, nil
}

// addEmptyLines mends a new file's hunk. Such a file has no context, so an empty line has lost its +.
func addEmptyLines(lines []Line) {
	for i, line := range lines {
		if line.Op == Context && line.Text == "" {
			lines[i].Op = Added
		}
	}
}
