package timeline

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// rejoin takes the lines that were removed and have come back for committed, and makes the ghosts exactly the base's
// other missing lines.
func (t *ownedText) rejoin(base []string) {
	strands := t.weave(base)
	back := map[int]int{} // by a line of the base, its place in the version
	for _, region := range Regions(strands) {
		t.findReturned(region, base, back)
	}
	for _, j := range back {
		t.marks[j] = mark{}
	}

	t.ghosts = nil
	floor, place := 0, 0 // a ghost stays below the line of the base before it
	for _, s := range strands {
		j, isBack := back[s.Old]
		switch {
		case isBack:
			floor = j + 1
			for g := len(t.ghosts) - 1; g >= 0 && t.ghosts[g].above > j; g-- {
				t.ghosts[g].above = j
			}
		case s.IsRemoved():
			t.ghosts = append(t.ghosts, ghost{max(place, floor), shortHash(base[s.Old]), s.mark()})
		default:
			place++
		}
	}
}

// findReturned pairs a region's added lines with the same removed ones. Across authors it pairs only what was put
// back whole, since new text may well share a bracket or a common line with what another removed.
func (t *ownedText) findReturned(region []Strand, base []string, back map[int]int) {
	stretches := byParty(region)
	for n := 0; n < len(stretches); n++ {
		own := t.pairOwn(stretches[n], base)
		if len(own.pairs) == 0 && n+1 < len(stretches) {
			both := t.pairUp(slices.Concat(stretches[n], stretches[n+1]), base)
			if both.isWhole {
				own = both
				n++
			}
		}
		for _, p := range own.pairs {
			back[p.Old] = p.New
		}
	}
}

// pairOwn pairs what one author removed and added. Unless all is back, it pairs the lines of one step only. Or else
// one function might get the first line of a removed one, and the next function its last.
func (t *ownedText) pairOwn(stretch []Strand, base []string) pairing {
	const mostSteps = 8
	best := t.pairUp(stretch, base)
	if best.isWhole || len(best.pairs) == 0 {
		return best
	}

	best = pairing{}
	var tried []Seq
	for _, s := range stretch {
		if !s.IsAdded() || slices.Contains(tried, s.Step) || len(tried) == mostSteps {
			continue
		}
		tried = append(tried, s.Step)
		isOfAnother := func(other Strand) bool { return other.IsAdded() && other.Step != s.Step }
		if p := t.pairUp(slices.DeleteFunc(slices.Clone(stretch), isOfAnother), base); len(p.pairs) > len(best.pairs) {
			best = p
		}
	}
	return best
}

// byParty cuts strands where the author changes.
func byParty(strands []Strand) (stretches [][]Strand) {
	start := 0
	for k := 1; k <= len(strands); k++ {
		if k == len(strands) || !strands[k].mark().isAlly(strands[start].mark()) {
			stretches = append(stretches, strands[start:k])
			start = k
		}
	}
	return stretches
}

// pairing is the lines that some strands both remove and add.
type pairing struct {
	pairs   []Strand
	isWhole bool // they add no others
}

func (t *ownedText) pairUp(strands []Strand, base []string) (p pairing) {
	var olds, news []int
	var removed, added []string
	for _, s := range strands {
		if s.IsRemoved() {
			olds, removed = append(olds, s.Old), append(removed, base[s.Old])
		} else {
			news, added = append(news, s.New), append(added, t.lines[s.New])
		}
	}

	for n, o := range lines.Align(removed, added) {
		if o != lines.None {
			p.pairs = append(p.pairs, Strand{Old: olds[o], New: news[n]})
		}
	}
	isTelling := len(added) == len(removed) || slices.ContainsFunc(added, lines.HasSubstance)
	p.isWhole = len(p.pairs) == len(added) && len(added) > 0 && isTelling
	return p
}
