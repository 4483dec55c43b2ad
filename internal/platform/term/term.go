// Package term prints results for people. All that it prints passes through
// text.Safe, so stored text cannot steer the terminal.
package term

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// The styles, as ANSI codes.
const (
	bold   = "1"
	dim    = "2"
	yellow = "33"
	cyan   = "36"
)

// Page collects the lines of one result.
type Page struct {
	Colour bool
	Asides []string // for stderr, so that a pipe gets rows only

	out strings.Builder
}

// Printer is a result that can show itself to a person.
type Printer interface {
	Print(*Page)
}

// Line prints one formatted line.
func (p *Page) Line(format string, args ...any) {
	p.out.WriteString(text.Line(fmt.Sprintf(format, args...)) + "\n")
}

// Aside says something about the result that is not part of it.
func (p *Page) Aside(format string, args ...any) {
	p.Asides = append(p.Asides, text.Line(fmt.Sprintf(format, args...)))
}

// Text prints a block and keeps its line breaks.
func (p *Page) Text(block string) {
	p.out.WriteString(strings.TrimRight(text.Safe(block), "\n") + "\n")
}

// Heading starts a section.
func (p *Page) Heading(title string) {
	if p.out.Len() > 0 {
		p.out.WriteString("\n")
	}
	p.out.WriteString(p.styled(bold, text.Line(title)) + "\n")
}

// Group prints items under a heading, unless there are none.
func Group[T Printer](p *Page, heading string, items []T) {
	if len(items) == 0 {
		return
	}

	p.Heading(heading)
	for _, item := range items {
		item.Print(p)
	}
}

// Row prints one row of a list: what names it, a short label, and its text.
func (p *Page) Row(key, label, body string) {
	key = p.styled(yellow, text.Safe(key))
	label = p.styled(cyan, fmt.Sprintf("%-11s", text.Line(label)))
	fmt.Fprintf(&p.out, "%s  %s  %s\n", key, label, text.Line(body))
}

// Field prints a named value, unless it is empty.
func (p *Page) Field(name, value string) {
	if value == "" {
		return
	}

	label := p.styled(dim, fmt.Sprintf("%-13s", text.Line(name)+":"))
	fmt.Fprintf(&p.out, "%s %s\n", label, text.Line(value))
}

// String returns all that was printed, without the asides.
func (p *Page) String() string { return p.out.String() }

func (p *Page) styled(style, s string) string {
	if !p.Colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}
