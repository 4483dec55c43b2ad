package timeline

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// follow gives every line of the changed files its owner.
func (l *look) follow(ctx context.Context) error {
	for _, d := range l.diffs {
		if err := l.ownBefore(ctx, d); err != nil {
			return err
		}
		d.carry(l.isWhole)
		if err := l.revive(ctx, d); err != nil {
			return err
		}
	}
	l.followAcrossFiles()
	for _, d := range l.diffs {
		d.carryGhosts()
		l.creditReworked(d)
		l.holdAgainstBase(d)
		d.Holders = d.after.holders()
	}
	return nil
}

// ownBefore finds the owners of the version that the last look saw.
func (l *look) ownBefore(ctx context.Context, d *diff) (err error) {
	switch {
	case !d.isKnown && !l.isWhole:
		l.meet(d)
		return nil
	case !d.isKnown:
		d.before.marks, err = l.loader.committedMarks(ctx, d.Part, d.before.content, d.committed)
		return err
	case d.before.isUnread: // a line stands for each owner's work
		d.before.lines = slices.Repeat(d.before.lines, len(d.was.Holders))
		for i := range d.was.Holders {
			d.before.marks = append(d.before.marks, mark{author: &d.was.Holders[i], uncommitted: true})
		}
	default:
		d.before = d.stored.text(d.before.content)
	}

	if !l.isWhole || d.was.Compared {
		return nil
	}
	if d.was.Opening != nil {
		if err := l.resolveOpening(ctx, d); err != nil {
			return err
		}
	}
	if !d.wasBase.isUnread {
		d.before.settle(d.wasBase)
	}
	return nil
}

// committedMarks returns the owners that a committed version's lines had when they were committed.
func (l *loader) committedMarks(ctx context.Context, part string, c content, known []owned) ([]mark, error) {
	marks := make([]mark, len(c.lines))
	if len(known) == 0 || len(marks) == 0 {
		return marks, nil
	}
	if i := slices.IndexFunc(known, func(o owned) bool { return o.Version.Sum == c.Sum }); i >= 0 {
		return known[i].Owners.marks(len(marks)), nil
	}

	latest, err := l.load(ctx, part, known[0].Version) // other commits have changed the file since
	if err != nil {
		return nil, err
	}

	theirs := known[0].Owners.marks(len(latest.lines))
	for j, i := range lines.Follow("", lines.Version{Lines: latest.lines}, lines.Version{Lines: c.lines}).From {
		if i != lines.None {
			marks[j] = theirs[i]
		}
	}
	return marks, nil
}

// carry passes the owners of the old lines on to the new ones.
func (d *diff) carry(knowsBase bool) {
	d.after.cuts = slices.Clone(d.before.cuts)
	if !d.isChanged {
		d.after.marks = d.before.marks
		d.after.lines = d.before.lines
		return
	}

	fresh := mark{author: &d.step.Author, step: d.step.Seq, uncommitted: true}
	after := lines.Version{Lines: d.after.lines}
	if knowsBase {
		after.Committed = make([]bool, len(after.Lines))
		for j, i := range lines.Align(d.wasBase.lines, after.Lines) {
			after.Committed[j] = i != lines.None
		}
	}

	d.trace = lines.Follow(d.Path, d.before.version(), after)
	d.after.marks = slices.Repeat([]mark{fresh}, len(d.after.lines))
	if d.before.isUnread || d.after.isUnread {
		d.carryUnread()
		return
	}
	d.carryLines(fresh)
	d.noteCuts()
}

// carryLines gives the lines that were kept, moved or only formatted the marks that they had.
func (d *diff) carryLines(fresh mark) {
	isFormatter := d.step.Author.Purpose == shell.Format && d.write == nil
	isOnSave := !isFormatter && d.isFormattedOnSave()
	if isFormatter {
		d.trace.AllowFormatter()
	} else if isOnSave && d.step.Author.MayBePerson() {
		d.trace.AllowDroppedImports()
	}

	cosmetic := fresh
	cosmetic.author = new(d.step.Author)
	cosmetic.author.Cosmetic = true
	for j, i := range d.trace.From {
		switch {
		case d.trace.Same[j] != lines.None, i != lines.None && d.before.marks[i].uncommitted:
			d.after.marks[j] = d.before.marks[i]
		case isOnSave && (i != lines.None || d.step.Author.MayBePerson()):
			d.after.marks[j] = cosmetic
		case isFormatter && (i != lines.None || !lines.HasSubstance(d.after.lines[j])):
			d.after.marks[j] = cosmetic
		}
	}
	d.isCosmetic = isFormatter || isOnSave
}

