package timeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
)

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
		path := folderOf(p.folder) + d.To.Path
		held = append(held, Change{Path: path, Before: versionOf(d.To), Base: versionOf(d.From)})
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
		step, err = l.step(ctx, seq)
		if err != nil {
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
	change.Before = version.Version
	change.After = base.Version
	change.Base = base.Version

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
			at = len(work)
			work = append(work, ownersWork{owner: *m.author})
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
		trace := lines.Follow(path, lines.Version{Lines: version.lines}, lines.Version{Lines: now.lines})
		for i, stays := range trace.Stays {
			has[i] = has[i] || stays || version.isUnread
		}
	}
	return has
}
