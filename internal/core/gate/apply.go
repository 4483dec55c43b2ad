package gate

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type applyInput struct {
	purpose
	piece
	Digest string `json:"digest" is:"hex" doc:"Alone: apply what a dry run showed"`
	ID     string `json:"id" is:"word" doc:"Apply this begun change"`
}

// Check implements action.Checker.
func (in *applyInput) Check(issues *fault.Issues) {
	wasRefused := slices.ContainsFunc([]string{"files", "patch", "digest", "id"}, issues.Has)
	in.purpose.Check(issues)
	in.validate(issues)

	if in.ID != "" && !in.isEmpty() {
		issues.Add("id", "cannot be given with files or patch; send those with change.add")
	}
	saysNothing := in.isEmpty() && in.Digest == "" && in.ID == ""
	if saysNothing && !wasRefused {
		issues.Add("files", "is required, unless patch, digest or id is given")
	}
}

func handleApply(c *action.Call, in applyInput) (outcome, error) {
	return apply(c.Ctx, c.Workspace, in)
}

// apply writes the files that the input gives, or the begun change or the preview that it names.
func apply(ctx context.Context, ws *workspace.Workspace, in applyInput) (outcome, error) {
	return transact(ctx, ws, func(p *plan) (*change, error) {
		ch := newChange(history.Apply, in.purpose)
		ch.expectedDigest = in.Digest

		var err error
		switch {
		case in.ID != "":
			err = p.addBegun(ctx, ch, in.ID)
		case in.isEmpty():
			err = p.addPreview(ctx, ch, in.Digest)
		default:
			err = p.addPiece(ctx, in.piece)
		}
		if err != nil {
			return nil, err
		}

		ch.task, err = p.tx.CurrentTask(ch.task, ws.Caller.ID)
		if err != nil {
			return nil, err
		}
		return ch, nil
	})
}
