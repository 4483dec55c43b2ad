package share

import (
	"path"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
)

// IsSetUp recognises the files that `belay init` writes.
func IsSetUp(f timeline.File) bool {
	for _, h := range harness.All() {
		p := h.Project
		for _, name := range []string{p.Server, p.EditorServer, p.Hooks, p.SharedHooks, p.Skills} {
			if name != "" && timeline.IsUnder(f.Path, name) {
				return true
			}
		}
	}
	return manifest.IsOwn(f.Path) || harness.IsInstructionFile(path.Base(f.Path))
}

// IsNewSetUp reports whether all that is left is a file that `belay init` has made. That is nobody's work, and
// would crowd the real work out of a list.
func (f Left) IsNewSetUp() bool {
	return !f.Base.Exists() && IsSetUp(f.File) && !slices.ContainsFunc(f.Owners, timeline.Author.IsAgents)
}
