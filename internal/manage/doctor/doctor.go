// Package doctor checks that a project's store, config and wiring are sound, and says what to do about each fault.
package doctor

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/manage/setup"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Actions returns doctor and rebuild.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:     "doctor",
			Summary:  "Verify the store against its log, and prove that each harness's server and hooks work.",
			Category: action.Setup,
			Tier:     action.Standard,
			Args:     []string{"backup"},
			Anywhere: true,
		}, doctor),
		action.Define(action.Spec{
			Name:       "rebuild",
			Summary:    "Rebuild the query tables from the log. No record changes.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Idempotent: true,
		}, action.Writing(rebuild)),
	}
}

type doctorInput struct {
	Strict  bool   `json:"strict" doc:"Exit 5 if a check fails"`
	Restore bool   `json:"restore" doc:"Also prove that a backup, and a fresh clone of the remote, give the same state"`
	Backup  string `json:"backup" is:"line" doc:"Prove that of this backup alone"`
}

func doctor(c *action.Call, in doctorInput) (report, error) {
	var r report
	r.checkGit(c.Ctx)

	switch {
	case c.Repo.Root == "":
		r.add("repository", "", c.Unready)
	case c.Store == nil:
		r.add("repository", c.Repo.Root, nil)
		r.add("store", "", c.Unready)
	default:
		r.add("repository", c.Repo.Root, nil)
		r.add("store", whereIsStore(c.Workspace), nil)
		r.checkProject(c.Ctx, c.Workspace, c.Unready)
		if in.Restore || in.Backup != "" {
			r.checkRestores(c.Ctx, c.Workspace, in.Backup)
		}
		r.addProofs(setup.Prove(c.Ctx, c.Workspace))
	}

	isOnServer := c.Store != nil && c.Store.Server != ""
	if isOnServer || outbox.IsOutage(c.Unready) {
		r.add("queue", "no write waits for the server", checkOutbox(c.Home))
	}

	failures := r.failures()
	if in.Strict && len(failures) > 0 {
		return r, failures.As(fault.Refused).WithHint("`belay doctor` says what to do about each.")
	}
	return r, nil
}

func (r *report) checkGit(ctx context.Context) {
	version, err := git.Run(ctx, "", "version")
	r.add("git", strings.TrimSpace(string(version)), err)
}

func whereIsStore(ws *workspace.Workspace) string {
	if ws.Store.Server != "" {
		return "PostgreSQL at " + ws.Store.Server
	}
	return statedir.Of(ws.Repo).String()
}

func (r *report) checkRestores(ctx context.Context, ws *workspace.Workspace, backup string) {
	detail, err := sync.ProveBackup(ctx, ws, backup)
	r.add("restore.backup", detail, err)
	ws.WarnOfNested(ctx)

	if backup == "" && sync.HasRemote(ctx, ws) {
		detail, err = sync.ProveClone(ctx, ws)
		r.add("restore.clone", detail, err)
	}
}

type rebuilt struct {
	StateDigest string `json:"state_digest"`
}

func (r rebuilt) Print(p *term.Page) {
	p.Line("Rebuilt the query tables. The state digest is %s.", r.StateDigest)
}

func rebuild(c *action.Call, tx *store.Tx, _ struct{}) (rebuilt, error) {
	showReplay(c.Console, tx)
	if err := tx.Rebuild(); err != nil {
		return rebuilt{}, err
	}
	digest, err := tx.Digest()
	return rebuilt{StateDigest: digest}, err
}
