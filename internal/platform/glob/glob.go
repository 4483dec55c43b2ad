// Package glob matches and intersects path patterns. A glob matches files
// only; a plain path also covers what is under it.
package glob

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

const (
	special         = `*?[{\`
	maxAlternatives = 64
	maxGlob         = 512
)

// Clean checks a pattern and returns its usual spelling.
func Clean(pattern string) (string, error) {
	pattern, err := fsx.Relative(pattern)
	switch {
	case err != nil:
		return "", err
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
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' {
			if i++; i == len(pattern) || !strings.ContainsAny(pattern[i:i+1], special+"]},") {
				return true
			}
		}
	}
	return false
}

// IsPlain reports whether pattern is a path without wildcards.
func IsPlain(pattern string) bool { return !strings.ContainsAny(pattern, special) }

// Stem returns the longest plain path that holds all that pattern covers.
func Stem(pattern string) string {
	i := strings.IndexAny(pattern, special)
	if i < 0 {
		return pattern
	}
	if i = strings.LastIndexByte(pattern[:i], '/'); i < 0 {
		return "."
	}
	return pattern[:i]
}

// Covers reports whether pattern covers the file. A pattern with brackets also
// covers its own spelling, since app/[id]/page.tsx is a common file name.
func Covers(pattern, file string) bool {
	if spells(pattern, file) {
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

// spells reports whether a pattern, read as a plain path, covers another.
func spells(pattern, path string) bool {
	return !strings.ContainsAny(pattern, "*?") && under(pattern, path)
}

func under(dir, path string) bool {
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
	open, depth, start := 0, 0, 0
	var choices []string
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(strings.IndexByte(pattern[i:], ']'), 0)
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, pattern[start:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			var all []string
			for _, choice := range append(choices, pattern[start:i]) {
				if len(all) <= maxAlternatives {
					all = append(all, expand(pattern[:open]+choice+pattern[i+1:])...)
				}
			}
			return all
		}
	}
	return []string{pattern}
}
