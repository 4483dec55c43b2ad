package capture

import (
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// ruleFormat is how one harness's rule files say where they apply.
type ruleFormat struct {
	folder    string
	globsKey  string // in the front matter
	anyDepth  bool   // a glob without a slash matches in every folder
	onRequest bool   // a file whose front matter names no files is read only when someone asks for it
}

var ruleFormats = []ruleFormat{
	{folder: ".cursor/rules", globsKey: "globs", anyDepth: true, onRequest: true},
	{folder: ".windsurf/rules", globsKey: "globs", anyDepth: true, onRequest: true},
	{folder: ".github/instructions", globsKey: "applyto", onRequest: true},
	{folder: ".claude/rules", globsKey: "paths"},
	{folder: ".clinerules", globsKey: "paths"},
}

// ruleFile is a file that tells agents what to do.
type ruleFile struct {
	format ruleFormat // the zero one if it has no front matter to say where it applies
	home   string     // the folder that it is about
}

func ruleFileAt(file string) (ruleFile, bool) {
	isMarkdown := slices.Contains([]string{".md", ".mdc"}, strings.ToLower(path.Ext(file)))
	for _, format := range ruleFormats {
		home, _, isInside := strings.Cut("/"+file, "/"+format.folder+"/")
		if isInside && isMarkdown {
			return ruleFile{format: format, home: path.Join(".", home)}, true
		}
	}

	name := path.Base(file)
	isSingleFile := slices.Contains([]string{".cursorrules", ".windsurfrules", ".clinerules"}, strings.ToLower(name))
	if !isSingleFile && !harness.IsInstructionFile(name) {
		return ruleFile{}, false
	}

	// A harness's hidden folder stands for the one that it is in.
	home, _, _ := strings.Cut("/"+path.Dir(file), "/.")
	return ruleFile{home: path.Join(".", home)}, true
}

// scope is where the rules of one file apply.
type scope struct {
	paths     []string // none for the whole project
	onRequest bool
}

func (s scope) isEverywhere() bool { return len(s.paths) == 0 && !s.onRequest }

// join returns the scope of a rule that two files have.
func (s scope) join(other scope) scope {
	if s.isEverywhere() || other.isEverywhere() {
		return scope{}
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.paths, other.paths))))
	return scope{paths: paths, onRequest: len(paths) == 0}
}

func (f ruleFile) scopeBy(front frontMatter) scope {
	globs := front[f.format.globsKey]
	isAlways := front.says("alwaysapply", "true") || front.says("trigger", "always_on")

	switch {
	case isAlways:
		return f.wholeHome()
	case front.says("trigger", "manual") || front.says("trigger", "model_decision"):
		return scope{onRequest: true}
	case len(globs) > 0:
		return f.scopeOfGlobs(globs)
	case f.format.onRequest && front != nil:
		return scope{onRequest: true}
	default:
		return f.wholeHome()
	}
}

func (f ruleFile) wholeHome() scope {
	if f.home == "." {
		return scope{}
	}
	return scope{paths: []string{f.home}}
}

// scopeOfGlobs leaves out the globs that a note cannot have, such as exceptions.
func (f ruleFile) scopeOfGlobs(globs []string) scope {
	var paths []string
	for _, given := range globs {
		pattern := strings.TrimSuffix(given, "/")
		if f.format.anyDepth && !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if slices.Contains([]string{"**", "**/*", "**/**"}, pattern) {
			return f.wholeHome()
		}
		if strings.HasSuffix(given, "/") {
			pattern += "/**"
		}

		// Authors of a nested file name paths from its folder, or from the root.
		if !strings.HasPrefix(pattern, f.home+"/") {
			pattern = path.Join(f.home, pattern)
		}
		clean, err := glob.Clean(pattern)
		if err == nil && !strings.HasPrefix(given, "!") {
			paths = append(paths, clean)
		}
	}
	return scope{paths: paths, onRequest: len(paths) == 0}
}
