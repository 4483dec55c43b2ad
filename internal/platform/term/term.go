// Package term prints results for people. All that it prints passes through
// text.Safe, so stored text cannot steer the terminal.
package term

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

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
	b      strings.Builder
}

// Printer is a result that can show itself to a person.
type Printer interface {
	Print(*Page)
}

// Line prints one formatted line.
func (p *Page) Line(format string, args ...any) {
	p.b.WriteString(text.Line(fmt.Sprintf(format, args...)) + "\n")
}

// Aside says something about the result that is not part of it.
func (p *Page) Aside(format string, args ...any) {
	p.Asides = append(p.Asides, text.Line(fmt.Sprintf(format, args...)))
}

// Text prints a block and keeps its line breaks.
func (p *Page) Text(block string) {
	p.b.WriteString(strings.TrimRight(text.Safe(block), "\n") + "\n")
}

// Heading starts a section.
func (p *Page) Heading(title string) {
	if p.b.Len() > 0 {
		p.b.WriteString("\n")
	}
	p.b.WriteString(p.styled(bold, text.Line(title)) + "\n")
}

// Group prints items under a heading, unless there are none.
func Group[T Printer](p *Page, heading string, items []T) {
	if len(items) > 0 {
		p.Heading(heading)
	}
	for _, item := range items {
		item.Print(p)
	}
}

// Row prints one row of a list: what names it, a short label, and its text.
func (p *Page) Row(key, label, body string) {
	label = fmt.Sprintf("%-11s", text.Line(label))
	fmt.Fprintf(&p.b, "%s  %s  %s\n", p.styled(yellow, text.Safe(key)), p.styled(cyan, label), text.Line(body))
}

// Field prints a named value, unless it is empty.
func (p *Page) Field(name, value string) {
	if value != "" {
		fmt.Fprintf(&p.b, "%s %s\n", p.styled(dim, fmt.Sprintf("%-13s", text.Line(name)+":")), text.Line(value))
	}
}

func (p *Page) String() string { return p.b.String() }

func (p *Page) styled(style, s string) string {
	if !p.Colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}
