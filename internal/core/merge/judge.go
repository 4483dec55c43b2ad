package merge

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// judge holds a result against what the two sides meant.
type judge struct {
	path   string
	given  [3][]byte
	shapes [3]shape // of versions that differ only in git's conflicts
	sides  []shape  // ours and theirs as they were given
}

func newJudge(path string, d draft) judge {
	j := judge{path: path, sides: []shape{shapeOf(path, d.versions.Ours), shapeOf(path, d.versions.Theirs)}}
	if !d.hasConflicts() {
		return j
	}

	j.given = [3][]byte{ours: d.versions.Ours, base: d.versions.Base, theirs: d.versions.Theirs}
	j.take([3][]byte{ours: d.version(ours), base: d.version(base), theirs: d.version(theirs)})
	if slices.ContainsFunc(j.shapes[:], func(s shape) bool { return s.isBroken }) { // a conflict cut an edit in two
		j.take(j.given)
	}
	return j
}

func (j *judge) take(texts [3][]byte) {
	for s, version := range texts {
		j.shapes[s] = shapeOf(j.path, version)
	}
}

// flaw says what is wrong with a result and with neither side, or returns "".
func (j judge) flaw(result []byte) string { return j.flawOf(shapeOf(j.path, result)) }

func (j judge) flawOf(s shape) string {
	a, b := j.sides[0], j.sides[1]
	if a.isBroken && a.isVague || b.isBroken && b.isVague {
		return ""
	}
	if s.isBroken && !a.isBroken && !b.isBroken || s.isLax && !a.isLax && !b.isLax {
		return "would not parse with both sides' changes"
	}
	for _, name := range slices.Sorted(maps.Keys(s.repeats)) {
		if a.repeats[name] == 0 && b.repeats[name] == 0 {
			return "would declare " + text.Clip(name, 80) + " twice with both sides' changes"
		}
	}
	return ""
}

// judge says how daring a settlement of the conflicts is, unless it is wrong.
func (j judge) judge(result []byte) (daring Daring, passes bool) {
	s := shapeOf(j.path, result)
	if j.flawOf(s) != "" {
		return Bold, false
	}
	if s.isVague || slices.ContainsFunc(j.shapes[:], func(s shape) bool { return s.isVague }) {
		return Bold, true
	}

	daring = Certain
	for _, key := range j.keys(s) {
		meant, isContested := j.meant(key)
		switch {
		case isContested && meant.role == free:
			return Bold, false
		case isContested, s.repeats[key] > 0 && s.entries[key] != meant:
			daring = Bold
		case s.entries[key] != meant && meant.role != ordered:
			return Bold, false
		case s.entries[key] != meant:
			daring = Bold
		}
	}
	if j.mayInterfere() {
		daring = Bold
	}
	return daring, true
}

// mayInterfere reports whether changes to different entries may still affect each other.
func (j judge) mayInterfere() bool {
	language := symbols.Language(j.path)
	hasSections := language == "ruby" || language == "c++" // a line such as "private" changes all that follows it
	if hasSections && (j.reworks(ours) || j.reworks(theirs)) {
		return true
	}
	if j.takeOneNumber() {
		return true
	}
	return j.reworks(ours) && j.reworks(theirs) || j.usesRemoved(ours, theirs) || j.usesRemoved(theirs, ours)
}

// takeOneNumber reports whether each side has a new constant of one number, as when both take the next free code.
func (j judge) takeOneNumber() bool {
	taken := j.newNumbers(ours, theirs)
	return slices.ContainsFunc(j.newNumbers(theirs, ours), func(n string) bool { return slices.Contains(taken, n) })
}

// newNumbers returns the numbers that end the constants which only one side has.
func (j judge) newNumbers(own, other side) (numbers []string) {
	for key, e := range j.shapes[own].entries {
		isShared := j.shapes[base].entries[key] != entry{} || j.shapes[other].entries[key] != entry{}
		if isShared || e.role != declared || strings.Contains(e.value, "(") {
			continue
		}

		line := e.value[strings.LastIndexByte(e.value, '\n')+1:] // below its comments
		if found := numberedConstant().FindStringSubmatch(line); found != nil {
			numbers = append(numbers, found[1])
		}
	}
	return numbers
}

var numberedConstant = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^(=]*= ?|#define \w+ )(-?\d\w*);? ?(?://.*|#.*|/\*.*)?$`)
})

// keys lists those of all versions.
func (j judge) keys(result shape) []string {
	all := maps.Clone(result.entries)
	for _, s := range j.shapes {
		maps.Copy(all, s.entries)
	}
	return slices.Collect(maps.Keys(all))
}

// meant returns an entry as the side that changed it has it. If both did, in different ways, it returns one of theirs.
func (j judge) meant(key string) (e entry, isContested bool) {
	a, was, b := j.shapes[ours].entries[key], j.shapes[base].entries[key], j.shapes[theirs].entries[key]
	switch {
	case a == was:
		return b, false
	case b == was, a == b:
		return a, false
	case a == entry{}:
		return b, true
	}
	return a, true
}

// reworks reports whether a side has changed code that was there, in a way that the other has not.
func (j judge) reworks(s side) bool {
	if formatOf(j.path) != code {
		return false
	}
	for key, was := range j.shapes[base].entries {
		now := j.shapes[s].entries[key]
		if was.role != free && now != was && j.shapes[ours].entries[key] != j.shapes[theirs].entries[key] {
			return true
		}
	}
	return false
}

// usesRemoved reports whether one side has new uses of a name that the other has taken away.
func (j judge) usesRemoved(user, remover side) bool {
	var removed []string
	for key, e := range j.shapes[base].entries {
		if _, isKept := j.shapes[remover].entries[key]; !isKept && e.name != "" {
			removed = append(removed, e.name)
		}
	}
	if len(removed) == 0 {
		return false
	}

	was, now := countTokens(j.given[base]), countTokens(j.given[user])
	return slices.ContainsFunc(removed, func(name string) bool { return now[name] > was[name] })
}

func countTokens(source []byte) map[string]int {
	counts := map[string]int{}
	for _, token := range tokenize(string(source)) {
		counts[token.key]++
	}
	return counts
}
