package manifest

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// Audit is how far a branch's own manifests account for its files.
type Audit struct {
	Manifests []Statement // that the branch adds
	Steps     []tree.Step // on all other files
	Exempt    int         // how many of those need no manifest, and have none
	Gaps      []Gap
}

// Gap is a step that nothing explains.
type Gap struct {
	tree.Step
	Why string
}

// IsOwn reports whether a path is among Belay's own files, which the gate never writes for a caller.
func IsOwn(file string) bool { return strings.HasPrefix(file, path.Dir(config.Path)+"/") }

// IsNew reports whether a step adds a manifest.
func IsNew(s tree.Step) bool {
	return path.Dir(s.Path) == Dir && path.Ext(s.Path) == ".json" && !s.Before.Exists()
}

// Account audits the steps from a branch's fork to its tip. Only the manifests that the branch adds count: an older one
// was spent on an older change.
func Account(steps []tree.Step, exempt []string) Audit {
	audit := readManifests(steps)
	stated := statedChanges(audit.Manifests)

	for _, s := range steps {
		if IsNew(s) {
			continue
		}
		audit.Steps = append(audit.Steps, s)

		chain := Follow(s.Before, stated[s.Path])
		if chain.Reaches(s.After) || AddUp(s, stated[s.Path]) {
			continue
		}
		if slices.ContainsFunc(exempt, func(pattern string) bool { return glob.Covers(pattern, s.Path) }) {
			audit.Exempt++
			continue
		}
		audit.Gaps = append(audit.Gaps, Gap{Step: s, Why: whyUnexplained(s.Path, stated[s.Path], chain)})
	}
	return audit
}

// readManifests begins an audit with the manifests that some steps add. One that is not valid is a gap.
func readManifests(steps []tree.Step) Audit {
	var audit Audit
	for _, s := range steps {
		if !IsNew(s) {
			continue
		}

		statement, err := Parse(s.After.Data)
		if err != nil {
			audit.Gaps = append(audit.Gaps, Gap{Step: s, Why: fmt.Sprintf("is not a valid manifest: %v", err)})
			continue
		}
		audit.Manifests = append(audit.Manifests, statement)
	}
	return audit
}

// statedChanges returns what manifests say was done to each path, latest first. For Belay's own files, only a
// person's word counts.
func statedChanges(manifests []Statement) map[string][]record.File {
	stated := map[string][]record.File{}
	latestFirst := func(a, b Statement) int { return b.Predicate.Time.Compare(a.Predicate.Time) }
	for _, m := range slices.SortedStableFunc(slices.Values(manifests), latestFirst) {
		for _, f := range m.Predicate.Files {
			if m.Predicate.Agent.Person || !IsOwn(f.Path) {
				stated[f.Path] = append(stated[f.Path], f)
			}
		}
	}
	return stated
}

func whyUnexplained(file string, stated []record.File, chain Chain) string {
	switch {
	case IsOwn(file):
		return "is one of Belay's own files, and no person has recorded its change"
	case len(stated) == 0:
		return "is changed, and no manifest names it"
	case !slices.ContainsFunc(stated, chain.Takes):
		return "has manifests, but none starts from its version at the base"
	default:
		return "has been changed further than its manifests lead"
	}
}

// Parts returns the paths of each manifest.
func (a Audit) Parts() [][]string {
	parts := make([][]string, len(a.Manifests))
	for i, m := range a.Manifests {
		for _, f := range m.Predicate.Files {
			parts[i] = append(parts[i], f.Path)
		}
	}
	return parts
}
