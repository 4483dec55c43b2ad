package timeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// mostCompared bounds the files of one commit whose lines are compared.
const mostCompared = 200

// tally counts a version's lines by their gist, so that neither their order nor their format matters.
type tally map[string]int

func tallyOf(path string, all []string) tally {
	t := tally{}
	for _, line := range all {
		if lines.HasSubstance(line) {
			t[lines.Gist(path, line)]++
		}
	}
	return t
}

// edit is the lines of which a commit left more in a file, or fewer, than there were.
type edit struct {
	before         tally
	added, removed []string
}

// editOf prefers the lines that only one of the versions has, since others' commits may add and remove common ones.
func editOf(before, after tally) edit {
	distinct, counted := edit{before: before}, edit{before: before}
	for line, n := range after {
		if before[line] == 0 {
			distinct.added = append(distinct.added, line)
		} else if n > before[line] {
			counted.added = append(counted.added, line)
		}
	}
	for line, n := range before {
		if after[line] == 0 {
			distinct.removed = append(distinct.removed, line)
		} else if n > after[line] {
			counted.removed = append(counted.removed, line)
		}
	}
	if distinct.size() > 0 {
		return distinct
	}
	return counted
}

func (e edit) size() int { return len(e.added) + len(e.removed) }

// in returns as much of the edit as a version has.
func (e edit) in(version tally) edit {
	e.added = slices.DeleteFunc(slices.Clone(e.added), func(line string) bool {
		return version[line] <= e.before[line]
	})
	e.removed = slices.DeleteFunc(slices.Clone(e.removed), func(line string) bool {
		return version[line] >= e.before[line]
	})
	return e
}

// linesOf reads one of git's objects. What is missing or too large has no lines.
func (j *moveJudge) linesOf(ctx context.Context, name string) []string {
	if name == "" {
		return nil
	}
	data, found := j.loader.fromGit(ctx, j.part.folder, name)
	if !found {
		return nil
	}
	return contentOf(Version{Mode: git.Regular}, data).lines
}

func (j *moveJudge) tallyAt(ctx context.Context, commit, path string) tally {
	if commit == "" {
		return nil
	}
	return tallyOf(path, j.linesOf(ctx, commit+":"+path))
}

// heldEdit returns as much of a commit's change to a file as the branch still had before the move.
func (j *moveJudge) heldEdit(ctx context.Context, d git.Difference) edit {
	path := d.To.Path
	before := tallyOf(path, j.linesOf(ctx, d.From.ID))
	after := tallyOf(path, j.linesOf(ctx, d.To.ID))
	return editOf(before, after).in(j.tallyAt(ctx, j.from, path))
}

// survives reports whether the changes of a commit that has left its branch are still on it.
func (j *moveJudge) survives(ctx context.Context, r git.Revision, successor string) bool {
	if len(r.Parents) > 1 { // its changes are those of the commits that it merged
		return len(j.arrived) > 0
	}

	hasEvidence := successor != ""
	for _, d := range r.Changes[:min(len(r.Changes), mostCompared)] {
		held := j.heldEdit(ctx, d)
		isIn := func(commit string) bool {
			return commit != "" && held.in(j.tallyAt(ctx, commit, d.To.Path)).size() == held.size()
		}
		if held.size() == 0 {
			continue
		}
		if !isIn(j.tip) && !isIn(successor) && !j.hasElsewhere(ctx, d.To.Path, held) {
			return false
		}
		hasEvidence = true
	}
	return hasEvidence
}

// hasElsewhere reports whether the lines that an edit added went to another file, as they do in a rename.
func (j *moveJudge) hasElsewhere(ctx context.Context, path string, held edit) bool {
	if len(held.added) == 0 {
		return false
	}
	if j.gained == nil {
		j.gained = j.listGained(ctx)
	}
	for other, gained := range j.gained {
		if other != path && !slices.ContainsFunc(held.added, func(line string) bool { return gained[line] <= 0 }) {
			return true
		}
	}
	return false
}

