package share

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// Any choice of lines gives some text. These rules find the choices whose text nobody meant.

// tangles returns the owners of the work without which the taken lines make no sense.
func (p *parter) tangles(divided parting) []timeline.Author {
	if first := p.strands[0]; !p.weave.Base.Exists() && first.isLeft() { // the file itself is another's
		return []timeline.Author{*first.Owner}
	}
	if owners := p.rewriters(); len(owners) > 0 {
		return owners
	}
	if owners := p.enclosers(); len(owners) > 0 {
		return owners
	}
	if p.breaksSyntax(divided.result) {
		return divided.left
	}
	return nil
}

// rewriters finds the places where one author rewrote a part of what another wrote, and only one side is taken.
func (p *parter) rewriters() (owners []timeline.Author) {
	for _, region := range timeline.Regions(p.strands) {
		taken := map[timeline.Seq]bool{}
		left := map[timeline.Seq]*timeline.Author{}
		for _, s := range region {
			switch {
			case !lines.HasSubstance(p.text(s)):
			case s.isTaken:
				taken[s.Step] = true
			default:
				left[s.Step] = s.Owner
			}
		}

		for _, tie := range p.weave.Ties {
			for side, step := range tie {
				if other := left[tie[1-side]]; taken[step] && other != nil {
					owners = append(owners, *other)
				}
			}
		}
	}
	return owners
}

// enclosers finds taken lines inside a block that another added, as a statement in its new function. Indentation
// tells that in any language.
func (p *parter) enclosers() (owners []timeline.Author) {
	var inTree, inResult outline
	for _, s := range p.strands {
		line := p.text(s)
		if lines.IsBlank(line) {
			continue
		}

		var treeParent, resultParent *strand
		if !s.IsRemoved() {
			treeParent = inTree.add(s, lines.Indent(line))
		}
		if s.isInResult() {
			resultParent = inResult.add(s, lines.Indent(line))
		}
		if !s.IsAdded() || !s.isTaken || treeParent == nil || !treeParent.isLeft() {
			continue
		}
		if resultParent == nil || !resultParent.isLeft() { // or else the other only rewrote the block's first line
			owners = append(owners, *treeParent.Owner)
		}
	}
	return owners
}

// outline is the lines that open the blocks around a place, the outermost first.
type outline []opener

type opener struct {
	strand
	indent int
}

// add moves on by a line, and returns the one that opens its block, or nil.
func (o *outline) add(s strand, indent int) *strand {
	*o = slices.DeleteFunc(*o, func(other opener) bool { return other.indent >= indent })
	*o = append(*o, opener{s, indent})
	if len(*o) == 1 {
		return nil
	}
	return new((*o)[len(*o)-2].strand)
}

// breaksSyntax reports whether only the parted version fails to parse. If the worktree's fails too, the taken lines
// may simply be wrong, which is for the checks to say.
func (p *parter) breaksSyntax(result tree.File) bool {
	return !parses(p.path, result) && parses(p.path, p.weave.Now) &&
		(!p.weave.Base.Exists() || parses(p.path, p.weave.Base))
}

// parses is true of a file in a language that Belay does not read.
func parses(path string, f tree.File) bool {
	if !check.Parses(path, f) {
		return false
	}
	if !symbols.CanParse(symbols.Language(path)) || len(f.Data) > symbols.MaxFile {
		return true
	}
	found, err := symbols.Parse(path, f.Data)
	return err == nil && !found.Partial
}
