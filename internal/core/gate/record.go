package gate

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// announce keeps both versions of a change's files, and makes the change a call on the timeline, which reserves them.
// Hooks then need not wait for the gate's lock, whose holder may be waiting for the store.
func announce(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, j journal.Journal, ch change) error {
	call := timeline.Call{
		ID: j.Change, Change: j.Change, Agent: timeline.AgentOf(ws.Caller), Kind: timeline.Editing,
		Via: strings.ReplaceAll(ws.Terms.Action, ".", " "), Anchor: j.Dir(), Reverts: ch.revertsSteps,
	}
	if ch.method == history.Rollback {
		call.Kind = timeline.Reverting
	}
	if ch.task != "" {
		call.Tasks = []string{ch.task}
	}
	var versions []blob.Blob
	for _, s := range ch.steps {
		versions = append(versions, blob.Blob{Sum: s.Before.SHA256, Data: s.Before.Data}, blob.Blob{Sum: s.After.SHA256, Data: s.After.Data})
		write := timeline.Write{Path: s.Path, Was: s.Before.SHA256, Expected: s.After.SHA256, Known: !s.Unseen, Sent: s.Sent}
		if s.isBlind {
			write.Was, write.Whole = "", true
		}
		call.Writes = append(call.Writes, write)
	}
	if err := t.Keep(ctx, versions...); err != nil {
		return err
	}
	if ch.method.Seals() { // the tree has its files already
		return nil
	}
	return t.BeginWrite(ctx, call)
}
