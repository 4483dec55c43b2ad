package patch

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// maxSharers is how many deleted files may have a line before it says nothing of where a new file came from.
const maxSharers = 20

// Renames says which new files are deleted ones under another name. The zero value has none.
type Renames struct {
	sources map[string]tree.Step // by the new path
	isMoved map[string]bool      // by the old path
}

// FindRenames pairs each new file with a deleted one that has the same bytes or, failing that, half of its lines.
func FindRenames(steps []tree.Step) Renames {
	var deleted, created []tree.Step
	for _, s := range steps {
		switch {
		case !s.After.Exists() && len(s.Before.Data) > 0:
			deleted = append(deleted, s)
		case !s.Before.Exists() && len(s.After.Data) > 0:
			created = append(created, s)
		}
	}

	r := Renames{sources: map[string]tree.Step{}, isMoved: map[string]bool{}}
	r.pairSame(deleted, created)
	r.pairAlike(deleted, created)
	return r
}

// IsMoved reports whether a deleted file lives on under another name, whose diff stands for both.
func (r Renames) IsMoved(path string) bool { return r.isMoved[path] }

func (r Renames) pair(deleted, created tree.Step) {
	_, hasSource := r.sources[created.Path]
	if !hasSource && !r.isMoved[deleted.Path] {
		r.sources[created.Path] = deleted
		r.isMoved[deleted.Path] = true
	}
}

func (r Renames) pairSame(deleted, created []tree.Step) {
	bySum := map[string][]tree.Step{}
	for _, s := range deleted {
		bySum[s.Before.SHA256] = append(bySum[s.Before.SHA256], s)
	}

	for _, s := range created {
		if same := bySum[s.After.SHA256]; len(same) > 0 {
			r.pair(same[0], s)
			bySum[s.After.SHA256] = same[1:]
		}
	}
}

// likeness is the share of lines that a deleted and a new file have in common.
type likeness struct {
	deleted, created int
	share            float64
}

func (r Renames) pairAlike(deleted, created []tree.Step) {
	seed := maphash.MakeSeed()
	sharers := map[uint64][]int{}
	sizes := make([]int, len(deleted))
	for i, s := range deleted {
		if r.isMoved[s.Path] {
			continue
		}
		for line := range lineSet(seed, s.Before) {
			sharers[line] = append(sharers[line], i)
			sizes[i]++
		}
	}
	if len(sharers) == 0 {
		return
	}

	var alike []likeness
	for j, s := range created {
		set := lineSet(seed, s.After)
		shared := map[int]int{}
		everyday := 0 // such as a licence's, which count as shared only beside rarer ones
		for line := range set {
			if len(sharers[line]) > maxSharers {
				everyday++
				continue
			}
			for _, i := range sharers[line] {
				shared[i]++
			}
		}

		for i, count := range shared {
			share := float64(count+everyday) / float64(max(sizes[i], len(set)))
			if share >= 0.5 {
				alike = append(alike, likeness{deleted: i, created: j, share: share})
			}
		}
	}

	slices.SortFunc(alike, func(a, b likeness) int {
		return cmp.Or(cmp.Compare(b.share, a.share), a.created-b.created, a.deleted-b.deleted)
	})
	for _, l := range alike {
		r.pair(deleted[l.deleted], created[l.created])
	}
}

// lineSet returns the hashes of the lines that say something, in a file whose lines a diff shows.
func lineSet(seed maphash.Seed, f tree.File) map[uint64]bool {
	if !hasShownLines(f) {
		return nil
	}
	set := map[uint64]bool{}
	for _, line := range lines.Split(f.Data) {
		if lines.HasSubstance(line) {
			set[maphash.String(seed, line)] = true
		}
	}
	return set
}
