package role

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

func listSkills(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[Skill], error) {
	all, err := Skills(tx)
	if err != nil {
		return action.List[Skill]{}, err
	}

	var skills []Skill
	for _, name := range all.names() {
		skills = append(skills, all[name])
	}
	return action.PageOf(skills, in), nil
}

type skillInput struct {
	Name string `json:"name" is:"required word" doc:"The skill"`
}

type version struct {
	Version  int       `json:"version"`
	Digest   string    `json:"digest,omitempty"`
	At       time.Time `json:"at"`
	Approver string    `json:"approver,omitempty"`
	Why      string    `json:"why,omitempty"`
}

func (v version) Print(p *term.Page) {
	by := cmp.Or(v.Approver, "adopted automatically")
	p.Row(strconv.Itoa(v.Version), v.At.Format(time.DateOnly), strings.TrimSuffix(by+": "+v.Why, ": "))
}

type shownSkill struct {
	Skill
	Files    []File    `json:"files"`
	Versions []version `json:"versions"`
}

func (s shownSkill) Print(p *term.Page) {
	s.Skill.Print(p)
	p.Text(s.Body)
	term.Group(p, "The project's versions", s.Versions)
}

func showSkill(_ *action.Call, tx *store.Tx, in skillInput) (shownSkill, error) {
	all, err := Skills(tx)
	if err != nil {
		return shownSkill{}, err
	}
	records, err := versionsOf(tx, in.Name)
	if err != nil {
		return shownSkill{}, err
	}

	s, err := all.Get(in.Name)
	if err != nil && len(records) == 0 {
		return shownSkill{}, err
	}
	if err != nil {
		s = storedSkill(records[len(records)-1]) // the version that took it away
	}

	out := shownSkill{Skill: s, Files: append([]File{}, s.Files...), Versions: []version{}}
	for _, r := range records {
		stored := storedSkill(r)
		out.Versions = append(out.Versions, version{
			Version:  stored.Version,
			Digest:   stored.Digest,
			At:       r.CreatedAt(),
			Approver: stored.Approver,
			Why:      r.Get(record.Body),
		})
	}
	return out, nil
}

type addSkillInput struct {
	Path   string `json:"path" is:"line" doc:"A SKILL.md, or the folder that has one"`
	Text   string `json:"text" doc:"Or else the text of a SKILL.md"`
	Reason string `json:"reason" is:"line" doc:"Why"`
}

// Check implements action.Checker.
func (in *addSkillInput) Check(issues *fault.Issues) {
	if (in.Path == "") == (in.Text == "") {
		issues.Add("path", "or text is required, and not both")
	}
}

func (in addSkillInput) read(origin workspace.Origin, console *workspace.Console) (Skill, error) {
	if in.Path == "" {
		return skillOfText(in.Text)
	}

	name, err := origin.Locate("path", in.Path)
	if err == nil && fsx.IsFolder(name) {
		return readSkill(os.DirFS(name))
	}

	source, err := fileEntry(origin, "path", in.Path).Read()
	if err != nil {
		return Skill{}, err
	}
	beside, _ := os.ReadDir(filepath.Dir(name)) // it only serves a warning
	if len(beside) > 1 && filepath.Base(name) == SkillFile {
		console.Warn("only that file is taken; name its folder for the rest")
	}
	return skillOfText(source)
}

func skillOfText(source string) (Skill, error) {
	return parseSkill([]File{{Path: SkillFile, Text: normalText([]byte(source))}})
}

func addSkill(c *action.Call, tx *store.Tx, in addSkillInput) (Skill, error) {
	s, err := in.read(c.Origin, c.Console)
	if err != nil {
		return Skill{}, err
	}
	return saveSkill(c.Console, tx, s, c.Caller.Name, in.Reason)
}

type revertInput struct {
	skillInput
	To *int `json:"to" is:"min=0" doc:"The version; 0 is the shipped skill, or none. Default: the one before"`
}

// revertSkill adds a version, so that it can itself be reverted.
func revertSkill(c *action.Call, tx *store.Tx, in revertInput) (Skill, error) {
	records, err := versionsOf(tx, in.Name)
	if err != nil {
		return Skill{}, err
	}
	if len(records) == 0 {
		return Skill{}, fault.New(fault.NotFound, "the project has no version of a skill %s", schema.Quote(in.Name)).
			WithHint("`belay skill list` lists the skills.")
	}

	to := records[len(records)-1].Int(record.Version) - 1
	if in.To != nil {
		to = *in.To
	}
	s, err := findVersion(records, strings.ToLower(in.Name), to)
	if err != nil {
		return Skill{}, err
	}
	return saveSkill(c.Console, tx, s, c.Caller.Name, "back to version "+strconv.Itoa(to))
}

// findVersion returns one of a skill's versions. Version 0 has no files.
func findVersion(records []*record.Record, name string, number int) (Skill, error) {
	for _, r := range records {
		if r.Int(record.Version) == number {
			return storedSkill(r), nil
		}
	}
	if number == 0 {
		return Skill{Name: name}, nil
	}
	return Skill{}, fault.New(fault.NotFound, "the skill %s has no version %d", name, number).
		WithHint("`belay skill show %s` lists them.", name)
}
