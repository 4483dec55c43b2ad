package timeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// mostCommits bounds how many commits of one move a look follows.
const mostCommits = 500

// refMove is a branch, or a detached HEAD, that is no longer where it was.
type refMove struct {
	part     *partLook
	branch   string
	from, to string // to is empty if no ref took its place
	by       Author
	commands []*Call // that may have moved it
}

// listTips finds where a part's branches are. It asks git only if one has moved.
func (p *partLook) listTips(ctx context.Context) (err error) {
	folders := []string{"heads"}
	if p.isNested() {
		folders = append(folders, "tags", "remotes")
	}
	p.now.Refs, p.now.Tips = p.repo.RefsStamp(folders...), p.was.Tips
	if p.now.Refs != p.was.Refs {
		p.now.Tips, err = p.repo.BranchTips(ctx)
	}
	return err
}

// refMoves lists what has moved in a part. A branch that another worktree has checked out is that one's to follow.
func (l *look) refMoves(p *partLook) (moves []refMove) {
	everywhere := slices.Clone(l.calls)
	for _, c := range l.elsewhere {
		everywhere = append(everywhere, &c)
	}
	add := func(m refMove, calls []*Call) {
		m.part = p
		m.by, m.commands = movers(calls)
		moves = append(moves, m)
	}

	for _, branch := range slices.Sorted(maps.Keys(p.was.Tips)) {
		m := refMove{branch: branch, from: p.was.Tips[branch], to: p.now.Tips[branch]}
		switch {
		case m.from == m.to:
		case branch == p.now.Branch, branch == p.was.Branch:
			add(m, l.calls)
		case !slices.ContainsFunc(p.repo.Siblings(), func(other git.Repo) bool { return other.Branch() == branch }):
			add(m, everywhere)
		}
	}
	if p.was.Branch == "" && p.was.Head != "" && p.was.Head != p.now.Head {
		add(refMove{from: p.was.Head}, l.calls)
	}
	return moves
}

