// Package glob matches and intersects path patterns. A glob matches files only; a plain path also covers what is
// under it.
package glob

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

const (
	special   = `*?[{\`         // the characters that make a path a glob
	escapable = special + "]}," // those that may follow a backslash

	maxAlternatives = 64
	maxGlob         = 512 // bytes
)

// Clean checks a pattern and returns its usual spelling.
func Clean(pattern string) (string, error) {
	pattern, err := fsx.Relative(pattern)
	if err != nil {
		return "", err
	}

	switch {
	case IsPlain(pattern):
		return pattern, nil
	case len(pattern) > maxGlob:
		return "", fmt.Errorf("is a glob longer than the limit of %d bytes", maxGlob)
	case hasWindowsSeparator(pattern):
		return "", errors.New("holds a backslash; use forward slashes")
	case !doublestar.ValidatePattern(pattern):
		return "", errors.New("is not a valid glob: a [ or { is not closed")
	case len(expand(pattern)) > maxAlternatives:
		return "", fmt.Errorf("has more than %d {alternatives}", maxAlternatives)
	}
	return pattern, nil
}

// hasWindowsSeparator finds a backslash that escapes nothing.
func hasWindowsSeparator(pattern string) bool {
	for {
		_, after, found := strings.Cut(pattern, `\`)
		if !found {
			return false
		}
		if after == "" || !strings.Contains(escapable, after[:1]) {
			return true
		}
		pattern = after[1:]
	}
}

// IsPlain reports whether pattern is a path without wildcards.
func IsPlain(pattern string) bool { return !strings.ContainsAny(pattern, special) }

// Stem returns the longest plain path that holds all that pattern covers.
func Stem(pattern string) string {
	wildcard := strings.IndexAny(pattern, special)
	if wildcard < 0 {
		return pattern
	}

	slash := strings.LastIndexByte(pattern[:wildcard], '/')
	if slash < 0 {
		return "."
	}
	return pattern[:slash]
}

// Covers reports whether pattern covers the file. A pattern with brackets also covers its own spelling, since
// app/[id]/page.tsx is a common file name.
func Covers(pattern, file string) bool {
	if coversLiterally(pattern, file) {
		return true
	}
	if IsPlain(pattern) {
		return false
	}

	for _, glob := range expand(pattern) {
		if doublestar.MatchUnvalidated(filesOnly(glob), file) {
			return true
		}
	}
	return false
}

// coversLiterally reports whether a pattern, read as a plain path, covers another.
func coversLiterally(pattern, path string) bool {
	return mayBeLiteral(pattern) && contains(pattern, path)
}

// mayBeLiteral reports whether a pattern may be meant as a path. Names of files often hold brackets and braces, but
// hardly a * or a ?.
func mayBeLiteral(pattern string) bool { return !strings.ContainsAny(pattern, "*?") }

// contains reports whether path is dir, or is under it.
func contains(dir, path string) bool {
	return dir == "." || path == dir || strings.HasPrefix(path, dir+"/")
}

// filesOnly keeps "src/**" from matching a file named src.
func filesOnly(glob string) string {
	if glob == "**" || strings.HasSuffix(glob, "/**") {
		return glob + "/*"
	}
	return glob
}

// expand spells out {a,b}. It stops early once there are too many.
func expand(pattern string) []string {
	before, choices, after := cutAlternatives(pattern)
	if len(choices) == 0 {
		return []string{pattern}
	}

	var globs []string
	for _, choice := range choices {
		if len(globs) > maxAlternatives {
			break
		}
		globs = append(globs, expand(before+choice+after)...)
	}
	return globs
}

// cutAlternatives cuts a pattern around its first {a,b}. Without one, there are no choices.
func cutAlternatives(pattern string) (before string, choices []string, after string) {
	var depth, choiceStart int
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '[': // braces and commas mean nothing in a class
			if length := strings.IndexByte(pattern[i:], ']'); length > 0 {
				i += length
			}
		case '{':
			depth++
			if depth == 1 {
				before = pattern[:i]
				choiceStart = i + 1
			}
		case ',':
			if depth == 1 {
				choices = append(choices, pattern[choiceStart:i])
				choiceStart = i + 1
			}
		case '}':
			if depth == 1 {
				return before, append(choices, pattern[choiceStart:i]), pattern[i+1:]
			}
			if depth > 1 {
				depth--
			}
		}
	}
	return "", nil, ""
}
