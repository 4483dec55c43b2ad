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
	c := action.Shim(ctx, ws)
	all := []store.Rule{review.Binds}
	if r.waived != action.Claims {
		all = append(all, task.ClaimsBind(c.Caller))
	}
	if r.waived != action.Vocabulary {
		all = append(all, task.WordsAreKnown())
	}

	return append(all,
		lease.LeasesEndWithClaim(c.Place()),
		mail.HandoffsStand,
		memory.NotesAreReviewed(c.Workspace, r.waived == action.NoteUpkeep),
		memory.NotesAnchor(c.Ctx, c.Workspace),
		projects.NoCycleAcross(c.Ctx, c.Workspace),
		brief.NoCloseOverLoss(c.Ctx, c.Workspace),
		lease.KeepKnown(c.Ctx, c.Workspace),
	)
}

func (rules) StandIn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string, family record.Family) (string, error) {
	c := action.Shim(ctx, ws)
	return projects.Elsewhere(c.Ctx, c.Workspace, tx, name, family)
}
