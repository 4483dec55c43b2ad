package config

import (
	"slices"
)

// CheckKind is input that names a kind of check.
type CheckKind string

// The kinds of check. A new one needs a constant here, a row in fieldsByKind, a field in Check for each setting that no
// other kind has, and its code in internal/core/gate/check.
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

// kindFields names the fields of Check that a kind uses.
type kindFields struct {
	required []string
	anyOf    []string // at least one of these is required
	optional []string
}

// commonFields are those that every kind takes.
var commonFields = []string{"id", "kind", "message", "when", "except"}

var fieldsByKind = map[CheckKind]kindFields{
	PathAllow:      {required: []string{"paths"}},
	PathDeny:       {required: []string{"paths"}},
	FileExists:     {required: []string{"paths"}},
	FileAbsent:     {required: []string{"paths"}},
	GlobCount:      {required: []string{"paths"}, anyOf: []string{"min", "max"}},
	RegexPresent:   {required: []string{"paths", "pattern"}, optional: []string{"scope"}},
	RegexAbsent:    {required: []string{"paths", "pattern"}, optional: []string{"scope"}},
	JSONPathEquals: {required: []string{"paths", "at", "equals"}},
	Companion:      {required: []string{"when", "expect"}},
	Reference:      {required: []string{"when", "expect"}, optional: []string{"by"}},
	NoSecrets:      {optional: []string{"paths"}},
	NoEnvFiles:     {optional: []string{"paths"}},
	Limit:          {anyOf: []string{"max_files", "max_bytes", "max_file_bytes"}, optional: []string{"paths"}},
	NoDeletes:      {optional: []string{"paths"}},
	Parses:         {optional: []string{"paths", "format"}},
	DependencyDeny: {required: []string{"names"}, optional: []string{"paths"}},
	NoVulnerable:   {optional: []string{"paths", "names"}},
	Guard:          {required: []string{"command"}, optional: []string{"timeout", "needs", "env"}},
}

func (f kindFields) all() []string { return slices.Concat(f.required, f.anyOf, f.optional) }

// Choices implements schema.Chooser.
func (CheckKind) Choices() []string {
	kinds := make([]string, 0, len(fieldsByKind))
	for kind := range fieldsByKind {
		kinds = append(kinds, string(kind))
	}
	slices.Sort(kinds)
	return kinds
}
