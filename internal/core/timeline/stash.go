package timeline

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Stash is an entry of git's stash, which all worktrees of a repository share.
type Stash struct {
	Repo   string `cbor:"1,keyasint"` // its folder, from the project's
	Commit string `cbor:"2,keyasint"`

	// The worktree whose lines it took knows the rest. Until that has looked, it passes for a person's.
	By     Author         `cbor:"3,keyasint"`
	Files  map[string]Seq `cbor:"4,keyasint,omitempty"` // the step that took each
	Owners []Author       `cbor:"5,keyasint,omitempty"`
	Taken  []string       `cbor:"6,keyasint,omitempty"` // the files with work of others than its maker
}

func (s Stash) key() string { return kv.Key(s.Repo, s.Commit) }

func (t Timeline) repoName(repo git.Repo) string {
	name, _ := filepath.Rel(t.repo.CommonDir, repo.CommonDir) // both are absolute
	return name
}

// Stashes returns the entries of the stash of a part of the worktree, the latest first.
func (r *Recorder) Stashes(ctx context.Context, folder string) ([]Stash, error) {
	repo := r.partRepo(folder)
	commits, err := repo.Stashes(ctx)
	entries := make([]Stash, len(commits))
	for i, commit := range commits {
		entries[i] = r.stashOf(repo, commit)
	}
	return entries, err
}

func (r *Recorder) stashOf(repo git.Repo, commit string) Stash {
	entry := Stash{Repo: r.repoName(repo), Commit: commit, By: outside()}
	if i := slices.IndexFunc(r.stashes, func(s Stash) bool { return s.key() == entry.key() }); i >= 0 {
		return r.stashes[i]
	}
	return entry
}

// StashesOfOthersWork returns the entries of the stash that hold other work than their makers'.
func (t Timeline) StashesOfOthersWork(ctx context.Context) ([]Stash, error) {
	all, err := read(ctx, t, func(tx *kv.Tx) ([]Stash, error) { return stashes.All(tx, "") })
	return slices.DeleteFunc(all, func(s Stash) bool { return len(s.Taken) == 0 || s.By.IsOutside() }), err
}

// Describe says where the work is.
func (s Stash) Describe() string {
	return fmt.Sprintf("%s put uncommitted work of %s, in %s, in the stash; `git stash apply %.12s` brings it back",
		s.By.Who(), Who(s.Owners), text.Some(s.Taken, 5), s.Commit)
}

