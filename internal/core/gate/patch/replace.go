package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Replace swaps the one occurrence of old for replacement. Text with LF line endings also matches CRLF, and is written
// with the endings that it finds.
func Replace(data []byte, old, replacement string) ([]byte, error) {
	view := lfView{text: data}
	if !strings.Contains(old, "\r") { // or else the caller means these very bytes
		view = viewAsLF(data)
	}

	found := occurrences(view.text, old)
	if len(found) == 0 {
		return nil, fmt.Errorf("the old text is not in the file%s", nearest(view.text, old, replacement))
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("the old text occurs more than once, at %s; add lines around it until it is unique",
			linesAt(view.text, found))
	}

	at := found[0]
	usesCRLF := view.usesCRLFAt(at)
	if usesCRLF {
		replacement = strings.ReplaceAll(replacement, "\r\n", "\n")
	}

	// What the two texts share at their start and their end is context, and keeps its own line endings.
	prefix := sharedPrefix(old, replacement)
	suffix := sharedSuffix(old[prefix:], replacement[prefix:])
	inserted := replacement[prefix : len(replacement)-suffix]
	if usesCRLF {
		inserted = strings.ReplaceAll(inserted, "\n", "\r\n")
	}

	start := view.offsetInFile(at + prefix)
	end := view.offsetInFile(at + len(old) - suffix)
	return slices.Concat(data[:start], []byte(inserted), data[end:]), nil
}

// sharedPrefix counts the bytes with which two texts both start.
func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// sharedSuffix counts the bytes with which two texts both end.
func sharedSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// lfView is a file's text with each CRLF read as LF.
type lfView struct {
	text []byte
	crlf []int // where in text those LFs are
}

func viewAsLF(data []byte) lfView {
	if !bytes.Contains(data, []byte("\r\n")) {
		return lfView{text: data}
	}

	v := lfView{text: make([]byte, 0, len(data))}
	for {
		line, rest, found := bytes.Cut(data, []byte("\r\n"))
		v.text = append(v.text, line...)
		if !found {
			return v
		}

		v.crlf = append(v.crlf, len(v.text))
		v.text = append(v.text, '\n')
		data = rest
	}
}

// offsetInFile returns where a place in the text is in the file.
func (v lfView) offsetInFile(i int) int {
	crsBefore, _ := slices.BinarySearch(v.crlf, i)
	return i + crsBefore
}

// usesCRLFAt reports how the line at i ends, or the one before if it does not.
func (v lfView) usesCRLFAt(i int) bool {
	end := bytes.LastIndexByte(v.text, '\n')
	next := bytes.IndexByte(v.text[i:], '\n')
	if next >= 0 {
		end = i + next
	}

	_, found := slices.BinarySearch(v.crlf, end)
	return found
}
