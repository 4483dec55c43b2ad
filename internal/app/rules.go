package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/review"
)

// rules gives each capability its say in every write, whichever action makes it. It implements workspace.Rules.
type rules struct {
	waived action.Waiver
}

// termsOf returns the terms on which an action writes.
func termsOf(spec action.Spec) workspace.Terms {
	return workspace.Terms{Action: spec.Name, Rules: rules{waived: spec.Waives}}
}

func (r rules) For(ctx context.Context, ws *workspace.Workspace) []store.Rule {
	var all []store.Rule
	if r.waived != action.Moves {
		all = append(all, review.Binds)
	}
	if r.waived != action.Moves && r.waived != action.Claims {
		all = append(all, task.ClaimsBind(ws.Caller))
	}
	if r.waived != action.Vocabulary {
		all = append(all, task.WordsAreKnown())
	}

	return append(all,
		lease.LeasesEndWithClaim(ws.Place()),
		mail.HandoffsStand,
		memory.NotesAreReviewed(ws, r.waived == action.NoteUpkeep),
		memory.NotesAreAnchored(ctx, ws),
		projects.NoCycleAcross(ctx, ws),
		brief.NoCloseOverLoss(ctx, ws),
		lease.KeepKnown(ctx, ws),
	)
}

func (rules) StandIn(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	name string,
	family record.Family,
) (string, error) {
	return projects.StandInFor(ctx, ws, tx, name, family)
}

func (rules) GuardRunner(ctx context.Context, ws *workspace.Workspace, task string) (proc.Runner, error) {
	return mission.GuardRunner(ctx, ws, task)
}
