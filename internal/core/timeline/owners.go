package timeline

import (
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// mark says whose one line is.
type mark struct {
	author      *Author // nil if it was committed before Belay knew of it
	step        Seq
	uncommitted bool
}

// cut is a committed line that someone has deleted, and not yet committed.
type cut struct {
	line   uint64 // a hash, or wholeFile
	author *Author
}

const (
	wholeFile = 0
	mostCuts  = 1000 // of one file
)

func hashOf(line string) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, line) // a hash takes everything
	return hash.Sum64()
}

// ownership is all that is known of one version's lines, as it is stored.
type ownership struct {
	Authors []Author    `cbor:"1,keyasint,omitempty"`
	Runs    []run       `cbor:"2,keyasint,omitempty"`
	Cuts    []storedCut `cbor:"3,keyasint,omitempty"`

	Ghosts []ghostRun `cbor:"4,keyasint,omitempty"`
	Ties   []Tie      `cbor:"5,keyasint,omitempty"`
	Shaper int        `cbor:"6,keyasint,omitempty"`
}

// run is neighbouring lines with one mark.
type run struct {
	_           struct{} `cbor:",toarray"`
	Lines       int
	Author      int // counts from 1; 0 is none
	Step        Seq
	Uncommitted bool
}

type storedCut struct {
	_      struct{} `cbor:",toarray"`
	Line   uint64
	Author int
}

// owned is a committed version with the owners that its lines had.
type owned struct {
	Version Version   `cbor:"1,keyasint"`
	Owners  ownership `cbor:"2,keyasint"`
}

func pack(marks []mark, cuts []cut) ownership { return (&ownedText{marks: marks, cuts: cuts}).pack() }

func (t *ownedText) pack() (o ownership) {
	numbers := map[*Author]int{nil: 0}
	number := func(a *Author) int {
		if n, known := numbers[a]; known {
			return n
		}
		i := slices.IndexFunc(o.Authors, a.equal)
		if i < 0 {
			i = len(o.Authors)
			o.Authors = append(o.Authors, *a)
		}
		numbers[a] = i + 1
		return i + 1
	}

	for i, m := range t.marks {
		if i > 0 && m == t.marks[i-1] {
			o.Runs[len(o.Runs)-1].Lines++
			continue
		}
		o.Runs = append(o.Runs, run{Lines: 1, Author: number(m.author), Step: m.step, Uncommitted: m.uncommitted})
	}

	for _, c := range t.cuts {
		o.Cuts = append(o.Cuts, storedCut{Line: c.line, Author: number(c.author)})
	}

	for i, g := range t.ghosts {
		if i == 0 || g.above != t.ghosts[i-1].above || g.mark != t.ghosts[i-1].mark {
			o.Ghosts = append(o.Ghosts, ghostRun{Above: g.above, Author: number(g.author), Step: g.step})
		}
		last := &o.Ghosts[len(o.Ghosts)-1]
		last.Lines = append(last.Lines, g.line)
	}
	o.Ties, o.Shaper = t.ties, number(t.shaper)
	return o
}

// text returns the version that the ownership is of.
func (o ownership) text(c content) ownedText {
	t := ownedText{content: c, marks: o.marks(len(c.lines)), cuts: o.cuts(), ties: o.Ties, shaper: o.author(o.Shaper)}
	for _, r := range o.Ghosts {
		for _, line := range r.Lines {
			t.ghosts = append(t.ghosts, ghost{r.Above, line, mark{o.author(r.Author), r.Step, true}})
		}
	}
	return t
}

func (o ownership) author(number int) *Author {
	if number == 0 {
		return nil
	}
	return &o.Authors[number-1]
}

// marks returns those of a version with so many lines. If it had another number,
// as when its copy is gone, all are the first uncommitted line's owner's.
func (o ownership) marks(count int) []mark {
	marks := make([]mark, 0, count)
	for _, r := range o.Runs {
		for range r.Lines {
			marks = append(marks, mark{o.author(r.Author), r.Step, r.Uncommitted})
		}
	}
	if len(marks) == count {
		return marks
	}
	return slices.Repeat([]mark{firstUncommitted(marks)}, count)
}

