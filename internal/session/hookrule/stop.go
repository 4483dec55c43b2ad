package hookrule

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// stop asks the agent to go on: once for each loss of its work, and once for each finding on its edits as they are.
func (h *hook) stop(ctx context.Context) error {
	closeErr := h.closeTurn(ctx)
	h.touchPresence(ctx)
	if h.event.IsMidTurn { // its subagents' edits are half done
		return closeErr
	}
	if h.event.Aborted { // what it would be told waits for its next stop
		return closeErr
	}

	lossErr := h.objectToLosses(ctx)
	goneErr := h.objectToGoneNames(ctx)
	if err := h.objectToFindings(ctx); err != nil {
		return errors.Join(closeErr, lossErr, goneErr, err)
	}

	var leaveErr error
	if h.refusal == "" && h.event.IsSubagent() { // its edits are now its parent's to finish
		leaveErr = h.leave(ctx, nil)
	}
	return errors.Join(closeErr, lossErr, goneErr, leaveErr)
}

func (h *hook) objectToLosses(ctx context.Context) error {
	const most = 5
	refreshErr := Warned(h.timeline.Refresh(ctx))
	open, err := h.timeline.Losses(ctx)
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(l timeline.Loss) bool { return !l.HoldsUp() || !l.IsOf(h.agent) })

	var said []string
	for _, lost := range timeline.ByStep(open) {
		if len(said) == most {
			break
		}
		isNews, err := h.markTold(ctx, "lost "+lost[0].Step.ID())
		if err != nil {
			return err
		}
		if isNews {
			said = append(said, "- "+timeline.Describe(lost)+"\n")
		}
	}

	if len(said) > 0 {
		h.refusal = "Belay: work of yours is gone from the tree.\n" + strings.Join(said, "") +
			"Bring it back before you stop. If it is not wanted, `belay timeline dismiss` takes the same id.\n"
	}
	return refreshErr
}

func (h *hook) objectToFindings(ctx context.Context) error {
	steps, findings, err := h.edits(ctx, true)
	if err != nil {
		return err
	}

	var fresh []fault.Finding
	for _, f := range findings {
		isNews, err := h.markTold(ctx, findingSubject(f, steps))
		if err != nil {
			return err
		}
		if isNews {
			fresh = append(fresh, f)
		}
	}

	if len(fresh) > 0 {
		h.refusal += "Belay: your edits fail this project's checks.\n" + listed(fault.Refuse(fresh).Issues) +
			"Put that right before you stop, or tell the user why it must stay."
	}
	return nil
}

// findingSubject names a finding together with the content that it is about, so that it is news again after an edit.
func findingSubject(f fault.Finding, steps []tree.Step) string {
	about := slices.DeleteFunc(slices.Clone(steps), func(s tree.Step) bool { return s.Path != f.Path })
	if len(about) == 0 {
		about = steps
	}
	digest := tree.Digest(tree.Files(about))
	return strings.Join([]string{"finding", f.Check, f.Path, text.Clip(f.Message, 200), digest}, " ")
}

// edits returns the caller's edits that no change has recorded yet and, if asked, what the checks make of them.
func (h *hook) edits(ctx context.Context, judged bool) ([]tree.Step, []fault.Finding, error) {
	family := []string{h.ws.Caller.ID}
	var leases []lease.Lease
	err := h.view(ctx, func(tx *store.Tx) error {
		known, err := agent.Family(h.ws.Caller, tx)
		if err != nil {
			return err
		}
		family = known

		leases, err = lease.Held(h.ws, tx)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if h.storeErr != nil && !judged { // they are then only wanted for the store
		return nil, nil, nil
	}

	written, err := h.timeline.EditedBy(ctx, family, 1)
	if err != nil || len(written)+len(leases) == 0 {
		return nil, nil, err
	}

	ws := h.ws
	if h.storeErr != nil { // no change is known then, so all that hooks saw the caller write is judged
		empty, discard, err := store.Scratch(ctx, ws.ProjectID())
		if err != nil {
			return nil, nil, err
		}
		defer discard()

		ws = ws.Fork()
		ws.Store = empty
	}

	return gate.Inspect(ctx, ws, judged, func(file, writer string) bool {
		isLeased := slices.ContainsFunc(leases, func(l lease.Lease) bool { return l.Covers(file) })
		return slices.Contains(family, writer) || writer == "" && isLeased
	})
}
