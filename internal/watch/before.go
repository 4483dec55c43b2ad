package watch

import (
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate"
	"github.com/belay-dev/belay/internal/gate/check"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/patch"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/team"
)

const diffBudget = 6000

func (w *watcher) beforeTool() error {
	if !slices.ContainsFunc(w.work.touches, func(t touch) bool { return t.Op != shell.Read }) {
		return w.event(func() error { return w.open(nil) })
	}
	// Under both locks, no other writer can come between the verdict and the reservation.
	err := impatiently(w.c, func(c *action.Call, entered func()) error {
		return gate.Alone(c, func() error {
			entered()
			return w.event(w.judge)
		})
	})
	if err != nil && w.refusal == "" {
		_ = w.view(func() error { return w.judgeUnlocked(fault.Is(err, fault.Locked)) })
	}
	return err
}

// judgeUnlocked refuses what it can without a write. Unseen work counts only
// while the store is busy: one that stays unwritable would never learn that it was seen.
func (w *watcher) judgeUnlocked(busy bool) error {
	paths, steps, _ := w.plan()
	err := team.MayWrite(w.c, w.tx, paths)
	if err == nil && busy {
		err = w.unseen(steps, func(string, tree.File) error { return nil })
	}
	return w.refuse(err)
}

// judge refuses the tool call, or reserves its files.
func (w *watcher) judge() error {
	paths, steps, err := w.plan()
	if err != nil {
		return err
	}
	if err := team.MayWrite(w.c, w.tx, paths); err != nil { // no other fault matters while a lease lasts
		return errors.Join(w.refuse(err), w.suspect(steps))
	}
	for _, objection := range []func([]*step) error{w.checkDiscards, w.checkPolicy, w.checkSeen} {
		if err := objection(steps); err != nil {
			return w.refuse(err)
		}
	}
	if err := team.Reserve(w.c, w.tx, paths[:min(len(paths), maxFiles)]); err != nil {
		return err
	}
	return w.open(steps)
}

// refuse makes a refusal of an error that is one, and returns any other.
func (w *watcher) refuse(err error) error {
	if err == nil {
		return nil
	}
	e := fault.From(err)
	if exit := e.Code.Exit(); exit != fault.Conflict.Exit() && exit != fault.Refused.Exit() || len(e.Issues) == 0 {
		return err
	}
	w.refusal = "Belay stopped this, and nothing was written.\n" + listed(e.Issues) + e.Hint + "\n" + e.Diff
	if e.Code == fault.Leased {
		w.refusal += "Do not write the file in another way."
	}
	return nil
}

func listed(issues fault.Issues) string {
	const most = 10
	var b strings.Builder
	for _, issue := range issues[:min(len(issues), most)] {
		b.WriteString("- " + text.Clip(text.Line(issue.String()), 600) + "\n")
	}
	if len(issues) > most {
		b.WriteString("- and " + text.Count(len(issues)-most, "other") + "\n")
	}
	return b.String()
}

// suspect keeps what a refused call would have written, since a harness may ignore the refusal.
func (w *watcher) suspect(steps []*step) error {
	for _, s := range steps {
		lessee, err := team.Lessee(w.c, w.tx, s.Path)
		if err == nil && lessee != "" && !s.rough && s.After.SHA256 != s.Before.SHA256 {
			err = w.past.Suspect(s.Path, w.mine(s.Before.SHA256, s.After.SHA256), lessee)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) mine(before, after string) history.Write {
	return history.Write{Agent: w.c.Caller.ID, Name: w.c.Caller.Name, Before: before, After: after}
}

func (w *watcher) checkPolicy(steps []*step) error {
	policy, err := gate.Policy(w.c)
	if err != nil {
		return err
	}
	var (
		judged []tree.Step
		rough  []string
	)
	for _, s := range steps {
		if judged = append(judged, s.Step); s.rough {
			rough = append(rough, s.Path)
		}
	}
	findings := check.PerFile(judged, rough, policy)
	if len(findings) == 0 {
		return nil
	}
	// What git ignores is no part of a change, so only the checks that forbid a thing outright bind it.
	var paths []string
	for _, f := range findings {
		paths = append(paths, f.Path)
	}
	ignored := w.c.Repo.Ignored(w.c.Ctx, paths)
	findings = slices.DeleteFunc(findings, func(f fault.Finding) bool {
		return slices.Contains(ignored, f.Path) && !slices.ContainsFunc(policy, func(c config.Check) bool {
			return c.Name() == f.Check && (c.Kind == config.PathDeny || c.Kind == config.NoEnvFiles)
		})
	})
	if len(findings) == 0 {
		return nil
	}
	return fault.Refuse(findings).WithHint("These are the project's checks, in %s. Change your edit so that it passes.", config.Path)
}

func (w *watcher) checkSeen(steps []*step) error { return w.unseen(steps, w.see) }

// unseen refuses to replace work that the caller has not seen, and shows as much of it as fits.
func (w *watcher) unseen(steps []*step, shown func(path string, file tree.File) error) error {
	var (
		issues fault.Issues
		diff   string
	)
	for _, s := range steps {
		if !s.whole || !s.Before.Exists() || !s.rough && s.After.SHA256 == s.Before.SHA256 {
			continue
		}
		missed, err := w.missed(s)
		if err != nil {
			return err
		} else if missed == nil {
			continue
		}
		more := patch.Diff([]tree.Step{{Path: s.Path, Before: missed.base, After: s.Before}}, 2*diffBudget)
		if len(diff)+len(more) > diffBudget {
			issues.Add(s.Path, "was changed %s by more than fits here; read the whole file first", missed.by)
			continue
		}
		issues.Add(s.Path, "was changed %s, and you have not seen that", missed.by)
		if err := shown(s.Path, s.Before); err != nil {
			return err
		}
		diff += more
	}
	if len(issues) == 0 {
		return nil
	}
	e := issues.As(fault.Stale).WithHint("This would lose that work. Keep it in your version, or edit only your own lines. If it is meant to go, repeat the call.")
	e.Diff = diff
	return e
}
