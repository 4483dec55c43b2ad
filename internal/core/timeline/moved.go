package timeline

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// spot is a line of a file's old version.
type spot struct {
	file *diff
	line int
}

func (s spot) mark() mark { return s.file.before.marks[s.line] }

// followAcrossFiles finds the uncommitted lines that went from one file to another.
func (l *look) followAcrossFiles() {
	gone := map[string][]spot{} // by gist
	for _, d := range l.diffs {
		if !d.isChanged {
			continue
		}
		for i, line := range d.before.lines {
			if d.isGone(i) && lines.HasSubstance(line) {
				gist := lines.Gist("", line)
				gone[gist] = append(gone[gist], spot{d, i})
			}
		}
	}
	if len(gone) == 0 {
		return
	}

	for _, d := range l.diffs {
		if d.isChanged && (!d.Ignored || d.Local) {
			d.adoptMoved(gone)
		}
	}
}

// adoptMoved gives the new lines that are gone from other files the owners that they had there, and uses those up.
func (d *diff) adoptMoved(gone map[string][]spot) {
	var last spot
	for j, line := range d.after.lines {
		if !d.isFresh(j) || d.trace.IsCommitted(j) {
			continue
		}
		if !lines.HasSubstance(line) {
			if last.file != nil { // it goes with the moved line above it
				d.after.marks[j] = last.mark()
			}
			continue
		}

		gist := lines.Gist("", line)
		from := gone[gist]
		if len(from) == 0 || !from[0].file.mayMoveTo(d) {
			last = spot{}
			continue
		}
		last = from[0]
		gone[gist] = from[1:]
		last.file.trace.Stays[last.line] = true
		d.after.marks[j] = last.mark()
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

	d.bringsBack = true
	for _, j := range back {
		d.after.marks[j] = marks[trace.From[j]]
	}
	d.after.cuts = append(gone.cuts(), slices.DeleteFunc(d.after.cuts, func(c cut) bool {
		return slices.ContainsFunc(gone.Cuts, func(back storedCut) bool { return back.Line == c.line })
	})...)
}
