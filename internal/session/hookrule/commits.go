package hookrule

import (
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
)

// checkBranch stops the first write or commit after another has switched the branch. Context would come too late,
// since a model reads it only with the tool's result.
func (d *decision) checkBranch(ctx context.Context) error {
	command := d.work.command
	mayCommit := command.MovesRefs || command.Opaque() && command.Purpose() == shell.Anything
	if d.lookErr != nil || len(d.paths) == 0 && !mayCommit {
		return nil
	}
	knows, err := d.timeline.KnowsBranch(ctx, d.agent)
	if err != nil || knows {
		return err
	}
	switched, err := d.rec.TakeSwitch(ctx, d.agent)
	if err != nil || switched == "" {
		return err
	}

	var issues fault.Issues
	issues.Add("HEAD", "%s", switched)
	return issues.As(fault.Stale).WithHint("If your work belongs there, repeat the call. If not, ask the user, " +
		"or take a worktree of your own: to switch back would move the branch under others.")
}

// tellOfSwitch says once that another has switched the branch.
func (h *hook) tellOfSwitch(ctx context.Context) error {
	knows, err := h.timeline.KnowsBranch(ctx, h.agent)
	if err != nil || knows {
		return Warned(err)
	}
	return Warned(h.timeline.Within(ctx, h.storeWait(), func(rec *timeline.Recorder) error {
		switched, err := rec.TakeSwitch(ctx, h.agent)
		if switched != "" {
			h.say(sentence(switched + ", so your edits and commits now go there"))
		}
		if fault.Is(err, fault.Locked) { // the next call tells
			return nil
		}
		return err
	}))
}

// commitLosses names the other agents' commits that the command is certain to take off their branch.
func (d *decision) commitLosses(ctx context.Context) (issues fault.Issues, err error) {
	if len(d.work.command.Rewinds) == 0 {
		return nil, nil
	}
	isShared, err := d.timeline.OthersHaveCommitted(ctx, d.agent)
	if err != nil || !isShared {
		return nil, err
	}

	for _, rewind := range d.work.command.Rewinds {
		for _, r := range d.rewound(ctx, rewind) {
			known, err := d.timeline.Commits(ctx, r.ID)
			if err != nil {
				return nil, err
			}
			if others := known[r.ID].Others(d.agent); len(others) > 0 {
				issues.Add(r.ID[:12], "is a commit of %s (%q), which this command would take off the branch",
					timeline.Who(others), text.Clip(r.Subject, 80))
				d.call.Rewinds = append(d.call.Rewinds, r.ID)
			}
		}
	}
	return issues, nil
}

// rewound lists the commits that a rewind in this worktree drops. What git cannot say is not certain.
func (d *decision) rewound(ctx context.Context, rewind shell.Rewind) []git.Revision {
	const most = 200
	s := splitter{places: map[string]place{}}
	at := s.placeOf(fsx.Resolve(rewind.Dir))
	if at.root != d.ws.Repo.Root {
		return nil
	}
	if rewind.To == "" {
		amended, _ := at.repo.Revisions(ctx, 1, "HEAD")
		return amended
	}

	to, err := at.repo.Commit(ctx, rewind.To)
	if err != nil {
		return nil
	}
	dropped, _ := at.repo.Revisions(ctx, most, "HEAD", "^"+to)
	return dropped
}

// repositoryLosses names the nested repositories with others' unpushed commits that the command is certain to remove.
func (d *decision) repositoryLosses(ctx context.Context) (issues fault.Issues) {
	if d.call.Kind != timeline.Running {
		return nil
	}
	unpushed := d.rec.Unpushed()
	for _, folder := range slices.Sorted(maps.Keys(unpushed)) {
		others := slices.DeleteFunc(slices.Clone(unpushed[folder]), func(a timeline.Author) bool {
			return a.IsLedBy(d.agent)
		})
		if len(others) > 0 && d.removesRepository(ctx, folder) {
			issues.Add(folder, "is a repository with commits of %s that no remote has, which this command would remove",
				timeline.Who(others))
			d.call.Names = append(d.call.Names, folder+"/.git")
		}
	}
	return issues
}

func (d *decision) removesRepository(ctx context.Context, folder string) bool {
	isCleaned := func(e effect) bool {
		isIgnored := len(d.ws.Repo.Ignored(ctx, []string{folder})) > 0
		return isIgnored && e.Ignored || !isIgnored && e.Untracked
	}
	removesFolder := slices.ContainsFunc(d.work.effects, func(e effect) bool {
		if !e.destroys() || !timeline.IsUnder(folder, e.Path) {
			return false
		}
		return e.Op == shell.Delete || e.Forced && e.part != folder && isCleaned(e)
	})
	removesGitDir := slices.ContainsFunc(d.work.command.Effects, func(e shell.Effect) bool {
		return e.Op == shell.Delete && fsx.Resolve(e.Path) == d.ws.Repo.Path(folder+"/.git")
	})
	return removesFolder || removesGitDir
}
