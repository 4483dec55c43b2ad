package gate

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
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
	Risk   risk           `json:"risk" doc:"Raise its risk class"`
	Checks []config.Check `json:"checks" is:"opaque max=100" doc:"Checks beyond the policy's; describe has their schema"`
}

// Check implements action.Checker.
func (p *purpose) Check(issues *fault.Issues) { config.Validate("checks", p.Checks, issues) }

// piece is some or all of a change's files.
type piece struct {
	Files []fileInput `json:"files" is:"max=10000" doc:"What happens to each file"`
	Patch string      `json:"patch" is:"content stream" doc:"A unified diff or a Codex patch"`

	patched []patch.File
}

func (p piece) isEmpty() bool { return len(p.Files) == 0 && p.Patch == "" }

// paths lists the files as the piece spells them.
func (p piece) paths() (paths []string) {
	for _, f := range p.Files {
		paths = append(paths, f.Path)
	}
	for _, f := range p.patched {
		paths = append(paths, cmp.Or(f.From, f.To))
	}
	return paths
}

type applyInput struct {
	purpose
	piece
	Digest string `json:"digest" is:"hex" doc:"Alone: apply what a dry run showed"`
	ID     string `json:"id" is:"word" doc:"Apply this begun change"`
}

// Check implements action.Checker.
func (in *applyInput) Check(issues *fault.Issues) {
	faulty := slices.ContainsFunc([]string{"files", "patch", "digest", "id"}, issues.Has)
	in.purpose.Check(issues)
	switch in.check(issues); {
	case in.ID != "" && !in.isEmpty():
		issues.Add("id", "cannot be given with files or patch; send those with change.add")
	case in.isEmpty() && in.Digest == "" && in.ID == "" && !faulty:
		issues.Add("files", "is required, unless patch, digest or id is given")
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
	Old string `json:"old" is:"required content" doc:"Text that occurs once"`
	New string `json:"new" is:"required content" doc:"What replaces it"`
}

func filePlace(i int) string { return fmt.Sprintf("files[%d]", i) }

// check finds the faults of a piece, and parses its patch.
func (p *piece) check(issues *fault.Issues) {
	if p.Patch != "" {
		var err error
		if p.patched, err = patch.Parse(p.Patch); err != nil {
			issues.Add("patch", "%v", err)
		} else if len(p.patched) > maxFiles {
			issues.Add("patch", "has more than the limit of %d files", maxFiles)
		}
	}
	var names tree.Names
	faulty := len(*issues) > 0
	size := 0
	for i, f := range p.Files {
		// Looking for earlier faults is slow, and a reply lists only the first ones anyway.
		f.check(filePlace(i), issues, faulty && (len(*issues) > 1000 || issues.Has(filePlace(i))))
		if f.Path != "" {
			if err := names.Add(f.Path); err != nil {
				issues.Add(filePlace(i)+".path", "%s %v", schema.Quote(f.Path), err)
			}
		}
		size += f.size()
	}
	if size > maxBytes {
		issues.Add("files", "hold more than the limit of %s", text.Size(maxBytes))
	}
}

// check finds the faults of one file. If it is known to have some, a part may
// only seem to be missing.
func (f fileInput) check(place string, issues *fault.Issues, faulty bool) {
	given := slices.DeleteFunc([]bool{f.Content != nil, f.Base64 != nil, len(f.Edits) > 0, f.Delete}, func(is bool) bool { return !is })
	switch {
	case len(given) > 1:
		issues.Add(place, "takes only one of content, content_base64, edits and delete")
	case len(given) == 0 && f.Mode == "" && !faulty:
		issues.Add(place, "needs one of content, content_base64, edits, delete and mode")
	case f.Delete && f.Mode != "":
		issues.Add(place+".mode", "cannot be set on a file that is deleted")
	}
	for i, edit := range f.Edits {
		if edit.Old == "" && !faulty {
			issues.Add(fmt.Sprintf("%s.edits[%d].old", place, i), "is empty; give text that occurs once in the file")
		}
	}
	if f.Base64 != nil {
		if _, err := f.content(); err != nil {
			issues.Add(place+".content_base64", "is not base64: %v", err)
		}
	}
}

func (f fileInput) replaces() bool { return f.Content != nil || f.Base64 != nil }

// content returns the bytes of a file that is given whole.
func (f fileInput) content() ([]byte, error) {
	if f.Content != nil {
		return []byte(*f.Content), nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(*f.Base64, "=\r\n "))
}

func (f fileInput) size() (n int) {
	if f.Content != nil {
		n = len(*f.Content)
	}
	if f.Base64 != nil {
		n += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(*f.Base64, "=")))
	}
	for _, edit := range f.Edits {
		n += len(edit.New)
	}
	return n
}
