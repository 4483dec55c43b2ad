package merge

import (
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// format is a kind of file that has a shape of its own.
type format int

const (
	prose format = iota // or anything else that Belay has no parser for
	code
	jsonData
	yamlData
	tomlData
	goModule
	checksums    // go.sum
	requirements // pip's
	ignoreRules
)

func formatOf(file string) format {
	name := strings.ToLower(path.Base(strings.ReplaceAll(file, `\`, "/")))
	ending := path.Ext(name)
	switch {
	case name == "go.mod", name == "go.work":
		return goModule
	case name == "go.sum", name == "go.work.sum":
		return checksums
	case ending == ".txt" && (strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints")):
		return requirements
	case strings.HasPrefix(name, ".") && strings.HasSuffix(name, "ignore"):
		return ignoreRules
	case ending == ".json", ending == ".jsonc":
		return jsonData
	case ending == ".yaml", ending == ".yml":
		return yamlData
	case ending == ".toml", slices.Contains([]string{"cargo.lock", "poetry.lock", "uv.lock"}, name):
		return tomlData
	case symbols.CanParse(symbols.Language(name)):
		return code
	}
	return prose
}

// isList reports whether each of some lines is an entry of a list that people keep sorted.
func (f format) isList(all []piece) bool {
	return !slices.ContainsFunc(all, func(p piece) bool { return !f.isEntry(strings.TrimSpace(p.key)) })
}

func (f format) isEntry(line string) bool {
	switch {
	case lines.IsBlank(line), strings.ContainsAny(line[len(line)-1:], `({[,\`):
		return false
	case f == code:
		return isImportLine(line)
	case f == goModule:
		return !strings.HasPrefix(line, "//") && line != ")"
	case f == checksums, f == requirements:
		return !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "--hash")
	}
	return false
}

func isImportLine(line string) bool {
	words := strings.Fields(strings.TrimPrefix(line, "pub "))
	isGos := len(words) <= 2 && strings.HasSuffix(line, `"`) && strings.HasPrefix(words[len(words)-1], `"`)
	return isGos || slices.Contains([]string{"import", "from", "use", "mod", "using"}, words[0])
}
