package hookrule

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/presence"
)

// verdict decides on one tool call, as the one who looks at its worktree. No other look, and no other verdict,
// comes between what it sees and the reservation that it makes.
type verdict struct {
	*watcher
	rec     *timeline.Recorder
	call    timeline.Call
	lookErr error // why some uncommitted work may have no copy

	paths  []string // that the tool writes
	steps  []*step  // of those that can be followed
	sights map[string]timeline.Sight
}

func (w *watcher) beforeTool() error {
	call := w.describe()
	if call.Kind == timeline.Reading {
		if len(call.Reads) == 0 {
			return nil
		}
		return w.timeline.Begin(w.c.Ctx, call)
	}

	v := &verdict{watcher: w, call: call}
	var err error
	if v.rec, v.lookErr = w.timeline.Record(w.c.Ctx, patience); v.lookErr != nil {
		v.rec = w.timeline.Blind(v.lookErr)
	}
	defer v.rec.Close()
	if err = w.refuse(v.judge()); err == nil && w.refusal == "" {
		v.allow()
	}
	unrecorded := errors.Join(v.lookErr, v.rec.Commit(w.c.Ctx))
	v.rec.Close()
	if w.storeErr == nil && (w.refusal != "" || call.Kind == timeline.Running) { // the hook after it may be long in coming
		presence.Touch(w.c.Ctx, w.c.Workspace, w.storeWait())
	}
	if w.refusal != "" {
		return errors.Join(err, w.addNotices())
	}

	if unrecorded == nil {
		unrecorded = w.beginNearby(v.call)
	}
	if unrecorded != nil {
		w.warnOfNoCopy(unrecorded)
	}
	w.warnOfOutage()
	return errors.Join(err, Warned(unrecorded))
}

func (v *verdict) allow() {
	v.rec.Begin(v.call)
	if v.call.Kind == timeline.Editing && v.rec.IsCurrent() { // a look at everything has let go of the ignored files
		v.lookErr = errors.Join(v.lookErr, v.rec.LookAt(v.c.Ctx, v.paths))
	}
}

func (w *watcher) warnOfNoCopy(cause error) {
	w.say("Belay could not keep a copy of all uncommitted work, so what this call overwrites may be lost for good: " +
		text.Line(fault.From(cause).Message) + ". Tell the user.")
}

// judge returns an error that refuses the tool call, or prepares that call's record.
func (v *verdict) judge() (err error) {
	if v.paths, v.steps, err = v.plan(); err != nil {
		return err
	}
	v.look()
	if v.sights, err = v.timeline.Sights(v.c.Ctx, v.agent, pathsOf(v.steps)); err != nil && v.lookErr == nil {
		return err
	}
	doomed := v.doomed()
	if err := v.checkLeases(slices.Concat(v.paths, doomed.paths())); err != nil { // no other fault matters while a lease lasts
		v.suspect()
		return err
	}
	if err := v.rec.CheckFree(v.agent, slices.Concat(v.paths, doomed.paths())); err != nil {
		return err
	}
	if err := v.checkCopies(); err != nil {
		return err
	}
	if err := v.checkPolicy(); err != nil {
		return err
	}
	if err := v.checkWork(doomed); err != nil {
		return err
	}
	v.call.Names = append(v.call.Names, doomed.paths()...)
	return v.expectWrites()
}

// look copies what the call may destroy: all uncommitted work before a command, and its own files before an edit.
func (v *verdict) look() {
	if v.call.Kind == timeline.Running {
		v.lookAtAll()
	} else {
		v.lookErr = v.rec.LookAt(v.c.Ctx, v.paths)
	}
}

func (v *verdict) lookAtAll() {
	v.lookErr = v.rec.Look(v.c.Ctx)
	v.lookErr = errors.Join(v.lookErr, v.rec.Save(v.c.Ctx))
}

// checkLeases also finds the tasks that the call is for, since it has the store open.
func (v *verdict) checkLeases(paths []string) error {
	err := v.view(func(tx *store.Tx) (err error) {
		if err := lease.MayWrite(v.c.Workspace, tx, paths); err != nil {
			return err
		}
		v.call.Tasks, err = lease.HeldTasks(v.c.Caller, tx)
		return err
	})
	if v.storeErr != nil {
		return lease.MayWriteAsKnown(v.c.Caller, v.c.Repo, paths)
	}
	return err
}

// suspect keeps what a refused call would have written, since a harness may ignore the refusal.
func (v *verdict) suspect() {
	refused := v.call
	refused.Refused, refused.Reads = true, nil
	for _, s := range v.steps {
		if !s.rough && s.After.Exists() && s.After.SHA256 != s.Before.SHA256 {
			refused.Writes = append(refused.Writes, timeline.Write{Path: s.Path, Expected: s.After.SHA256, Whole: s.whole})
		}
	}
	if len(refused.Writes) > 0 {
		v.rec.Begin(refused)
	}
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

func (v *verdict) checkPolicy() error {
	if len(v.steps) == 0 {
		return nil
	}
	policy, err := gate.Policy(v.c.Ctx, v.c.Workspace)
	if err != nil {
		return err
	}
	var (
		judged []tree.Step
		rough  []string
	)
	for _, s := range v.steps {
		judged = append(judged, s.Step)
		if s.rough {
			rough = append(rough, s.Path)
		}
	}
	findings := check.PerFile(judged, rough, policy)

	// What git ignores is no part of a change, so only a check that forbids its path outright binds it.
	paths := make([]string, len(findings))
	for i, f := range findings {
		paths[i] = f.Path
	}
	ignored := v.ignored(paths)
	findings = slices.DeleteFunc(findings, func(f fault.Finding) bool {
		forbids := func(c config.Check) bool { return c.Name() == f.Check && c.Kind == config.PathDeny }
		return slices.Contains(ignored, f.Path) && !slices.ContainsFunc(policy, forbids)
	})
	if len(findings) == 0 {
		return nil
	}
	return fault.Refuse(findings).WithHint("These are the project's checks, in %s. Change your edit so that it passes.", config.Path)
}

// ignored returns those of some paths that git ignores, each by the rules of the repository that has it.
func (w *watcher) ignored(paths []string) (ignored []string) {
	byRepo := map[git.Repo][]string{}
	for _, path := range paths {
		if repo, err := git.Find(nearestFolder(w.tree.Name(path))); err == nil {
			byRepo[repo] = append(byRepo[repo], relative(repo.Root, w.tree.Name(path)))
		}
	}
	for repo, names := range byRepo {
		for _, name := range repo.Ignored(w.c.Ctx, names) {
			ignored = append(ignored, relative(w.c.Repo.Root, repo.Path(name)))
		}
	}
	return ignored
}

// relative returns the slash-separated path of a name from a folder. Both are absolute.
func relative(root, name string) string {
	rel, _ := filepath.Rel(root, name) // it fails only across Windows' drives, and then nothing is inside
	return filepath.ToSlash(rel)
}
