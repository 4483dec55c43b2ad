package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// The limits of what an error says of a file.
const (
	maxLinesNamed = 10
	maxQuoted     = 60 // characters of a line
)

// occurrences finds the first few places where s starts, overlapping ones too.
func occurrences(data []byte, s string) []int {
	needle := []byte(s)

	var found []int
	from := 0
	for len(found) <= maxLinesNamed && from < len(data) {
		i := bytes.Index(data[from:], needle)
		if i < 0 {
			break
		}
		found = append(found, from+i)
		from += i + 1
	}
	return found
}

// nearest says, for the end of an error, what the file has in place of text that it lacks.
func nearest(data []byte, old, replacement string) string {
	isTelling := strings.TrimSpace(replacement) != "" && !strings.Contains(old, replacement)
	found := occurrences(data, replacement)
	if isTelling && len(found) == 1 {
		return ", but the new text is, at " + linesAt(data, found)
	}

	const shortestTelling = 3
	for line := range strings.Lines(old) {
		line = strings.TrimSpace(line)
		if len(line) < shortestTelling {
			continue
		}

		found := occurrences(data, line)
		if len(found) > 0 {
			return fmt.Sprintf("; its part %q is at %s", text.Clip(line, maxQuoted), linesAt(data, found))
		}
	}

	lineCount := len(slices.Collect(bytes.Lines(data)))
	return "; no part of it is in the file's " + text.Count(lineCount, "line")
}

// linesAt spells the lines in which some bytes are.
func linesAt(data []byte, offsets []int) string {
	numbers := make([]int, len(offsets))
	for i, offset := range offsets {
		numbers[i] = 1 + bytes.Count(data[:offset], []byte("\n"))
	}
	return lineList(numbers)
}

// lineList spells line numbers: "line 3", "lines 3, 9".
func lineList(numbers []int) string {
	if len(numbers) == 1 {
		return "line " + strconv.Itoa(numbers[0])
	}

	var words []string
	for i, n := range numbers {
		if i == maxLinesNamed {
			words = append(words, "and more")
			break
		}
		words = append(words, strconv.Itoa(n))
	}
	return "lines " + strings.Join(words, ", ")
}
