package fault

import (
	"fmt"
	"strings"
)

const (
	maxIssues       = 500 // listed in a reply
	issuesInMessage = 3
)

// Issue is one fault, and the place in the input that has it.
type Issue struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (i Issue) String() string {
	if i.Path == "" {
		return i.Message
	}
	return i.Path + ": " + i.Message
}

// isWithin reports whether the issue is at path, or at one of its fields or items.
func (i Issue) isWithin(path string) bool {
	rest, ok := strings.CutPrefix(i.Path, path)
	if !ok {
		return false
	}
	return rest == "" || rest[0] == '.' || rest[0] == '['
}

// Issues collects faults so that a caller learns of all of them at once.
type Issues []Issue

// Add records a fault at path.
func (is *Issues) Add(path, format string, args ...any) {
	*is = append(*is, Issue{Path: path, Message: fmt.Sprintf(format, args...)})
}

// Has reports whether a fault is recorded at path or inside it.
func (is Issues) Has(path string) bool {
	for _, issue := range is {
		if issue.isWithin(path) {
			return true
		}
	}
	return false
}

// Err returns the faults as invalid input, or nil if there are none.
func (is Issues) Err() error {
	if len(is) == 0 {
		return nil
	}
	return is.As(Invalid)
}

// As returns the faults as one error whose message sums them up.
func (is Issues) As(code Code) *Error {
	e := New(code, "%s", is.String())
	e.Issues = is.first(maxIssues)
	return e
}

// String spells out the first few faults, and counts the rest.
func (is Issues) String() string {
	var parts []string
	for _, issue := range is.first(issuesInMessage) {
		parts = append(parts, issue.String())
	}
	if len(is) > issuesInMessage {
		parts = append(parts, fmt.Sprintf("and %d more", len(is)-issuesInMessage))
	}
	return strings.Join(parts, "; ")
}

func (is Issues) first(n int) Issues {
	if len(is) > n {
		return is[:n]
	}
	return is
}

// Subject returns what an error's message says ahead of its issues, such as the name of the file that has them.
func (e *Error) Subject() string {
	if len(e.Issues) == 0 {
		return ""
	}

	subject, _, found := strings.Cut(e.Message, e.Issues[0].String())
	if !found {
		return e.Message + ": "
	}
	return subject
}

// Refuse returns findings as one error. They are its issues too.
func Refuse(findings []Finding) *Error {
	var issues Issues
	for _, f := range findings {
		place := f.Path
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", f.Path, f.Line)
		}
		issues.Add(place, "%s [%s]", f.Message, f.Check)
	}

	e := issues.As(Refused)
	e.Findings = findings[:len(e.Issues)]
	return e
}
