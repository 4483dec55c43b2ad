package gate

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The limits of one change.
const (
	maxFiles = 10_000
	maxBytes = schema.MaxContent
)

type applyInput struct {
	Intent string      `json:"intent" doc:"Why you make this change"`
	Task   string      `json:"task" is:"word" doc:"Default: your claimed task"`
	Files  []fileInput `json:"files" is:"required max=10000" doc:"What happens to each file"`
	Checks []struct{}  `json:"checks" is:"max=0" doc:"Checks beyond the policy's"`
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

// Check implements action.Checker.
func (in *applyInput) Check(issues *fault.Issues) {
	var names tree.Names
	faulty := len(*issues) > 0
	size := 0
	for i, f := range in.Files {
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
	var given []string
	for name, isGiven := range map[string]bool{"content": f.Content != nil, "content_base64": f.Base64 != nil, "edits": len(f.Edits) > 0, "delete": f.Delete} {
		if isGiven {
			given = append(given, name)
		}
	}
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
