package statedir

import (
	"path/filepath"
	"strings"
)

// Timeline is the folder in which all worktrees' steps are recorded.
type Timeline string

// String returns the folder's path.
func (t Timeline) String() string { return string(t) }

// Steps is the file with the steps, the owners of lines and the losses.
func (t Timeline) Steps() string { return filepath.Join(string(t), "steps.db") }

// Copies is the file with the versions of files.
func (t Timeline) Copies() string { return filepath.Join(string(t), "copies.db") }

// Calls holds a file for each tool call that is under way.
func (t Timeline) Calls() string { return filepath.Join(string(t), "calls") }

// Inherited is the file that says that the copies of format 1 have been taken over.
func (t Timeline) Inherited() string { return filepath.Join(string(t), "inherited") }

const stagingPrefix = "staging-"

// Staging is the folder in which a restore's files wait to be renamed into place.
func (t Timeline) Staging(call string) string { return filepath.Join(string(t), stagingPrefix+call) }

// IsStaging reports whether an entry of the timeline's folder is one of those.
func IsStaging(name string) bool { return strings.HasPrefix(name, stagingPrefix) }
