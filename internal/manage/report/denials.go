package report

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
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

// Denied notes that the caller was not let do something. A failure to note it must not change the caller's answer.
func Denied(ws *workspace.Workspace, why string) {
	line, err := json.Marshal(denial{
		At:     time.Now().UTC(),
		Agent:  ws.Caller.Name,
		Action: ws.Terms.Action,
		Why:    text.Clip(text.Line(secret.Redact(why)), 400),
	})
	if err != nil {
		return
	}
	_ = statedir.Of(ws.Repo).Denials().Append(string(line))
}

func listDenials(c *action.Call, page action.Paging) (action.List[denial], error) {
	lines, err := statedir.Of(c.Repo).Denials().Lines()
	if err != nil {
		return action.List[denial]{}, err
	}

	var all []denial
	for _, line := range slices.Backward(lines) {
		var d denial
		if err := json.Unmarshal([]byte(line), &d); err != nil {
			continue // a crash may have cut it short
		}
		all = append(all, d)
	}
	return action.PageOf(all, page), nil
}
