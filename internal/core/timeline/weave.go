package timeline

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// Strand is a line that HEAD has, or the worktree, or both. A file's strands, in their order, hold both versions, and
// every version that has only some authors' work.
type Strand struct {
	Old, New int     // its place in HEAD's version and in the worktree's, or lines.None
	Owner    *Author // who added or removed it; nil if both versions have it
	Step     Seq
}

// IsAdded reports whether only the worktree has the line.
func (s Strand) IsAdded() bool { return s.Old == lines.None }

// IsRemoved reports whether only HEAD has the line.
func (s Strand) IsRemoved() bool { return s.New == lines.None }

// IsChanged reports whether only one version has the line.
func (s Strand) IsChanged() bool { return s.IsAdded() || s.IsRemoved() }

func (s Strand) mark() mark { return mark{author: s.Owner, step: s.Step, uncommitted: true} }

// thread is a line of a version, or one of its ghosts.
type thread struct {
	place int // lines.None for a ghost
	line  uint32
	mark
}

// threads returns a version's lines with its ghosts between them.
func (t *ownedText) threads() []thread {
	all := make([]thread, 0, len(t.lines)+len(t.ghosts))
	ghosts := t.ghosts
	for j := 0; j <= len(t.lines); j++ {
		for ; len(ghosts) > 0 && (ghosts[0].above <= j || j == len(t.lines)); ghosts = ghosts[1:] {
			all = append(all, thread{lines.None, ghosts[0].line, ghosts[0].mark})
		}
		if j < len(t.lines) {
			all = append(all, thread{j, shortHash(t.lines[j]), t.marks[j]})
		}
	}
	return all
}

func (t thread) isAdded() bool { return t.place != lines.None && t.uncommitted }

// weave holds a version against its base. Where its ghosts do not account for the base, as after HEAD has moved, the
// base counts.
func (t *ownedText) weave(base []string) []Strand {
	threads := t.threads()
	olds := t.placesInBase(threads, base)
	stranger := new(outside())

	strands := make([]Strand, 0, len(threads))
	next := 0 // in the base
	for k, th := range threads {
		if olds[k] == lines.None && th.place == lines.None {
			continue
		}
		for ; next < olds[k]; next++ {
			strands = append(strands, Strand{Old: next, New: lines.None})
		}

		s := Strand{Old: olds[k], New: th.place}
		if !s.IsAdded() {
			next++
		}
		if s.IsChanged() {
			s.Owner, s.Step = th.author, th.step
		}
		if s.IsAdded() && (s.Owner == nil || !th.uncommitted) {
			s.Owner = stranger
		}
		strands = append(strands, s)
	}
	for ; next < len(base); next++ {
		strands = append(strands, Strand{Old: next, New: lines.None})
	}

	for _, region := range Regions(strands) {
		t.guessRemovers(region, base, stranger)
	}
	return strands
}

// placesInBase returns where the base has each thread, or lines.None. The places ascend.
func (t *ownedText) placesInBase(threads []thread, base []string) []int {
	olds := slices.Repeat([]int{lines.None}, len(threads))
	next := 0
	isWhole := true
	for k, th := range threads {
		if th.isAdded() {
			continue
		}
		isWhole = isWhole && next < len(base) && th.line == shortHash(base[next])
		olds[k] = next
		next++
	}
	if isWhole && next == len(base) {
		return olds
	}
	return t.realign(threads, base)
}

// realign is placesInBase where some ghosts are missing or out of date. It places the lines that stayed, and then
// the ghosts between them.
func (t *ownedText) realign(threads []thread, base []string) []int {
	var stayed []int
	var texts []string
	for k, th := range threads {
		if th.place != lines.None && !th.uncommitted {
			stayed = append(stayed, k)
			texts = append(texts, t.lines[th.place])
		}
	}

	olds := slices.Repeat([]int{lines.None}, len(threads))
	isFree := slices.Repeat([]bool{true}, len(base)+1)
	isFree[len(base)] = false
	for n, i := range lines.Align(base, texts) {
		olds[stayed[n]] = i
		if i != lines.None {
			isFree[i] = false
		}
	}

	const reach = 1000 // so that ghosts which the base lacks cost little
	next := 0
	for k, th := range threads {
		for i := next; th.place == lines.None && isFree[i] && i < next+reach; i++ {
			if th.line == shortHash(base[i]) {
				olds[k] = i
				break
			}
		}
		next = max(next, olds[k]+1)
	}
	return olds
}

// Regions returns the runs of strands that were added or removed, as parts of the given slice.
func Regions[S interface{ IsChanged() bool }](strands []S) (regions [][]S) {
	start := 0
	for k := 0; k <= len(strands); k++ {
		if k < len(strands) && strands[k].IsChanged() {
			continue
		}
		if k > start {
			regions = append(regions, strands[start:k])
		}
		start = k + 1
	}
	return regions
}

// guessRemovers gives an owner to the removed lines that had no ghost: whoever cut them, or else wrote all that stands
// in their place. It moves them above those lines.
func (t *ownedText) guessRemovers(region []Strand, base []string, stranger *Author) {
	if !slices.ContainsFunc(region, func(s Strand) bool { return s.Owner == nil }) {
		return
	}

	writer := Strand{Owner: stranger}
	if first := slices.IndexFunc(region, Strand.IsAdded); first >= 0 {
		isAnothers := func(s Strand) bool { return s.IsAdded() && !s.mark().isAlly(region[first].mark()) }
		if !slices.ContainsFunc(region, isAnothers) {
			writer = region[first]
		}
	}

	for k, s := range region {
		if s.Owner != nil {
			continue
		}
		region[k].Owner, region[k].Step = writer.Owner, writer.Step
		if cutter := t.cutter(base[s.Old]); cutter != nil {
			region[k].Owner = cutter
		}
	}

	isOfOne := !slices.ContainsFunc(region, func(s Strand) bool { return !s.mark().isAlly(writer.mark()) })
	if isOfOne {
		added := slices.DeleteFunc(slices.Clone(region), Strand.IsRemoved)
		removed := slices.DeleteFunc(slices.Clone(region), Strand.IsAdded)
		copy(region, append(removed, added...))
	}
}
