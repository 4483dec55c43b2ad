package brief

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
)

// These begin the subjects under which an agent is told of a note: at its files, and in a brief.
const (
	NoteSubject    = "note "
	BriefedSubject = NoteSubject + "briefed "
)

// subjects returns those of the notes that a brief has in full.
func (b briefing) subjects() []string {
	subjects := make([]string, len(b.notes))
	for i, id := range b.notes {
		subjects[i] = BriefedSubject + id
	}
	return subjects
}

// noteAsTold spares the caller's hooks the notes of a brief that it has asked for. Only a tool's reply is sure to reach
// the model: a command's may be cut short, or go to a script.
func noteAsTold(ctx context.Context, ws *workspace.Workspace, b briefing) {
	if ws.Origin.Surface != workspace.MCP || !ws.Caller.Hooked || ws.DryRun {
		return
	}
	_ = timeline.Of(ws.Repo, ws.Config).Tell(ctx, timeline.AgentOf(ws.Caller), b.subjects()...) // or else they repeat
}
