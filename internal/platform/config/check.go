package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Check is one rule for changes, as data. Its kind says which fields it uses.
type Check struct {
	ID      string    `json:"id,omitempty" is:"word" doc:"Its name in findings. Default: its kind"`
	Kind    CheckKind `json:"kind" is:"required" doc:"What it checks"`
	Message string    `json:"message,omitempty" is:"line" doc:"Advice that is added to its findings"`
	When    string    `json:"when,omitempty" is:"pattern" doc:"It runs only if the change touches such a file"`
	Paths   []string  `json:"paths,omitempty" is:"pattern" doc:"The files that it is about"`
	Except  []string  `json:"except,omitempty" is:"pattern" doc:"Files that it passes over"`

	Expect  string       `json:"expect,omitempty" is:"pattern" doc:"companion: what must be written too. reference: where a new file must be named"`
	By      Naming       `json:"by,omitempty" doc:"reference: what of the new file must appear. Default: name"`
	Pattern string       `json:"pattern,omitempty" doc:"A regular expression in RE2 syntax; ^ and $ match at each line"`
	Scope   CheckScope   `json:"scope,omitempty" doc:"Which text a pattern is tried on. Default: tree"`
	Min     *int         `json:"min,omitempty" is:"min=0" doc:"glob_count: the fewest files"`
	Max     *int         `json:"max,omitempty" is:"min=0" doc:"glob_count: the most files"`
	At      string       `json:"at,omitempty" is:"line" doc:"json_path_equals: a place like $.scripts.test, $.files[0] or /scripts/test"`
	Equals  schema.Value `json:"equals,omitempty" doc:"json_path_equals: the value that must be there"`
	Format  Syntax       `json:"format,omitempty" doc:"parses: the syntax. Default: by each file's extension"`
	Names   []string     `json:"names,omitempty" is:"word" doc:"dependency_deny: packages; * matches any text. no_vulnerabilities: advisories to accept"`

	MaxFiles     *int `json:"max_files,omitempty" is:"min=0" doc:"limit: the most files in a change"`
	MaxBytes     *int `json:"max_bytes,omitempty" is:"min=0" doc:"limit: the most bytes in all its files"`
	MaxFileBytes *int `json:"max_file_bytes,omitempty" is:"min=0" doc:"limit: the most bytes in one file"`

	Command []string      `json:"command,omitempty" doc:"guard: the program and its arguments; no shell reads them"`
	Timeout time.Duration `json:"timeout,omitempty" doc:"guard: how long it may run. Default: 2m"`
	Needs   []string      `json:"needs,omitempty" is:"pattern" doc:"guard: ignored folders or files that it needs, such as node_modules"`
	Env     []string      `json:"env,omitempty" is:"word" doc:"guard: variables that it needs, as NAME or NAME=VALUE"`
}

// CheckScope is input that says which text a pattern is tried on.
type CheckScope string

// The scopes.
const (
	WholeTree    CheckScope = "tree"
	ChangedFiles CheckScope = "changed"
	AddedLines   CheckScope = "added"
)

// Choices implements schema.Chooser.
func (CheckScope) Choices() []string {
	return []string{string(WholeTree), string(ChangedFiles), string(AddedLines)}
}

// Naming is input that says how a file is named in another.
type Naming string

// Choices implements schema.Chooser.
func (Naming) Choices() []string { return []string{"name", "stem", "path"} }

// Syntax is input that names a file format.
type Syntax string

// Choices implements schema.Chooser.
func (Syntax) Choices() []string { return []string{"json", "jsonc", "yaml", "toml", "go"} }

// Name returns what findings call the check.
func (c Check) Name() string {
	if c.ID == "" {
		return string(c.Kind)
	}
	return c.ID
}

// Equal reports whether two checks are the same in every field.
func (c Check) Equal(other Check) bool { return reflect.DeepEqual(c, other) }

// Regexp compiles the check's pattern, so that ^ and $ match at each line.
func (c Check) Regexp() (*regexp.Regexp, error) {
	// The pattern is first compiled as it is, so that an error quotes only the user's text.
	if _, err := regexp.Compile(c.Pattern); err != nil {
		return nil, err
	}
	return regexp.Compile("(?m)" + c.Pattern)
}

// Validate adds the faults that the types of the checks' fields do not rule out. list is their path in the input.
func Validate(list string, checks []Check, issues *fault.Issues) {
	for i, check := range checks {
		at := fmt.Sprintf("%s[%d]", list, i)
		check.validateFields(at, issues)
		check.validateValues(at, issues)
	}
}

// validateFields holds the check to the fields that its kind uses.
func (c Check) validateFields(at string, issues *fault.Issues) {
	fields, known := fieldsByKind[c.Kind]
	if !known {
		return // the schema has reported that
	}

	t := schema.For[Check]()
	given := t.Given(c)
	isAccountedFor := func(name string) bool {
		hasValue := slices.Contains(given, name) && !t.IsEmptyList(c, name)
		return hasValue || issues.Has(at+"."+name) // a faulty field is not also missing
	}
	for _, name := range fields.required {
		if !isAccountedFor(name) {
			issues.Add(at, "a %s check needs %s", c.Kind, name)
		}
	}
	if len(fields.anyOf) > 0 && !slices.ContainsFunc(fields.anyOf, isAccountedFor) {
		issues.Add(at, "a %s check needs %s", c.Kind, strings.Join(fields.anyOf, " or "))
	}

	own := fields.all()
	for _, name := range given {
		if !slices.Contains(own, name) && !slices.Contains(commonFields, name) {
			issues.Add(at+"."+name, "means nothing to a %s check, which takes %s", c.Kind, strings.Join(own, ", "))
		}
	}
}

func (c Check) validateValues(at string, issues *fault.Issues) {
	if c.Pattern != "" {
		if _, err := c.Regexp(); err != nil {
			issues.Add(at+".pattern", "%v", err)
		}
	}
	if slices.ContainsFunc(c.Paths, isNegated) || slices.ContainsFunc(c.Except, isNegated) {
		issues.Add(at+".paths", "cannot be negated with !; list such files under except")
	}
	if c.Min != nil && c.Max != nil && *c.Min > *c.Max {
		issues.Add(at+".min", "is above max")
	}
	if isShellLine(c.Command) {
		issues.Add(at+".command", `is read by no shell; give each word apart, like ["go", "test"]`)
	}
	if slices.ContainsFunc(c.Needs, isForbiddenNeed) {
		issues.Add(at+".needs", "takes plain paths, other than the root and .git")
	}
}

func isNegated(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// isShellLine reports whether a command is several words in one. An absolute path may have spaces of its own.
func isShellLine(command []string) bool {
	return len(command) == 1 && strings.ContainsAny(command[0], " \t") && !strings.HasPrefix(command[0], "/")
}

func isForbiddenNeed(path string) bool {
	return !glob.IsPlain(path) || path == "." || slices.Contains(strings.Split(path, "/"), ".git")
}
