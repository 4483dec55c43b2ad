// Package patch turns the ways of describing an edit into new bytes. All that lies outside an edit stays as it is, byte
// for byte.
//
// Replace swaps one piece of text. Parse reads a unified diff or a Codex patch, and Apply finds a place for its hunks.
// Merge joins two versions of a file. Diff and Trace compare versions.
package patch

import (
	"slices"
)

// File is what a patch does to one file. Its paths are as the patch spells them, and have not been checked.
type File struct {
	From, To string // From is empty for a new file, and To for a deleted one
	Copy     bool   // From stays
	Mode     string // as git writes it; empty to keep it
	Hunks    []Hunk
}

// Creates reports whether the hunks start from an empty file, which is how diff -N, and many a model, writes a new one.
func (f File) Creates() bool {
	if len(f.Hunks) != 1 {
		return false
	}
	h := f.Hunks[0]
	return h.Numbered && h.Start == 0 && !h.hasOldLines()
}

// Hunk is one run of lines with its context.
type Hunk struct {
	Lines []Line

	// These tell apart the places that have the same context.
	Numbered bool     // it states its Start
	Start    int      // how many lines of the old file come before it
	Anchors  []string // lines that must come before it, the outermost first
	Section  []string // the start of a line that may come before it, as git shows it
	AtEnd    bool     // it ends where the file does

	// Miscounted says that its header states other numbers of lines than it has.
	Miscounted bool

	ending     ending // of the file's last line, if the hunk changes that line
	unfinished bool   // nothing says that it ends where it does
}

// ending says whether a file's last line has a line break.
type ending int

const (
	asItWas ending = iota
	ended
	unended
)

func (h Hunk) hasOldLines() bool { return slices.ContainsFunc(h.Lines, Line.isOld) }

// oldLines returns the text that the hunk expects in the file.
func (h Hunk) oldLines() []string {
	var old []string
	for _, line := range h.Lines {
		if line.isOld() {
			old = append(old, line.Text)
		}
	}
	return old
}

// Line is a line of a hunk, without its LF.
type Line struct {
	Op   byte // Context, Removed or Added
	Text string
}

// What a hunk does with a line. Each is the character that starts the line in a patch.
const (
	Context = ' '
	Removed = '-'
	Added   = '+'
)

// isOld reports whether the file has the line before the patch.
func (l Line) isOld() bool { return l.Op != Added }

// isNew reports whether the file has the line after the patch.
func (l Line) isNew() bool { return l.Op != Removed }
