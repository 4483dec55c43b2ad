package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// reply prints a reply and takes its exit status. For people, stdout gets the
// result alone.
func (r *run) reply(reply action.Reply) {
	r.exit = reply.Exit()
	if r.json {
		r.write(string(reply.JSON()) + "\n")
		return
	}
	r.warn(reply.Warnings)
	if !reply.OK {
		defer fmt.Fprint(r.Err, explain(reply.Error))
	}
	if reply.Data == nil {
		return
	}
	page := term.Page{Colour: r.colourful()}
	reply.Data.Print(&page)
	if reply.DryRun {
		page.Aside("That was a dry run: nothing was written.")
	}
	r.write(page.String())
	for _, aside := range page.Asides {
		fmt.Fprintln(r.Err, aside)
	}
}

func (r *run) write(s string) {
	if _, err := io.WriteString(r.Out, s); err != nil && s != "" {
		fmt.Fprintln(r.Err, "belay: the command ran, but its reply could not be written:", err)
		r.exit = max(r.exit, fault.IO.Exit())
	}
}

func (r *run) warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(r.Err, "warning:", text.Line(warning))
	}
}

func explain(e *fault.Error) string {
	var page term.Page
	if len(e.Issues) < 2 {
		page.Line("belay: %s", e.Message)
	} else {
		page.Line("belay: %s%s:", e.Subject(), text.Count(len(e.Issues), "fault"))
		for _, issue := range e.Issues {
			page.Text("  " + text.Line(issue.String()))
		}
	}
	for _, f := range e.Findings {
		if f.Output != "" {
			page.Heading("Output of " + f.Check)
			page.Text(f.Output)
		}
	}
	if e.Diff != "" {
		page.Text(e.Diff)
	}
	if e.Hint != "" {
		page.Line("hint: %s", e.Hint)
	}
	return page.String()
}

func (r *run) colourful() bool {
	return r.Getenv("NO_COLOR") == "" && r.Getenv("TERM") != "dumb" && isTerminal(r.Out)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd()))
}

// terminal implements workspace.Watcher for the command line.
type terminal struct {
	run *run
	bar *progress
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
	t.run.write(page.String())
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
	if line := fmt.Sprintf("%-8s [%-*s] %3d%%", step, width, strings.Repeat("=", percent*width/100), percent); line != p.shown {
		p.shown = line
		fmt.Fprint(p.out, "\r", line)
	}
}

func (p *progress) clear() {
	if p.shown != "" {
		fmt.Fprint(p.out, "\r", strings.Repeat(" ", len(p.shown)), "\r")
	}
}
