package config

import (
	"fmt"
	"maps"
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

// CheckKind is input that names a kind of check.
type CheckKind string

// The kinds of check.
const (
	PathAllow      CheckKind = "path_allow"
	PathDeny       CheckKind = "path_deny"
	FileExists     CheckKind = "file_exists"
	FileAbsent     CheckKind = "file_absent"
	GlobCount      CheckKind = "glob_count"
	RegexPresent   CheckKind = "regex_present"
	RegexAbsent    CheckKind = "regex_absent"
	JSONPathEquals CheckKind = "json_path_equals"
	Companion      CheckKind = "companion"
	Reference      CheckKind = "reference"
	NoSecrets      CheckKind = "no_secrets"
	NoEnvFiles     CheckKind = "no_env_files"
	Limit          CheckKind = "limit"
	NoDeletes      CheckKind = "no_deletes"
	Parses         CheckKind = "parses"
	DependencyDeny CheckKind = "dependency_deny"
	NoVulnerable   CheckKind = "no_vulnerabilities"
	Guard          CheckKind = "guard"
)

// fieldsOf lists what each kind needs, where a|b is either, and what else it
// takes. Every kind also takes id, message, when and except.
var fieldsOf = map[CheckKind]struct{ needs, takes string }{
	PathAllow:      {"paths", ""},
	PathDeny:       {"paths", ""},
	FileExists:     {"paths", ""},
	FileAbsent:     {"paths", ""},
	GlobCount:      {"paths min|max", ""},
	RegexPresent:   {"paths pattern", "scope"},
	RegexAbsent:    {"paths pattern", "scope"},
	JSONPathEquals: {"paths at equals", ""},
	Companion:      {"when expect", ""},
	Reference:      {"when expect", "by"},
	NoSecrets:      {"", "paths"},
	NoEnvFiles:     {"", "paths"},
	Limit:          {"max_files|max_bytes|max_file_bytes", "paths"},
	NoDeletes:      {"", "paths"},
	Parses:         {"", "paths format"},
	DependencyDeny: {"names", "paths"},
	NoVulnerable:   {"", "paths names"},
	Guard:          {"command", "timeout needs env"},
}

// Choices implements schema.Chooser.
func (CheckKind) Choices() (kinds []string) {
	for _, kind := range slices.Sorted(maps.Keys(fieldsOf)) {
		kinds = append(kinds, string(kind))
	}
	return kinds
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

// Regexp compiles the check's pattern.
func (c Check) Regexp() (*regexp.Regexp, error) {
	if _, err := regexp.Compile(c.Pattern); err != nil { // so that the fault quotes only the user's text
		return nil, err
	}
	return regexp.Compile("(?m)" + c.Pattern)
}

// Validate adds the faults that the types of the checks' fields do not rule out.
func Validate(list string, checks []Check, issues *fault.Issues) {
	for i, c := range checks {
		place := fmt.Sprintf("%s[%d]", list, i)
		if fields, known := fieldsOf[c.Kind]; known {
			c.validateFields(place, fields.needs, fields.takes, issues)
		}
		if _, err := c.Regexp(); c.Pattern != "" && err != nil {
			issues.Add(place+".pattern", "%v", err)
		}
		if slices.ContainsFunc(slices.Concat(c.Paths, c.Except), func(p string) bool { return strings.HasPrefix(p, "!") }) {
			issues.Add(place+".paths", "cannot be negated with !; list such files under except")
		}
		if c.Min != nil && c.Max != nil && *c.Min > *c.Max {
			issues.Add(place+".min", "is above max")
		}
		if len(c.Command) == 1 && strings.ContainsAny(c.Command[0], " \t") && !strings.HasPrefix(c.Command[0], "/") {
			issues.Add(place+".command", `is read by no shell; give each word apart, like ["go", "test"]`)
		}
		if slices.ContainsFunc(c.Needs, func(p string) bool {
			return !glob.IsPlain(p) || p == "." || slices.Contains(strings.Split(p, "/"), ".git")
		}) {
			issues.Add(place+".needs", "takes plain paths, other than the root and .git")
		}
	}
}

func (c Check) validateFields(place, needs, takes string, issues *fault.Issues) {
	given := schema.For[Check]().Given(c)
	isGiven := func(name string) bool {
		empty := name == "paths" && len(c.Paths) == 0 || name == "names" && len(c.Names) == 0 || name == "command" && len(c.Command) == 0
		return slices.Contains(given, name) && !empty || issues.Has(place+"."+name)
	}
	for need := range strings.FieldsSeq(needs) {
		if either := strings.Split(need, "|"); !slices.ContainsFunc(either, isGiven) {
			issues.Add(place, "a %s check needs %s", c.Kind, strings.Join(either, " or "))
		}
	}
	own := strings.Fields(strings.ReplaceAll(needs, "|", " ") + " " + takes)
	for _, name := range given {
		if !slices.Contains(own, name) && !slices.Contains([]string{"id", "kind", "message", "when", "except"}, name) {
			issues.Add(place+"."+name, "means nothing to a %s check, which takes %s", c.Kind, strings.Join(own, ", "))
		}
	}
}
