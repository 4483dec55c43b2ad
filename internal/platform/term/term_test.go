package term_test

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/term"
)

type item string

func (i item) Print(p *term.Page) { p.Line("%s", i) }

func TestPage(t *testing.T) {
	tests := []struct {
		name   string
		colour bool
		print  func(*term.Page)
		want   string
	}{
		{
			name:  "a line cannot steer the terminal",
			print: func(p *term.Page) { p.Line("a\n%s", "\x1b[2J") },
			want:  "a \\u001b[2J\n",
		},
		{
			name:  "a block keeps its line breaks",
			print: func(p *term.Page) { p.Text("a\n\tb\n\n") },
			want:  "a\n\tb\n",
		},
		{
			name:  "a row pads its label",
			print: func(p *term.Page) { p.Row("t-1", "open", "Fix it") },
			want:  "t-1  open         Fix it\n",
		},
		{
			name: "an empty field and an aside are left out",
			print: func(p *term.Page) {
				p.Field("owner", "")
				p.Aside("2 more")
				p.Field("status", "open")
			},
			want: "status:       open\n",
		},
		{
			name: "groups stand apart, and an empty one has no heading",
			print: func(p *term.Page) {
				term.Group(p, "First", []item{"a"})
				term.Group(p, "Empty", []item{})
				term.Group(p, "Last", []item{"b"})
			},
			want: "First\na\n\nLast\nb\n",
		},
		{
			name:   "colour",
			colour: true,
			print:  func(p *term.Page) { p.Heading("Tasks") },
			want:   "\x1b[1mTasks\x1b[0m\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			page := term.Page{Colour: tt.colour}
			tt.print(&page)
			if got := page.String(); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
