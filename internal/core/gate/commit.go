package gate

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// commit takes a change that has passed into the log and the tree. The order of its steps is what lets a crash at any
// instant be recovered; see "The gate's commit point" in docs/architecture.md. The caller holds the lock.
func commit(ctx context.Context, ws *workspace.Workspace, ch *change) (outcome, error) {
	id := store.NewID()
	t := timeline.Of(ws.Repo, ws.Config)
	j, err := keepVersions(ctx, t, id, ch)
	if err != nil {
		return outcome{}, err
	}

	if err := announce(ctx, ws, t, j, ch); err != nil {
		_ = j.Discard() // or else the next command does
		return outcome{}, err
	}

	// A commit that reports failure may still have landed. So its error waits, and the store is asked either way, just
	// as it is after a crash.
	commitErr := commitOp(ctx, ws, id, ch)
	if err := failpoint.Hit("committed"); err != nil {
		return outcome{}, err
	}
	end, completeErr := complete(context.WithoutCancel(ctx), ws, t, j)
	if err := commitError(id, commitErr, end, completeErr); err != nil {
		return outcome{}, err
	}

	PruneIfDue(ctx, ws)

	out := ch.outcome(record.Applied)
	out.ID = id
	out.Manifest = end.manifest
	return out, nil
}

// commitError works out what the caller is told, from what the commit reported and how the journal then ended. It
// returns nil if the change is applied.
func commitError(id string, commitErr error, end ending, completeErr error) error {
	switch {
	case fault.Is(commitErr, fault.Uncertain) && completeErr != nil:
		return fault.From(commitErr).WithHint("No file has changed yet. " +
			"The next command that reaches the server completes the change or discards it, and says which.")
	case end.status == "" && commitErr != nil:
		return commitErr
	case completeErr != nil: // its own code would say that nothing was written
		return fault.New(fault.Uncertain, "change %s is recorded, but not finished: %v", record.Short(id), completeErr).
			WithHint("Do not send it again. Once the cause is gone, the next Belay command completes it.")
	case end.status == "":
		return fault.New(fault.Uncertain,
			"change %s was recorded, but another command took it over, or the store lost it", record.Short(id)).
			WithHint("Look at `belay change status` before you send it again.")
	case end.status != record.Applied:
		return end.fault
	default:
		return nil
	}
}

// keepVersions makes both versions of a change's files durable, in a new journal and on the timeline. Each mostly waits
// for the disk, and neither needs the other, so they are written side by side.
func keepVersions(ctx context.Context, t timeline.Timeline, id string, ch *change) (journal.Journal, error) {
	versions := make([]blob.Blob, 0, 2*len(ch.steps))
	for _, s := range ch.steps {
		before := blob.Blob{Sum: s.Before.SHA256, Data: s.Before.Data}
		after := blob.Blob{Sum: s.After.SHA256, Data: s.After.Data}
		versions = append(versions, before, after)
	}

	var copying errgroup.Group
	copying.Go(func() error { return t.Keep(ctx, versions...) })
	j, err := journal.Begin(t.Repo(), id, treeSteps(ch.steps), ch.writesFiles())
	copyErr := copying.Wait()
	if err != nil {
		return journal.Journal{}, err
	}
	if copyErr != nil {
		_ = j.Discard() // or else the next command does
		return journal.Journal{}, copyErr
	}
	return j, nil
}

// announce makes the change a call on the timeline, which reserves its files. Hooks then need not wait for the gate's
// lock, whose holder may be waiting for the store.
func announce(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, j journal.Journal, ch *change) error {
	if !ch.writesFiles() {
		return nil
	}
	return t.BeginWrite(ctx, timelineCall(ws, j, ch))
}

