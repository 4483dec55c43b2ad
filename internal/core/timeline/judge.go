package timeline

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// judge adds each change to its step, and finds the work that it lost or brought back.
func (l *look) judge(ctx context.Context) error {
	l.markSecrets()
	for _, d := range l.diffs {
		if d.wasStaged.Exists() {
			l.judgeStaged(ctx, d)
		}
		if !d.isChanged {
			continue
		}
		if err := l.judgeFile(ctx, d); err != nil {
			return err
		}
		if err := l.closeLosses(ctx, d); err != nil {
			return err
		}
		l.noteWritten(d)
	}
	return nil
}

// missing is what a change took out of a file.
type missing struct {
	lines []int // of the old version
	cuts  []cut
}

func (m missing) isEmpty() bool { return len(m.lines)+len(m.cuts) == 0 }

func (l *look) judgeFile(ctx context.Context, d *diff) error {
	gone := l.goneFrom(d)
	change := Change{
		Path: d.Path, Part: d.Part, Before: d.before.Version, After: d.after.Version, Base: d.oldBase,
		At: time.Now(), Local: l.isLocal(d), Cosmetic: d.isCosmetic, Gone: d.packGone(gone),
		Ignored: d.Ignored || d.was.Ignored,
	}
	if d.Stamp.Changed != 0 {
		change.At = time.Unix(0, d.Stamp.Changed)
	}
	if !l.isWhole {
		change.Base = d.Base
	}
	d.step.Files = append(d.step.Files, change)

	gone = d.ofSubstance(gone)
	if gone.isEmpty() {
		return nil
	}
	gone = l.notCommitted(ctx, d, gone)
	if gone.isEmpty() || l.isStashed(ctx, d, gone) {
		return nil
	}
	gone, err := l.notMeant(ctx, d, gone)
	if err != nil {
		return err
	}
	l.blame(d, change, gone)
	return nil
}

// isLocal errs towards hiding a file of which git has not yet been asked.
func (l *look) isLocal(d *diff) bool {
	if l.isWhole || d.Opening == nil {
		return d.Local || d.was.Local || d.IsSecret
	}
	return l.IsLocal(d.Path)
}

// markSecrets finds the files that a local file was copied or moved to.
func (l *look) markSecrets() {
	sums := map[string]bool{}
	for _, f := range l.files {
		sums[f.Version.Sum] = sums[f.Version.Sum] || (f.Local || f.IsSecret) && f.Version.Size > 0
	}
	for _, d := range l.diffs {
		sums[d.Version.Sum] = sums[d.Version.Sum] || d.Local && d.Version.Size > 0
	}
	for _, d := range l.diffs {
		d.IsSecret = d.was.IsSecret || d.isChanged && !d.Base.Exists() && sums[d.Version.Sum]
	}
}

// goneFrom lists the uncommitted lines that are gone, and the deletions that are undone.
func (l *look) goneFrom(d *diff) (gone missing) {
	for i := range d.before.lines {
		if d.isGone(i) {
			gone.lines = append(gone.lines, i)
		}
	}

	if !l.isWhole || d.isMerged || !d.after.Exists() {
		return gone
	}
	for _, c := range d.before.cuts {
		if c.author != nil && !d.after.hasCut(c.line) {
			gone.cuts = append(gone.cuts, c)
		}
	}

	if d.isClean && gone.isEmpty() { // all that the work was is an order of lines
		for i, m := range d.before.marks {
			if m.uncommitted && m.author != nil && slices.Contains(d.trace.Same, i) {
				gone.lines = append(gone.lines, i)
			}
		}
	}
	return gone
}

func (d *diff) packGone(gone missing) ownership {
	if gone.isEmpty() {
		return ownership{}
	}
	marks := make([]mark, len(d.before.marks))
	for _, i := range gone.lines {
		marks[i] = d.before.marks[i]
	}
	return pack(marks, gone.cuts)
}

// ofSubstance leaves out lone brackets, which a diff may take for one another, unless they were all the work.
func (d *diff) ofSubstance(gone missing) missing {
	wasEmpty := d.before.isWhole && d.before.Size == 0 && !d.before.isUnread
	hasSubstance := func(i int) bool { return lines.HasSubstance(d.before.lines[i]) }
	keepsBrackets := d.isClean && !d.isMerged && !slices.ContainsFunc(gone.lines, hasSubstance)
	gone.lines = slices.DeleteFunc(slices.Clone(gone.lines), func(i int) bool {
		isBlank := strings.TrimSpace(d.before.lines[i]) == ""
		return wasEmpty && d.after.Exists() || isBlank || isConflictMarker(d.before.lines[i]) ||
			!keepsBrackets && !hasSubstance(i)
	})
	return gone
}

