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

func parseCodex(r *reader) (files []File, err error) {
	open := false
	for !r.done() {
		switch marker, path := codexMarker(r.peek(0)); {
		case marker == beginPatch, marker == endPatch:
			open = marker == beginPatch
			r.at++
		case isFileMarker(marker) && path == "":
			return nil, r.fault("*** %s names no file", marker)
		case isFileMarker(marker):
			r.at++
			f, err := codexFile(r, marker, path)
			if err != nil {
				return nil, err
			}
			files, open = append(files, f), true
		case open && marker != "":
			return nil, r.fault("%q is none of *** %s, *** %s and *** %s", text.Clip(r.peek(0), 60), addFile, updateFile, deleteFile)
		case open && strings.TrimSpace(r.peek(0)) != "", len(files) > 0 && strings.HasPrefix(r.peek(0), "@@"):
			return nil, r.stray()
		default:
			r.at++
		}
	}
	if open {
		return nil, r.fault("there is no *** %s, so the patch may have been cut short", endPatch)
	}
	return files, nil
}

func codexFile(r *reader, marker, path string) (File, error) {
	switch marker {
	case deleteFile:
		return File{From: path}, nil
	case addFile:
		h := codexLines(r, func(line string) bool { return line == "" || line[0] == '+' })
		for i := range h.Lines {
			h.Lines[i].Op = '+'
		}
		return File{To: path, Hunks: []Hunk{h}}, nil
	}
	f := File{From: path, To: path}
	if marker, to := codexMarker(r.peek(0)); marker == moveTo && to != "" {
		f.To = to
		r.at++
	}
	for start := -1; r.at > start; {
		start = r.at
		var anchors []string
		for ; strings.HasPrefix(r.peek(0), "@@"); r.at++ {
			anchors = appendAnchor(anchors, r.peek(0))
		}
		h := codexLines(r, func(string) bool { return true })
		if marker, _ := codexMarker(r.peek(0)); marker == endOfFile {
			h.AtEnd = true
			r.at++
		}
		if h.Anchors = anchors; len(h.Lines) > 0 {
			f.Hunks = append(f.Hunks, h)
		}
	}
	if len(f.Hunks) == 0 && f.From == f.To {
		return f, r.fault("the update of %s has no hunk", path)
	}
	return f, nil
}

// appendAnchor takes the text after @@. Models also write a unified diff's numbers there.
func appendAnchor(anchors []string, line string) []string {
	if _, _, _, numbered := hunkHeader(line); numbered {
		return anchors
	}
	if anchor := strings.Trim(line, "@ \t\r"); anchor != "" && anchor != "..." {
		return append(anchors, strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line[len("@@"):]), "@@")))
	}
	return anchors
}

// codexLines reads a hunk's lines up to the next marker, without the empty ones before that.
func codexLines(r *reader, takes func(string) bool) Hunk {
	h := Hunk{Ending: ended}
	kept := 0
	for ; !r.done() && takes(r.peek(0)); r.at++ {
		line, ok := hunkLine(r.peek(0))
		if marker, _ := codexMarker(r.peek(0)); !ok || marker == endPatch || marker == endOfFile || isFileMarker(marker) {
			break
		}
		if h.Lines = append(h.Lines, line); r.peek(0) != "" {
			kept = len(h.Lines)
		}
	}
	h.Lines = h.Lines[:kept]
	return h
}
