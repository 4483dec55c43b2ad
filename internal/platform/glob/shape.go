package glob

import (
	"slices"
	"strings"
	"unicode"
)

// A step matches one unit of a sequence, or any run of units.
type step[T any] struct {
	isRun bool
	unit  T
}

type (
	shape   = []segment    // a parsed glob without alternatives
	segment = step[[]char] // a folder or file name, or **
	char    = step[class]  // a character, or *
)

// class is a set of characters.
type class struct {
	spans   []span
	negated bool
}

// span is the characters from low to high, with both.
type span struct{ low, high rune }

func (c class) has(r rune) bool {
	isListed := slices.ContainsFunc(c.spans, func(s span) bool { return s.low <= r && r <= s.high })
	return isListed != c.negated
}

// intersects tries the edges of every span: if two classes share a character, they share one at an edge.
func (c class) intersects(other class) bool {
	spare := []span{{low: 'a', high: unicode.MaxRune - 1}} // the class of ? has no edges of its own
	for _, s := range slices.Concat(c.spans, other.spans, spare) {
		for _, r := range [...]rune{s.low - 1, s.low, s.high, s.high + 1} {
			if c.has(r) && other.has(r) {
				return true
			}
		}
	}
	return false
}

func exactly(r rune) char {
	return char{unit: class{spans: []span{{low: r, high: r}}}}
}

// parsePath returns the shape that matches only the path itself.
func parsePath(path string) shape {
	var segments shape
	for name := range strings.SplitSeq(path, "/") {
		var chars []char
		for _, r := range name {
			chars = append(chars, exactly(r))
		}
		segments = append(segments, segment{unit: chars})
	}
	return segments
}

func parseGlob(glob string) shape {
	var segments shape
	for name := range strings.SplitSeq(filesOnly(glob), "/") {
		segments = append(segments, segment{isRun: name == "**", unit: parseName([]rune(name))})
	}
	return segments
}

func parseName(rest []rune) []char {
	var chars []char
	for len(rest) > 0 {
		var next char
		next, rest = cutChar(rest)
		chars = append(chars, next)
	}
	return chars
}

// cutChar reads the wildcard, class or character with which s begins.
func cutChar(s []rune) (char, []rune) {
	switch s[0] {
	case '*':
		return char{isRun: true}, s[1:]
	case '?':
		return char{unit: class{negated: true}}, s[1:]
	case '[':
		set, rest := cutClass(s[1:])
		return char{unit: set}, rest
	default:
		r, rest := cutRune(s)
		return exactly(r), rest
	}
}

// cutClass reads what follows a [, up to and with the ].
func cutClass(rest []rune) (class, []rune) {
	var set class
	if len(rest) > 0 && (rest[0] == '!' || rest[0] == '^') {
		set.negated = true
		rest = rest[1:]
	}

	for len(rest) > 0 {
		if rest[0] == ']' {
			return set, rest[1:]
		}

		var low rune
		low, rest = cutRune(rest)
		high := low
		isRange := len(rest) > 1 && rest[0] == '-' && rest[1] != ']'
		if isRange {
			high, rest = cutRune(rest[1:])
		}
		set.spans = append(set.spans, span{low: low, high: max(low, high)})
	}
	return set, nil
}

// cutRune reads one character, which a backslash may escape.
func cutRune(s []rune) (rune, []rune) {
	if s[0] == '\\' && len(s) > 1 {
		return s[1], s[2:]
	}
	return s[0], s[1:]
}
