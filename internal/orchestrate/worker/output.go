package worker

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/belay-dev/belay/internal/platform/text"
)

// The limits on a job's output, in bytes.
const (
	maxLog       = 64 << 20
	maxLine      = 8 << 20
	maxAnswer    = 64 << 10
	maxTail      = 4000
	maxComplaint = 300 // of stderr, in a message
)

// lineWriter passes on what is written to it, line by line.
type lineWriter struct {
	onLine  func(line []byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		w.pending = append(w.pending, piece...)
		endsLine := piece[len(piece)-1] == '\n'
		if endsLine || len(w.pending) > maxLine {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	w.onLine(w.pending)
	w.pending = w.pending[:0]
}

// limitedWriter is a log that two streams share. Neither its limit nor a full disk stops the worker.
type limitedWriter struct {
	mu     sync.Mutex
	to     io.Writer
	room   int
	beyond tailWriter
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()

	fits := min(len(p), w.room)
	_, _ = w.beyond.Write(p[fits:])
	if w.room == 0 {
		return len(p), nil
	}

	_, _ = w.to.Write(p[:fits])
	w.room -= fits
	if w.room == 0 {
		_, _ = fmt.Fprintf(w.to, "\n(The log ends at its limit of %s.)\n", text.Size(maxLog))
	}
	return len(p), nil
}

// addEnd passes on the end of what did not fit, since that says why a run failed.
func (w *limitedWriter) addEnd() {
	w.mu.Lock()
	defer w.mu.Unlock()

	if len(w.beyond.data) > 0 {
		_, _ = fmt.Fprintf(w.to, "(These were the last lines.)\n%s", lastBytes(w.beyond.data, maxTail))
	}
}

// tailWriter keeps the end of a stream.
type tailWriter struct{ data []byte }

func (w *tailWriter) Write(p []byte) (int, error) {
	w.data = append(lastBytes(w.data, maxTail), p...)
	return len(p), nil
}

// lastLines returns the last lines that fit in a message, and at least one.
func (w *tailWriter) lastLines() string {
	lines := bytes.TrimSpace(w.data)
	for len(lines) > maxComplaint {
		_, rest, found := bytes.Cut(lines, []byte("\n"))
		if !found {
			break
		}
		lines = rest
	}
	return string(lines)
}

func lastBytes[T string | []byte](data T, n int) T {
	if len(data) <= n {
		return data
	}
	return data[len(data)-n:]
}
