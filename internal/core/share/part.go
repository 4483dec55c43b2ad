package share

import (
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// parting is one file's work, divided.
type parting struct {
	result      tree.File // HEAD's version with the work that is taken
	taken, left []timeline.Author
	tangledWith []timeline.Author // if there are any, the result is of no use
}

// strand is a line of a weave with what becomes of it.
type strand struct {
	timeline.Strand
	isTaken bool // its addition or removal
}

func (s strand) isLeft() bool { return s.IsChanged() && !s.isTaken }

// isInResult reports whether the parted version has the line.
func (s strand) isInResult() bool { return !s.IsChanged() || s.isTaken == s.IsAdded() }

// parter divides one text file.
type parter struct {
	path      string
	weave     timeline.Weave
	base, now []string // lines with their endings
	strands   []strand
}

// part divides the work in a file that has several writers.
func part(path string, w timeline.Weave, writers []timeline.Author, takes func(timeline.Author) bool) parting {
	if isSame(w.Base, w.Now) {
		return parting{}
	}
	if w.Strands == nil {
		taken, others := partition(writers, takes)
		return parting{taken: taken, tangledWith: others}
	}

	p := parter{path: path, weave: w, base: lines.WithEndings(w.Base.Data), now: lines.WithEndings(w.Now.Data)}
	p.choose(takes)

	keepsShape := w.Shaper != nil && !takes(*w.Shaper)
	takesShape := w.Shaper != nil && !keepsShape
	divided := parting{
		result: p.render(keepsShape, takesShape),
		taken:  p.owners(func(s strand) bool { return s.isTaken }),
		left:   p.owners(strand.isLeft),
	}
	if takesShape && !isSame(divided.result, w.Base) {
		divided.taken = append(divided.taken, *w.Shaper)
	}
	if keepsShape && len(divided.left) == 0 && !isSame(divided.result, w.Now) {
		divided.left = append(divided.left, *w.Shaper)
	}

	if len(divided.taken) > 0 && len(divided.left) > 0 {
		divided.tangledWith = p.tangles(divided)
	}
	return divided
}

func isSame(a, b tree.File) bool {
	return a.SHA256 == b.SHA256 && tree.GitMode(a.Image) == tree.GitMode(b.Image)
}

// choose decides on each line. What a formatter made of committed lines is nobody's work, so it goes with the work
// beside it, or with the last work in the file.
func (p *parter) choose(takes func(timeline.Author) bool) {
	verdicts := map[*timeline.Author]bool{}
	p.strands = make([]strand, len(p.weave.Strands))
	for k, s := range p.weave.Strands {
		if _, isJudged := verdicts[s.Owner]; !isJudged && s.Owner != nil {
			verdicts[s.Owner] = takes(*s.Owner)
		}
		p.strands[k] = strand{s, verdicts[s.Owner]}
	}

	for _, scope := range append(timeline.Regions(p.strands), p.strands) {
		takeFormatting(scope)
	}
}

// takeFormatting takes a formatter's lines among some strands, if all the work there is taken.
func takeFormatting(strands []strand) {
	hasWork := false
	for _, s := range strands {
		if !s.IsChanged() || s.Owner.Cosmetic {
			continue
		}
		if !s.isTaken {
			return
		}
		hasWork = true
	}
	for k, s := range strands {
		strands[k].isTaken = s.isTaken || hasWork && s.IsChanged()
	}
}

// owners lists those of the strands that pass a test.
func (p *parter) owners(passes func(strand) bool) (owners []timeline.Author) {
	isListed := map[*timeline.Author]bool{}
	for _, s := range p.strands {
		if passes(s) && !isListed[s.Owner] {
			isListed[s.Owner] = true
			owners = append(owners, *s.Owner)
		}
	}
	return owners
}

// render writes out HEAD's version with the lines that are taken. Its shape is its mode and its line endings.
func (p *parter) render(keepsShape, takesShape bool) tree.File {
	var kept []strand
	for _, s := range p.strands {
		if s.isInResult() {
			kept = append(kept, s)
		}
	}

	var text []byte
	for n, s := range kept {
		isLast := n == len(kept)-1
		endsAsInHead := isLast && s.Old == len(p.base)-1 && s.New != len(p.now)-1 // another has written on below it
		line := p.text(s)
		if !s.IsAdded() && (keepsShape || endsAsInHead && !takesShape) {
			line = p.base[s.Old]
		}

		text = append(text, line...)
		if !isLast && !strings.HasSuffix(line, "\n") {
			text = append(text, p.ending()...)
		}
	}

	if p.weave.Base.Exists() && !takesShape {
		return tree.NewFile(text, p.weave.Base.Mode)
	}
	return tree.NewFile(text, p.weave.Now.Mode)
}

// text returns a line with its ending, as the worktree has it if it does.
func (p *parter) text(s strand) string {
	if s.IsRemoved() {
		return p.base[s.Old]
	}
	return p.now[s.New]
}

func (p *parter) ending() string {
	if strings.HasSuffix(p.now[0], "\r\n") {
		return "\r\n"
	}
	return "\n"
}
