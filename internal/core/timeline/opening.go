package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// meet takes in a file that no look has seen, without asking git. Its lines count as committed until one does.
func (l *look) meet(d *diff) {
	if l.openedAt == 0 {
		l.openedAt = l.nextSeq()
	}
	d.Opening = &opening{Step: l.openedAt, Version: d.Version, At: d.Stamp.Changed}
	d.before = ownedText{content: d.after.content, marks: slices.Repeat([]mark{{step: l.openedAt}}, len(d.after.lines))}
}

// resolveOpening finds out which of the lines that a file was first met with were not committed.
// Those came from outside.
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
		if d.before.marks[j].step != met.Step { // it was written since
			continue
		}
		line := d.before.lines[j]
		switch {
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

// opening is a file as it was first met, before git was asked whether that was committed.
type opening struct {
	Step    Seq     `cbor:"1,keyasint"`
	Version Version `cbor:"2,keyasint,omitempty"`
	At      int64   `cbor:"3,keyasint,omitempty"` // when it was written, in Unix nanoseconds
}
