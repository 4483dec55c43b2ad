package harness

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// Other MCP servers have tools that work on files too, under any name. Such a tool is known by a verb in its name, and
// by a path in its input.

// fileVerbs says what a verb in a tool's name may do to a file. What an editing tool does follows from its input.
var fileVerbs = []struct {
	word string
	kind Kind
}{
	{"read", Read},
	{"write", Edit},
	{"create", Edit},
	{"edit", Edit},
	{"replace", Edit},
	{"insert", Edit},
	{"append", Edit},
	{"patch", Edit},
	{"move", Move},
	{"rename", Move},
	{"delete", Delete},
	{"remove", Delete},
}

// foreignMatcher matches the tools whose name begins with such a verb, given the pattern of what a harness puts before
// that name. Other tools start no hook.
func foreignMatcher(prefix string) string {
	words := make([]string, len(fileVerbs))
	for i, verb := range fileVerbs {
		words[i] = verb.word
	}
	return prefix + "(" + strings.Join(words, "|") + ").*"
}

// foreignInput has the fields that only other servers' tools use.
type foreignInput struct {
	RelativePath  string `json:"relative_path"`
	PathInProject string `json:"pathInProject"`
	Source        string `json:"source"`
	Destination   string `json:"destination"`
	DryRun        bool   `json:"dryRun"`
	DryRunAlt     bool   `json:"dry_run"`

	// With any of these, the path is not one of this machine.
	Repo    json.RawMessage `json:"repo"`
	Project json.RawMessage `json:"project_id"`
	Bucket  json.RawMessage `json:"bucket"`
	Host    json.RawMessage `json:"host"`
}

func (in foreignInput) leavesFilesAlone() bool {
	isRemote := in.Repo != nil || in.Project != nil || in.Bucket != nil || in.Host != nil
	return isRemote || in.DryRun || in.DryRunAlt
}

// foreignKind tells what a tool that is no harness's own does to a file.
func foreignKind(tool string, in toolInput) Kind {
	words := wordsOf(tool)
	kind := kindOfVerb(words)
	isOfFolder := slices.Contains(words, "directory") || slices.Contains(words, "folder")

	switch {
	case kind == Other || in.leavesFilesAlone():
		return Other
	case kind == Move && in.Source != "" && in.Destination != "":
		return Move
	case in.path() == "":
		return Other
	case kind == Move: // it moves something inside the file, or the file to an unknown place
		return Edit
	case kind == Delete && !isOfFolder && !slices.Contains(words, "file"): // lines, or a symbol
		return Edit
	case kind != Delete && isOfFolder:
		return Other
	case kind == Edit && in.replacesWhole(words):
		return Write
	default:
		return kind
	}
}

func (in toolInput) replacesWhole(words []string) bool {
	isWriting := slices.Contains(words, "write") || slices.Contains(words, "create")
	return isWriting && in.content() != nil && in.Mode != "append"
}

// kindOfVerb goes by the last verb, since the server's name comes before the tool's.
func kindOfVerb(words []string) Kind {
	kind := Other
	for _, word := range words {
		for _, verb := range fileVerbs {
			if word == verb.word {
				kind = verb.kind
			}
		}
	}
	return kind
}

func wordsOf(tool string) []string {
	return strings.FieldsFunc(strings.ToLower(tool), func(r rune) bool { return !unicode.IsLetter(r) })
}
