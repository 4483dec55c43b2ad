package webhook

import (
	"os"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

type removed nameInput

func (r removed) Print(p *term.Page) { p.Line("The webhook %s is removed.", r.Name) }

// remove also removes a webhook whose file is damaged.
func remove(c *action.Call, in nameInput) (removed, error) {
	unlock, err := lock(c.Ctx, c.Repo, in.Name, outlastSend)
	if err != nil {
		return removed{}, err
	}
	defer unlock()

	_, err = read(c.Repo, in.Name)
	if fault.Is(err, fault.NotFound) || c.DryRun {
		return removed(in), err
	}
	return removed(in), os.Remove(statedir.Of(c.Repo).Webhook(in.Name))
}
