package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd()))
}

// terminal implements workspace.Watcher for the command line.
type terminal struct {
	run  *run
	bar  *progress
	live *liveArea
}

func (t terminal) Confirm(question string) bool {
	if t.run.json || !isTerminal(t.run.In) {
		return false
	}

	fmt.Fprint(t.run.Err, text.Safe(question), " [y/N] ")
	var answer string
	_, _ = fmt.Fscanln(t.run.In, &answer) // no answer is no
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func (t terminal) Streams() bool { return !t.run.json }

func (t terminal) Emit(part term.Printer) {
	if !t.Streams() {
		return
	}

	page := term.Page{Colour: t.run.colourful()}
	part.Print(&page)
	t.live.above(func() { t.run.write(page.String()) })
}

func (t terminal) Live(now term.Printer) {
	if !t.Streams() {
		return
	}

	page := term.Page{Colour: t.live.redraws && t.run.colourful()}
	now.Print(&page)
	t.live.show(page.String())
}

func (t terminal) Progress(step string, done, total int) {
	if t.bar.isWatched {
		t.bar.show(step, done, total)
	}
}

// progress is a bar on one line of a terminal.
type progress struct {
	out       io.Writer
	isWatched bool // out is a terminal
	shown     string
}

func (p *progress) show(step string, done, total int) {
	const width = 30
	percent := min(100*done/max(total, 1), 100)
	filled := strings.Repeat("=", percent*width/100)

	line := fmt.Sprintf("%-8s [%-*s] %3d%%", step, width, filled, percent)
	if line != p.shown {
		p.shown = line
		fmt.Fprint(p.out, "\r", line)
	}
}

func (p *progress) clear() {
	if p.shown != "" {
		fmt.Fprint(p.out, "\r", strings.Repeat(" ", len(p.shown)), "\r")
	}
}
