package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Replace swaps the one occurrence of old for replacement. Text with LF line endings also matches CRLF, and is written
// with the endings that it finds.
func Replace(data []byte, old, replacement string) ([]byte, error) {
	view := viewFor(data, old)
	found := occurrences(view.text, old)
	if len(found) == 0 {
		return nil, notFoundError(view, old, replacement)
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("the old text occurs more than once, at %s; add lines around it until it is unique",
			linesAt(view.text, found))
	}

	at := found[0]
	s := newSwap(old, replacement, view.usesCRLFAt(at))
	start := view.offsetInFile(at + s.from)
	end := view.offsetInFile(at + s.to)
	return slices.Concat(data[:start], []byte(s.inserted), data[end:]), nil
}

// ReplaceAll is Replace for every occurrence, from left to right. The file may not grow past limit bytes.
func ReplaceAll(data []byte, old, replacement string, limit int) ([]byte, error) {
	view := viewFor(data, old)
	needle := []byte(old)
	if old == "" || !bytes.Contains(view.text, needle) {
		return nil, notFoundError(view, old, replacement)
	}
	growth := bytes.Count(view.text, needle) * (len(replacement) - len(old))
	if growth > 0 && len(data)+growth > limit {
		return nil, fmt.Errorf("the file would grow past the limit of %s", text.Size(limit))
	}

	withLF := newSwap(old, replacement, false)
	withCRLF := newSwap(old, replacement, true)
	edited := make([]byte, 0, len(data)+max(growth, 0))
	var s swap
	copied, searched := 0, 0
	for {
		skipped := bytes.Index(view.text[searched:], needle)
		if skipped < 0 {
			return append(edited, data[copied:]...), nil
		}
		at := searched + skipped

		// The line's end is looked for once, since a long line may have many occurrences.
		isOnNewLine := searched == 0 || bytes.Contains(view.text[searched-len(old):at], []byte("\n"))
		if isOnNewLine {
			s = withLF
			if view.usesCRLFAt(at) {
				s = withCRLF
			}
		}

		edited = append(edited, data[copied:view.offsetInFile(at+s.from)]...)
		edited = append(edited, s.inserted...)
		copied = view.offsetInFile(at + s.to)
		searched = at + len(old)
	}
}

func notFoundError(view lfView, old, replacement string) error {
	return fmt.Errorf("the old text is not in the file%s", nearest(view.text, old, replacement))
}

// swap is the part of an old text that changes, and what takes its place. What the two texts share at their start and
// their end is context, and keeps its own line endings.
type swap struct {
	from, to int
	inserted string
}

func newSwap(old, replacement string, usesCRLF bool) swap {
	if usesCRLF {
		replacement = strings.ReplaceAll(replacement, "\r\n", "\n")
	}

	prefix := sharedPrefix(old, replacement)
	suffix := sharedSuffix(old[prefix:], replacement[prefix:])
	inserted := replacement[prefix : len(replacement)-suffix]
	if usesCRLF {
		inserted = strings.ReplaceAll(inserted, "\n", "\r\n")
	}
	return swap{from: prefix, to: len(old) - suffix, inserted: inserted}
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

// viewFor returns the text in which old is looked for.
func viewFor(data []byte, old string) lfView {
	if strings.Contains(old, "\r") { // the caller means these very bytes
		return lfView{text: data}
	}
	return viewAsLF(data)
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
	next := bytes.IndexByte(v.text[i:], '\n')
	end := i + next
	if next < 0 {
		end = bytes.LastIndexByte(v.text, '\n')
	}

	_, found := slices.BinarySearch(v.crlf, end)
	return found
}
