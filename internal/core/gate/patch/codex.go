package patch

import (
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// The markers of a Codex patch, which follow three stars.
const (
	beginPatch = "Begin Patch"
	endPatch   = "End Patch"
	addFile    = "Add File"
	deleteFile = "Delete File"
	updateFile = "Update File"
	moveTo     = "Move to"
	endOfFile  = "End of File"
)

// codexMarker splits a line like "*** Add File: a.go". The marker is "" for any other line.
func codexMarker(line string) (marker, path string) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
	if !ok {
		return "", ""
	}

	marker, path, _ = strings.Cut(rest, ":")
	return marker, strings.TrimSpace(path)
}

func isFileMarker(marker string) bool {
	return marker == addFile || marker == deleteFile || marker == updateFile
}

func parseCodex(r *reader) ([]File, error) {
	var files []File
	inPatch := false
	for !r.done() {
		marker, path := codexMarker(r.line())
		if isFileMarker(marker) {
			f, err := parseCodexFile(r, marker, path)
			if err != nil {
				return nil, err
			}
			files = append(files, f)
			inPatch = true // models leave out Begin Patch
			continue
		}

		switch {
		case marker == beginPatch:
			inPatch = true
		case marker == endPatch:
			inPatch = false
		case inPatch && marker != "":
			return nil, r.errorf("%q is none of *** %s, *** %s and *** %s",
				text.Clip(r.line(), maxQuoted), addFile, updateFile, deleteFile)
		case inPatch && strings.TrimSpace(r.line()) != "", len(files) > 0 && r.atHunk():
			return nil, r.strayLineError()
		}
		r.advance()
	}

	if inPatch {
		return nil, r.errorf("there is no *** %s, so the patch may have been cut short", endPatch)
	}
	return files, nil
}

// parseCodexFile reads from a file's marker to the end of its lines.
func parseCodexFile(r *reader, marker, path string) (File, error) {
	if path == "" {
		return File{}, r.errorf("*** %s names no file", marker)
	}
	r.advance()

	switch marker {
	case deleteFile:
		return File{From: path}, nil
	case addFile:
		return parseCodexAdd(r, path), nil
	default:
		return parseCodexUpdate(r, path)
	}
}

func parseCodexAdd(r *reader, path string) File {
	isAdded := func(line string) bool { return line == "" || line[0] == Added }
	lines := parseCodexLines(r, isAdded)
	for i := range lines {
		lines[i].Op = Added // an empty line has lost its +
	}
	return File{To: path, Hunks: []Hunk{{Lines: lines, ending: ended}}}
}

func parseCodexUpdate(r *reader, path string) (File, error) {
	f := File{From: path, To: path}
	marker, newPath := codexMarker(r.line())
	if marker == moveTo && newPath != "" {
		f.To = newPath
		r.advance()
	}

	for {
		start := r.at
		h := parseCodexHunk(r)
		if r.at == start {
			break
		}
		if len(h.Lines) > 0 {
			f.Hunks = append(f.Hunks, h)
		}
	}

	if len(f.Hunks) == 0 && f.From == f.To {
		return File{}, r.errorf("the update of %s has no hunk", path)
	}
	return f, nil
}

// parseCodexHunk reads the @@ lines, the hunk's own lines and End of File. Each of them may be missing.
func parseCodexHunk(r *reader) Hunk {
	h := Hunk{ending: ended}
	for r.atHunk() {
		if anchor, ok := anchorIn(r.line()); ok {
			h.Anchors = append(h.Anchors, anchor)
		}
		r.advance()
	}

	h.Lines = parseCodexLines(r, func(string) bool { return true })

	marker, _ := codexMarker(r.line())
	if marker == endOfFile {
		h.AtEnd = true
		r.advance()
	}
	return h
}

// anchorIn returns the text after @@. Models also write dots or a unified diff's numbers there, which are no anchor.
func anchorIn(line string) (string, bool) {
	bare := strings.Trim(line, "@ \t\r")
	if bare == "" || bare == "..." || parseHunkHeader(line).numbered {
		return "", false
	}

	anchor := strings.TrimSpace(strings.TrimPrefix(line, hunkStart))
	return strings.TrimSpace(strings.TrimSuffix(anchor, hunkStart)), true
}

// parseCodexLines reads a hunk's lines up to the next marker, without the empty ones before that.
func parseCodexLines(r *reader, accepts func(line string) bool) []Line {
	var lines []Line
	sure := 0 // how many lines there are up to the last that is not empty
	for ; !r.done() && accepts(r.line()); r.advance() {
		line, isHunkLine := parseHunkLine(r.line())
		marker, _ := codexMarker(r.line()) // an indented one looks like context
		if !isHunkLine || marker == endPatch || marker == endOfFile || isFileMarker(marker) {
			break
		}

		lines = append(lines, line)
		if r.line() != "" {
			sure = len(lines)
		}
	}
	return lines[:sure]
}
