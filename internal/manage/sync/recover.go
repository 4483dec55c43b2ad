package sync

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type recoverInput struct {
	Backup string `json:"backup" is:"line" doc:"A file that export backup wrote"`
}

// recovered counts each op for the first source that had it.
type recovered struct {
	SetAside   string `json:"set_aside"`
	Salvaged   int    `json:"salvaged"`
	FromBackup int    `json:"from_backup"`
	FromRemote int    `json:"from_remote"`
}

func (r recovered) Print(p *term.Page) {
	p.Line("The damaged database is kept in %s.", r.SetAside)
	p.Line("Restored %s from it, %d from the backup and %d from the remote.",
		text.Count(r.Salvaged, "op"), r.FromBackup, r.FromRemote)
}

func recoverStore(c *action.Call, in recoverInput) (recovered, error) {
	if c.Unready != nil && !fault.Is(c.Unready, fault.Damaged) {
		return recovered{}, c.Unready
	}
	return recoverFile(c.Ctx, c.Workspace, in.Backup)
}

func recoverFile(ctx context.Context, ws *workspace.Workspace, backup string) (recovered, error) {
	unlock, err := fsx.Lock(ctx, statedir.Of(ws.Repo).InitLock(), fsx.Forever)
	if err != nil {
		return recovered{}, err
	}
	defer unlock()

	if err := checkRecoverable(ctx, ws, backup); err != nil {
		return recovered{}, err
	}
	aside := ws.Home.Dir.Damaged(time.Now())
	out := recovered{SetAside: aside.String()}
	if ws.DryRun {
		return out, nil
	}

	if err := startAnew(ctx, ws, aside); err != nil {
		return recovered{}, err
	}
	err = ws.Update(ctx, func(tx *store.Tx) (err error) {
		out.Salvaged, err = tx.Salvage(ctx, aside)
		if err != nil || backup == "" {
			return err
		}
		out.FromBackup, err = addBackup(ws, tx, backup)
		return err
	})
	if err != nil {
		return recovered{}, err
	}

	out.FromRemote, err = addRemote(ctx, ws)
	if err != nil {
		return recovered{}, fault.New(fault.From(err).Code, "the store is sound again, but lacks the remote's records: %v", err).
			WithHint("Run `belay sync` once the remote can be reached.")
	}
	ws.Warn("what only the damaged database held, such as unsent or private records, may be missing")
	return out, ws.Store.Scrub(ctx)
}

// checkRecoverable finds what would stop a recovery, before anything is moved.
func checkRecoverable(ctx context.Context, ws *workspace.Workspace, backup string) error {
	if ws.Home.IsOnServer() {
		return fault.New(fault.Refused, "this clone's store is on a server, and recover mends only a file").
			WithHint("Restore the server's database from its own backup.")
	}
	if ws.Home.Project == "" {
		return fault.New(fault.NotInitialised, "%s does not say which project this is", config.Path).
			WithHint("Restore that file from git, and run this again.")
	}

	if ws.Config.Fault != "" { // it may be in [sync], which says where the log is
		return fault.New(fault.Invalid, "%s", ws.Config.Fault).WithHint("Correct %s, and run this again.", config.Path)
	}

	isDamaged, err := ws.Home.IsDamaged(ctx)
	if err != nil {
		return err
	}
	if !isDamaged {
		return fault.New(fault.Conflict, "this project's database is not damaged, so nothing was changed").
			WithHint("For a nested or linked project's, give --project. `belay import backup FILE` adds a backup.")
	}
	if backup == "" {
		return nil
	}

	_, err = scratchDigest(ctx, ws, func(scratch *store.Tx) error {
		_, err := addBackup(ws, scratch, backup)
		return err
	})
	return err
}

// startAnew leaves the workspace with an empty store.
func startAnew(ctx context.Context, ws *workspace.Workspace, aside statedir.Store) error {
	ws.Close()
	ws.Store = nil
	if err := ws.Home.StartAnew(ctx, aside); err != nil {
		return err
	}
	return ws.Connect(ctx)
}

// addBackup returns the number of ops that the store lacked.
func addBackup(ws *workspace.Workspace, tx *store.Tx, path string) (int, error) {
	file, err := ws.Origin.Open("backup", path)
	if err != nil {
		return 0, err
	}
	defer file.Close()

	before, err := tx.Seq()
	if err != nil {
		return 0, err
	}
	if err := exchange.AddBackup(tx, file); err != nil {
		return 0, err
	}
	after, err := tx.Seq()
	return int(after - before), err
}

// addRemote syncs, if there is a remote with a log, and returns the number of ops that came.
func addRemote(ctx context.Context, ws *workspace.Workspace) (int, error) {
	const limit = 10 * time.Minute

	remote, err := findRemote(ctx, ws, "")
	if fault.Is(err, fault.NotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}

	result, err := syncWith(ctx, ws, replica.Sync{Remote: remote}, limit)
	if errors.Is(err, replica.ErrNoLog) {
		return 0, nil
	}
	return result.Received, err
}
