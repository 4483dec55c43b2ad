package doctor

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// checkProject makes the checks that need an open store. configErr says why the config could not be read.
func (r *report) checkProject(ctx context.Context, ws *workspace.Workspace, configErr error) {
	// Each check has a snapshot of its own, so that one's failure does not end the others' transaction.
	view := func(name string, check func(*store.Tx) (string, error)) {
		var detail string
		err := ws.View(ctx, func(tx *store.Tx) (err error) {
			detail, err = check(tx)
			return err
		})
		r.add(name, detail, err)
	}

	view("config", func(tx *store.Tx) (string, error) {
		if configErr != nil {
			return "", configErr
		}
		return config.Path, checkConfig(ws, tx)
	})
	r.add("recipes", "every recipe and team can be read", mission.CheckFiles(ws.Repo, ws.Console))
	if idle := gate.IdleChecks(ctx, ws.Repo, ws.Config); len(idle) > 0 {
		r.addDoubt("checks", strings.Join(idle, "; ")+".", "Unless such a file is yet to come, mend "+config.Path+".")
	}

	r.add("writable", "the store takes writes", ws.Store.Update(ctx, store.Writer{DryRun: true}, writeNothing))
	ws.Progress("database", 0, 1) // the engine does not say how far it is
	view("database", func(tx *store.Tx) (string, error) { return checkDatabase(tx, ws.Store.Server != "") })
	view("log", func(tx *store.Tx) (string, error) {
		showReplay(ws.Console, tx)
		return r.checkLog(ctx, tx)
	})
	view("unapplied", checkUnapplied)
	view("sync", func(tx *store.Tx) (string, error) { return checkSync(tx, ws.Repo) })
	view("conflicts", checkConflicts)
	if err := ws.View(ctx, r.checkDeadlocks); err != nil {
		r.add("tasks", "", err)
	}

	r.add("journals", "no change is half written", checkJournals(ws.Repo))
	r.checkTimeline(ctx, timeline.Of(ws.Repo, ws.Config))
}

// showReplay shows how far a transaction has come through the log.
func showReplay(console *workspace.Console, tx *store.Tx) {
	console.Progress("log", 0, 1)
	tx.OnOpRead(func(done, total int) { console.Progress("log", done, total) })
}

func checkConfig(ws *workspace.Workspace, tx *store.Tx) error {
	named := ws.Config.Project
	if named == "" {
		return fault.New(fault.NotInitialised, "%s is missing or names no project", config.Path).
			WithHint("Run `belay init`.")
	}

	isKin, err := tx.IsKin(named)
	if err != nil {
		return err
	}
	if !isKin {
		const format = "%s names project %s, but the store belongs to %s"
		return fault.New(fault.Conflict, format, config.Path, named, ws.Store.Project).
			WithHint("Two clones each ran init before the file was committed. `belay project adopt` joins them.")
	}

	folder := path.Dir(config.Path)
	files, _ := os.ReadDir(ws.Repo.Path(folder)) // a linked worktree may have none
	for _, f := range files {
		if strings.HasPrefix(strings.ToLower(f.Name()), "config.") && config.Misnamed(f.Name()) {
			return fault.New(fault.Invalid, "%s is not read", path.Join(folder, f.Name())).
				WithHint("Move its settings into %s.", config.Path)
		}
	}
	return nil
}

func checkDatabase(tx *store.Tx, isOnServer bool) (string, error) {
	hint := store.RecoverHint
	if isOnServer {
		hint = "`belay export backup FILE` saves what can be read. Then mend the database."
	}

	faults, err := tx.Integrity()
	if err != nil {
		return "", err
	}
	if len(faults) > 0 {
		return "", fault.New(fault.Damaged, "%s", text.Some(faults, 3)).WithHint("%s", hint)
	}
	return "the engine finds nothing wrong", nil
}

func (r *report) checkLog(ctx context.Context, tx *store.Tx) (string, error) {
	digest, err := tx.Digest()
	if err != nil {
		return "", err
	}
	r.StateDigest = digest

	same, err := tx.MatchesLog(ctx)
	if err != nil {
		return "", err
	}
	if !same {
		return "", fault.New(fault.Damaged, "the query tables are not what the log calls for").
			WithHint("Run `belay rebuild`.")
	}

	ops, err := countOps(tx)
	if err != nil {
		return "", err
	}
	return text.Count(ops, "op") + " verified; a replay gives the same tables", nil
}