// listGained returns, by path, how many more of each line the files have after the move.
func (j *moveJudge) listGained(ctx context.Context) map[string]tally {
	gained := map[string]tally{}
	differences, _ := j.part.repo.Diff(ctx, j.from, j.tip) // a failure only costs a notice
	differences = slices.DeleteFunc(differences, func(d git.Difference) bool { return d.To.ID == "" })
	for _, d := range differences[:min(len(differences), mostCompared)] {
		more := tallyOf(d.To.Path, j.linesOf(ctx, d.To.ID))
		for line, n := range tallyOf(d.To.Path, j.linesOf(ctx, d.From.ID)) {
			more[line] -= n
		}
		gained[d.To.Path] = more
	}
	return gained
}

// findUndone looks among the branch's latest commits for those whose change to a file a new commit has taken back.
func (j *moveJudge) findUndone(ctx context.Context) error {
	const depth = 200
	earlier, err := j.part.repo.Revisions(ctx, depth+len(j.arrived), j.tip)
	if err != nil {
		return err
	}
	earlier = slices.DeleteFunc(earlier, func(r git.Revision) bool {
		return slices.ContainsFunc(j.arrived, func(other git.Revision) bool { return other.ID == r.ID })
	})
	known, err := j.commitsOf(ctx, idsOf(earlier)...)
	if err != nil {
		return err
	}

	for _, r := range slices.Backward(earlier) {
		if c, isKnown := known[r.ID]; isKnown {
			j.judgeEarlier(ctx, r, c)
		}
	}
	return nil
}

func (j *moveJudge) judgeEarlier(ctx context.Context, r git.Revision, c Commit) {
	for _, d := range r.Changes[:min(len(r.Changes), mostCompared)] {
		culprit := j.lastToChange(d.To.Path)
		if culprit == "" {
			continue
		}
		by := outside()
		if authors := j.known[culprit].Authors; len(authors) > 0 {
			by = authors[len(authors)-1]
		}
		owners := c.ownersAgainst(by, j.branch)
		if len(owners) == 0 || !j.isUndone(ctx, d) {
			continue
		}

		fate := fmt.Sprintf("was undone in %s by the commit %.12s of %s", text.Clip(d.To.Path, 200), culprit, by.Who())
		j.add(owners, r, word{fate: fate, isLost: true})
		j.editCommit(r.ID, func(c *Commit) { c.leave(j.branch) })
		return
	}
}

// isUndone tells a change that was taken back from one that was worked on further.
func (j *moveJudge) isUndone(ctx context.Context, d git.Difference) bool {
	path := d.To.Path
	held := j.heldEdit(ctx, d)
	now := j.linesOf(ctx, j.tip+":"+path)
	isDeleted := now == nil && d.From.ID != ""
	if held.size() == 0 || isDeleted || held.in(tallyOf(path, now)).size() > 0 || j.hasElsewhere(ctx, path, held) {
		return false
	}
	if len(held.removed) > 0 || now == nil { // what it replaced is back
		return true
	}
	return d.From.ID != "" && !isReworked(path, j.linesOf(ctx, j.from+":"+path), now, held.added)
}

// isReworked reports whether a version has put something alike in the place of any of some lines, given by their gists.
func isReworked(path string, before, after, gists []string) bool {
	isAmong := map[string]bool{}
	for _, gist := range gists {
		isAmong[gist] = true
	}

	trace := lines.Follow(path, lines.Version{Lines: before}, lines.Version{Lines: after})
	hunks := lines.Hunks(trace.Same, len(before))
	for i, line := range before {
		if !isAmong[lines.Gist(path, line)] {
			continue
		}
		if _, alike := trace.IsRewritten(hunks, i); alike || trace.Stays[i] {
			return true
		}
	}
	return false
}
