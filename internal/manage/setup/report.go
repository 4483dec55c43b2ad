package setup

import (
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
	for _, f := range withSkillsJoined(r.Files) {
		p.Line("%-9s  %s", f.Status, f.Path)
	}

	if len(r.Next) > 0 {
		p.Heading("Next")
	}
	for _, step := range r.Next {
		p.Line("- %s", step)
	}
}

// withSkillsJoined gives all the skills of a folder one entry. They are unchanged only if each of them is.
func withSkillsJoined(files []fileReport) []fileReport {
	var joined []fileReport
	for _, f := range files {
		if path.Base(f.Path) == "SKILL.md" {
			f.Path = path.Dir(path.Dir(f.Path)) + "/belay-*"
		}

		last := len(joined) - 1
		switch {
		case last < 0 || joined[last].Path != f.Path:
			joined = append(joined, f)
		case joined[last].Status == unchanged:
			joined[last].Status = f.Status
		}
	}
	return joined
}
