package timeline

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// commitsKept is how long the timeline knows whose a commit is, at least. People ask long after its steps are gone.
const commitsKept = 365 * 24 * time.Hour

// Commit is whose a commit is that was made here.
type Commit struct {
	Authors []Author  `cbor:"1,keyasint"` // its maker, and then those whose changes were folded into it
	Origin  string    `cbor:"2,keyasint"` // the id that it had before any amend or rebase
	At      time.Time `cbor:"3,keyasint"`
	Left    []string  `cbor:"4,keyasint,omitempty"` // the branches on which it was seen dropped, replaced or undone
}

// Others returns the agents among its authors whose work is not one agent's own.
func (c Commit) Others(agent Agent) []Author {
	return slices.DeleteFunc(slices.Clone(c.Authors), func(a Author) bool {
		return a.MayBePerson() || a.IsLedBy(agent)
	})
}

func (c *Commit) leave(branch string) {
	c.rejoin(branch)
	c.Left = append(c.Left, branch)
}

func (c *Commit) rejoin(branch string) {
	c.Left = slices.DeleteFunc(slices.Clone(c.Left), func(left string) bool { return left == branch })
}

func (c *Commit) addAuthors(authors ...Author) {
	for _, author := range authors {
		if !slices.ContainsFunc(c.Authors, func(a Author) bool { return a.Who() == author.Who() }) {
			c.Authors = append(slices.Clone(c.Authors), author)
		}
	}
}

// Commits returns whose some commits are, by their full ids. It leaves out those that were not made here, and is as
// recent as the last look. A commit that was amended, rebased or picked is known by its old id and by its new one.
func (t Timeline) Commits(ctx context.Context, ids ...string) (map[string]Commit, error) {
	found := map[string]Commit{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		for _, id := range ids {
			c, isKnown, err := commits.Get(tx, id)
			if err != nil {
				return err
			}
			if isKnown {
				found[id] = c
			}
		}
		return nil
	})
	return found, err
}

// ClaimCommit notes that Belay has made a commit for an agent. No look, earlier or later, overrules that.
func (t Timeline) ClaimCommit(ctx context.Context, commit string, agent Agent) error {
	id, err := t.repo.Commit(ctx, commit)
	if err != nil {
		return err
	}
	revisions, err := t.repo.RevisionsOf(ctx, []string{id})
	if err != nil {
		return err
	}

	author := Author{Agents: []Agent{agent}, Certainty: Sure, Tool: true}
	c := Commit{Authors: []Author{author}, Origin: id, At: time.Now()}
	return t.db.Update(ctx, func(tx *kv.Tx) error { return putCommit(tx, revisions[0], c) })
}

// likeness is the same for a commit and for what a rebase makes of it.
func likeness(r git.Revision) string {
	traits := []string{r.Signature, r.Subject}
	if len(r.Changes) > 0 { // agents share one name in git, and may commit in the same second
		traits = append(traits, r.Changes[0].To.Path)
	}
	return fsx.Sum([]byte(kv.Key(traits...)))[:32]
}

func putCommit(tx *kv.Tx, r git.Revision, c Commit) error {
	for _, author := range c.Authors {
		for _, agent := range author.Agents {
			if err := committers.Put(tx, agent.ID, presence{Agent: agent, At: c.At}); err != nil {
				return err
			}
		}
	}
	if err := likenesses.Put(tx, likeness(r), r.ID); err != nil {
		return err
	}
	return commits.Put(tx, r.ID, c)
}

// hasOtherCommitters reports whether any commit is that of an agent which passes a test.
func (t Timeline) hasOtherCommitters(ctx context.Context, isOther func(Agent) bool) (bool, error) {
	all, err := read(ctx, t, func(tx *kv.Tx) ([]presence, error) { return committers.All(tx, "") })
	return slices.ContainsFunc(all, func(p presence) bool { return isOther(p.Agent) }), err
}

// OthersHaveCommitted reports whether any commit is another agent's. If none is, there is no need to ask git.
func (t Timeline) OthersHaveCommitted(ctx context.Context, agent Agent) (bool, error) {
	return t.hasOtherCommitters(ctx, func(other Agent) bool { return !agent.Leads(other) })
}

// commitsOf is Commits with what this look has found.
func (l *look) commitsOf(ctx context.Context, ids ...string) (map[string]Commit, error) {
	found, err := l.Commits(ctx, ids...)
	for _, id := range ids {
		if c, isNew := l.made[id]; isNew {
			found[id] = c
		}
	}
	return found, err
}

func idsOf(revisions []git.Revision) []string {
	ids := make([]string, len(revisions))
	for i, r := range revisions {
		ids[i] = r.ID
	}
	return ids
}

// noteCommit records a commit, unless Belay's own code has claimed it meanwhile.
func (l *look) noteCommit(r git.Revision, c Commit) {
	c.At = time.Now()
	l.made[r.ID] = c
	l.alike[likeness(r)] = r.ID
	l.batch.Add(func(tx *kv.Tx) error {
		if commits.Has(tx, r.ID) {
			return nil
		}
		return putCommit(tx, r, c)
	})
}

