package hookrule

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// sweptWork names the others' work that the command is certain to stage or commit.
func (d *decision) sweptWork() (issues fault.Issues) {
	stagings := d.stagingsHere()
	if len(stagings) == 0 {
		return nil
	}

	for _, f := range d.rec.Uncommitted() {
		if f.Part != "" || f.Ignored || f.Hidden {
			continue
		}
		var others []timeline.Author
		for _, staging := range stagings {
			others = append(others, d.sweptBy(staging, f)...)
		}
		if len(others) > 0 {
			issues.Add(
				f.Path,
				"holds uncommitted work of %s, which this command would take along",
				timeline.Who(others),
			)
		}
	}
	return issues
}

// stagingsHere returns the command's stagings in this worktree, with paths from its root.
func (d *decision) stagingsHere() (here []shell.Staging) {
	root := d.ws.Repo.Root
	fromRoot := func(names []string) (paths []string) {
		for _, name := range names {
			paths = append(paths, relative(root, fsx.Resolve(name)))
		}
		return paths
	}

	s := splitter{places: map[string]place{}}
	for _, staging := range d.work.command.Stagings {
		if at := s.placeOf(fsx.Resolve(staging.Dir)); at.root == root && at.part == "" {
			staging.Pathspecs, staging.Except = fromRoot(staging.Pathspecs), fromRoot(staging.Except)
			here = append(here, staging)
		}
	}
	return here
}

// sweptBy returns the others whose work in a file one staging takes.
func (d *decision) sweptBy(staging shell.Staging, f timeline.File) []timeline.Author {
	matches := func(pathspec string) bool { return matchesPathspec(f.Path, pathspec) }
	isReached := (staging.Worktree || slices.ContainsFunc(staging.Pathspecs, matches)) &&
		!slices.ContainsFunc(staging.Except, matches) &&
		(staging.Untracked || !f.Untracked)

	var owners []timeline.Author
	switch {
	case isReached, staging.Index && !f.Untracked && !f.Unstaged:
		owners = f.Work()
	case staging.Index && f.StagedBy != nil:
		owners = []timeline.Author{*f.StagedBy}
	}
	others := slices.DeleteFunc(slices.Clone(owners), d.isOwn)

	// Users ask for a file of theirs to be committed, and for Belay's set-up.
	isAgents := func(a timeline.Author) bool { return !a.MayBePerson() }
	isAskedFor := len(others) == len(owners) && slices.Contains(staging.Pathspecs, f.Path)
	if len(others) > 0 && !slices.ContainsFunc(others, isAgents) && (isAskedFor || share.IsSetUp(f)) {
		return nil
	}
	return others
}

// isOwn reports whether nobody but the agent is known to have had a hand in some work, or it was done for
// tasks that the agent has taken over.
func (d *decision) isOwn(owner timeline.Author) bool {
	isOthersTask := func(task string) bool { return !slices.Contains(d.call.Tasks, task) }
	isHolder := len(d.agent.Ancestors) == 0 // a subagent's calls name its parent's tasks too
	if isHolder && len(owner.Tasks) > 0 && !slices.ContainsFunc(owner.Tasks, isOthersTask) {
		return true
	}
	isStranger := func(other timeline.Agent) bool { return !d.agent.Leads(other) }
	return owner.IsLedBy(d.agent) || !owner.IsOutside() && !slices.ContainsFunc(owner.Agents, isStranger)
}

// sweepWarning is the refusal of a command that only takes others' work along. A repeat overrides it.
func (d *decision) sweepWarning(swept fault.Issues) error {
	const repeat = "Repeat the command only if the user wants that work committed too."
	if d.ws.Repo.IsMerging() { // that commit is git's to make
		return swept.As(fault.Stale).WithHint("Stage only the files whose conflicts you have settled. " + repeat)
	}
	return swept.As(fault.Stale).WithHint("Run `belay commit -m MESSAGE` instead, with no `git add`. " +
		"It commits your own lines and no others, also from files that you share. " + repeat)
}
