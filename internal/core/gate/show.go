package gate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type showInput struct {
	digestInput
	Budget int `json:"budget" is:"min=1 max=16777216 default=24576" doc:"About the most bytes of the diff to return"`
}

// shownChange is the reply to change.show.
type shownChange struct {
	changeItem
	Manifest json.RawMessage `json:"manifest"`
	Checks   []check.Result  `json:"checks"`
	Diff     string          `json:"diff"`
	Intent   string          `json:"intent"`
	DiffCut  bool            `json:"diff_cut,omitempty"`

	about manifest.Change
}

// Print implements term.Printer.
func (s shownChange) Print(p *term.Page) {
	p.Text(s.about.Intent + "\n\n")
	p.Field("digest", s.Digest)
	p.Field("id", s.ID)
	p.Field("status", s.Status)
	p.Field("made", fmt.Sprintf("by %s, %s, with %s", s.Agent, s.At.Local().Format(shownTime), s.about.Method))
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

func handleShow(c *action.Call, tx *store.Tx, in showInput) (shownChange, error) {
	r, err := findChange(tx, c.Place(), in.Digest)
	if err != nil {
		return shownChange{}, err
	}
	statement, err := manifest.Of(r)
	if err != nil {
		return shownChange{}, err
	}
	encoded, err := statement.Encode()
	if err != nil {
		return shownChange{}, err
	}
	checks := withOutput(c.Repo, c.Console, statement.Predicate.Checks)

	past := history.NewReader(c.Ctx, c.Workspace, tx)
	defer past.Close()

	steps, err := stepsOf(c.Ctx, past, r)
	if err != nil {
		c.Warn("the diff is incomplete, since the change's copies were pruned or are damaged")
	}

	var renames patch.Renames
	if c.Origin.Surface == workspace.HTTP {
		steps = withoutSecrets(c.Ctx, c.Workspace, past.Timeline, steps)
		renames = patch.FindRenames(steps)
	}
	diff, isCut := renames.DiffWithin(steps, in.Budget)

	return shownChange{
		changeItem: itemOf(r, tx.Now),
		Manifest:   encoded,
		Checks:     checks,
		Diff:       diff,
		DiffCut:    isCut,
		Intent:     statement.Predicate.Intent,
		about:      statement.Predicate,
	}, nil
}

// withoutSecrets leaves out ignored and local files, which may hold this machine's secrets, and masks the others'.
func withoutSecrets(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, steps []tree.Step) []tree.Step {
	paths := make([]string, len(steps))
	for i, s := range steps {
		paths[i] = s.Path
	}

	ignored := ws.Repo.MayIgnore(ctx, paths)
	var shown []tree.Step
	for _, s := range steps {
		if ignored[s.Path] || t.IsLocal(s.Path) && !ws.Repo.Tracks(ctx, s.Path) {
			continue
		}
		masked, hadSecret := patch.Masked(s)
		if hadSecret {
			ws.Warn("what looks like a credential in %s is masked, as is any change to that", s.Path)
		}
		shown = append(shown, masked)
	}

	if left := len(steps) - len(shown); left > 0 {
		ws.Warn("the diff leaves out %s, since local files and what git ignores are not shown over HTTP",
			text.Count(left, "file"))
	}
	return shown
}

// withOutput returns the results of checks with what the guards among them printed, as far as that is kept.
func withOutput(repo git.Repo, console *workspace.Console, results []check.Result) []check.Result {
	filled := slices.Clone(results)
	for i, result := range filled {
		output, kept := guard.Output(repo, result.OutputSHA256)
		if !kept && result.OutputSHA256 != "" {
			console.Warn("the output of %s is no longer kept", result.ID)
		}
		filled[i].Output = output
	}
	return filled
}

// stepsOf returns a change's files with their bytes. After a failure it still returns those that came before.
func stepsOf(ctx context.Context, past *history.Reader, r *record.Record) ([]tree.Step, error) {
	var steps []tree.Step
	for _, f := range r.Files() {
		before, err := past.Copy(ctx, r.ID, f.Before)
		if err != nil {
			return steps, err
		}
		after, err := past.Copy(ctx, r.ID, f.After)
		if err != nil {
			return steps, err
		}
		steps = append(steps, tree.Step{Path: f.Path, Before: before, After: after})
	}
	return steps, nil
}