// heldBy says which of a file's old lines a version in git holds, or nil if git has none by that name.
func (l *look) heldBy(ctx context.Context, d *diff, before content, commit string) (content, []bool) {
	name := commit + ":" + inPart(d.Part, d.Path)
	data, found := l.loader.fromGit(ctx, d.Part, name)
	if !found {
		return content{}, nil
	}
	version := contentOf(Version{Mode: cmp.Or(before.Mode, "0644"), Git: name}, data)
	if before.isUnread {
		return version, slices.Repeat([]bool{version.Sum == before.Sum}, len(before.lines))
	}
	return version, lines.Follow(d.Path, lines.Version{Lines: before.lines}, lines.Version{Lines: version.lines}).Stays
}

// notCommitted leaves out the lines that a commit has taken since the last look.
func (l *look) notCommitted(ctx context.Context, d *diff, gone missing) missing {
	if d.part == nil {
		return gone
	}

	for _, commit := range slices.Concat(d.part.visited, d.part.was.Incoming) {
		if gone.isEmpty() {
			break
		}
		version, holds := l.heldBy(ctx, d, d.before.content, commit)
		if d.before.IsLarge() && l.isCommittedAt(ctx, d, commit) {
			return missing{}
		}
		if holds == nil || version.Sum == d.wasBase.Sum {
			continue
		}
		l.keepCommitted(d, version)
		gone = missing{lines: slices.DeleteFunc(gone.lines, func(i int) bool { return holds[i] })}
	}
	return gone
}

// isCommittedAt reports whether a commit has another version of a file than the last look's HEAD had.
func (l *look) isCommittedAt(ctx context.Context, d *diff, commit string) bool {
	name := inPart(d.Part, d.Path)
	entries, _ := d.part.repo.EntriesAt(ctx, commit, []string{name}) // a failure only costs an alarm
	return entries[name].ID != "" && entries[name].ID != d.oldBase.Git
}

// notMeant leaves out what an edit tool took away on purpose: the lines that its agent had before its eyes.
func (l *look) notMeant(ctx context.Context, d *diff, gone missing) (missing, error) {
	if d.step.Kind != Editing || d.write == nil {
		return gone, nil
	}
	if !d.write.Whole || d.write.Was == d.before.Sum {
		return missing{}, nil
	}
	if d.write.Was == "" {
		return gone, nil
	}
	seen, err := l.loader.load(ctx, d.Part, Version{Sum: d.write.Was, Mode: d.before.Mode})
	if err != nil {
		return gone, err
	}
	knew := lines.Follow(d.Path, lines.Version{Lines: d.before.lines}, lines.Version{Lines: seen.lines}).Stays
	return missing{lines: slices.DeleteFunc(gone.lines, func(i int) bool { return knew[i] })}, nil
}

// byOwner splits what is missing from a file. It leaves out what is nobody's work.
func (d *diff) byOwner(gone missing) (all []Author, parts map[string]*missing) {
	parts = map[string]*missing{}
	file := d.was
	if !file.Compared {
		file.Untracked = d.Compared && !d.oldBase.Exists() && !d.Ignored
		file.Ignored = d.Ignored
		file.Local = d.Local
	}
	made := d.after.content
	if d.isClean {
		made = content{}
	}

	judged := map[*Author]*missing{}
	PartOf := func(owner *Author) *missing {
		if part, known := judged[owner]; known {
			return part
		}
		part := &missing{} // that nobody reads, unless it is work
		if file.IsWork(*owner) && !isRebuilt(file, *owner, d.step.Author, made) {
			if parts[owner.Who()] == nil {
				all = append(all, *owner)
				parts[owner.Who()] = part
			}
			part = parts[owner.Who()]
		}
		judged[owner] = part
		return part
	}

	for _, i := range gone.lines {
		part := PartOf(d.before.marks[i].author)
		part.lines = append(part.lines, i)
	}
	for _, c := range gone.cuts {
		part := PartOf(c.author)
		part.cuts = append(part.cuts, c)
	}
	return all, parts
}

