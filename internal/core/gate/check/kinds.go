package check

import (
	"context"

	"github.com/belay-dev/belay/internal/platform/config"
)

// kinds holds every kind of check but the guard. To add one:
//
//  1. Name it, and the fields that it takes, in internal/platform/config/checkkind.go.
//  2. Add a row here, and write the row's function.
//  3. In kinds_test.go, add a case that passes and one that is refused.
//  4. Add it to the table in docs/checks.md, and run `make generate`.
//
// After the first step, TestEveryKindIsComplete says which of the others are left.
var kinds = map[config.CheckKind]kind{
	// paths.go
	config.PathAllow:  {run: pathAllow, perFile: byEdit, judges: touchedFiles},
	config.PathDeny:   {run: pathDeny, perFile: byEdit, judges: touchedPaths},
	config.FileExists: {run: fileExists, perFile: needsWholeChange, judges: wholeTree},
	config.FileAbsent: {run: fileAbsent, perFile: byResult, judges: wholeTree},
	config.GlobCount:  {run: globCount, perFile: needsWholeChange, judges: wholeTree},
	config.Companion:  {run: companion, perFile: needsWholeChange, judges: touchedPaths},
	config.NoDeletes:  {run: noDeletes, perFile: byEdit, judges: touchedPaths},
	config.Limit:      {run: limit, perFile: byResult, judges: touchedPaths},

	// secrets.go
	config.NoSecrets:  {run: noSecrets, perFile: byEdit, judges: touchedPaths},
	config.NoEnvFiles: {run: noEnvFiles, perFile: byEdit, judges: touchedPaths},

	// text.go
	config.RegexPresent: {run: regexPresent, perFile: byResult, judges: itsScope},
	config.RegexAbsent:  {run: regexAbsent, perFile: byScope, judges: itsScope},
	config.Reference:    {run: reference, perFile: needsWholeChange, judges: touchedPaths},

	// syntax.go
	config.Parses: {run: parses, perFile: byResult, judges: touchedPaths},

	// jsonpath.go
	config.JSONPathEquals: {run: jsonPathEquals, perFile: byResult, judges: wholeTree},

	// dependencies.go
	config.DependencyDeny: {run: dependencyDeny, perFile: byAddition, judges: touchedPaths},

	// vulnerable.go
	config.NoVulnerable: {run: noVulnerable, perFile: needsWholeChange, judges: touchedPaths},
}

// kind is how checks of one kind are evaluated.
type kind struct {
	// run reports what is wrong with the change through the evaluation. An error says that it cannot tell, which blocks
	// the change too.
	run     func(context.Context, *evaluation) error
	perFile perFileRule
	judges  extent
}

// perFileRule says how a kind judges the edit of one file, as a hook asks before the edit is made. See PerFile.
type perFileRule int

const (
	// needsWholeChange leaves the edit alone: a later edit of another file may put it right, or the check needs more
	// than the file.
	needsWholeChange perFileRule = iota + 1
	// byEdit judges what is done to the file, so every finding counts.
	byEdit
	// byResult judges what the file is afterwards. Its findings count only if there are more than before, so that a
	// file which is at fault already stays open to repair.
	byResult
	// byAddition is byResult for a kind that passes over what the file had before, which therefore excuses nothing new.
	byAddition
	// byScope is byEdit if the check's scope is the added lines, and otherwise byResult.
	byScope
)

// extent says which files a kind judges, and so which work it bears on. See BearsOn.
type extent int

const (
	touchedPaths extent = iota + 1 // those among the check's paths that a change touches
	touchedFiles                   // all that a change touches, whatever the check's paths
	wholeTree                      // those among the check's paths, whether a change touches them or not
	itsScope                       // wholeTree, unless the check has a narrower scope
)