func timelineCall(ws *workspace.Workspace, j journal.Journal, ch *change) timeline.Call {
	call := timeline.Call{
		ID:      j.Change,
		Change:  j.Change,
		Agent:   timeline.AgentOf(ws.Caller),
		Kind:    timeline.Editing,
		Via:     strings.ReplaceAll(ws.Terms.Action, ".", " "),
		Anchor:  j.Dir(),
		Reverts: ch.revertsSteps,
	}
	if ch.method == history.Rollback {
		call.Kind = timeline.Reverting
	}
	if ch.task != "" {
		call.Tasks = []string{ch.task}
	}

	for _, s := range ch.steps {
		write := timeline.Write{
			Path:     s.Path,
			Was:      s.Before.SHA256,
			Expected: s.After.SHA256,
			Known:    !s.Unseen,
			Sent:     s.Sent,
		}
		if s.deletesUnread { // it is a write of the whole file, from no version that the caller knew
			write.Was = ""
			write.Whole = true
		}
		call.Writes = append(call.Writes, write)
	}
	return call
}

// commitOp checks the leases and the files again, and commits the change's op. This is the commit point.
func commitOp(ctx context.Context, ws *workspace.Workspace, id string, ch *change) error {
	return ws.Update(ctx, func(tx *store.Tx) error {
		if ch.writesFiles() {
			if err := lease.MayWrite(ws, tx, pathsOf(ch.steps)); err != nil {
				return err
			}
			if err := checkUntouched(ws.Repo, ch.files); err != nil {
				return err
			}
		}

		draft := tx.Add(record.Create(id, record.Change))
		ch.describe(draft, ws.Place())
		if ws.Config.Gate.CommitManifests || ch.method == history.Reseal { // a reseal is made for its manifest
			draft.Set(record.Published, "true")
		}

		if err := toggleRolledBack(tx, ws.Place(), ch.reverts); err != nil {
			return err
		}
		return ch.writeAlongside(tx)
	})
}

// describe fills in the change's record.
func (ch *change) describe(d *record.Draft, here workspace.Place) {
	intent := strings.TrimSpace(ch.intent)
	if intent == "" {
		intent = "Change " + text.Some(pathsOf(ch.steps), 3)
	}
	title, body := text.Headline(intent, record.TitleLength)

	d.Set(record.Title, title)
	d.Set(record.Body, body)
	d.Set(record.Method, string(ch.method))
	d.Set(record.Digest, ch.digest)
	d.SetJSON(record.Files, ch.files)
	d.Set(record.Risk, string(higherRisk(ch.risk, riskOf(ch.files))))
	d.Set(record.Worktree, here.Worktree)
	d.Set(record.Clone, here.Clone)
	d.Set(record.ForTask, ch.task)
	d.Add(record.Reverts, ch.reverts...)
	d.Add(record.Spans, ch.spans...)

	if len(ch.folders) > 0 {
		d.SetJSON(record.Folders, ch.folders)
	}
	if len(ch.passed) > 0 {
		d.SetJSON(record.Checks, withoutOutput(ch.passed))
	}
}

// withoutOutput returns results as the log may hold them. A guard's output may quote files.
func withoutOutput(results []check.Result) []check.Result {
	stripped := slices.Clone(results)
	for i := range stripped {
		stripped[i].Output = ""
	}
	return stripped
}

// checkUntouched refuses files that an editor, which takes no lock, has changed since the plan. Past the commit point,
// that could only interrupt the change.
func checkUntouched(repo git.Repo, files []record.File) error {
	var touched fault.Issues
	t := tree.At(repo.Root)
	for _, f := range files {
		now, err := t.Image(f.Path)
		isBlocked := tree.IsObstacle(err)
		if err != nil && !isBlocked {
			return err
		}
		if isBlocked || now != f.Before {
			touched.Add(f.Path, "was changed by something other than Belay just now")
		}
	}
	if len(touched) == 0 {
		return nil
	}

	e := touched.As(fault.Stale).WithHint("Nothing was written. Send the change again.")
	e.Retryable = true
	return e
}
