package dispatch

import (
	"cmp"
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type listedWorker struct {
	Name      string   `json:"name"`
	Command   []string `json:"command"`
	Model     string   `json:"model,omitempty"`
	Vendor    string   `json:"vendor,omitempty"`
	Kind      string   `json:"kind"` // the workers of one kind share a usage limit
	Origin    string   `json:"origin"`
	Installed bool     `json:"installed"`
	Trusted   bool     `json:"trusted"`
}

func (w listedWorker) Print(p *term.Page) {
	status := "ready"
	if !w.Trusted {
		status = "untrusted"
	} else if !w.Installed {
		status = "missing"
	}

	command := text.Clip(guard.Spell(w.Command), 100)
	about := fmt.Sprintf("%s (%s; vendor %s)", command, w.Origin, cmp.Or(w.Vendor, "unknown"))
	p.Row(fmt.Sprintf("%-10s", w.Name), status, about)
}

func listWorkers(c *action.Call, in action.Paging) (action.List[listedWorker], error) {
	all, err := worker.All(c.Repo, c.Config)
	if err != nil {
		return action.List[listedWorker]{}, err
	}

	var listed []listedWorker
	for _, w := range all {
		program, _ := w.Program()
		if c.Origin.Surface == workspace.HTTP && len(program.Command) > 1 {
			program.Command = program.Command[:1] // its arguments may hold a key
		}
		listed = append(listed, listedWorker{
			Name:      w.Name,
			Command:   program.Command,
			Model:     w.Model,
			Vendor:    review.Vendor(w.Actor(store.NewID()).Model),
			Kind:      w.Kind(),
			Origin:    w.Origin,
			Installed: w.IsInstalled(),
			Trusted:   w.Trusted,
		})
	}
	return action.PageOf(listed, in), nil
}
