package gate

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The limits of one change.
const (
	maxFiles = 10_000
	maxBytes = schema.MaxContent
)

// purpose is what any change says about itself.
type purpose struct {
	Intent string         `json:"intent" doc:"Why you make this change"`
	Task   string         `json:"task" is:"word" doc:"Default: your claimed task"`
	Risk   risk           `json:"risk" is:"rare" doc:"Raise its risk class"`
	Checks []config.Check `json:"checks" is:"opaque max=100" doc:"Checks beyond the policy's; describe has their schema"`
}

// Check implements action.Checker.
func (p *purpose) Check(issues *fault.Issues) { config.Validate("checks", p.Checks, issues) }

// piece is some or all of a change's files.
type piece struct {
	Files []fileInput `json:"files" is:"max=10000" doc:"What happens to each file"`
	Patch string      `json:"patch" is:"content stream" doc:"A unified diff or a Codex patch"`

	patched []patch.File // Patch, once validate has parsed it
}

func (p *piece) isEmpty() bool { return len(p.Files) == 0 && p.Patch == "" }

// paths lists the files as the piece spells them.
func (p *piece) paths() []string {
	var paths []string
	for _, f := range p.Files {
		paths = append(paths, f.Path)
	}
	for _, f := range p.patched {
		paths = append(paths, cmp.Or(f.From, f.To))
	}
	return paths
}

// validate finds the faults of a piece, and parses its patch.
func (p *piece) validate(issues *fault.Issues) {
	if p.Patch != "" {
		p.parsePatch(issues)
	}
	p.validateFiles(issues)
}

func (p *piece) parsePatch(issues *fault.Issues) {
	if len(p.Patch) > maxBytes {
		issues.Add("patch", "is larger than the limit of %s", text.Size(maxBytes))
		return
	}

	files, err := patch.Parse(p.Patch)
	if err != nil {
		issues.Add("patch", "%v", err)
		return
	}

	p.patched = files
	if len(files) > maxFiles {
		issues.Add("patch", "has more than the limit of %d files", maxFiles)
	}
}

func (p *piece) validateFiles(issues *fault.Issues) {
	// Looking for earlier faults is slow, and a reply lists only the first ones anyway.
	const mostSearched = 1000
	hadFaults := len(*issues) > 0

	var names tree.Names
	size := 0
	for i, f := range p.Files {
		place := fmt.Sprintf("files[%d]", i)
		isFaulty := hadFaults && (len(*issues) > mostSearched || issues.Has(place))
		f.validate(place, isFaulty, issues)
		size += f.size()

		if f.Path == "" {
			continue
		}
		if err := names.Add(f.Path); err != nil {
			issues.Add(place+".path", "%s %v", schema.Quote(f.Path), err)
		}
	}

	if size > maxBytes {
		issues.Add("files", "hold more than the limit of %s", text.Size(maxBytes))
	}
}

type fileInput struct {
	Path    string      `json:"path" is:"required file" doc:"From the worktree's root"`
	Content *string     `json:"content,omitempty" is:"content" doc:"The whole new text"`
	Base64  *string     `json:"content_base64,omitempty" is:"content" doc:"The whole new bytes"`
	Edits   []editInput `json:"edits,omitempty" doc:"Replacements, made in order"`
	Delete  bool        `json:"delete,omitempty" doc:"Remove the file"`
	Mode    string      `json:"mode,omitempty" is:"mode" doc:"Like 0755"`
	Base    string      `json:"base,omitempty" is:"sha256" doc:"SHA-256 of the version that you started from"`
}

type editInput struct {
	Old string `json:"old" is:"required content" doc:"Text that occurs once, unless all"`
	New string `json:"new" is:"required content" doc:"What replaces it"`
	All bool   `json:"all,omitempty" doc:"Replace every occurrence"`
}

func (e editInput) apply(data []byte) ([]byte, error) {
	if e.All {
		return patch.ReplaceAll(data, e.Old, e.New, maxBytes)
	}
	return patch.Replace(data, e.Old, e.New)
}

// validate finds the faults of one file. If it is known to be faulty, a field may be empty only because its value was
// refused, so nothing is called missing.
func (f fileInput) validate(place string, isFaulty bool, issues *fault.Issues) {
	operations := f.operations()
	switch {
	case operations > 1:
		issues.Add(place, "takes only one of content, content_base64, edits and delete")
	case operations == 0 && f.Mode == "" && !isFaulty:
		issues.Add(place, "needs one of content, content_base64, edits, delete and mode")
	case f.Delete && f.Mode != "":
		issues.Add(place+".mode", "cannot be set on a file that is deleted")
	}

	for i, edit := range f.Edits {
		if edit.Old == "" && !isFaulty {
			issues.Add(fmt.Sprintf("%s.edits[%d].old", place, i), "is empty; give text that occurs once in the file")
		}
	}

	if f.Base64 != nil {
		if _, err := f.content(); err != nil {
			issues.Add(place+".content_base64", "is not base64: %v", err)
		}
	}
}

// operations counts the fields that say what becomes of the file's bytes.
func (f fileInput) operations() int {
	count := 0
	for _, isGiven := range []bool{f.Content != nil, f.Base64 != nil, len(f.Edits) > 0, f.Delete} {
		if isGiven {
			count++
		}
	}
	return count
}

func (f fileInput) isGivenWhole() bool { return f.Content != nil || f.Base64 != nil }

// content returns the bytes of a file that is given whole.
func (f fileInput) content() ([]byte, error) {
	if f.Content != nil {
		return []byte(*f.Content), nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(*f.Base64, "=\r\n "))
}

// size returns about how many new bytes the entry brings.
func (f fileInput) size() int {
	size := 0
	if f.Content != nil {
		size += len(*f.Content)
	}
	if f.Base64 != nil {
		size += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(*f.Base64, "=")))
	}
	for _, edit := range f.Edits {
		size += len(edit.New)
	}
	return size
}