// blame makes a loss of each other's work that is gone, or tells its owner where nobody is to blame.
func (l *look) blame(d *diff, change Change, gone missing) {
	by := d.step.Author
	all, parts := d.byOwner(gone)
	for _, owner := range all {
		part := *parts[owner.Who()]
		switch {
		case by.IsOutside():
			l.tellOfChange(d, owner)
		case owner.isOwnTo(by), d.isOwnRewrite(owner, part), d.isKnowingRewrite(part):
		case d.step.Kind == Reverting && (!owner.MayBePerson() || by.Agents[0].Person || len(d.losses) > 0):
			l.tellOfChange(d, owner)
		default:
			l.lose(d.step, change, owner, part)
			d.disownCuts()
		}
	}
}

// isOwnRewrite recognises a person who edits their own lines while a command that has no business there is under way.
func (d *diff) isOwnRewrite(owner Author, gone missing) bool {
	by := d.step.Author
	mayBePerson := owner.MayBePerson() || owner.Purpose == shell.Test && !owner.Named
	isAside := by.builds() || by.Background || by.Slow
	if !mayBePerson || by.Named || by.Tool || !isAside || len(gone.cuts) > 0 {
		return false
	}
	hasRunGit := d.part == nil || d.part.was.Index != d.part.now.Index
	if by.Doubtful && !by.Background && !d.trace.IsReplaced() && !hasRunGit {
		return true
	}
	hunks := lines.Hunks(d.trace.Same, len(d.before.lines))
	return slices.ContainsFunc(gone.lines, func(i int) bool {
		rewritten, alike := d.trace.IsRewritten(hunks, i)
		return alike || rewritten && by.Purpose == shell.Test
	})
}

// isKnowingRewrite recognises a small change, such as a rename, to lines that its agent has just read.
func (d *diff) isKnowingRewrite(gone missing) bool {
	if d.step.Author.Certainty != Sure || d.step.Kind != Running || d.sight.Sum != d.before.Sum || len(gone.cuts) > 0 {
		return false
	}
	hunks := lines.Hunks(d.trace.Same, len(d.before.lines))
	return !slices.ContainsFunc(gone.lines, func(i int) bool {
		_, alike := d.trace.IsRewritten(hunks, i)
		return !alike
	})
}

// disownCuts keeps the deletions of a step that lost work from counting as work themselves.
func (d *diff) disownCuts() {
	for i, c := range d.after.cuts {
		if c.author == &d.step.Author {
			d.after.cuts[i].author = nil
		}
	}
	d.Holders = d.after.holders()
}

// judgeStaged records a version that only the index had, and that it has no more.
func (l *look) judgeStaged(ctx context.Context, d *diff) {
	staged := ownedText{content: d.wasStaged, marks: make([]mark, len(d.wasStaged.lines))}
	staged.rebase(d.wasBase, mark{author: d.was.StagedBy, uncommitted: true})
	var gone missing
	for i, m := range staged.marks {
		if m.uncommitted && lines.HasSubstance(staged.lines[i]) {
			gone.lines = append(gone.lines, i)
		}
	}
	spare := func(holds []bool) {
		gone.lines = slices.DeleteFunc(gone.lines, func(i int) bool { return holds != nil && holds[i] })
	}
	for _, other := range []content{d.before.content, d.after.content, d.base, d.staged} {
		spare(lines.Follow(d.Path, lines.Version{Lines: staged.lines}, lines.Version{Lines: other.lines}).Stays)
	}
	for _, commit := range d.part.keepers() {
		_, holds := l.heldBy(ctx, d, staged.content, commit)
		spare(holds)
	}
	if gone.isEmpty() {
		return
	}

	step := d.step
	if step == nil {
		step = l.stepOfEvent(func(c *Call) bool { return c.names(d.Path) })
	}
	change := Change{
		Path: d.Path, Part: d.Part, Place: InIndex, Before: d.was.Staged, After: d.wasBase.Version, Base: d.oldBase,
		At: time.Now(), Gone: pack(staged.marks, nil),
	}
	step.Files = append(step.Files, change)

	// Staging a later version of the same work replaces the earlier one on purpose.
	wasAlone := !slices.ContainsFunc(d.before.marks, func(m mark) bool { return m.uncommitted })
	isDiscarded := wasAlone || d.isChanged && !d.isMerged && (d.isClean || !d.after.Exists())
	if owner := *d.was.StagedBy; isDiscarded && !step.Author.IsOutside() && !owner.isOwnTo(step.Author) {
		l.lose(step, change, owner, gone)
	}
}

// keepers lists the commits that may have taken what the index had.
func (p *partLook) keepers() []string {
	keepers := slices.Clone(p.visited)
	for _, commit := range p.newStashes() {
		keepers = append(keepers, commit+"^2")
	}
	return keepers
}
