package check

import (
	"bytes"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/text"
)

// plainText returns a file's text the same way however it was saved, and nil if it is binary.
func plainText(file tree.File) []byte {
	decoded := tree.File{Data: text.Decode(file.Data)}
	if decoded.IsBinary() {
		return nil
	}
	if bytes.Contains(decoded.Data, []byte("\r\n")) {
		return bytes.ReplaceAll(decoded.Data, []byte("\r\n"), []byte("\n"))
	}
	return decoded.Data
}

// lineCounts says how often each line occurs. The lines have no line break.
type lineCounts map[string]int

func (c lineCounts) add(data []byte) {
	for line := range strings.Lines(string(data)) { // one copy for all the keys
		c[strings.TrimSuffix(line, "\n")]++
	}
}

func withoutBreak(line []byte) []byte { return bytes.TrimSuffix(line, []byte("\n")) }

// addedRun is a run of lines that a step adds to a file.
type addedRun struct {
	file       []byte // the whole new text
	start, end int    // in bytes
	firstLine  int    // counted from 1
}

func (r addedRun) text() []byte { return r.file[r.start:r.end] }

// lineBefore returns the line before the run, with its line break. It is empty at the start of the file.
func (r addedRun) lineBefore() []byte {
	before := r.file[:r.start]
	start := bytes.LastIndexByte(withoutBreak(before), '\n') + 1
	return before[start:]
}

// withLineBefore returns the run from one line earlier. There must be such a line.
func (r addedRun) withLineBefore() addedRun {
	r.start -= len(r.lineBefore())
	r.firstLine--
	return r
}

// addedRuns returns the lines that a step adds. A line that the file had anywhere before has only moved, and so has one
// that a new file takes from a deleted one.
func (s *Snapshot) addedRuns(step tree.Step) []addedRun {
	had := s.linesBefore(step)
	file := plainText(step.After)

	var runs []addedRun
	reused := lineCounts{}
	offset, number := 0, 0
	for line := range bytes.Lines(file) {
		start := offset
		offset += len(line)
		number++

		key := withoutBreak(line)
		if had[string(key)] > reused[string(key)] {
			reused[string(key)]++
			continue
		}

		continuesRun := len(runs) > 0 && runs[len(runs)-1].end == start
		if !continuesRun {
			runs = append(runs, addedRun{file: file, start: start, firstLine: number})
		}
		runs[len(runs)-1].end = offset
	}
	return runs
}

// linesBefore counts the lines that a step can keep without adding them.
func (s *Snapshot) linesBefore(step tree.Step) lineCounts {
	if step.Before.Exists() {
		before := plainText(step.Before)
		had := make(lineCounts, bytes.Count(before, []byte("\n"))+1)
		had.add(before)
		return had
	}

	if s.deletedLines == nil {
		s.deletedLines = lineCounts{}
		for _, other := range s.Steps {
			if !other.After.Exists() {
				s.deletedLines.add(plainText(other.Before))
			}
		}
	}
	return s.deletedLines
}
