// Package role holds what a mission's agents are given: roles, the teams that bind them to workers, and skills.
package role

import (
	"embed"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

//go:embed shipped
var shipped embed.FS

// Crew is this package with what it needs from above.
type Crew struct {
	Catalogue func() action.Catalogue
	// Adopt applies a plan or a roster to its draft mission.
	Adopt Adopter
}

// Actions returns the actions on roles, skills and proposals.
func (cr Crew) Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Category: action.Team, Tier: action.Standard, Effect: effect, Args: args}
	}
	forPeople := func(s action.Spec) action.Spec {
		s.PersonOnly, s.Summary = true, s.Summary+" For people only."
		return s
	}
	return []*action.Action{
		action.Define(spec("skill.list", action.Reads, "List the skills: the project's own, and the shipped ones."), action.Reading(listSkills)),
		action.Define(spec("skill.show", action.Reads, "Show a skill and its versions.", "name"), action.Reading(showSkill)),
		action.Define(forPeople(spec("skill.add", action.Adds, "Add a skill, or a new version of one, from a SKILL.md or its folder.", "path")), action.Writing(addSkill)),
		action.Define(forPeople(spec("skill.revert", action.Adds, "Go back to an earlier version of a skill.", "name", "to")), action.Writing(revertSkill)),
		action.Define(spec("skill.propose", action.Adds, "Propose a skill, or a new version of one.", "path"), action.Writing(proposeSkill)),
		action.Define(spec("role.list", action.Reads, "List a team's roles, with their workers, skills and tools.", "team"), action.Reading(cr.listRoles)),
		action.Define(spec("role.propose", action.Adds, "Propose a role, or a change to one. It waits for a person.", "name"), action.Writing(cr.proposeRole)),
		action.Define(spec("role.export", action.Adds, "Write a role to one file, with its skills and its notes.", "name", "path"), action.Reading(cr.exportRole)),
		action.Define(forPeople(spec("role.import", action.Adds, "Take in a role from such a file.", "path")), action.Writing(cr.importRole)),
		action.Define(spec("proposal.list", action.Reads, "List the plans, rosters, roles and skills that wait for a person."), action.Reading(listProposals)),
		action.Define(spec("proposal.show", action.Reads, "Show all that a proposal holds.", "id"), action.Reading(showProposal)),
		action.Define(forPeople(spec("proposal.approve", action.Replaces, "Approve a proposal, once.", "id")), action.Writing(cr.approve)),
		action.Define(forPeople(spec("proposal.reject", action.Replaces, "Refuse a proposal, and say why.", "id", "reason")), action.Writing(reject)),
	}
}

// IsName reports whether a word can name a skill, a role or a phase. Each is also a file's name.
func IsName(word string) bool {
	return len(word) <= 64 && regexp.MustCompile(`^[a-z0-9]+([-_][a-z0-9]+)*$`).MatchString(word)
}

// NotAName is the fault of a word that is none.
const NotAName = "may hold up to 64 small letters and digits, with single dashes between them"

// Shelf is where TOML files of one sort are found: the project's own, and then the shipped ones.
type Shelf struct {
	Noun    string // such as recipe
	Shipped fs.FS
}

func (s Shelf) dirs(repo git.Repo) []string {
	folder := ".belay/" + s.Noun + "s"
	if main, ok := repo.Sibling(git.MainWorktree); ok && main != repo { // they may not be committed yet
		return []string{repo.Path(folder), main.Path(folder)}
	}
	return []string{repo.Path(folder)}
}

// Entry is one file of a shelf.
type Entry struct {
	Name   string
	Origin string // shipped, or its path
	open   func() (io.ReadCloser, error)
}

// Shipped is the origin of what comes with Belay.
const Shipped = "shipped"

// All lists the files. The first of a name counts.
func (s Shelf) All(repo git.Repo, console *workspace.Console) (all []Entry) {
	add := func(from fs.FS, origin func(file string) string) {
		files, _ := fs.ReadDir(from, ".") // there may be no such folder
		for _, f := range files {
			name, isTOML := strings.CutSuffix(strings.ToLower(f.Name()), ".toml")
			if isTOML && name != "" && name[0] != '.' && !slices.ContainsFunc(all, func(e Entry) bool { return e.Name == name }) {
				all = append(all, Entry{name, origin(f.Name()), func() (io.ReadCloser, error) { return from.Open(f.Name()) }})
			} else if !isTOML && config.Misnamed(name) {
				console.Warn("%s is not read, since a %s is a .toml file", origin(f.Name()), s.Noun)
			}
		}
	}
	for _, dir := range s.dirs(repo) {
		add(os.DirFS(dir), func(file string) string { return path.Join(".belay", filepath.Base(dir), file) })
	}
	add(s.Shipped, func(string) string { return Shipped })
	return all
}

// Find takes a name, or the path of a file.
func (s Shelf) Find(ws *workspace.Workspace, given string) (Entry, error) {
	var names []string
	for _, e := range s.All(ws.Repo, ws.Console) {
		if names = append(names, e.Name); strings.EqualFold(e.Name, given) {
			return e, nil
		}
	}
	if strings.ContainsAny(given, `./\`) {
		return FileEntry(ws.Origin, s.Noun, given), nil
	}
	return Entry{}, fault.New(fault.NotFound, "there is no %s %s%s", s.Noun, schema.Quote(given), text.Suggest(given, names)).
		WithHint("These are known: %s. A file in .belay/%ss adds one.", text.Some(names, 20), s.Noun)
}

// FileEntry is a file that the caller has named in a field.
func FileEntry(origin workspace.Origin, field, name string) Entry {
	return Entry{strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), name, func() (io.ReadCloser, error) { return origin.Open(field, name) }}
}

// maxFile bounds a recipe, a team and a skill.
const maxFile = 256 << 10

// Read returns the file's text.
func (e Entry) Read() (string, error) {
	f, err := e.open()
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(text.NewReader(f), maxFile+1))
	if len(data) > maxFile {
		return "", fault.New(fault.Invalid, "%s is larger than the limit of %s", e.Origin, text.Size(maxFile))
	}
	return asSaved(data), err
}

// Faulty returns the faults of a file as one error, or nil.
func Faulty(origin string, issues fault.Issues) error {
	if len(issues) == 0 {
		return nil
	}
	e := issues.As(fault.Invalid).WithHint("Correct that. `belay schema recipe` and `belay schema team` list the fields of those files.")
	e.Message = origin + ": " + e.Message
	return e
}

func within(from fs.FS, dir string) fs.FS {
	sub, _ := fs.Sub(from, dir) // the name is valid
	return sub
}