// editCommit changes the record of a commit, if it has one.
func (l *look) editCommit(id string, edit func(*Commit)) {
	if c, isNew := l.made[id]; isNew {
		edit(&c)
		l.made[id] = c
	}
	l.batch.Add(func(tx *kv.Tx) error {
		c, isKnown, err := commits.Get(tx, id)
		if err != nil || !isKnown {
			return err
		}
		edit(&c)
		return commits.Put(tx, id, c)
	})
}

// movers judges who moved a ref, and returns the calls that may have. People use git while tests and servers run.
func movers(calls []*Call) (Author, []*Call) {
	running := pick(calls, func(c *Call) bool {
		return c.runsCommand() && (c.MovesRefs || isStrong(c) && c.Purpose == shell.Anything)
	})
	return runBy(running, pick(running, func(c *Call) bool { return c.MovesRefs }))
}

// makerOf judges who made a commit. Of several agents that commit at once, it is the one that gave its subject.
func (l *look) makerOf(r git.Revision) Author {
	maker, candidates := movers(l.calls)
	if maker.IsOutside() { // as for `make release`
		builds := pick(l.calls, func(c *Call) bool { return c.runsCommand() && c.Purpose == shell.Build })
		maker, candidates = runBy(builds, nil)
	}
	quoting := pick(candidates, func(c *Call) bool { return r.Subject != "" && strings.Contains(c.Via, r.Subject) })
	if len(agentsOf(quoting)) == 1 {
		maker, _ = runBy(quoting, quoting)
	}
	return maker
}

// noteMade records whose the commits are that were made in a part since the last look.
func (l *look) noteMade(ctx context.Context, p *partLook) error {
	moves := p.repo.Makings(p.was.Mark)
	if p.now.Mark == 0 && p.now.Head != p.was.Head && p.now.Head != "" { // git keeps no reflog
		moves = []git.Making{{From: p.was.Head, To: p.now.Head, IsUnexplained: true}}
	}
	moves = moves[max(len(moves)-mostCommits, 0):]
	var ids []string
	for _, m := range moves {
		ids = append(ids, m.From, m.To)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" })

	listed, err := p.repo.RevisionsOf(ctx, ids)
	if err != nil {
		return err
	}
	revisions := map[string]git.Revision{}
	for _, r := range listed {
		revisions[r.ID] = r
	}
	for _, m := range moves {
		if err := l.noteMaking(ctx, m, revisions[m.From], revisions[m.To]); err != nil {
			return err
		}
	}
	return nil
}

func (l *look) noteMaking(ctx context.Context, m git.Making, from, to git.Revision) error {
	known, err := l.commitsOf(ctx, m.From, m.To)
	if err != nil {
		return err
	}
	_, isKnown := known[m.To]
	isOld := m.IsUnexplained && to.Committed.Before(l.looked.at.Truncate(time.Second))
	if isKnown || isOld || to.ID == "" {
		return nil
	}

	maker := l.makerOf(to)
	c := Commit{Authors: []Author{maker}, Origin: to.ID}
	isAmended := from.ID != "" && slices.Equal(from.Parents, to.Parents)
	switch {
	case isAmended && known[from.ID].Origin != "":
		c = Commit{Authors: known[from.ID].Authors, Origin: known[from.ID].Origin}
		if !m.IsReplay && !slices.Equal(from.Changes, to.Changes) {
			c.addAuthors(maker)
		}
	case m.IsReplay:
		original, found, err := l.originalOf(ctx, to)
		if err != nil || !found { // it was not made here
			return err
		}
		c = Commit{Authors: original.Authors, Origin: original.Origin}
	}
	l.noteCommit(to, c)
	return nil
}

// originalOf finds the commit of which a rebase or a pick has made a copy.
func (l *look) originalOf(ctx context.Context, copied git.Revision) (original Commit, found bool, err error) {
	if id, isNew := l.alike[likeness(copied)]; isNew {
		return l.made[id], true, nil
	}
	err = l.db.View(ctx, func(tx *kv.Tx) error {
		id, isKnown, err := likenesses.Get(tx, likeness(copied))
		if err != nil || !isKnown {
			return err
		}
		original, found, err = commits.Get(tx, id)
		return err
	})
	return original, found, err
}

// forgetCommits bounds the tables of commits.
func forgetCommits(tx *kv.Tx, since time.Time) error {
	if err := commits.DeleteFunc(tx, "", func(_ string, c Commit) bool { return c.At.Before(since) }); err != nil {
		return err
	}
	if err := likenesses.DeleteFunc(tx, "", func(_, id string) bool { return !commits.Has(tx, id) }); err != nil {
		return err
	}
	return committers.DeleteFunc(tx, "", func(_ string, p presence) bool { return p.At.Before(since) })
}