// followRefs records the commits that were made in a part, and tells agents of theirs that others have taken away.
func (l *look) followRefs(ctx context.Context, p *partLook) error {
	if p.isGone || p.was.Refs == "" || p.was.Refs == p.now.Refs && !p.hasMoved() {
		return nil
	}
	if err := l.noteMade(ctx, p); err != nil {
		return err
	}
	for _, m := range l.refMoves(p) {
		if err := l.followMove(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

func (l *look) followMove(ctx context.Context, m refMove) error {
	left, err := m.left(ctx)
	if err != nil {
		return err
	}
	if m.to == "" && len(left) > 0 && !m.by.IsOutside() {
		l.pinMove(ctx, m)
	}

	hasBystanders, err := l.hasOtherCommitters(ctx, func(agent Agent) bool { return !m.by.discardsAsOwn(agent) })
	if err != nil {
		return err
	}
	if hasBystanders {
		if err := l.judgeMove(ctx, m, left); err != nil {
			return err
		}
	}
	for _, r := range left { // so that the look at another worktree does not judge them again
		l.editCommit(r.ID, func(c *Commit) { c.leave(m.branch) })
	}
	return nil
}

// discardsAsOwn reports whether an agent's commits are the author's own.
func (a Author) discardsAsOwn(owner Agent) bool {
	return !a.IsOutside() && !slices.ContainsFunc(a.suspects(), func(agent Agent) bool { return !agent.Leads(owner) })
}

// left returns the commits that a move took off its branch or, if the ref is gone, those that nothing leads to now.
func (m refMove) left(ctx context.Context) ([]git.Revision, error) {
	if m.to != "" {
		return m.part.repo.Revisions(ctx, mostCommits, m.from, "^"+m.to)
	}
	orphans, err := m.part.repo.Orphans(ctx, m.from, mostCommits)
	if err != nil {
		return nil, err
	}
	return m.part.repo.RevisionsOf(ctx, orphans)
}

func (l *look) pinMove(ctx context.Context, m refMove) {
	isPinned := func(s *Step) bool { return slices.Contains(s.Dropped, Pin{Part: m.part.folder, Commit: m.from}) }
	if !slices.ContainsFunc(l.steps, isPinned) {
		l.pin(ctx, l.stepFor(m.by, m.commands), m.part, m.from)
	}
}

func (l *look) judgeMove(ctx context.Context, m refMove, left []git.Revision) error {
	tip := m.to
	if tip == "" {
		tip = m.part.now.Head
	}
	var arrived []git.Revision
	if tip != "" {
		var err error
		arrived, err = m.part.repo.Revisions(ctx, mostCommits, tip, "^"+m.from)
		if err != nil {
			return err
		}
	}
	known, err := l.commitsOf(ctx, idsOf(slices.Concat(left, arrived))...)
	if err != nil {
		return err
	}

	for _, r := range arrived {
		if slices.Contains(known[r.ID].Left, m.branch) && m.to != "" { // it is back
			l.editCommit(r.ID, func(c *Commit) { c.rejoin(m.branch) })
		}
	}
	j := &moveJudge{look: l, refMove: m, tip: tip, arrived: arrived, known: known}
	for _, r := range slices.Backward(left) {
		j.judgeLeft(ctx, r)
	}
	if len(j.words) > 0 {
		l.pinMove(ctx, m)
	}
	if m.to != "" && len(arrived) > 0 {
		if err := j.findUndone(ctx); err != nil {
			return err
		}
	}
	j.tell()
	return ctx.Err()
}

// moveJudge works out what one move did to agents' commits.
type moveJudge struct {
	*look
	refMove
	tip     string         // where the commits' changes should now be
	arrived []git.Revision // the latest first
	known   map[string]Commit
	gained  map[string]tally // once it is needed
	words   []word
}

// word is what an agent is to hear about some of its commits, the oldest first.
type word struct {
	to      Agent
	fate    string // completes "your commit"
	isLost  bool
	commits []git.Revision
}

// ownersAgainst returns the agents whose commit it is, apart from those whose work is an author's own.
// It returns none if the commit has left the branch already.
func (c Commit) ownersAgainst(by Author, branch string) (owners []Agent) {
	if slices.Contains(c.Left, branch) {
		return nil
	}
	for _, author := range c.Authors {
		for _, agent := range author.suspects() {
			if !author.MayBePerson() && !agent.Person && !by.discardsAsOwn(agent) {
				owners = append(owners, agent)
			}
		}
	}
	return owners
}

func (j *moveJudge) judgeLeft(ctx context.Context, r git.Revision) {
	c := j.known[r.ID]
	owners := c.ownersAgainst(j.by, j.branch)
	if len(owners) == 0 {
		return
	}

	successor := ""
	for _, other := range j.arrived {
		if j.known[other.ID].Origin == c.Origin || likeness(other) == likeness(r) {
			successor = other.ID
		}
	}
	isIntact := j.survives(ctx, r, successor)
	if isIntact && successor == "" {
		j.creditFolded(r, c)
	}

	wasWarned := slices.ContainsFunc(j.commands, func(c *Call) bool { return slices.Contains(c.Rewinds, r.ID) })
	switch {
	case isIntact && wasWarned:
		const fate = "was rewritten by %s, and its changes are now in %.12s"
		j.add(owners, r, word{fate: fmt.Sprintf(fate, j.by.Who(), j.tip)})
	case isIntact:
	case successor != "":
		const fate = "was rewritten by %s as %.12s, which lacks some of its changes"
		j.add(owners, r, word{fate: fmt.Sprintf(fate, j.by.Who(), successor), isLost: true})
	default:
		j.add(owners, r, word{fate: j.dropping(), isLost: true})
	}
}

func (j *moveJudge) dropping() string {
	switch {
	case j.branch == "":
		return "was left on no branch by " + j.by.Who()
	case j.to == "":
		return fmt.Sprintf("was dropped when %s deleted the branch %s", j.by.Who(), j.branch)
	}
	return fmt.Sprintf("was dropped from %s by %s", j.branch, j.by.Who())
}

// creditFolded adds a commit's authors to the new commit that it was squashed into.
func (j *moveJudge) creditFolded(r git.Revision, c Commit) {
	for _, d := range r.Changes {
		into := j.lastToChange(d.To.Path)
		if _, isNew := j.made[into]; isNew {
			j.editCommit(into, func(folded *Commit) { folded.addAuthors(c.Authors...) })
			return
		}
	}
}

// lastToChange returns the latest of the commits that arrived which changes a path, or "".
func (j *moveJudge) lastToChange(path string) string {
	for _, r := range j.arrived {
		if slices.ContainsFunc(r.Changes, func(d git.Difference) bool { return d.To.Path == path }) {
			return r.ID
		}
	}
	return ""
}

func (j *moveJudge) add(owners []Agent, r git.Revision, w word) {
	for _, owner := range owners {
		i := slices.IndexFunc(j.words, func(other word) bool { return other.to.ID == owner.ID && other.fate == w.fate })
		if i < 0 {
			i = len(j.words)
			w.to = owner
			j.words = append(j.words, w)
		}
		if !slices.Contains(idsOf(j.words[i].commits), r.ID) {
			j.words[i].commits = append(j.words[i].commits, r)
		}
	}
}

func (j *moveJudge) tell() {
	for _, w := range j.words {
		j.leave(w.to, notice{Step: j.nextSeq(), Subject: "commit", Text: w.text(j.part.folder)})
	}
}

func (w word) text(folder string) string {
	const most = 20
	first, last := w.commits[0], w.commits[len(w.commits)-1]
	said := fmt.Sprintf("your commit %.12s (%q) %s", first.ID, text.Clip(first.Subject, 80), w.fate)
	if len(w.commits) > 1 {
		said += fmt.Sprintf(", and so with %d more of yours", len(w.commits)-1)
	}
	if folder != "" {
		said = "in the repository " + text.Clip(folder, 200) + ", " + said
	}

	switch {
	case !w.isLost:
		return said
	case len(w.commits) > most:
		return fmt.Sprintf("%s. `git branch NAME %.12s` gives them a branch", said, last.ID)
	}
	var short []string
	for _, r := range w.commits {
		short = append(short, r.ID[:12])
	}
	return fmt.Sprintf("%s. If that was not meant, `git cherry-pick %s` brings it back", said, strings.Join(short, " "))
}