// listStashes comes after the files are read: git makes an entry before it empties the tree.
func (l *look) listStashes(ctx context.Context) (err error) {
	for _, p := range l.parts {
		if p.isGone {
			continue
		}
		p.now.Stashes, err = p.repo.Stashes(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *partLook) newStashes() []string {
	return slices.DeleteFunc(slices.Clone(p.now.Stashes), func(commit string) bool {
		return slices.Contains(p.was.Stashes, commit)
	})
}

// isStashed reports whether an entry of the stash has all that is gone from a file, and notes which.
func (l *look) isStashed(ctx context.Context, d *diff, gone missing) bool {
	const most = 10
	if d.part == nil {
		return false
	}

	for _, commit := range d.part.now.Stashes[:min(len(d.part.now.Stashes), most)] {
		isNew := !slices.Contains(d.part.was.Stashes, commit)
		if !l.holds(ctx, d, gone, commit, isNew) {
			continue
		}
		entry := l.claim(d.part, commit)
		if isNew && len(entry.Files) == 0 {
			entry.By = d.step.Author
		}
		entry.Files[d.Path] = d.step.Seq
		entry.noteOwners(d, gone)
		return true
	}
	return false
}

// noteOwners adds those whose work the entry has taken from a file, apart from its maker.
func (s *Stash) noteOwners(d *diff, gone missing) {
	maker := d.step.Author
	all, _ := d.byOwner(gone)
	for _, owner := range all {
		isMaker := owner.isOwnTo(maker)
		if maker.IsOutside() {
			isMaker = owner.IsOutside()
		}
		if isMaker {
			continue
		}

		s.Owners = append(s.Owners, owner)
		if !slices.Contains(s.Taken, d.Path) {
			s.Taken = append(s.Taken, d.Path)
		}
	}
}

// holds reports whether one entry of the stash has all that is gone from a file.
// Its third parent has the untracked files.
func (l *look) holds(ctx context.Context, d *diff, gone missing, commit string, isNew bool) bool {
	if len(gone.cuts) > 0 && !isNew {
		return false
	}
	for _, holder := range []string{commit, commit + "^3"} {
		version, holds := l.heldBy(ctx, d, d.before.content, holder)
		lacks := func(line int) bool { return !holds[line] }
		switch {
		case holds == nil && holder == commit && !d.before.Exists(): // the work was the file's deletion
			return true
		case d.before.IsLarge() && isNew && l.isCommittedAt(ctx, d, holder):
			return true
		case holds != nil && version.Sum != d.wasBase.Sum && !slices.ContainsFunc(gone.lines, lacks):
			return true
		}
	}
	return false
}

func (l *look) claim(p *partLook, commit string) *Stash {
	if l.claims[commit] == nil {
		entry := l.stashOf(p.repo, commit)
		if entry.Files == nil {
			entry.Files = map[string]Seq{}
		}
		l.claims[commit] = &entry
	}
	return l.claims[commit]
}

// followStashes records the entries that have come and gone.
func (l *look) followStashes(ctx context.Context) error {
	for _, p := range l.sortedParts() {
		if p.isGone || l.isGone {
			continue
		}
		for _, commit := range p.newStashes() {
			l.noteStash(p, commit)
		}
		for _, entry := range slices.Clone(l.stashes) {
			if entry.Repo != l.repoName(p.repo) || slices.Contains(p.now.Stashes, entry.Commit) ||
				l.isAnothersToFind() {
				continue
			}
			if err := l.noteDrop(ctx, p, entry); err != nil {
				return err
			}
		}
	}

	for _, entry := range l.claims {
		l.stashes = append(slices.DeleteFunc(l.stashes, func(s Stash) bool { return s.key() == entry.key() }), *entry)
		stashes.Set(&l.batch, entry.key(), *entry)
		l.tellOfStash(*entry)
	}
	return nil
}

func usesStash(c *Call) bool { return c.Stashes && c.runsCommand() }

// noteStash keeps an entry that took no line which this worktree knew of.
func (l *look) noteStash(p *partLook, commit string) {
	entry := l.stashOf(p.repo, commit)
	if l.claims[commit] != nil || len(entry.Files) > 0 {
		return
	}
	if makers := pick(l.calls, usesStash); len(agentsOf(makers)) == 1 {
		l.claim(p, commit).By = Author{Agents: agentsOf(makers), Certainty: Likely}
		return
	}
	l.batch.Add(func(tx *kv.Tx) error {
		if stashes.Has(tx, entry.key()) { // another worktree's look has claimed it meanwhile
			return nil
		}
		return stashes.Put(tx, entry.key(), entry)
	})
}

// isAnothersToFind reports whether a command in another worktree is likelier to have changed the stash.
func (l *look) isAnothersToFind() bool {
	return !slices.ContainsFunc(l.calls, usesStash) &&
		slices.ContainsFunc(l.elsewhere, func(c Call) bool { return usesStash(&c) && !c.isWeak() })
}

// tellOfStash tells the owners of stashed work where it is, and the one who took it whose it is.
func (l *look) tellOfStash(entry Stash) {
	if len(entry.Taken) == 0 {
		return
	}
	word := notice{Step: entry.Files[entry.Taken[0]], Subject: "stashed", Stash: entry.key(), Text: entry.Describe()}
	for _, author := range append(slices.Clone(entry.Owners), entry.By) {
		for _, agent := range author.Agents {
			if !author.MayBePerson() {
				l.leave(agent, word)
			}
		}
	}
}