func firstUncommitted(marks []mark) mark {
	for _, m := range marks {
		if m.uncommitted {
			return m
		}
	}
	return mark{}
}

func (o ownership) cuts() []cut {
	cuts := make([]cut, len(o.Cuts))
	for i, c := range o.Cuts {
		cuts[i] = cut{c.Line, o.author(c.Author)}
	}
	return cuts
}

// ownedText is a version whose lines have owners.
type ownedText struct {
	content
	marks []mark
	cuts  []cut

	ghosts []ghost // in their order
	ties   []Tie
	shaper *Author // who last changed what no line shows
}

func (t *ownedText) version() lines.Version {
	v := lines.Version{Lines: t.lines, Committed: make([]bool, len(t.marks)), Edits: make([]int64, len(t.marks))}
	for i, m := range t.marks {
		v.Committed[i] = !m.uncommitted
		if m.uncommitted {
			v.Edits[i] = int64(m.step)
		}
	}
	return v
}

// rebase holds a version against another base than it had. What differs, and has no owner yet, gets the given one.
func (t *ownedText) rebase(base content, fallback mark) {
	from := t.alignCommit(base.lines)
	for j, i := range from {
		t.marks[j].uncommitted = i == lines.None
		if i == lines.None && t.marks[j].author == nil {
			t.marks[j] = fallback
		}
	}
	if !t.Exists() {
		t.addCut(wholeFile, fallback.author)
	}
	for _, h := range lines.Hunks(from, len(base.lines)) {
		if t.Exists() && !slices.ContainsFunc(t.lines[h.Start:h.End], lines.HasSubstance) {
			t.addCuts(base.lines[h.From:h.To], fallback.author)
		}
	}
	t.settle(base)
}

// settle takes the lines that are back as the base has them for committed, and forgets the cuts that no longer hold.
// It makes no line uncommitted: among equal lines a second diff may choose another than the first did.
func (t *ownedText) settle(base content) {
	if !base.Exists() {
		t.cuts, t.ghosts = nil, nil
		return
	}

	t.rejoin(base.lines)

	missing := map[uint64]int{}
	for _, line := range base.lines {
		missing[hashOf(line)]++
	}
	for j, m := range t.marks {
		if !m.uncommitted {
			missing[hashOf(t.lines[j])]--
		}
	}
	if !t.Exists() {
		missing = map[uint64]int{wholeFile: 1}
	}
	t.cuts = slices.DeleteFunc(t.cuts, func(c cut) bool { return missing[c.line] <= 0 })
}

// addCut notes a deletion, unless it is known already. One without an author is nobody's work.
func (t *ownedText) addCut(line uint64, author *Author) {
	if len(t.cuts) < mostCuts && !t.hasCut(line) {
		t.cuts = append(t.cuts, cut{line, author})
	}
}

func (t *ownedText) addCuts(deleted []string, author *Author) {
	for _, line := range deleted {
		if lines.HasSubstance(line) {
			t.addCut(hashOf(line), author)
		}
	}
}

func (t *ownedText) hasCut(line uint64) bool {
	return slices.ContainsFunc(t.cuts, func(c cut) bool { return c.line == line })
}

// cutter returns who cut a line, or nil.
func (t *ownedText) cutter(line string) *Author {
	hash := hashOf(line)
	if i := slices.IndexFunc(t.cuts, func(c cut) bool { return c.line == hash }); i >= 0 {
		return t.cuts[i].author
	}
	return nil
}

// commitAll notes that git has the version as it is.
func (t *ownedText) commitAll() {
	for i := range t.marks {
		t.marks[i].uncommitted = false
	}
	t.cuts, t.ghosts, t.ties, t.shaper = nil, nil, nil, nil
}

// holders lists the owners of what is not committed.
func (t *ownedText) holders() (authors []Author) {
	met := map[*Author]bool{nil: true}
	add := func(a *Author) {
		if !met[a] && !slices.ContainsFunc(authors, a.equal) {
			authors = append(authors, *a)
		}
		met[a] = true
	}
	for i, m := range t.marks {
		if m.uncommitted && strings.TrimSpace(t.lines[i]) != "" {
			add(m.author)
		}
	}
	for _, c := range t.cuts {
		add(c.author)
	}
	return authors
}
