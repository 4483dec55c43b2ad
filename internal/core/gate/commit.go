package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// conclude commits or previews a change that has passed. The caller holds the lock.
func conclude(ctx context.Context, ws *workspace.Workspace, ch change) (out outcome, err error) {
	switch {
	case len(ch.steps) == 0 && ch.also != nil:
		out, err = ch.outcome(noop), ws.Update(ctx, ch.also)
	case len(ch.steps) == 0:
		out = ch.outcome(noop)
	case ws.DryRun:
		out = ch.outcome(previewed)
		out.Diff = patch.Diff(ch.treeSteps(), diffBudget)
		if err = rehearse(ctx, ws, ch); err == nil && ch.method == history.Apply {
			err = keepPreview(ctx, ws, ch)
		}
	default:
		out, err = commit(ctx, ws, ch)
	}
	if err == nil && ch.shelved != nil && !ws.DryRun {
		_ = ch.shelved.Remove() // applying it again would change nothing
	}
	return out, err
}

// rehearse refuses in a dry run what commit would.
func rehearse(ctx context.Context, ws *workspace.Workspace, ch change) error {
	if !ch.method.Seals() {
		if err := timeline.Of(ws.Repo, ws.Config).CheckFree(timeline.AgentOf(ws.Caller), pathsOf(ch.steps)); err != nil {
			return err
		}
	}
	return commitOp(ctx, ws, store.NewID(), ch)
}

func commit(ctx context.Context, ws *workspace.Workspace, ch change) (outcome, error) {
	out := ch.outcome(record.Applied)
	out.ID = store.NewID()
	j, err := journal.Begin(ws.Repo, out.ID, ch.treeSteps(), !ch.method.Seals())
	if err != nil {
		return outcome{}, err
	}
	t := timeline.Of(ws.Repo, ws.Config)
	if err := announce(ctx, ws, t, j, ch); err != nil {
		_ = j.Discard() // or else the next command does
		return outcome{}, err
	}
	refused := commitOp(ctx, ws, out.ID, ch)
	if err := failpoint.Hit("committed"); err != nil {
		return outcome{}, err
	}
	// A commit that reports failure may still have landed, so the store is
	// asked either way, just as it is after a crash.
	result, err := settle(context.WithoutCancel(ctx), ctx, ws, t, j)
	switch {
	case fault.Is(refused, fault.Uncertain) && err != nil:
		return outcome{}, fault.From(refused).WithHint("No file has changed yet. The next command that reaches the server completes the change or discards it, and says which.")
	case result.status == "" && refused != nil:
		return outcome{}, refused
	case err != nil: // its own code would say that nothing was written
		return outcome{}, fault.New(fault.Uncertain, "change %s is recorded, but not finished: %v", record.Short(out.ID), err).
			WithHint("Do not send it again. Once the cause is gone, the next Belay command completes it.")
	case result.status == "":
		return outcome{}, fault.New(fault.Uncertain, "change %s was recorded, but another command took it over, or the store lost it", record.Short(out.ID)).
			WithHint("Look at `belay change status` before you send it again.")
	case result.status != record.Applied:
		return outcome{}, result.fault
	}
	out.Manifest = result.manifest
	PruneIfDue(ctx, ws)
	return out, nil
}

// commitOp commits the change's op. This is the commit point.
func commitOp(ctx context.Context, ws *workspace.Workspace, id string, ch change) error {
	return ws.Update(ctx, func(tx *store.Tx) error {
		if !ch.method.Seals() {
			if err := lease.MayWrite(ws, tx, pathsOf(ch.steps)); err != nil {
				return err
			}
			if err := checkUntouched(ws.Repo, ch.files); err != nil {
				return err
			}
		}
		ch.describe(ws, tx.Add(record.Create(id, record.Change)))
		if err := flip(tx, ch.reverts, ws.Repo.Worktree, ws.Clone); err != nil || ch.also == nil {
			return err
		}
		return ch.also(tx)
	})
}

func (ch change) describe(ws *workspace.Workspace, d *record.Draft) {
	title, body := text.Headline(cmp.Or(strings.TrimSpace(ch.intent), "Change "+text.Some(pathsOf(ch.steps), 3)), record.TitleLength)
	d.Set(record.Title, title)
	d.Set(record.Body, body)
	d.Set(record.Method, string(ch.method))
	d.Set(record.Digest, ch.digest)
	d.SetJSON(record.Files, ch.files)
	d.Set(record.Risk, string(higher(ch.risk, riskOf(ch.files))))
	d.Set(record.Worktree, ws.Repo.Worktree)
	d.Set(record.Clone, ws.Clone)
	d.Set(record.ForTask, ch.task)
	d.Add(record.Reverts, ch.reverts...)
	d.Add(record.Spans, ch.spans...)
	if ws.Config.Gate.CommitManifests || ch.branch != nil {
		d.Set(record.Published, "true")
	}
	if len(ch.folders) > 0 {
		d.SetJSON(record.Folders, ch.folders)
	}
	if passed := slices.Clone(ch.passed); len(passed) > 0 {
		for i := range passed {
			passed[i].Output = ""
		}
		d.SetJSON(record.Checks, passed)
	}
}

// checkUntouched refuses files that an editor, which takes no lock, has changed
// since the plan. Past the commit point, that could only interrupt the change.
func checkUntouched(repo git.Repo, files []record.File) error {
	var touched fault.Issues
	t := tree.At(repo.Root)
	for _, f := range files {
		if now, err := t.Image(f.Path); tree.PassOver(err) != nil {
			return err
		} else if err != nil || now != f.Before {
			touched.Add(f.Path, "was changed outside the gate just now")
		}
	}
	if len(touched) == 0 {
		return nil
	}
	e := touched.As(fault.Stale).WithHint("Nothing was written. Send the change again.")
	e.Retryable = true
	return e
}
