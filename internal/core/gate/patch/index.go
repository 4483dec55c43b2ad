package patch

import (
	"index/suffixarray"
	"slices"
	"strings"
)

// maxScans is how many texts are looked for line by line. Past that, building a suffix array costs less.
const maxScans = 64

// lineIndex finds a file's lines by their text, so that no hunk has to read the whole file. Each part is built when it
// is first needed. The lists that it returns ascend, and must not be changed.
type lineIndex struct {
	lines []string

	byText     map[int]map[string][]int // for each of the comparisons
	containers map[string][]int         // the answers of containing
	suffixes   *suffixarray.Index
	ends       []int // of each line, in the bytes of suffixes
}

func newLineIndex(lines []string) *lineIndex {
	return &lineIndex{lines: lines, byText: map[int]map[string][]int{}, containers: map[string][]int{}}
}

// equal returns the lines of which one of the comparisons leaves a text.
func (x *lineIndex) equal(level int, text string) []int {
	if x.byText[level] == nil {
		places := make(map[string][]int, len(x.lines))
		for i, line := range x.lines {
			simple := comparisons[level](line)
			places[simple] = append(places[simple], i)
		}
		x.byText[level] = places
	}
	return x.byText[level][text]
}

// containing returns the lines that hold a text.
func (x *lineIndex) containing(text string) []int {
	found, isKnown := x.containers[text]
	if isKnown {
		return found
	}

	if len(x.containers) < maxScans {
		found = x.scan(text)
	} else {
		found = x.lookUp(text)
	}
	x.containers[text] = found
	return found
}

func (x *lineIndex) scan(text string) []int {
	var found []int
	for i, line := range x.lines {
		if strings.Contains(line, text) {
			found = append(found, i)
		}
	}
	return found
}

func (x *lineIndex) lookUp(text string) []int {
	if x.suffixes == nil {
		var content []byte
		for _, line := range x.lines {
			content = append(content, line...)
			x.ends = append(x.ends, len(content))
		}
		x.suffixes = suffixarray.New(content)
	}

	var found []int
	for _, offset := range x.suffixes.Lookup([]byte(text), -1) {
		line, _ := slices.BinarySearch(x.ends, offset+1)
		found = append(found, line)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