func checkUnapplied(tx *store.Tx) (string, error) {
	unapplied, err := tx.Unapplied()
	if err != nil {
		return "", err
	}
	if len(unapplied) == 0 {
		return "every op is applied", nil
	}

	var reasons []string
	for _, ops := range unapplied {
		reasons = append(reasons, sync.Explain(ops))
	}
	return "", fault.New(fault.Conflict, "%s", strings.Join(reasons, ". "))
}

func checkSync(tx *store.Tx, repo git.Repo) (string, error) {
	remotes, err := replica.Known(tx, repo)
	if err != nil {
		return "", err
	}
	if len(remotes) == 0 {
		return "this store has never synced", nil
	}

	unsent, err := replica.Unsent(tx)
	if err != nil {
		return "", err
	}
	return text.Count(unsent, "op") + " unsent", nil
}

func checkConflicts(tx *store.Tx) (string, error) {
	ids, err := conflictedIDs(tx)
	if err != nil {
		return "", err
	}
	if len(ids) == 0 {
		return "no record has rival values", nil
	}

	for i := range ids {
		ids[i] = record.Short(ids[i])
	}
	return "", fault.New(fault.Conflict, "concurrent writes disagree in %s", text.Some(ids, 10)).
		WithHint("`belay record get ID` shows both sides, and `belay record update` settles one.")
}

// checkDeadlocks fails no strict run, since a cycle is a fault of the plan and not of the store.
func (r *report) checkDeadlocks(tx *store.Tx) error {
	ids, err := linkedUnfinishedTasks(tx)
	if err != nil {
		return err
	}
	cycles, err := tx.Deadlocks(ids)
	if err != nil || len(cycles) == 0 {
		return err
	}
	first, err := tx.ShowCycle(cycles[0])
	if err != nil {
		return err
	}

	detail := fmt.Sprintf("tasks wait for each other in %s; the first is %s.", text.Count(len(cycles), "cycle"), first)
	r.addDoubt("tasks", detail, "Take one of its links out with `belay record unlink`.")
	return nil
}

func checkJournals(repo git.Repo) error {
	worktrees, err := gate.Unfinished(repo)
	if err != nil {
		return err
	}
	if len(worktrees) > 0 {
		return fault.New(fault.Interrupted, "a change is unfinished in the worktree %s", text.Some(worktrees, 5)).
			WithHint("Unless it is being written right now, run any Belay command in that worktree.")
	}
	return nil
}

func (r *report) checkTimeline(ctx context.Context, t timeline.Timeline) {
	if err := t.Look(ctx); err != nil {
		r.add("timeline", "", err)
		return
	}
	health, err := t.Health(ctx)
	if err != nil {
		r.add("timeline", "", err)
		return
	}

	if len(health.Damaged) > 0 {
		err = fault.New(fault.Damaged, "%s could not be opened, so the timeline began anew",
			text.Some(health.Damaged, 2)).
			WithHint("Earlier steps cannot be restored. Delete that file once you no longer want it.")
	}
	const mebibyte = 1 << 20
	steps := text.Count(health.Steps, "step")
	detail := fmt.Sprintf("%s, in %.1f MiB of %d", steps, float64(health.Bytes)/mebibyte, health.Budget/mebibyte)
	r.add("timeline", detail, err)

	if len(health.Unkept) > 0 {
		limit := text.Size(timeline.MaxBytes)
		detail := fmt.Sprintf("not kept, being over %s or past the budget: %s.", limit, text.Some(health.Unkept, 10))
		r.addDoubt("timeline.copies", detail, "Commit such a file, or have git ignore it.")
	}
}

func checkOutbox(home store.Home) error {
	if refused := outbox.Refused(home); len(refused) > 0 {
		writes := text.Count(len(refused), "write")
		return fault.New(fault.Conflict, "the store refused %s that had been queued: %s",
			writes, text.Some(refused, 3)).
			WithHint("Each file holds what was to be written. Write it again, and then delete the file.")
	}
	if waiting := outbox.Waiting(home); len(waiting) > 0 {
		return fault.New(fault.Unreachable, "%s queued on this machine alone", text.Count(len(waiting), "write")).
			WithHint("The next command that reaches the server sends them.")
	}
	return nil
}
