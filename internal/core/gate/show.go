package gate

import (
	"encoding/json"
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

type shown struct {
	changeItem
	Manifest json.RawMessage `json:"manifest"`
	Checks   []check.Result  `json:"checks"`
	Diff     string          `json:"diff"`

	about manifest.Change
}

func (s shown) Print(p *term.Page) {
	p.Text(s.about.Intent + "\n\n")
	p.Field("digest", s.Digest)
	p.Field("id", s.ID)
	p.Field("status", s.Status)
	p.Field("made", fmt.Sprintf("by %s, %s, with %s", s.Agent, s.At.Local().Format("2006-01-02 15:04"), s.about.Method))
	p.Field("task", s.Task)
	p.Field("risk", s.about.Risk)
	for _, c := range s.Checks {
		p.Field("passed", c.ID+" "+guard.Spell(c.Command))
	}
	p.Text("\n" + s.Diff)
	for _, c := range s.Checks {
		if c.Output != "" {
			p.Heading("Output of " + c.ID)
			p.Text(c.Output)
		}
	}
}

func show(c *action.Call, tx *store.Tx, in digestInput) (out shown, err error) {
	r, err := find(c.Workspace, tx, in.Digest)
	if err != nil {
		return out, err
	}
	statement, err := manifest.Of(r)
	if err != nil {
		return out, err
	}
	out = shown{changeItem: itemOf(r, tx.Now), about: statement.Predicate, Checks: statement.Predicate.Checks}
	if out.Manifest, err = statement.Encode(); err != nil {
		return out, err
	}
	for i, passed := range out.Checks {
		var kept bool
		if out.Checks[i].Output, kept = guard.Output(c.Repo, passed.OutputSHA256); !kept && passed.OutputSHA256 != "" {
			c.Warn("the output of %s is no longer kept", passed.ID)
		}
	}
	past := history.New(c.Ctx, c.Workspace, tx)
	defer past.Close()
	var steps []tree.Step
	for _, f := range r.Files() {
		before, beforeErr := past.Kept(r.ID, f.Before)
		after, afterErr := past.Kept(r.ID, f.After)
		if beforeErr != nil || afterErr != nil {
			c.Warn("the diff is incomplete, since the change's copies were pruned or are damaged")
			break
		}
		steps = append(steps, tree.Step{Path: f.Path, Before: before, After: after})
	}
	out.Diff = patch.Diff(steps, diffBudget)
	return out, nil
}
