package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	xterm "golang.org/x/term"
)

// plainInterval is how often live lines are printed where they cannot be redrawn.
const plainInterval = 30 * time.Second

// The terminal's controls.
const (
	wrapOff    = "\x1b[?7l"
	wrapOn     = "\x1b[?7h"
	eraseAbove = "\r\x1b[%dA\x1b[J" // so many lines
)

// liveArea is the lines that say what a long command is doing. On a terminal they stay below all other output, and are
// redrawn in place.
type liveArea struct {
	out     io.Writer
	redraws bool

	mu        sync.Mutex
	shown     string
	printedAt time.Time // if it does not redraw
}

func newLiveArea(r *run) *liveArea {
	// If stdout goes through a pipe, its lines may reach the same terminal at any time.
	redraws := isTerminal(r.Err) && isTerminal(r.Out) && r.Getenv("TERM") != "dumb"
	return &liveArea{out: r.Err, redraws: redraws, printedAt: time.Now()}
}

// show takes whole lines, which have passed through a term.Page.
func (l *liveArea) show(lines string) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.redraws {
		l.replace(firstLines(lines, l.height()-2))
		return
	}
	if time.Since(l.printedAt) >= plainInterval {
		l.printedAt = time.Now()
		fmt.Fprint(l.out, lines)
	}
}

// above runs what prints lines that are to stay.
func (l *liveArea) above(write func()) {
	l.mu.Lock()
	defer l.mu.Unlock()

	l.replace("") // the next call of show brings the area back
	write()
}

func (l *liveArea) clear() { l.above(func() {}) }

// replace draws with no wrapping, so that each line takes one row, however wide its characters are.
func (l *liveArea) replace(lines string) {
	if lines == l.shown {
		return
	}

	var frame string
	if l.shown != "" {
		frame = fmt.Sprintf(eraseAbove, strings.Count(l.shown, "\n"))
	}
	if lines != "" {
		frame += wrapOff + lines + wrapOn
	}
	fmt.Fprint(l.out, frame)
	l.shown = lines
}

func (l *liveArea) height() int {
	const usual = 24

	file, isFile := l.out.(*os.File)
	if !isFile {
		return usual
	}
	_, rows, err := xterm.GetSize(int(file.Fd()))
	if err != nil || rows == 0 {
		return usual
	}
	return rows
}

// firstLines keeps so many lines, and counts the rest in one more. What has scrolled off could not be erased.
func firstLines(lines string, limit int) string {
	limit = max(limit, 0)
	count := strings.Count(lines, "\n")
	if count <= limit {
		return lines
	}

	kept := strings.SplitAfter(lines, "\n")[:limit]
	return strings.Join(kept, "") + fmt.Sprintf("and %d more\n", count-limit)
}
