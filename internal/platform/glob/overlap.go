package glob

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Overlapper returns a function that reports whether some file, present or future, could be covered by both of two
// clean patterns. The tree tells whether a plain path is a file or a folder.
func Overlapper(tree fs.FS) func(a, b string) bool {
	known := map[string][]shape{}
	shapes := func(pattern string) []shape {
		if known[pattern] == nil {
			known[pattern] = shapesOf(pattern, tree)
		}
		return known[pattern]
	}

	return func(a, b string) bool {
		if a == b || coversLiterally(a, b) || coversLiterally(b, a) {
			return true
		}

		stemA := Stem(a)
		stemB := Stem(b)
		if !contains(stemA, stemB) && !contains(stemB, stemA) {
			return false
		}
		return anyIntersect(shapes(a), shapes(b))
	}
}

// shapesOf returns the shapes of the files that a pattern covers.
func shapesOf(pattern string, tree fs.FS) []shape {
	shapes := literalShapes(pattern, tree)
	if IsPlain(pattern) {
		return shapes
	}

	for _, glob := range expand(pattern) {
		shapes = append(shapes, parseGlob(glob))
	}
	return shapes
}

// literalShapes returns what a pattern covers if it is read as a path. One that does not exist yet may become a file
// or, without an extension, a folder.
func literalShapes(pattern string, tree fs.FS) []shape {
	info, err := fs.Stat(tree, pattern)
	exists := err == nil
	if !exists && !mayBeLiteral(pattern) {
		return nil
	}

	file := parsePath(pattern)
	switch {
	case exists && info.IsDir():
		return []shape{allUnder(file)}
	case exists, hasExtension(pattern):
		return []shape{file}
	default:
		return []shape{file, allUnder(file)}
	}
}

func allUnder(folder shape) shape { return slices.Concat(folder, parseGlob("**")) }

// hasExtension does not take the dot of .github for the start of one.
func hasExtension(name string) bool {
	return path.Ext(strings.TrimPrefix(path.Base(name), ".")) != ""
}

func anyIntersect(these, those []shape) bool {
	for _, a := range these {
		for _, b := range those {
			if intersect(a, b, namesIntersect) {
				return true
			}
		}
	}
	return false
}

func namesIntersect(a, b []char) bool { return intersect(a, b, class.intersects) }

// intersect reports whether some sequence matches both a and b, by walking the product of the two automata.
func intersect[T any](a, b []step[T], unitsIntersect func(T, T) bool) bool {
	width := len(b) + 1
	tried := make([]bool, (len(a)+1)*width)

	// from reports whether a[i:] and b[j:] intersect.
	var from func(i, j int) bool
	from = func(i, j int) bool {
		if i > len(a) || j > len(b) || tried[i*width+j] {
			return false
		}
		tried[i*width+j] = true

		inA := i < len(a)
		inB := j < len(b)
		switch {
		case inA && a[i].isRun, inB && b[j].isRun:
			// A run either ends here or takes the other side's next step.
			return from(i+1, j) || from(i, j+1)
		case inA && inB:
			return unitsIntersect(a[i].unit, b[j].unit) && from(i+1, j+1)
		default:
			return !inA && !inB
		}
	}
	return from(0, 0)
}
