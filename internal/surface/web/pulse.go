package web

import (
	"net/http"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/term"
)

// pulsePath is asked for once a second by each open dashboard, so it opens no store and is not logged.
const pulsePath = "/pulse"

// Pulse tells the dashboard who it is showing what, and whether to read again.
type Pulse struct {
	Project  string `json:"project"`
	Caller   string `json:"caller"`
	ReadOnly bool   `json:"read_only"`
	State    string `json:"state"` // it is another whenever something may have changed
}

// Print implements term.Printer.
func (p Pulse) Print(page *term.Page) { page.Line("%s", p.State) }

func (s *Server) servePulse(w http.ResponseWriter, r *http.Request) {
	who := callerOf(r.Context()).identity
	pulse := Pulse{
		Project:  filepath.Base(s.site.Repo.Root),
		Caller:   who.Name,
		ReadOnly: who.ReadOnly,
		State:    s.changes.state(),
	}
	writeReply(w, action.Success(pulse, nil))
}
