// Package lines follows the lines of a file from one version to the next:
// which stayed, which moved, which were only reformatted, and which are gone.
package lines

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// None is the place of a line that the other version lacks.
const None = -1

// IsBinary applies git's test: a NUL byte near the start.
func IsBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

// Split cuts text into lines without their endings.
func Split(data []byte) []string {
	all := make([]string, 0, bytes.Count(data, []byte("\n"))+1)
	for line := range strings.Lines(string(data)) {
		all = append(all, strings.TrimRight(line, "\r\n"))
	}
	return all
}

// Align returns, for each line of after, the place of the same line in before, or None. The places ascend.
func Align(before, after []string) []int {
	from := slices.Repeat([]int{None}, len(after))
	align(before, after, 0, from, 0)
	return from
}

// align fills from, which is as long as after. before starts at the line offset of its file.
//
// It first pairs the lines that each side has once, as patience diff does. The library's diff serves only between
// those, since it stops looking for common lines after 100 edits.
func align(before, after []string, offset int, from []int, depth int) {
	const deepest = 8
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		from[0] = offset
		before, after = before[1:], after[1:]
		from = from[1:]
		offset++
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		from[len(after)-1] = offset + len(before) - 1
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before) == 0 || len(after) == 0 {
		return
	}

	pairs, isShared := anchors(before, after)
	if !isShared {
		return
	}
	if len(pairs) == 0 || depth == deepest {
		alignRepeats(before, after, offset, from)
		return
	}
	var start pair
	for _, p := range pairs {
		was, now := before[start.before:p.before], after[start.after:p.after]
		align(was, now, offset+start.before, from[start.after:], depth+1)
		from[p.after] = offset + p.before
		start = pair{p.before + 1, p.after + 1}
	}
	align(before[start.before:], after[start.after:], offset+start.before, from[start.after:], depth+1)
}

func alignRepeats(before, after []string, offset int, from []int) {
	i, j := 0, 0
	for _, d := range append(lcs.DiffLines(before, after), lcs.Diff{ReplStart: len(after)}) {
		for ; j < d.ReplStart; i, j = i+1, j+1 {
			from[j] = offset + i
		}
		i, j = d.End, d.ReplEnd
	}
}

type pair struct{ before, after int }

// anchors returns the longest ascending run of the lines that each side has once, and whether they share any line.
func anchors(before, after []string) (run []pair, isShared bool) {
	type count struct{ before, after, place int }
	counts := make(map[string]count, len(before))
	for i, line := range before {
		counts[line] = count{before: counts[line].before + 1, place: i}
	}

	for _, line := range after {
		if c, found := counts[line]; found {
			c.after++
			counts[line] = c
			isShared = true
		}
	}

	var unique []pair
	for j, line := range after {
		if c := counts[line]; c.before == 1 && c.after == 1 {
			unique = append(unique, pair{c.place, j})
		}
	}
	return longestAscending(unique), isShared
}

func longestAscending(pairs []pair) []pair {
	var ends []int // of the best run of each length
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		length := sort.Search(len(ends), func(k int) bool { return pairs[ends[k]].before > p.before })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}

	if len(ends) == 0 {
		return nil
	}
	run := make([]pair, len(ends))
	at := ends[len(ends)-1]
	for k := len(run) - 1; k >= 0; k-- {
		run[k], at = pairs[at], previous[at]
	}
	return run
}

// Hunk is a place where two versions differ: the lines of before from From to To became those of after from Start to
// End.
type Hunk struct{ From, To, Start, End int }

// Hunks lists the differences in an alignment with a version of so many lines.
func Hunks(from []int, linesBefore int) (hunks []Hunk) {
	var h Hunk
	for j := 0; j <= len(from); j++ {
		i := linesBefore
		if j < len(from) {
			i = from[j]
		}
		if i == None {
			continue
		}
		h.To, h.End = i, j
		if h.To > h.From || h.End > h.Start {
			hunks = append(hunks, h)
		}
		h = Hunk{From: i + 1, Start: j + 1}
	}
	return hunks
}
