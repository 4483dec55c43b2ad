package timeline

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// recall finds each change's cause, and reads in one snapshot what the timeline knows of the files.
func (l *look) recall(ctx context.Context) error {
	if len(l.diffs) == 0 {
		return nil
	}
	if err := l.Save(ctx); err != nil { // of an earlier look
		return err
	}
	for _, d := range l.diffs {
		if d.isChanged {
			d.cause = l.attribute(d)
		}
	}
	return l.db.View(ctx, func(tx *kv.Tx) error {
		for _, d := range l.diffs {
			if err := l.recallFile(tx, d); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *look) recallFile(tx *kv.Tx, d *diff) (err error) {
	if d.stored, _, err = owners.Get(tx, l.key(d.Path)); err != nil {
		return err
	}
	if l.isWhole {
		if d.committed, _, err = committed.Get(tx, kv.Key(d.Path)); err != nil {
			return err
		}
	}
	if d.staged.Exists() {
		if d.StagedBy, err = l.writerOf(tx, d); err != nil {
			return err
		}
	}
	if !d.isChanged {
		return nil
	}
	if !d.isKnown && l.tree.Parts == nil {
		if err := l.recallWriter(tx, d); err != nil {
			return err
		}
	}
	if d.losses, err = losses.All(tx, l.key(d.Path)); err != nil {
		return err
	}
	for _, seq := range l.sourcesOf(d) {
		if _, has := l.sources[seq]; has {
			continue
		}
		if l.sources[seq], _, err = steps.Get(tx, seq.key()); err != nil {
			return err
		}
	}
	if agent, isKnown := d.step.Author.One(); isKnown {
		d.sight, _, err = sights.Get(tx, l.key(agent.ID, d.Path))
	}
	return err
}

// recallWriter serves a worktree's first look: an earlier release may have seen an agent write a file as it is.
func (l *look) recallWriter(tx *kv.Tx, d *diff) error {
	return touches.Backward(tx, l.key(d.Path), func(_ string, last Touch) error {
		if last.After == d.after.Sum && d.step.Author.IsOutside() {
			d.cause = cause{step: l.stepFor(last.Author, nil)}
		}
		return kv.Stop
	})
}

// writerOf returns the author of a version that is now only in the index.
func (l *look) writerOf(tx *kv.Tx, d *diff) (*Author, error) {
	var author *Author
	err := touches.Backward(tx, l.key(d.Path), func(_ string, t Touch) error {
		if t.After != d.Staged.Sum {
			return nil
		}
		author = &t.Author
		return kv.Stop
	})
	if author == nil {
		guess, _ := l.authorOf(d)
		author = &guess
	}
	return author, err
}

// sourcesOf lists the steps that took lines out of a file which may now be coming back.
func (l *look) sourcesOf(d *diff) (sources []Seq) {
	for _, loss := range d.losses {
		sources = append(sources, loss.Step)
	}
	for _, s := range l.stashes {
		if seq, has := s.Files[d.Path]; has {
			sources = append(sources, seq)
		}
	}
	if d.call != nil {
		sources = append(sources, d.call.Reverts...)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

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
		d.before.marks, d.before.cuts = d.stored.marks(len(d.before.lines)), d.stored.cuts()
	}
	if !l.isWhole || d.was.Sorted {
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

// meet takes in a file that no look has seen, without asking git. Its lines count as committed until one does.
func (l *look) meet(d *diff) {
	if l.openedAt == 0 {
		l.openedAt = l.nextSeq()
	}
	d.Opening = &opening{Step: l.openedAt, Version: d.Version, At: d.Stamp.Changed}
	d.before = ownedText{content: d.after.content, marks: slices.Repeat([]mark{{step: l.openedAt}}, len(d.after.lines))}
}

// resolveOpening finds out which of the lines that a file was first met with were not committed. Those came from outside.
func (l *look) resolveOpening(ctx context.Context, d *diff) error {
	met := d.was.Opening
	stranger := mark{author: new(outside()), step: met.Step, uncommitted: true}
	opened := ownedText{content: d.opened, marks: make([]mark, len(d.opened.lines))}
	opened.rebase(d.wasBase, stranger)
	wasClean := d.isClean && d.opened.Sum == d.after.Sum || d.opened.Sum == d.base.Sum || d.opened.Sum == d.wasBase.Sum
	strange := map[string]int{}
	for i, m := range opened.marks {
		if m.uncommitted && !wasClean {
			strange[opened.lines[i]]++
		}
	}

	inBase, err := l.loader.committedMarks(ctx, d.Part, d.wasBase, d.committed)
	if err != nil {
		return err
	}
	for j, i := range lines.Align(d.wasBase.lines, d.before.lines) {
		switch line := d.before.lines[j]; {
		case d.before.marks[j].step != met.Step:
		case i != lines.None:
			d.before.marks[j] = inBase[i]
		case strange[line] > 0:
			strange[line]--
			d.before.marks[j] = stranger
		default:
			d.before.marks[j] = mark{}
		}
	}

	isUnchanged := slices.Equal(d.opened.lines, d.wasBase.lines)
	if wasClean || isUnchanged || d.Ignored && !d.Local {
		return nil
	}
	d.before.cuts = append(d.before.cuts, opened.cuts...)
	if len(l.openings) == 0 || met.Step < l.openedAt {
		l.openedAt = met.Step
	}
	l.openings = append(l.openings, Change{
		Path: d.Path, Part: d.Part, Before: d.wasBase.Version, After: met.Version, Base: d.oldBase,
		At: time.Unix(0, met.At), Local: d.Local,
	})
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
	d.noteCuts()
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

// followAcrossFiles finds the uncommitted lines that went from one file to another.
func (l *look) followAcrossFiles() {
	type spot struct {
		d    *diff
		line int
	}
	gone := map[string][]spot{}
	for _, d := range l.diffs {
		for i := 0; d.isChanged && i < len(d.before.lines); i++ {
			if d.isGone(i) && lines.HasSubstance(d.before.lines[i]) {
				gist := lines.Gist("", d.before.lines[i])
				gone[gist] = append(gone[gist], spot{d, i})
			}
		}
	}
	for _, d := range l.diffs {
		if len(gone) == 0 || !d.isChanged || d.Ignored && !d.Local {
			continue
		}
		var last spot
		for j, line := range d.after.lines {
			if !d.isFresh(j) || d.trace.IsCommitted(j) {
				continue
			}
			if !lines.HasSubstance(line) {
				if last.d != nil { // it goes with the moved line above it
					d.after.marks[j] = last.d.before.marks[last.line]
				}
				continue
			}
			gist := lines.Gist("", line)
			last = spot{}
			if from := gone[gist]; len(from) > 0 && from[0].d.mayMoveTo(d) {
				last, gone[gist] = from[0], from[1:]
				last.d.trace.Stays[last.line] = true
				d.after.marks[j] = last.d.before.marks[last.line]
			}
		}
	}
}

func (d *diff) mayMoveTo(other *diff) bool {
	isBackupOfIt := d.after.Exists() && (isBackup(other.Path) || strings.HasPrefix(other.Path, d.Path))
	return d != other && !isBackupOfIt
}

// revive gives lines that come back, from a loss, a stash or a step that is taken back, the owners that they had.
func (l *look) revive(ctx context.Context, d *diff) error {
	if !d.isChanged {
		return nil
	}
	for _, seq := range l.sourcesOf(d) {
		for _, f := range l.sources[seq].Files {
			if f.Path != d.Path || len(f.Gone.Runs) == 0 {
				continue
			}
			source, err := l.loader.load(ctx, f.Part, f.Before)
			if err != nil {
				return err
			}
			d.adopt(source, f.Gone)
		}
	}
	return nil
}

func (d *diff) adopt(source content, gone ownership) {
	marks := gone.marks(len(source.lines))
	trace := lines.Follow(d.Path, lines.Version{Lines: source.lines}, lines.Version{Lines: d.after.lines})
	var back []int
	for j, i := range trace.From {
		if i != lines.None && d.isFresh(j) && marks[i].author != nil {
			back = append(back, j)
		}
	}
	isIdentical := source.Sum == d.after.Sum
	if !isIdentical && !slices.ContainsFunc(back, func(j int) bool { return lines.HasSubstance(d.after.lines[j]) }) {
		return
	}
	for _, j := range back {
		d.after.marks[j] = marks[trace.From[j]]
	}
	d.after.cuts = append(gone.cuts(), slices.DeleteFunc(d.after.cuts, func(c cut) bool {
		return slices.ContainsFunc(gone.Cuts, func(back storedCut) bool { return back.Line == c.line })
	})...)
}

// holdAgainstBase says which of the new lines are committed, and keeps the owners of those that have just become so.
func (l *look) holdAgainstBase(d *diff) {
	if !l.isWhole {
		d.Sorted = d.Sorted && !d.isChanged
		return
	}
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
	const most = 4 // versions of one file, as on several branches
	marks := make([]mark, len(version.lines))
	isNew := false
	for _, source := range []*ownedText{&d.before, &d.after} {
		for j, i := range lines.Align(source.lines, version.lines) {
			if i != lines.None && source.marks[i].author != nil {
				marks[j] = mark{author: source.marks[i].author, step: source.marks[i].step}
				isNew = isNew || source.marks[i].uncommitted
			}
		}
	}
	if !isNew || slices.ContainsFunc(d.committed, func(o owned) bool { return o.Version.Sum == version.Sum }) {
		return
	}
	d.committed = slices.Insert(d.committed[:min(len(d.committed), most-1)], 0, owned{version.Version, pack(marks, nil)})
	committed.Set(&l.batch, kv.Key(d.Path), d.committed)
}
