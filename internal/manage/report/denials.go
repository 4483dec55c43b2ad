package report

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// denial is something that an agent was not let do. It wrote nothing, so it is no op, and stays in this clone.
type denial struct {
	At     time.Time `json:"at"`
	Agent  string    `json:"agent"`
	Action string    `json:"action"`
	Why    string    `json:"why"`
}

func (d denial) Print(p *term.Page) {
	p.Row(d.At.Local().Format(time.DateTime), d.Agent, d.Action+": "+d.Why)
}

// DenialLog names their file.
func DenialLog(repo git.Repo) string { return filepath.Join(repo.StateDir(), "denials.log") }

// Denied notes one. A failure to do so must not change the answer.
func Denied(c *action.Call, why string) {
	name := DenialLog(c.Repo)
	if info, err := os.Stat(name); err == nil && info.Size() > 64<<10 {
		_ = os.Rename(name, name+".old")
	}
	if f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(denial{time.Now().UTC(), c.Caller.Name, c.Action, text.Clip(text.Line(secret.Redact(why)), 400)})
		_ = f.Close()
	}
}

func denials(c *action.Call, in action.Paging) (action.List[denial], error) {
	var all []denial
	for _, name := range []string{DenialLog(c.Repo) + ".old", DenialLog(c.Repo)} {
		data, _ := os.ReadFile(name) // there may be none
		for line := range bytes.Lines(data) {
			if d := (denial{}); json.Unmarshal(line, &d) == nil {
				all = append(all, d)
			}
		}
	}
	slices.Reverse(all)
	return action.PageOf(all, in), nil
}
