package timelinecmd

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type dismissed struct {
	ID        string `json:"id"`
	Dismissed int    `json:"dismissed"` // files' losses
	Open      int    `json:"open"`      // that are others' to dismiss
}

// Print implements term.Printer.
func (d dismissed) Print(p *term.Page) {
	files := text.Count(d.Dismissed, "file")
	p.Line("Closed the loss in %s. `belay restore %s` still works while the step is kept.", files, d.ID)
}

func dismiss(c *action.Call, in stepInput) (out dismissed, err error) {
	if err := checkWriter(c.Workspace); err != nil {
		return out, err
	}
	t, err := open(c)
	if err != nil {
		return out, err
	}
	step, err := t.Find(c.Ctx, in.ID)
	if err != nil {
		return out, err
	}
	lost, err := lossesOf(c.Ctx, t, step)
	if err != nil {
		return out, err
	}

	own := slices.DeleteFunc(slices.Clone(lost), func(l timeline.Loss) bool {
		return !c.Caller.Person && !l.IsOf(timeline.AgentOf(c.Caller))
	})
	out = dismissed{ID: step.Seq.ID(), Dismissed: len(own), Open: len(lost) - len(own)}
	switch {
	case len(lost) == 0:
		c.Warn("step %s has no open loss", out.ID)
	case len(own) == 0:
		const why = "the lost work is that of %s, and only its owner or a person may dismiss it"
		return out, fault.New(fault.Refused, why, lost[0].Owner.Who()).
			WithHint("`belay restore %s` brings it back.", out.ID)
	case out.Open > 0:
		c.Warn("the loss of others' work in %s stays open", text.Count(out.Open, "file"))
	}

	if c.DryRun {
		return out, nil
	}
	return out, t.CloseLosses(c.Ctx, own)
}