// carryUnread has only sizes to go by. A file that has grown, as a log does, is taken to hold what it held.
func (d *diff) carryUnread() {
	if d.isClean || d.after.Size <= d.before.Size && d.after.Sum != d.before.Sum {
		return
	}
	for i := range d.trace.Stays {
		d.trace.Stays[i] = true
	}
	if first := firstUncommitted(d.before.marks); first.author != nil {
		d.after.marks = slices.Repeat([]mark{first}, len(d.after.lines))
	}
}

// isFormattedOnSave recognises the formatter that an editor or a harness runs on a file that an agent has edited.
func (d *diff) isFormattedOnSave() bool {
	isEdited := slices.ContainsFunc(d.was.Holders, func(a Author) bool { return a.Tool })
	if !isEdited || d.step.Author.Tool || d.step.Author.Named || d.isClean || d.before.isWhole || d.after.isWhole {
		return false
	}
	text := func(c content) []byte { return []byte(strings.Join(c.lines, "\n")) }
	return lines.SameButForFormat(d.Path, text(d.before.content), text(d.after.content))
}

// noteCuts keeps the committed lines that the change deleted. Only a plain deletion, by one who meant it, is work.
func (d *diff) noteCuts() {
	var deleter *Author
	if !d.isCosmetic && (d.step.Author.Certainty == Sure || d.step.Author.IsOutside()) {
		deleter = &d.step.Author
	}
	if !d.after.Exists() {
		d.after.cuts = []cut{{wholeFile, deleter}}
		return
	}

	for _, h := range lines.Hunks(d.trace.Same, len(d.before.lines)) {
		isPlain := !slices.ContainsFunc(d.after.lines[h.Start:h.End], lines.HasSubstance)
		for i := h.From; i < h.To && !d.before.isWhole; i++ {
			switch {
			case d.before.marks[i].uncommitted:
			case isPlain && !d.trace.Stays[i]:
				d.after.addCuts(d.before.lines[i:i+1], deleter)
			default:
				d.after.addCuts(d.before.lines[i:i+1], nil)
			}
		}
	}
}

// isFresh reports whether a new line is still taken for the step's own.
func (d *diff) isFresh(line int) bool { return d.after.marks[line].author == &d.step.Author }

// isGone reports whether an old line was uncommitted, and is nowhere in the new version.
func (d *diff) isGone(line int) bool {
	m := d.before.marks[line]
	return m.uncommitted && m.author != nil && !d.trace.Stays[line]
}

// holdAgainstBase says which of the new lines are committed, and keeps the owners of those that have just become so.
func (l *look) holdAgainstBase(d *diff) {
	if !l.isWhole {
		d.Compared = d.Compared && !d.isChanged
		return
	}
	l.creditDeparted(d)
	if d.isMerged && !d.base.isUnread {
		d.disownFetched()
		l.keepCommitted(d, d.base)
	}

	switch {
	case d.isClean:
		d.after.marks = slices.Clone(d.after.marks)
		d.after.commitAll()
	case d.base.isUnread:
	case d.isMerged:
		d.after.marks = slices.Clone(d.after.marks)
		d.after.rebase(d.base, mark{author: new(outside()), uncommitted: true})
	case d.isChanged:
		d.after.settle(d.base)
	}
}

// disownFetched keeps the lines that came along with HEAD, as in a pull, from passing for the step's.
func (d *diff) disownFetched() {
	if !d.isChanged || d.part.authored[inPart(d.Part, d.Path)] {
		return
	}
	for j, i := range lines.Align(d.base.lines, d.after.lines) {
		if i != lines.None && d.isFresh(j) {
			d.after.marks[j] = mark{}
		}
	}
}

// keepCommitted stores the owners of a version that has been committed.
func (l *look) keepCommitted(d *diff, version content) {
	const most = 4 // versions of one file, as on several branches. Credits answer for older ones
	marks := make([]mark, len(version.lines))
	added := make([]mark, len(version.lines))
	isNew := false
	for _, source := range []*ownedText{&d.before, &d.after} {
		for j, i := range lines.Align(source.lines, version.lines) {
			if i != lines.None && source.marks[i].author != nil {
				marks[j] = mark{author: source.marks[i].author, step: source.marks[i].step}
				if source.marks[i].uncommitted {
					added[j], isNew = source.marks[i], true
				}
			}
		}
	}

	if isNew {
		l.keepCredit(d, credit{Commit: d.part.now.Head}, version, added)
	}
	if !isNew || slices.ContainsFunc(d.committed, func(o owned) bool { return o.Version.Sum == version.Sum }) {
		return
	}

	kept := d.committed[:min(len(d.committed), most-1)]
	d.committed = slices.Insert(kept, 0, owned{Version: version.Version, Owners: pack(marks, nil)})
	committed.Set(&l.batch, kv.Key(d.Path), d.committed)
}
