package check

import (
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
)

// BearsOn reports whether a check can refuse a change to some files. overlaps says whether a pattern meets those.
func BearsOn(c config.Check, overlaps func(pattern string) bool) bool {
	if c.When != "" {
		return overlaps(c.When)
	}
	if len(c.Paths) == 0 || extentOf(c) != touchedPaths {
		return true
	}
	return slices.ContainsFunc(c.Paths, overlaps)
}

// JudgesOnlyOthers reports whether a check's verdict rests on other files alone, so that no change to these can alter
// it.
func JudgesOnlyOthers(c config.Check, overlaps func(pattern string) bool) bool {
	return extentOf(c) == wholeTree && !slices.ContainsFunc(c.Paths, overlaps)
}

// extentOf returns touchedPaths, touchedFiles or wholeTree.
func extentOf(c config.Check) extent {
	kind, known := kinds[c.Kind]
	switch {
	case !known: // such as a guard
		return touchedFiles
	case kind.judges != itsScope:
		return kind.judges
	case c.Scope == config.AddedLines, c.Scope == config.ChangedFiles:
		return touchedPaths
	default:
		return wholeTree
	}
}
