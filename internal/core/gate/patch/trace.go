package patch

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Lines splits text into lines without their endings.
func Lines(data []byte) []string {
	var lines []string
	for line := range bytes.Lines(data) {
		lines = append(lines, strings.TrimRight(string(line), "\r\n"))
	}
	return lines
}

// Inserted is what Trace returns for a line that replaced none.
const Inserted = -1

// Trace finds where a line of a newer version was in an older one. If it is not the same there, it returns the line
// that it replaced, or Inserted. Lines count from 0.
func Trace(older, newer []string, line int) (was int, same bool) {
	shift := 0 // from newer to older, after the differences so far

	// Each difference puts newer[ReplStart:ReplEnd] in place of older[Start:End].
	for _, d := range lcs.DiffLines(older, newer) {
		if line < d.ReplStart {
			break
		}
		if line >= d.ReplEnd {
			shift = d.End - d.ReplEnd
			continue
		}

		if d.Start == d.End {
			return Inserted, false
		}
		return min(d.Start+line-d.ReplStart, d.End-1), false
	}
	return line + shift, true
}
