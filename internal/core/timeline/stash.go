package timeline

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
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

// Taken returns the entries of the stash that hold other work than their makers'.
func (t Timeline) Taken(ctx context.Context) ([]Stash, error) {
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
		if p.now.Stashes, err = p.repo.Stashes(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *partLook) newStashes() []string {
	return slices.DeleteFunc(slices.Clone(p.now.Stashes), func(commit string) bool { return slices.Contains(p.was.Stashes, commit) })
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
		all, _ := d.byOwner(gone)
		for _, owner := range all {
			if owner.isOwnTo(d.step.Author) && !d.step.Author.IsOutside() || owner.IsOutside() && d.step.Author.IsOutside() {
				continue
			}
			entry.Owners = append(entry.Owners, owner)
			if !slices.Contains(entry.Taken, d.Path) {
				entry.Taken = append(entry.Taken, d.Path)
			}
		}
		return true
	}
	return false
}

func (l *look) holds(ctx context.Context, d *diff, gone missing, commit string, isNew bool) bool {
	if len(gone.cuts) > 0 && !isNew {
		return false
	}
	for _, holder := range []string{commit, commit + "^3"} {
		version, holds := l.heldBy(ctx, d, d.before.content, holder)
		switch {
		case holds == nil && holder == commit && !d.before.Exists(): // the work was the file's deletion
			return true
		case d.before.IsLarge() && isNew && l.isCommittedAt(ctx, d, holder):
			return true
		case holds != nil && version.Sum != d.wasBase.Sum && !slices.ContainsFunc(gone.lines, func(i int) bool { return !holds[i] }):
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
			if entry.Repo != l.repoName(p.repo) || slices.Contains(p.now.Stashes, entry.Commit) || l.isAnothersToFind() {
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

// noteDrop records an entry that has left the stash. What is not back in a worktree is lost.
func (l *look) noteDrop(ctx context.Context, p *partLook, entry Stash) error {
	stashes.Unset(&l.batch, entry.key())
	l.stashes = slices.DeleteFunc(l.stashes, func(s Stash) bool { return s.key() == entry.key() })
	held, err := l.heldIn(ctx, p, entry)
	if err != nil {
		return err
	}
	step := l.stepOfEvent(usesStash)
	for _, file := range held {
		change, work, err := l.droppedFrom(ctx, p, entry, file)
		if err != nil {
			return err
		}
		if len(work) == 0 {
			continue
		}
		step.Files = append(step.Files, change)
		for _, w := range work {
			if !step.Author.IsOutside() && !w.owner.isOwnTo(step.Author) {
				l.lose(step, change, w.owner, w.gone)
			}
		}
	}
	if slices.ContainsFunc(step.Files, func(f Change) bool { return f.Place == InStash }) {
		l.pin(ctx, step, p, entry.Commit)
	}
	return ctx.Err()
}

// heldIn lists an entry's files. If git has collected it already, the steps that filled it still know them.
func (l *look) heldIn(ctx context.Context, p *partLook, entry Stash) (held []Change, err error) {
	differences, _ := p.repo.Stashed(ctx, entry.Commit)
	for _, d := range differences {
		held = append(held, Change{Path: folderOf(p.folder) + d.To.Path, Before: versionOf(d.To), Base: versionOf(d.From)})
	}
	if len(held) > 0 {
		return held, nil
	}
	for _, path := range slices.Sorted(maps.Keys(entry.Files)) {
		f, isKept, err := l.takenBy(ctx, entry.Files[path], path)
		if err != nil {
			return nil, err
		}
		if isKept {
			held = append(held, f)
		}
	}
	return held, nil
}

// takenBy returns the change with which a step took a file's work out of the tree.
func (l *look) takenBy(ctx context.Context, seq Seq, path string) (f Change, found bool, err error) {
	step, isRead := l.sources[seq]
	if !isRead {
		if step, err = l.step(ctx, seq); err != nil {
			return f, false, err
		}
		l.sources[seq] = step
	}
	i := slices.IndexFunc(step.Files, func(f Change) bool { return f.Path == path && f.Place == InTree })
	if i < 0 {
		return f, false, nil
	}
	return step.Files[i], true, nil
}

type ownersWork struct {
	owner Author
	gone  missing
}

// droppedFrom returns the work in one file of a dropped entry that no worktree has.
func (l *look) droppedFrom(ctx context.Context, p *partLook, entry Stash, held Change) (Change, []ownersWork, error) {
	change := Change{Path: held.Path, Part: p.folder, Place: InStash, At: time.Now()}
	change.Local = held.Local || l.local.matches(change.Path) && !held.Base.Exists()
	version, err := l.loader.load(ctx, p.folder, held.Before)
	if err != nil {
		return change, nil, err
	}
	base, err := l.loader.load(ctx, p.folder, held.Base)
	if err != nil {
		return change, nil, err
	}
	change.Before, change.After, change.Base = version.Version, base.Version, base.Version

	stashed := ownedText{content: version, marks: make([]mark, len(version.lines))}
	if seq, isKnown := entry.Files[change.Path]; isKnown {
		if err := l.ownStashed(ctx, &stashed, seq, change.Path); err != nil {
			return change, nil, err
		}
	}
	stashed.rebase(base, mark{author: &entry.By, uncommitted: true})
	change.Gone = pack(stashed.marks, nil)

	isBack := inSomeWorktree(p.repo, inPart(p.folder, held.Path), version)
	var work []ownersWork
	for i, m := range stashed.marks {
		if !m.uncommitted || isBack[i] || !lines.HasSubstance(stashed.lines[i]) || m.author.Cosmetic {
			continue
		}
		at := slices.IndexFunc(work, func(w ownersWork) bool { return w.owner.Who() == m.author.Who() })
		if at < 0 {
			at, work = len(work), append(work, ownersWork{owner: *m.author})
		}
		work[at].gone.lines = append(work[at].gone.lines, i)
	}
	return change, work, nil
}

// ownStashed gives a stashed version's lines the owners that they had in the step that took them.
func (l *look) ownStashed(ctx context.Context, stashed *ownedText, seq Seq, path string) error {
	taken, found, err := l.takenBy(ctx, seq, path)
	if err != nil || !found {
		return err
	}
	source, err := l.loader.load(ctx, taken.Part, taken.Before)
	if err != nil {
		return err
	}
	marks := taken.Gone.marks(len(source.lines))
	for j, from := range lines.Align(source.lines, stashed.lines) {
		if from != lines.None {
			stashed.marks[j] = marks[from]
		}
	}
	return nil
}

// inSomeWorktree says which lines of a version any of a repository's worktrees has at a path.
func inSomeWorktree(repo git.Repo, path string, version content) []bool {
	has := make([]bool, len(version.lines))
	for _, sibling := range append(repo.Siblings(), repo) {
		file, err := tree.At(sibling.Root).Observe(path)
		if err != nil || !file.Exists() {
			continue
		}
		now := contentOf(Version{Sum: file.SHA256, Mode: file.Mode}, file.Data)
		for i, stays := range lines.Follow(path, lines.Version{Lines: version.lines}, lines.Version{Lines: now.lines}).Stays {
			has[i] = has[i] || stays || version.isUnread
		}
	}
	return has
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
