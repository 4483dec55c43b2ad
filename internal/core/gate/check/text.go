package check

import (
	"bytes"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
)

// The checks in this file read files as text. A finding names a line and never quotes it.

func regexPresent(ctx context.Context, e *evaluation) error {
	pattern, err := e.check.Regexp()
	if err != nil {
		return err
	}
	if e.check.Scope == "" || e.check.Scope == config.WholeTree {
		if err := e.requireNamedFiles(ctx); err != nil {
			return err
		}
	}

	matched := map[string]bool{}
	err = e.eachText(ctx, func(path string, _ int, text []byte) {
		matched[path] = matched[path] || pattern.Match(text)
	})

	// The files that could be read are judged even if others could not.
	for _, path := range slices.Sorted(maps.Keys(matched)) {
		if !matched[path] {
			e.report(path, "must match %s", e.check.Pattern)
		}
	}
	return err
}

func regexAbsent(ctx context.Context, e *evaluation) error {
	pattern, err := e.check.Regexp()
	if err != nil {
		return err
	}

	return e.eachText(ctx, func(path string, firstLine int, text []byte) {
		for _, line := range matchingLines(pattern, text) {
			e.reportLine(path, firstLine+line, "must not match %s", e.check.Pattern)
		}
	})
}

// matchingLines returns the lines in which the first matches start, counted from 0.
func matchingLines(pattern *regexp.Regexp, text []byte) []int {
	var lines []int
	line, counted := 0, 0
	for _, match := range pattern.FindAllIndex(text, 10*maxFindings) {
		start := match[0]
		if start == len(text) { // no line follows the last line break
			break
		}

		line += bytes.Count(text[counted:start], []byte("\n"))
		counted = start
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

// reference wants each new file to be named in one of the expected files, which are its indexes.
func reference(ctx context.Context, e *evaluation) error {
	unnamed := slices.DeleteFunc(e.written(e.check.When), func(s tree.Step) bool { return s.Before.Exists() })
	if len(unnamed) == 0 {
		return nil
	}

	indexes, err := e.snapshot.matching(ctx, nil, e.check.Expect)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		file, err := e.snapshot.read(ctx, index)
		if err != nil {
			return err
		}

		content := plainText(file)
		unnamed = slices.DeleteFunc(unnamed, func(s tree.Step) bool {
			if s.Path == index {
				return len(indexes) == 1 // the only index need not name itself
			}
			return mentions(content, nameOf(s.Path, e.check.By))
		})
	}

	for _, s := range unnamed {
		e.report(s.Path, "is new, so %s must name it (as %s)", e.check.Expect, nameOf(s.Path, e.check.By))
	}
	return nil
}

func nameOf(file string, by config.Naming) string {
	switch by {
	case "path":
		return file
	case "stem":
		return strings.TrimSuffix(path.Base(file), path.Ext(file))
	default:
		return path.Base(file)
	}
}

// mentions finds a name that is not just a part of a longer one.
func mentions(text []byte, name string) bool {
	from := 0
	for from < len(text) {
		i := bytes.Index(text[from:], []byte(name))
		if i < 0 {
			return false
		}

		start := from + i
		before, _ := utf8.DecodeLastRune(text[:start])
		after, _ := utf8.DecodeRune(text[start+len(name):])
		if !isNamePart(before) && !isNamePart(after) {
			return true
		}
		from = start + 1
	}
	return false
}

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}
