package timeline

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// addition is the lines that a commit adds to a file, while their writers are being found.
type addition struct {
	before, after []string
	from          []int            // for each line of after, its place in before
	isOld         map[imprint]bool // the texts of before
	isNovel       map[imprint]bool // those of substance that only after has
	lines         []AddedLine
	prints        []imprint // of lines
}

func newAddition(before, after []string) *addition {
	a := &addition{
		before: before, after: after, from: lines.Align(before, after),
		isOld: map[imprint]bool{}, isNovel: map[imprint]bool{},
	}
	for i := range before {
		a.isOld[imprintOf(before, i).anywhere()] = true
	}

	for j, i := range a.from {
		if i != lines.None {
			continue
		}
		p := imprintOf(after, j)
		a.lines = append(a.lines, AddedLine{Number: j + 1})
		a.prints = append(a.prints, p)
		if p.hasSubstance() && !a.isOld[p.anywhere()] {
			a.isNovel[p.anywhere()] = true
		}
	}
	return a
}

// carries reports whether most of what a credit has to say is new in the file. A few common lines prove nothing.
func (a *addition) carries(c credit) bool {
	novel, absent := 0, 0
	for _, p := range c.Prints {
		switch {
		case a.isNovel[p.anywhere()]:
			novel++
		case p.hasSubstance() && !a.isOld[p.anywhere()]:
			absent++
		}
	}
	return novel > 0 && novel >= absent
}

// attribute finds the lines' writers in a file's credits, which are in the order of their making.
// It reports whether any credit was made for this very commit.
func (a *addition) attribute(all []credit, commit Made) (isRecorded bool) {
	var own, carried, rest []credit
	for _, c := range all {
		isOwn := c.Commit == commit.ID || c.Commit != "" && c.Commit == commit.origin
		switch {
		case c.IsRework:
		case isOwn:
			own = append(own, c)
		case c.began().After(commit.knownBy()):
		case a.carries(c):
			carried = append(carried, c)
		case commit.isLocal():
			rest = append(rest, c)
		}
	}
	slices.Reverse(own)
	slices.Reverse(rest)

	isOpen := func(line AddedLine) bool { return line.Owner == nil }
	a.assign(own, isOpen)
	a.extend(own)

	// To a look, whoever squashes a branch or settles a conflict with git seems to write its lines.
	// They are their first writer's, unless an edit tool wrote them again.
	a.assign(carried, func(line AddedLine) bool { return isOpen(line) || !line.Owner.Tool })
	a.assign(rest, isOpen)
	a.fillSlight()
	a.findReworked(all)

	if !commit.isLocal() && len(own) == 0 {
		a.doubt()
	}
	return len(own) > 0
}

// assign gives some credits' owners to the lines that are open to them: first where the line above agrees too.
func (a *addition) assign(from []credit, isOpen func(AddedLine) bool) {
	var (
		prints []imprint
		marks  []mark
	)
	for _, c := range from {
		prints = append(prints, c.Prints...)
		marks = append(marks, c.Owners.marks(len(c.Prints))...)
	}

	isUsed, isDone := make([]bool, len(prints)), make([]bool, len(a.lines))
	for pass, key := range []func(imprint) imprint{imprint.inPlace, imprint.anywhere} {
		waiting := map[imprint][]int{}
		for i, p := range prints {
			if !isUsed[i] {
				waiting[key(p)] = append(waiting[key(p)], i)
			}
		}

		for j, p := range a.prints {
			same := waiting[key(p)]
			isWeak := pass > 0 && !p.hasSubstance() // any blank line is like any other
			if len(same) == 0 || isDone[j] || isWeak || !isOpen(a.lines[j]) {
				continue
			}
			waiting[key(p)] = same[1:]
			isUsed[same[0]], isDone[j] = true, true
			a.lines[j].Owner, a.lines[j].Step = marks[same[0]].author, marks[same[0]].step
		}
	}
}

// extend gives the lines that a credit had no room for to its writer, if it has just one.
func (a *addition) extend(own []credit) {
	if len(own) != 1 || !own[0].IsCut || len(own[0].Owners.Authors) != 1 {
		return
	}
	owners := own[0].Owners
	for j := range a.lines {
		if a.lines[j].Owner == nil {
			a.lines[j].Owner, a.lines[j].Step = &owners.Authors[0], owners.Runs[len(owners.Runs)-1].Step
		}
	}
}

// fillSlight lets blank lines and lone brackets go with the added line above them, or else below.
func (a *addition) fillSlight() {
	follow := func(j, neighbour int) {
		line, other := &a.lines[j], a.lines[neighbour]
		if line.Owner == nil && !a.prints[j].hasSubstance() && line.Number-other.Number == j-neighbour {
			line.Owner, line.Step = other.Owner, other.Step
		}
	}
	for j := 1; j < len(a.lines); j++ {
		follow(j, j-1)
	}
	for j := len(a.lines) - 2; j >= 0; j-- {
		follow(j, j+1)
	}
}

// findReworked marks the lines of a person's that are mostly an agent's line which they replace.
func (a *addition) findReworked(all []credit) {
	if !slices.ContainsFunc(a.lines, AddedLine.isPersons) {
		return
	}
	isAgents, isRework := map[imprint]bool{}, map[imprint]bool{}
	for _, c := range all {
		for i, m := range c.Owners.marks(len(c.Prints)) {
			if text := c.Prints[i].anywhere(); c.IsRework {
				isRework[text] = true
			} else if m.author.IsAgents() {
				isAgents[text] = true
			}
		}
	}

	wasAgents := func(i int) bool { return isAgents[imprintOf(a.before, i).anywhere()] }
	ofCommitted := lines.Reworked(a.before, a.after, a.from, wasAgents)
	for j, line := range a.lines {
		_, isOfCommitted := slices.BinarySearch(ofCommitted, line.Number-1)
		a.lines[j].IsReworked = line.isPersons() && (isOfCommitted || isRework[a.prints[j].anywhere()])
	}
}

// doubt serves a commit from elsewhere, such as a squash on a server. Only their text says that the lines are the same.
func (a *addition) doubt() {
	doubted := map[*Author]*Author{}
	for j, line := range a.lines {
		if line.Owner == nil || line.Owner.Certainty != Sure {
			continue
		}
		if doubted[line.Owner] == nil {
			doubted[line.Owner] = new(*line.Owner)
			doubted[line.Owner].Certainty = Likely
		}
		a.lines[j].Owner = doubted[line.Owner]
	}
}
