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
	config.PathAllow:  {run: pathAllow, perFile: byEdit},
	config.PathDeny:   {run: pathDeny, perFile: byEdit},
	config.FileExists: {run: fileExists, perFile: needsWholeChange},
	config.FileAbsent: {run: fileAbsent, perFile: byResult},
	config.GlobCount:  {run: globCount, perFile: needsWholeChange},
	config.Companion:  {run: companion, perFile: needsWholeChange},
	config.NoDeletes:  {run: noDeletes, perFile: byEdit},
	config.Limit:      {run: limit, perFile: byResult},

	// secrets.go
	config.NoSecrets:  {run: noSecrets, perFile: byEdit},
	config.NoEnvFiles: {run: noEnvFiles, perFile: byEdit},

	// text.go
	config.RegexPresent: {run: regexPresent, perFile: byResult},
	config.RegexAbsent:  {run: regexAbsent, perFile: byScope},
	config.Reference:    {run: reference, perFile: needsWholeChange},

	// syntax.go
	config.Parses: {run: parses, perFile: byResult},

	// jsonpath.go
	config.JSONPathEquals: {run: jsonPathEquals, perFile: byResult},

	// dependencies.go
	config.DependencyDeny: {run: dependencyDeny, perFile: byResult},
	config.NoVulnerable:   {run: noVulnerable, perFile: needsWholeChange},
}

// kind is how checks of one kind are evaluated.
type kind struct {
	// run reports what is wrong with the change through the evaluation. An error says that it cannot tell, which blocks
	// the change too.
	run     func(context.Context, *evaluation) error
	perFile perFileRule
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
	// byScope is byEdit if the check's scope is the added lines, and otherwise byResult.
	byScope
)
