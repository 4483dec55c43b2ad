package app

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/setup"
)

type doctorInput struct {
	Strict bool `json:"strict" doc:"Exit 5 if a check fails"`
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
	if out.check("repository", present(c.Repo.Root != "", c.Repo.Root)) && out.check("store", present(c.Store != nil, c.Repo.StateDir())) {
		out.examine(c)
		for _, proof := range setup.Prove(c) {
			out.Checks = append(out.Checks, finding{proof.Name, proof.Verdict == setup.OK, proof.Verdict, proof.Detail, proof.Hint})
		}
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

func (u *checkUp) examine(c *action.Call) {
	viewing := func(check func(*action.Call, *store.Tx) (string, error)) func() (string, error) {
		return func() (detail string, err error) {
			err = c.View(func(tx *store.Tx) (err error) {
				detail, err = check(c, tx)
				return err
			})
			return detail, err
		}
	}
	u.check("config", func() (string, error) { return checkConfig(c) })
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
	u.check("conflicts", viewing(checkConflicts))
	u.check("journals", func() (string, error) { return checkJournals(c) })
}

func checkConfig(c *action.Call) (string, error) {
	switch {
	case c.Unready != nil:
		return "", c.Unready
	case c.Config.Project == "":
		return "", fault.New(fault.NotInitialised, "%s is missing or names no project", config.Path).WithHint("Run `belay init`.")
	case c.Config.Project != c.Store.Project:
		return "", fault.New(fault.Conflict, "%s names project %s, but the store belongs to %s", config.Path, c.Config.Project, c.Store.Project).
			WithHint("Two clones each ran init before the file was committed. Agree on one id before you sync.")
	}
	return config.Path, nil
}

func checkDatabase(_ *action.Call, tx *store.Tx) (string, error) {
	faults, err := tx.Integrity()
	if err == nil && len(faults) > 0 {
		err = fault.New(fault.Damaged, "%s", text.Some(faults, 3)).WithHint("Keep a copy of the store's folder, then restore it from a backup.")
	}
	return "the engine finds its file sound", err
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
	counts, err := store.Column[string](tx, "SELECT COUNT(*) || ' ' || reason FROM unapplied GROUP BY reason ORDER BY reason")
	if err == nil && len(counts) > 0 {
		err = fault.New(fault.Conflict, "some ops are kept but not applied: %s", strings.Join(counts, ", ")).
			WithHint("A held op waits for an earlier one. A newer one needs a later Belay.")
	}
	return "every op is applied", err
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
