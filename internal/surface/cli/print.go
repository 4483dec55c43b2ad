package cli

import (
	"fmt"
	"io"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// reply prints a reply and takes its exit status. For people, stdout gets the result alone.
func (r *run) reply(reply action.Reply) {
	r.exit = reply.Exit()
	if r.json {
		r.write(string(reply.JSON()) + "\n")
		return
	}

	r.warn(reply.Warnings)
	if reply.Data != nil { // a failure has some too, if part of the work was done
		r.printData(reply)
	}
	if !reply.OK {
		fmt.Fprint(r.Err, explain(reply.Error))
	}
}

func (r *run) printData(reply action.Reply) {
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
	if s == "" {
		return
	}
	if _, err := io.WriteString(r.Out, s); err != nil {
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
