package manifest

import (
	"bytes"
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
	Manifests []Statement
	Steps     []tree.Step // on all other files
	Exempt    int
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

// Account audits the steps from a branch's fork to its tip. Only the manifests
// that the branch adds count: an older one was spent on an older change.
func Account(steps []tree.Step, exempt []string) (a Audit) {
	for _, s := range steps {
		if !IsNew(s) {
			a.Steps = append(a.Steps, s)
		} else if statement, err := Parse(s.After.Data); err != nil {
			a.Gaps = append(a.Gaps, Gap{s, fmt.Sprintf("is not a valid manifest: %v", err)})
		} else {
			a.Manifests = append(a.Manifests, statement)
		}
	}
	edges := map[string][]record.File{}
	for _, m := range a.Manifests {
		for _, f := range m.Predicate.Files {
			if m.Predicate.Agent.Person || !IsOwn(f.Path) {
				edges[f.Path] = append(edges[f.Path], f)
			}
		}
	}
	for _, s := range a.Steps {
		switch chain := Follow(s.Before, edges[s.Path]); {
		case chain.Reaches(s.After):
		case slices.ContainsFunc(exempt, func(pattern string) bool { return glob.Covers(pattern, s.Path) }):
			a.Exempt++
		case IsOwn(s.Path):
			a.Gaps = append(a.Gaps, Gap{s, "is one of Belay's own files, and no person has sealed its change"})
		case len(edges[s.Path]) == 0:
			a.Gaps = append(a.Gaps, Gap{s, "is changed, and no manifest names it"})
		case !slices.ContainsFunc(edges[s.Path], chain.Takes):
			a.Gaps = append(a.Gaps, Gap{s, "has manifests, but none starts from its version at the base"})
		default:
			a.Gaps = append(a.Gaps, Gap{s, "has been changed further than its manifests lead"})
		}
	}
	return a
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

// Chain holds the versions of one file to which some changes lead from a first one.
type Chain map[version]bool

// version is a file as far as git keeps it.
type version struct{ sum, mode string }

// versions returns the ways in which git may store an image.
func versions(image record.Image, asLF string) []version {
	all := []version{{image.SHA256, tree.GitMode(image)}}
	if asLF != "" {
		all = append(all, version{asLF, tree.GitMode(image)})
	}
	return all
}

// stored returns what a file in git stands for: itself, and what it points to in Git LFS.
func stored(file tree.File) []version {
	const pointer, longest = "version https://git-lfs.github.com/spec/v1\n", 1024
	var content string
	if len(file.Data) < longest && bytes.HasPrefix(file.Data, []byte(pointer)) {
		_, content, _ = strings.Cut(string(file.Data), "\noid sha256:")
		content, _, _ = strings.Cut(content, "\n")
	}
	return versions(file.Image, content)
}

// Follow takes every change that starts where the first version is, or where
// another that it took ends. Their order does not matter.
func Follow(first tree.File, changes []record.File) Chain {
	from := map[version][]record.File{}
	for _, f := range changes {
		for _, v := range versions(f.Before, f.BeforeLF) {
			from[v] = append(from[v], f)
		}
	}
	chain := Chain{}
	for queue := stored(first); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !chain[v] {
			chain[v] = true
			for _, f := range from[v] {
				queue = append(queue, versions(f.After, f.AfterLF)...)
			}
		}
	}
	return chain
}

func (c Chain) has(v version) bool { return c[v] }

// Reaches reports whether the chain leads to a file.
func (c Chain) Reaches(file tree.File) bool { return slices.ContainsFunc(stored(file), c.has) }

// Takes reports whether a change is part of the chain.
func (c Chain) Takes(f record.File) bool {
	return slices.ContainsFunc(versions(f.Before, f.BeforeLF), c.has)
}
