package glob

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Overlapper returns a function that reports whether some file, present or
// future, could be covered by both of two clean patterns. The tree tells
// whether a plain path is a file or a folder.
func Overlapper(tree fs.FS) func(a, b string) bool {
	compiled := map[string][][]segment{}
	shapes := func(pattern string) [][]segment {
		if compiled[pattern] == nil {
			compiled[pattern] = compile(pattern, tree)
		}
		return compiled[pattern]
	}
	return func(a, b string) bool {
		switch stemA, stemB := Stem(a), Stem(b); {
		case a == b, spells(a, b), spells(b, a):
			return true
		case !under(stemA, stemB) && !under(stemB, stemA):
			return false
		default:
			return anyMeet(shapes(a), shapes(b))
		}
	}
}

// A step matches one unit of a sequence, or any run of units.
type step[T any] struct {
	run bool
	one T
}

type (
	segment = step[[]char] // a folder or file name, or **
	char    = step[class]  // a character, or *
)

// class is a set of characters.
type class struct {
	ranges  [][2]rune
	negated bool
}

// compile returns the shapes of the files that a pattern covers. A plain path
// that does not exist yet may become a file or, without an extension, a folder.
func compile(pattern string, tree fs.FS) (shapes [][]segment) {
	info, err := fs.Stat(tree, pattern)
	if err == nil || !strings.ContainsAny(pattern, "*?") {
		literal := literalShape(pattern)
		isDir := err == nil && info.IsDir()
		if !isDir {
			shapes = append(shapes, literal)
		}
		if isDir || err != nil && path.Ext(strings.TrimPrefix(path.Base(pattern), ".")) == "" {
			shapes = append(shapes, slices.Concat(literal, parse("**")))
		}
	}
	if !IsPlain(pattern) {
		for _, glob := range expand(pattern) {
			shapes = append(shapes, parse(glob))
		}
	}
	return shapes
}

func anyMeet(these, those [][]segment) bool {
	namesMeet := func(a, b []char) bool { return meet(a, b, class.meets) }
	for _, a := range these {
		for _, b := range those {
			if meet(a, b, namesMeet) {
				return true
			}
		}
	}
	return false
}

// meet reports whether some sequence matches both a and b, by walking the
// product of the two automata.
func meet[T any](a, b []step[T], unitsMeet func(T, T) bool) bool {
	width := len(b) + 1
	tried := make([]bool, (len(a)+1)*width)
	var from func(i, j int) bool
	from = func(i, j int) bool {
		if i > len(a) || j > len(b) || tried[i*width+j] {
			return false
		}
		tried[i*width+j] = true
		switch {
		case i < len(a) && a[i].run, j < len(b) && b[j].run:
			// A run either ends here or takes the other side's next step.
			return from(i+1, j) || from(i, j+1)
		case i < len(a) && j < len(b):
			return unitsMeet(a[i].one, b[j].one) && from(i+1, j+1)
		default:
			return i == len(a) && j == len(b)
		}
	}
	return from(0, 0)
}

func (c class) has(r rune) bool {
	return c.negated != slices.ContainsFunc(c.ranges, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
}

// meets tries the edges of every range: if two classes share a character,
// they share one at an edge.
func (c class) meets(d class) bool {
	for _, span := range slices.Concat(c.ranges, d.ranges, [][2]rune{{'a', unicode.MaxRune - 1}}) {
		for _, r := range [...]rune{span[0] - 1, span[0], span[1], span[1] + 1} {
			if c.has(r) && d.has(r) {
				return true
			}
		}
	}
	return false
}

func only(r rune) char { return char{one: class{ranges: [][2]rune{{r, r}}}} }

func literalShape(p string) (shape []segment) {
	for name := range strings.SplitSeq(p, "/") {
		var chars []char
		for _, r := range name {
			chars = append(chars, only(r))
		}
		shape = append(shape, segment{one: chars})
	}
	return shape
}

func parse(glob string) (shape []segment) {
	for name := range strings.SplitSeq(filesOnly(glob), "/") {
		shape = append(shape, segment{run: name == "**", one: parseName([]rune(name))})
	}
	return shape
}

func parseName(name []rune) (chars []char) {
	for i := 0; i < len(name); i++ {
		switch r := name[i]; {
		case r == '*':
			chars = append(chars, char{run: true})
		case r == '?':
			chars = append(chars, char{one: class{negated: true}})
		case r == '[':
			c, length := parseClass(name[i+1:])
			chars, i = append(chars, char{one: c}), i+length
		case r == '\\' && i+1 < len(name):
			i++
			chars = append(chars, only(name[i]))
		default:
			chars = append(chars, only(r))
		}
	}
	return chars
}

// parseClass reads what follows a [, up to and with the ].
func parseClass(s []rune) (c class, length int) {
	i := 0
	if len(s) > 0 && (s[0] == '!' || s[0] == '^') {
		c.negated, i = true, 1
	}
	next := func() rune {
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		i++
		return s[i-1]
	}
	for i < len(s) && s[i] != ']' {
		low := next()
		high := low
		if i+1 < len(s) && s[i] == '-' && s[i+1] != ']' {
			i++
			high = next()
		}
		c.ranges = append(c.ranges, [2]rune{low, max(low, high)})
	}
	return c, i + 1
}
