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
	if r.SetAside == "" {
		p.Line("Restored %s from the backup and %d from the remote.", text.Count(r.FromBackup, "op"), r.FromRemote)
		return
	}
	p.Line("The damaged database is kept in %s.", r.SetAside)
	p.Line("Restored %s from it, %d from the backup and %d from the remote.",
		text.Count(r.Salvaged, "op"), r.FromBackup, r.FromRemote)
}

func (r recovered) total() int { return r.Salvaged + r.FromBackup + r.FromRemote }

func recoverStore(c *action.Call, in recoverInput) (recovered, error) {
	isMendable := fault.Is(c.Unready, fault.Damaged) || fault.Is(c.Unready, fault.NotInitialised)
	if c.Unready != nil && !isMendable {
		return recovered{}, c.Unready
	}
	return recoverFile(c.Ctx, c.Workspace, in.Backup)
}

func recoverFile(ctx context.Context, ws *workspace.Workspace, backup string) (recovered, error) {
	if err := checkRecoverable(ctx, ws, backup); err != nil {
		return recovered{}, err
	}
	if !ws.DryRun {
		unlock, err := fsx.Lock(ctx, statedir.Of(ws.Repo).InitLock(), fsx.Forever)
		if err != nil {
			return recovered{}, err
		}
		defer unlock()
	}

	condition, err := ws.Home.Condition(ctx)
	if err != nil {
		return recovered{}, err
	}
	if condition == store.Sound {
		return recovered{}, notDamaged()
	}

	aside := ws.Home.Dir.Damaged(time.Now())
	var out recovered
	if ws.DryRun {
		out, err = rehearse(ctx, ws, backup)
	} else {
		out, err = replace(ctx, ws, condition, aside, backup)
	}
	if err != nil {
		return recovered{}, err
	}

	if condition == store.Damaged {
		out.SetAside = aside.String()
	}
	if out.total() == 0 {
		return recovered{}, nothingRestored(ws, condition, out)
	}
	ws.Warn("what only the old database held, such as unsent or private records, may be missing")
	return out, nil
}

// replace gives the clone a sound store, and fills it.
func replace(
	ctx context.Context, ws *workspace.Workspace, condition store.Condition, aside statedir.Store, backup string,
) (recovered, error) {
	if condition != store.Empty { // which others may have open
		if err := startAnew(ctx, ws, aside); err != nil {
			return recovered{}, err
		}
	}
	if err := statedir.Of(ws.Repo).SetInitMark(); err != nil {
		return recovered{}, err
	}

	out, err := addLocal(ctx, ws, aside, backup)
	if err != nil {
		return recovered{}, err
	}
	out.FromRemote, err = addRemote(ctx, ws)
	if err != nil {
		const format = "the store is sound again, but lacks the remote's records: %v"
		return recovered{}, fault.New(fault.From(err).Code, format, err).
			WithHint("Run `belay sync` once the remote can be reached.")
	}
	return out, ws.Store.Scrub(ctx)
}

// rehearse fills a scratch store instead, so that a dry run counts what a real one would bring.
func rehearse(ctx context.Context, ws *workspace.Workspace, backup string) (recovered, error) {
	scratch, discard, err := store.Scratch(ctx, ws.ProjectID())
	if err != nil {
		return recovered{}, err
	}
	defer discard()

	trial := ws.Fork()
	trial.Console = ws.Console
	trial.Store = scratch
	trial.DryRun = false // the sync must find these ops
	out, err := addLocal(ctx, trial, ws.Home.Dir, backup)
	if err != nil {
		return recovered{}, err
	}

	trial.DryRun = true // and must send none
	out.FromRemote, err = addRemote(ctx, trial)
	return out, err
}

// addLocal takes in what the old database and a backup can give. Either may be missing.
func addLocal(ctx context.Context, ws *workspace.Workspace, old statedir.Store, backup string) (recovered, error) {
	var out recovered
	err := ws.Update(ctx, func(tx *store.Tx) (err error) {
		out.Salvaged, err = tx.Salvage(ctx, old)
		if err != nil || backup == "" {
			return err
		}
		out.FromBackup, err = addBackup(ws, tx, backup)
		return err
	})
	return out, err
}

func notDamaged() error {
	return fault.New(fault.Conflict, "this project's database is not damaged, so nothing was changed").
		WithHint("For a nested or linked project's, give --project. `belay import backup FILE` adds a backup.")
}

// nothingRestored is the failure of a recovery in which no source had an op.
func nothingRestored(ws *workspace.Workspace, condition store.Condition, out recovered) error {
	const why = "no record can be restored, since neither the old database, a backup nor a remote has any"
	const hint = "`belay import backup FILE` adds a backup, and `belay sync REMOTE` another remote's log."

	switch {
	case condition == store.Empty:
		return notDamaged()
	case ws.DryRun:
		return fault.New(fault.Damaged, why).
			WithHint("`belay recover FILE` takes a backup. `belay recover` alone would leave an empty store.")
	case out.SetAside == "":
		return fault.New(fault.Damaged, "%s; the new store is empty", why).WithHint("%s", hint)
	default:
		return fault.New(fault.Damaged, "%s; the new store is empty, and the old one is in %s", why, out.SetAside).
			WithHint(hint)
	}
}

// checkRecoverable finds what would stop a recovery, before anything is moved.
func checkRecoverable(ctx context.Context, ws *workspace.Workspace, backup string) error {
	if ws.Home.IsOnServer() {
		return fault.New(fault.Refused, "this clone's store is on a server, and recover mends only a file").
			WithHint("Restore the server's database from its own backup.")
	}
	if ws.Home.URL != "" && !ws.Home.IsSetUp() {
		return fault.New(fault.Refused, "%s is set, and recover mends only a file", store.URLVariable).
			WithHint("`belay init` joins that server again.")
	}
	if ws.Home.Project == "" {
		return fault.New(fault.NotInitialised, "%s does not say which project this is", config.Path).
			WithHint("Restore that file from git, and run this again. `belay init` sets up a new project.")
	}

	if ws.Config.Fault != "" { // it may be in [sync], which says where the log is
		return fault.New(fault.Invalid, "%s", ws.Config.Fault).WithHint("Correct %s, and run this again.", config.Path)
	}

	if backup == "" {
		return nil
	}

	_, err := scratchDigest(ctx, ws, func(scratch *store.Tx) error {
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
