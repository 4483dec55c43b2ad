package setup

import (
	"fmt"
	"path"

	"github.com/belay-dev/belay/internal/platform/term"
)

// status says what happens to a file or to the store.
type status string

const (
	created   status = "created"
	updated   status = "updated"
	removed   status = "removed"
	moved     status = "moved"
	unchanged status = "unchanged"
)

// report is what was done, and what is left to the user.
type report struct {
	Files []fileReport `json:"files"`
	Next  []string     `json:"next"`
}

type fileReport struct {
	Path   string `json:"path"`
	Status status `json:"status"`
}

func (r report) Print(p *term.Page) {
	previous := ""
	for _, f := range r.Files {
		line := f.line()
		if line != previous {
			p.Line("%s", line)
		}
		previous = line
	}

	if len(r.Next) > 0 {
		p.Heading("Next")
	}
	for _, step := range r.Next {
		p.Line("- %s", step)
	}
}

// line is the same for all the skills in a folder, so that they are shown once.
func (f fileReport) line() string {
	shown := f.Path
	if path.Base(shown) == "SKILL.md" {
		shown = path.Dir(path.Dir(shown)) + "/belay-*"
	}
	return fmt.Sprintf("%-9s  %s", f.Status, shown)
}
