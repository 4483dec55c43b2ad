package timeline

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// Marks say who wrote each line. To part one author's work from another's, it must also be known who removed each
// committed line, and where it stood. Cuts do not say that: they are only those deletions that someone would miss.

// ghost is a committed line that a version lacks. It stands above the lines that replace it.
type ghost struct {
	above int    // a line of the version, or its end
	line  uint32 // a hash
	mark         // of whoever removed it
}

func shortHash(line string) uint32 { return uint32(hashOf(line)) }

// ghostRun is neighbouring ghosts with one mark, as they are stored.
type ghostRun struct {
	_      struct{} `cbor:",toarray"`
	Above  int
	Author int
	Step   Seq
	Lines  []uint32
}

// Tie says that a step rewrote or moved lines of an earlier one, which had another author.
type Tie [2]Seq

// party tells apart the authors whose lines are committed apart.
func (m mark) party() string {
	switch {
	case m.author == nil:
		return ""
	case m.author.MayBePerson():
		return Outside
	}

	party := ""
	for _, agent := range m.author.suspects() {
		party += agent.ID + " "
	}
	return party
}

// carryGhosts follows the ghosts through a change, and adds the committed lines that it removed. The new lines have
// their owners already.
func (d *diff) carryGhosts() {
	d.after.shaper = d.before.shaper
	d.after.ties = d.before.ties
	if !d.isChanged {
		d.after.ghosts = d.before.ghosts
		return
	}
	d.noteShape()
	if d.before.isUnread || d.after.isUnread {
		return
	}

	places, removers := d.placeOldLines()
	isReplaced := d.replacedRuns()
	old := d.before.ghosts
	for i, place := range places {
		for ; len(old) > 0 && old[0].above <= i; old = old[1:] {
			g := old[0]
			g.above = place
			if isReplaced[i] && g.party() == d.before.marks[i].party() { // nothing is left of what replaced it
				g.mark = removers[i]
			}
			d.after.ghosts = append(d.after.ghosts, g)
		}
		if removers[i].author != nil && !d.before.marks[i].uncommitted {
			d.after.ghosts = append(d.after.ghosts, ghost{place, shortHash(d.before.lines[i]), removers[i]})
		}
	}
	d.noteTies()
}

// noteShape notes who changed what no line shows: that the file is there, its mode, or its line endings.
func (d *diff) noteShape() {
	switch {
	case !d.before.Exists() && !d.Base.Exists():
		d.after.shaper = nil
	case d.before.gitMode() != d.after.gitMode(), slices.Equal(d.before.lines, d.after.lines):
		d.after.shaper = &d.step.Author
	}
}

// placeOldLines returns, for each old line and for the end, its place in the new version and whoever took it from
// there.
func (d *diff) placeOldLines() (places []int, removers []mark) {
	count := len(d.before.lines)
	places, removers = make([]int, count+1), make([]mark, count+1)
	places[count] = len(d.after.lines)
	for j, i := range d.trace.Same {
		if i != lines.None {
			places[i] = j
		}
	}

	for _, h := range lines.Hunks(d.trace.Same, count) {
		reformatted := map[int]int{} // by its old line, the first new one
		for j := h.End - 1; j >= h.Start; j-- {
			reformatted[d.trace.From[j]] = j
		}

		remover := d.removerIn(h)
		next := h.Start
		for i := h.From; i < h.To; i++ {
			places[i], removers[i] = next, remover(i)
			if j, found := reformatted[i]; found && j >= next {
				places[i], next = j, j+1
			}
		}
	}
	return places, removers
}

// removerIn returns a function that says who removed one of a hunk's old lines. That is the step's author, unless the
// step only brought another's work back.
func (d *diff) removerIn(h lines.Hunk) func(line int) mark {
	own := mark{author: &d.step.Author, step: d.step.Seq, uncommitted: true}
	if d.isCosmetic {
		own.author = new(d.step.Author)
		own.author.Cosmetic = true
	}

	var revived []mark
	for j := h.Start; j < h.End; j++ {
		m := d.after.marks[j]
		if m.step != d.step.Seq && m.uncommitted && d.trace.From[j] == lines.None {
			revived = append(revived, m)
		}
	}

	return func(line int) mark {
		if len(revived) > 0 && 2*len(revived) > h.End-h.Start {
			return revived[min(line-h.From, len(revived)-1)]
		}
		if !d.bringsBack || h.Start < h.End {
			return own
		}
		cutter := d.after.cutter(d.before.lines[line])
		return mark{author: cmp.Or(cutter, own.author), step: own.step, uncommitted: true}
	}
}

// replacedRuns says, for each old line, whether it is gone together with all of its author's lines right below it.
func (d *diff) replacedRuns() []bool {
	marks := d.before.marks
	isReplaced := make([]bool, len(marks)+1)
	for i := len(marks) - 1; i >= 0; i-- {
		if !d.isGone(i) {
			continue
		}
		isLast := i+1 == len(marks) || !marks[i+1].uncommitted || !marks[i+1].isAlly(marks[i])
		isReplaced[i] = isLast || isReplaced[i+1]
	}
	return isReplaced
}

func (m mark) isAlly(other mark) bool { return m.author == other.author || m.party() == other.party() }

// noteTies ties the step to those whose lines it rewrote or moved, and forgets the ties of steps that have no lines.
func (d *diff) noteTies() {
	ties := slices.Clone(d.before.ties)
	own := mark{author: &d.step.Author, step: d.step.Seq}
	for _, old := range d.reworkedSteps() {
		if !old.isAlly(own) {
			ties = append(ties, Tie{own.step, old.step})
		}
		for _, tie := range d.before.ties { // the new lines stand in for the old
			if at := slices.Index(tie[:], old.step); at >= 0 {
				ties = append(ties, Tie{own.step, tie[1-at]})
			}
		}
	}
	if len(ties) == 0 {
		return
	}

	isLive := map[Seq]bool{}
	for _, m := range d.after.marks {
		isLive[m.step] = isLive[m.step] || m.uncommitted
	}
	for _, g := range d.after.ghosts {
		isLive[g.step] = true
	}

	d.after.ties = nil
	for _, tie := range ties {
		if isLive[tie[0]] && isLive[tie[1]] && !slices.Contains(d.after.ties, tie) {
			d.after.ties = append(d.after.ties, tie)
		}
	}
}

// reworkedSteps returns a mark of each step some of whose uncommitted lines now have other text or another place.
func (d *diff) reworkedSteps() map[Seq]mark {
	reworked := map[Seq]mark{}
	if d.isCosmetic {
		return reworked
	}
	for _, h := range lines.Hunks(d.trace.Same, len(d.before.lines)) {
		hasNewText := slices.ContainsFunc(d.after.lines[h.Start:h.End], lines.HasSubstance)
		for i := h.From; i < h.To; i++ {
			m := d.before.marks[i]
			if m.uncommitted && (hasNewText || d.trace.Stays[i]) && lines.HasSubstance(d.before.lines[i]) {
				reworked[m.step] = m
			}
		}
	}
	return reworked
}
