package patch

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Lines splits text into lines without their endings.
func Lines(data []byte) (lines []string) {
	for line := range bytes.Lines(data) {
		lines = append(lines, strings.TrimRight(string(line), "\r\n"))
	}
	return lines
}

// Trace finds where a line of a newer version was in an older one. If it is not
// the same there, it returns the line that it replaced, or -1 if it was inserted.
// Lines count from 0.
func Trace(older, newer []string, line int) (was int, same bool) {
	was = line
	for _, d := range lcs.DiffLines(older, newer) {
		switch {
		case line < d.ReplStart:
			return was, true
		case line >= d.ReplEnd:
			was = line - d.ReplEnd + d.End
		case d.Start == d.End:
			return -1, false
		default:
			return min(d.Start+line-d.ReplStart, d.End-1), false
		}
	}
	return was, true
}
