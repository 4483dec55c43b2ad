// Package patch turns the ways of describing an edit into new bytes. All that
// lies outside an edit stays as it is, byte for byte.
package patch

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

const linesNamed = 10

// Replace swaps the one occurrence of old for replacement. Text with LF line
// endings also matches CRLF, and is written with the endings that it finds.
func Replace(data []byte, old, replacement string) ([]byte, error) {
	view := lfView{text: data}
	if !strings.Contains(old, "\r") { // or else the caller means these very bytes
		view = viewAsLF(data)
	}
	found := occurrences(view.text, old)
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("the old text is not in the file%s", nearest(view.text, old, replacement))
	case len(found) > 1:
		return nil, fmt.Errorf("the old text occurs more than once, at %s; add lines around it until it is unique", linesAt(view.text, found))
	}
	crlf := view.usesCRLFAt(found[0])
	if crlf {
		replacement = strings.ReplaceAll(replacement, "\r\n", "\n")
	}
	// What the two texts share is context, and keeps its own line endings.
	start, end := found[0], found[0]+len(old)
	for start < end && replacement != "" && view.text[start] == replacement[0] {
		start, replacement = start+1, replacement[1:]
	}
	for start < end && replacement != "" && view.text[end-1] == replacement[len(replacement)-1] {
		end, replacement = end-1, replacement[:len(replacement)-1]
	}
	if crlf {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	return slices.Concat(data[:view.offset(start)], []byte(replacement), data[view.offset(end):]), nil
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
		if v.text = append(v.text, line...); !found {
			return v
		}
		v.crlf, v.text, data = append(v.crlf, len(v.text)), append(v.text, '\n'), rest
	}
}

// offset returns where a place in the text is in the file.
func (v lfView) offset(i int) int { return i + sort.SearchInts(v.crlf, i) }

// usesCRLFAt reports how the line at i ends, or the one before if it does not.
func (v lfView) usesCRLFAt(i int) bool {
	end := bytes.LastIndexByte(v.text, '\n')
	if next := bytes.IndexByte(v.text[i:], '\n'); next >= 0 {
		end = i + next
	}
	_, found := slices.BinarySearch(v.crlf, end)
	return found
}

// occurrences finds the first few places where s starts, overlapping ones too.
func occurrences(data []byte, s string) (found []int) {
	needle := []byte(s)
	for from := 0; len(found) <= linesNamed && from < len(data); {
		i := bytes.Index(data[from:], needle)
		if i < 0 {
			break
		}
		found, from = append(found, from+i), from+i+1
	}
	return found
}

func linesAt(data []byte, offsets []int) string {
	numbers := make([]int, len(offsets))
	for i, offset := range offsets {
		numbers[i] = 1 + bytes.Count(data[:offset], []byte("\n"))
	}
	return lineList(numbers)
}

// lineList spells line numbers: "line 3", "lines 3, 9".
func lineList(numbers []int) string {
	var words []string
	for _, n := range numbers[:min(len(numbers), linesNamed)] {
		words = append(words, strconv.Itoa(n))
	}
	switch {
	case len(numbers) == 1:
		return "line " + words[0]
	case len(numbers) > linesNamed:
		words = append(words, "and more")
	}
	return "lines " + strings.Join(words, ", ")
}

// nearest says what the file has in place of text that it lacks.
func nearest(data []byte, old, replacement string) string {
	if found := occurrences(data, replacement); strings.TrimSpace(replacement) != "" && len(found) == 1 && !strings.Contains(old, replacement) {
		return ", but the new text is, at " + linesAt(data, found)
	}
	for line := range strings.Lines(old) {
		if line = strings.TrimSpace(line); len(line) > 2 {
			if found := occurrences(data, line); len(found) > 0 {
				return fmt.Sprintf("; its part %q is at %s", text.Clip(line, 60), linesAt(data, found))
			}
		}
	}
	return "; no part of it is in the file's " + text.Count(len(slices.Collect(bytes.Lines(data))), "line")
}
