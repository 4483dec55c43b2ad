package timelinecmd

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type restoreInput struct {
	stepInput
	Paths  []string `json:"paths" is:"pattern" doc:"Take back only these files, folders or globs"`
	To     string   `json:"to" is:"line" doc:"Put the files as they were before the step in this folder, and leave the worktree alone"`
	Digest string   `json:"digest" is:"sha256" doc:"Refuse unless it would do just what timeline show --restore gave this digest for"`
}

// Check implements action.Checker.
func (in *restoreInput) Check(issues *fault.Issues) {
	if in.To != "" && in.Digest != "" {
		issues.Add("digest", "is of a restore in the worktree, so it cannot go with to")
	}
}

type restored struct {
	ID     string         `json:"id"`             // of the step that was taken back
	Step   string         `json:"step,omitempty"` // that the restore made
	Folder string         `json:"folder"`
	Files  []restoredFile `json:"files"`
	Left   []string       `json:"left"` // that have no copy

	isDryRun bool
}

type restoredFile struct {
	Path string `json:"path"`
	Op   string `json:"op"` // as a change's, or stage
}

func (r restored) Print(p *term.Page) {
	const most = 30
	switch {
	case len(r.Files) == 0:
		p.Line("Nothing to restore: the files are already so.")
	case r.isDryRun:
		p.Line("This would restore %s in %s.", text.Count(len(r.Files), "file"), r.Folder)
	default:
		p.Line("Restored %s in %s.", text.Count(len(r.Files), "file"), r.Folder)
	}

	for _, f := range r.Files[:min(len(r.Files), most)] {
		p.Line("%-6s  %s", f.Op, f.Path)
	}
	if len(r.Files) > most {
		p.Aside("And %d more.", len(r.Files)-most)
	}
	if r.Step != "" {
		p.Aside("That is step %s, which can be taken back in turn.", r.Step)
	}
}

func restore(c *action.Call, in restoreInput) (restored, error) {
	if err := checkWriter(c.Workspace); err != nil {
		return restored{}, err
	}
	if isOverHTTP(c.Workspace) && in.Digest == "" && !c.DryRun {
		return restored{}, fault.Issues{{Path: "digest", Message: "is required over HTTP"}}.As(fault.Invalid).
			WithHint("timeline.show gives it, with restore set.")
	}
	t, err := open(c)
	if err != nil {
		return restored{}, err
	}
	step, err := t.Find(c.Ctx, in.ID)
	if err != nil {
		return restored{}, err
	}

	r, err := newRestorer(c.Workspace, t, step, in.Paths)
	if err != nil {
		return restored{}, err
	}
	r.out.isDryRun = c.DryRun
	r.seen = in.Digest
	for _, pin := range step.Dropped {
		c.Warn("the step also dropped %.12s, which is kept; `git branch NAME %.12s` gives it a branch",
			pin.Commit, pin.Commit)
	}

	if in.To != "" {
		err = r.copyTo(c.Ctx, in.To)
	} else {
		err = r.inPlace(c.Ctx)
	}
	return r.out, err
}

// choose returns the files to take back: those at some paths, or else those that lost work, or else all.
func choose(step timeline.Step, paths []string) (chosen []timeline.Change) {
	hasLost := slices.ContainsFunc(step.Files, func(f timeline.Change) bool { return f.Lost })
	takesAll := !hasLost || step.Removed != nil
	for _, f := range step.Files {
		if covers(paths, f.Path) || len(paths) == 0 && (takesAll || f.Lost) {
			chosen = append(chosen, f)
		}
	}

	// A new file may stand where a folder was, or the reverse, and then has to go too.
	for _, f := range step.Files {
		if f.Before.Exists() || hasPath(chosen, f.Path) {
			continue
		}
		collides := func(other timeline.Change) bool {
			return timeline.IsUnder(other.Path, f.Path) || timeline.IsUnder(f.Path, other.Path)
		}
		if slices.ContainsFunc(chosen, collides) {
			chosen = append(chosen, f)
		}
	}
	return chosen
}

func hasPath(changes []timeline.Change, path string) bool {
	return slices.ContainsFunc(changes, func(f timeline.Change) bool { return f.Path == path })
}

// nothingToRestore says why no file was chosen.
func nothingToRestore(step timeline.Step, paths []string) error {
	id := step.Seq.ID()
	if len(paths) == 0 && len(step.Dropped) > 0 {
		commit := step.Dropped[0].Commit
		return fault.New(fault.Conflict, "step %s changed no file, but dropped the commit %.12s", id, commit).
			WithHint("That commit is kept: `git branch NAME %.12s` gives it a branch.", commit)
	}
	return fault.New(fault.NotFound, "step %s changed none of %s", id, text.Some(paths, 5)).
		WithHint("`belay timeline show %s` lists its files. Paths start at the worktree's root.", id)
}
