package share

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// Claim says whose work a share has.
type Claim struct {
	Agent timeline.Agent   // with its subagents; a person also has what no agent is known to have written
	With  []timeline.Agent // whose work goes along

	// Paths are files, folders or globs. If there are any, only they count, and their lines of unknown owner count too.
	Paths []string
	// Unknown takes the lines of unknown owner in all files, as for an agent of whose edits no hook hears.
	Unknown bool
}

// takes reports whether an owner's work in a file is claimed.
func (c Claim) takes(f timeline.File, owner timeline.Author) bool {
	isCovered := slices.ContainsFunc(c.Paths, func(pattern string) bool { return glob.Covers(pattern, f.Path) })
	if len(c.Paths) > 0 && !isCovered {
		return false
	}
	if !slices.Contains(c.Paths, f.Path) && isByProduct(f, owner) {
		return false
	}

	team := append([]timeline.Agent{c.Agent}, c.With...)
	if owner.IsAmong(team) {
		return true
	}
	if owner.MayBePerson() && slices.ContainsFunc(team, func(a timeline.Agent) bool { return a.Person }) {
		return true
	}
	mayBeOurs := owner.MayBePerson() || slices.ContainsFunc(team, owner.Concerns)
	return mayBeOurs && (isCovered || c.Unknown)
}

// isByProduct recognises a new file that nobody means to commit, though git does not ignore it: a cache, a program
// that was built, or a copy of a local file. It takes its exact name to claim one.
func isByProduct(f timeline.File, owner timeline.Author) bool {
	if f.Base.Exists() {
		return false
	}
	return f.IsSecret || !owner.Cosmetic && !f.IsWork(owner) || f.IsBuilt(owner)
}
