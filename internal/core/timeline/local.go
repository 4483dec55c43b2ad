package timeline

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// localRules say which ignored files no build makes again. Those are copied too, and their content is never shown.
type localRules struct {
	patterns []string // from the worktree's root
}

func (t Timeline) localRules() localRules {
	rules := localRules{patterns: slices.Clone(t.settings.Timeline.Local)}
	included, _ := fsx.ReadFile(t.repo.Path(".worktreeinclude"), schema.MaxText) // most projects have none
	for line := range strings.Lines(string(text.Decode(included))) {
		line = strings.TrimSuffix(strings.TrimSpace(line), "/")
		switch {
		case line == "", line[0] == '#', line[0] == '!', !doublestar.ValidatePattern(line):
		case strings.Contains(line, "/"):
			line = strings.TrimPrefix(line, "/")
			rules.patterns = append(rules.patterns, line, line+"/**")
		default: // as in .gitignore, a bare name matches at any depth
			rules.patterns = append(rules.patterns, line, "**/"+line, "**/"+line+"/**")
		}
	}
	return rules
}

// IsLocal reports whether a file would be a local one, if git ignores it.
func (t Timeline) IsLocal(file string) bool { return t.localRules().matches(file) }

// HasLocalName reports whether a file has one of the names that make it a local one in any project.
func HasLocalName(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".local") || strings.Contains(name, ".local.")
}

func (r localRules) matches(file string) bool { return HasLocalName(file) || r.names(file) }

func (r localRules) names(fromRoot string) bool {
	return slices.ContainsFunc(r.patterns, func(pattern string) bool { return glob.Covers(pattern, fromRoot) })
}

// among picks the local files from what git ignores in a part.
func (r localRules) among(p *partLook, ignored []string) (names []string) {
	prefix := folderOf(p.folder)
	for _, name := range ignored {
		candidates := []string{name}
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			candidates = r.inside(p, folder)
		}
		for _, candidate := range candidates {
			if r.matches(prefix + candidate) {
				names = append(names, candidate)
			}
		}
	}
	return names
}

// inside lists the files of an ignored folder that may be local: its first few, and all that a pattern leads to.
// Walking the rest would cost more than the whole look.
func (r localRules) inside(p *partLook, folder string) (names []string) {
	const first, most = 100, 1000
	if dir, err := os.Open(p.repo.Path(folder)); err == nil { // what cannot be read cannot be copied
		entries, _ := dir.ReadDir(first)
		_ = dir.Close()
		for _, entry := range entries {
			if !entry.IsDir() {
				names = append(names, folder+"/"+entry.Name())
			}
		}
	}

	fromRoot := folderOf(p.folder) + folder
	var starts []string
	for _, pattern := range r.patterns {
		if stem := glob.Stem(pattern); IsUnder(stem, fromRoot) {
			starts = append(starts, inPart(p.folder, stem))
		}
	}
	if r.names(fromRoot + "/any") {
		starts = []string{folder}
	}
	slices.Sort(starts)
	for _, start := range slices.Compact(starts) {
		_ = filepath.WalkDir(p.repo.Path(start), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, filepath.ToSlash(name[len(p.repo.Root)+1:]))
			}
			if len(names) >= most {
				return filepath.SkipAll
			}
			return nil
		})
	}
	return names
}
