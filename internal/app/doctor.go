package app

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/setup"
	"github.com/belay-dev/belay/internal/manage/sync"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type doctorInput struct {
	Strict  bool   `json:"strict" doc:"Exit 5 if a check fails"`
	Restore bool   `json:"restore" doc:"Also prove that a backup, and a fresh clone of the remote, give the same state"`
	Backup  string `json:"backup" is:"line" doc:"Prove that of this backup alone"`
}

type checkUp struct {
	Checks      []finding `json:"checks"`
	StateDigest string    `json:"state_digest"`
}

type finding struct {
	Name   string        `json:"name"`
	OK     bool          `json:"ok"`
	Status setup.Verdict `json:"status"`
	Detail string        `json:"detail"`
	Hint   string        `json:"hint,omitempty"`
}

func (u checkUp) Print(p *term.Page) {
	for _, f := range u.Checks {
		verdict := string(f.Status)
		if f.Status == setup.Failed {
			verdict = "FAILED"
		}
		p.Row(fmt.Sprintf("%-10s", verdict), f.Name, f.Detail+" "+f.Hint)
	}
	p.Field("state digest", u.StateDigest)
}

// check runs one check. One that cannot run has failed.
func (u *checkUp) check(name string, run func() (string, error)) bool {
	detail, err := run()
	f := finding{Name: name, OK: err == nil, Status: setup.OK, Detail: detail}
	if err != nil {
		e := action.Failure(err, nil).Error
		f.Status, f.Detail, f.Hint = setup.Failed, e.Message+".", e.Hint
	}
	u.Checks = append(u.Checks, f)
	return f.OK
}

func doctor(c *action.Call, in doctorInput) (out checkUp, err error) {
	out.check("git", func() (string, error) {
		version, err := git.Run(c.Ctx, "", "version")
		return strings.TrimSpace(string(version)), err
	})
	present := func(is bool, detail string) func() (string, error) {
		return func() (string, error) {
			if !is {
				return "", c.Unready
			}
			return detail, nil
		}
	}
	if out.check("repository", present(c.Repo.Root != "", c.Repo.Root)) && out.check("store", present(c.Store != nil, whereIs(c))) {
		out.examine(c)
		if in.Restore || in.Backup != "" {
			out.restores(c, in.Backup)
		}
		for _, proof := range setup.Prove(c.Ctx, c.Workspace) {
			out.Checks = append(out.Checks, finding{proof.Name, proof.Verdict == setup.OK, proof.Verdict, proof.Detail, proof.Hint})
		}
	}
	if c.Store != nil && c.Store.Server != "" || isOutage(c.Unready) {
		out.check("queue", func() (string, error) { return checkQueue(c) })
	}
	var failed fault.Issues
	for _, f := range out.Checks {
		if f.Status == setup.Failed {
			failed.Add(f.Name, "%s", f.Detail)
		}
	}
	if in.Strict && len(failed) > 0 {
		return out, failed.As(fault.Refused).WithHint("`belay doctor` says what to do about each.")
	}
	return out, nil
}

func whereIs(c *action.Call) string {
	if c.Store != nil && c.Store.Server != "" {
		return "PostgreSQL at " + c.Store.Server
	}
	return statedir.Of(c.Repo).String()
}

func (u *checkUp) restores(c *action.Call, backup string) {
	u.check("restore.backup", func() (string, error) { return sync.ProveBackup(c.Ctx, c.Workspace, backup) })
	if c.WarnOfNested(c.Ctx); backup == "" && sync.HasRemote(c.Ctx, c.Workspace) {
		u.check("restore.clone", func() (string, error) { return sync.ProveClone(c.Ctx, c.Workspace) })
	}
}

func (u *checkUp) examine(c *action.Call) {
	viewing := func(check func(*action.Call, *store.Tx) (string, error)) func() (string, error) {
		return func() (detail string, err error) {
			err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
				detail, err = check(c, tx)
				return err
			})
			return detail, err
		}
	}
	u.check("config", viewing(checkConfig))
	u.check("recipes", func() (string, error) {
		return "every recipe and team can be read", mission.CheckFiles(c.Repo, c.Console)
	})
	if idle := gate.IdleChecks(c.Ctx, c.Repo, c.Config); len(idle) > 0 {
		u.Checks = append(u.Checks, finding{"checks", false, setup.Unverified, strings.Join(idle, "; ") + ".", "Unless such a file is yet to come, mend " + config.Path + "."})
	}
	u.check("writable", func() (string, error) {
		return "the store takes writes", c.Store.Update(c.Ctx, store.Writer{DryRun: true}, func(tx *store.Tx) error {
			return tx.Exec("UPDATE project SET id = id")
		})
	})
	u.check("database", viewing(checkDatabase))
	u.check("log", viewing(func(c *action.Call, tx *store.Tx) (detail string, err error) {
		if u.StateDigest, err = tx.Digest(); err != nil {
			return "", err
		}
		return checkLog(c, tx)
	}))
	u.check("unapplied", viewing(checkUnapplied))
	u.check("sync", viewing(checkSync))
	u.check("conflicts", viewing(checkConflicts))
	u.check("journals", func() (string, error) { return checkJournals(c) })
	u.checkTimeline(c)
}

func (u *checkUp) checkTimeline(c *action.Call) {
	t := timeline.Of(c.Repo, c.Config)
	var health timeline.Health
	u.check("timeline", func() (detail string, err error) {
		if err := t.Look(c.Ctx); err != nil {
			return "", err
		}
		if health, err = t.Health(c.Ctx); err != nil {
			return "", err
		}
		if len(health.Damaged) > 0 {
			return "", fault.New(fault.Damaged, "%s could not be opened, so the timeline began anew", text.Some(health.Damaged, 2)).
				WithHint("Earlier steps cannot be restored. Delete that file once you no longer want it.")
		}
		return fmt.Sprintf("%s, in %.1f MiB of %d", text.Count(health.Steps, "step"), float64(health.Bytes)/(1<<20), health.Budget>>20), nil
	})
	if len(health.Unkept) > 0 {
		detail := fmt.Sprintf("not kept, being over %s or past the budget: %s.", text.Size(timeline.MaxBytes), text.Some(health.Unkept, 10))
		u.Checks = append(u.Checks, finding{"timeline.copies", false, setup.Unverified, detail, "Commit such a file, or have git ignore it."})
	}
}

func checkConfig(c *action.Call, tx *store.Tx) (string, error) {
	switch isKin, err := tx.IsKin(c.Config.Project); {
	case c.Unready != nil || err != nil:
		return "", cmp.Or(c.Unready, err)
	case c.Config.Project == "":
		return "", fault.New(fault.NotInitialised, "%s is missing or names no project", config.Path).WithHint("Run `belay init`.")
	case !isKin:
		return "", fault.New(fault.Conflict, "%s names project %s, but the store belongs to %s", config.Path, c.Config.Project, c.Store.Project).
			WithHint("Two clones each ran init before the file was committed. `belay project adopt` joins them.")
	}
	files, _ := os.ReadDir(c.Repo.Path(path.Dir(config.Path))) // a linked worktree may have none
	for _, f := range files {
		if strings.HasPrefix(strings.ToLower(f.Name()), "config.") && config.Misnamed(f.Name()) {
			return "", fault.New(fault.Invalid, "%s is not read", path.Join(path.Dir(config.Path), f.Name())).WithHint("Move its settings into %s.", config.Path)
		}
	}
	return config.Path, nil
}

func checkDatabase(_ *action.Call, tx *store.Tx) (string, error) {
	faults, err := tx.Integrity()
	if err == nil && len(faults) > 0 {
		err = fault.New(fault.Damaged, "%s", text.Some(faults, 3)).WithHint("`belay export backup FILE` saves what can be read. Then mend the database, or import a backup into a new one.")
	}
	return "the engine finds nothing wrong", err
}

func checkLog(c *action.Call, tx *store.Tx) (string, error) {
	same, err := tx.MatchesLog(c.Ctx)
	if err != nil {
		return "", err
	}
	if !same {
		return "", fault.New(fault.Damaged, "the query tables are not what the log calls for").WithHint("Run `belay rebuild`.")
	}
	ops, err := store.One[int](tx, "SELECT COUNT(*) FROM ops")
	return text.Count(ops, "op") + " verified; a replay gives the same tables", err
}

func checkUnapplied(_ *action.Call, tx *store.Tx) (string, error) {
	asides, err := tx.Unapplied()
	var said []string
	for _, a := range asides {
		said = append(said, sync.Explain(a))
	}
	if err == nil && len(said) > 0 {
		err = fault.New(fault.Conflict, "%s", strings.Join(said, ". "))
	}
	return "every op is applied", err
}

func checkSync(c *action.Call, tx *store.Tx) (string, error) {
	remotes, err := replica.Known(tx, c.Repo)
	if len(remotes) == 0 {
		return "this store has never synced", err
	}
	unsent, err := replica.Unsent(tx)
	return text.Count(unsent, "op") + " unsent", err
}

func checkConflicts(_ *action.Call, tx *store.Tx) (string, error) {
	ids, err := store.Column[string](tx, "SELECT id FROM records WHERE conflicted = 1 ORDER BY born")
	for i := range ids {
		ids[i] = record.Short(ids[i])
	}
	if err == nil && len(ids) > 0 {
		err = fault.New(fault.Conflict, "concurrent writes disagree in %s", text.Some(ids, 10)).
			WithHint("`belay record get ID` shows both sides, and `belay record update` settles one.")
	}
	return "no record has rival values", err
}

func checkJournals(c *action.Call) (string, error) {
	worktrees, err := gate.Unfinished(c.Repo)
	if err == nil && len(worktrees) > 0 {
		err = fault.New(fault.Interrupted, "a change is unfinished in the worktree %s", text.Some(worktrees, 5)).
			WithHint("Unless it is being written right now, run any Belay command in that worktree.")
	}
	return "no change is half written", err
}

type rebuilt struct {
	StateDigest string `json:"state_digest"`
}

func (r rebuilt) Print(p *term.Page) {
	p.Line("Rebuilt the query tables. The state digest is %s.", r.StateDigest)
}

func rebuild(_ *action.Call, tx *store.Tx, _ struct{}) (out rebuilt, err error) {
	if err = tx.Rebuild(); err == nil {
		out.StateDigest, err = tx.Digest()
	}
	return out, err
}
