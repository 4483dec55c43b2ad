package role

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Library is the skills in force, by name.
type Library map[string]Skill

// Skills returns the shipped skills, under the project's latest versions. A version without files takes the project's own away.
func Skills(tx *store.Tx) (Library, error) {
	own, all := Library{}, maps.Clone(shippedSkills())
	records, err := tx.Records(store.Of(record.Skill))
	for _, r := range records {
		if own[r.Get(record.Title)] = stored(r); len(own[r.Get(record.Title)].Files) == 0 {
			delete(own, r.Get(record.Title))
		}
	}
	maps.Copy(all, own)
	return all, err
}

// stored takes one that cannot be read, as after a purge, for one without files.
func stored(r *record.Record) Skill {
	var files []File
	_ = r.Decode(record.Content, &files)
	s, err := skillOf(files)
	if err != nil || s.Name != r.Get(record.Title) {
		s = Skill{Name: r.Get(record.Title)}
	}
	s.Version, s.Approver = r.Int(record.Version), r.Get(record.Approver)
	return s
}

// Get returns a skill, or says which ones are near.
func (l Library) Get(name string) (Skill, error) {
	if s, ok := l[strings.ToLower(name)]; ok {
		return s, nil
	}
	return Skill{}, fault.New(fault.NotFound, "there is no skill %s%s", schema.Quote(name), text.Suggest(name, slices.Sorted(maps.Keys(l)))).WithHint("`belay skill list` lists them.")
}

func versionsOf(tx *store.Tx, name string) ([]*record.Record, error) {
	return tx.Records(store.Of(record.Skill).And("title = ?", strings.ToLower(name)))
}

// keep makes a skill's files its next version, unless they are in force. Nobody has approved an automatic one.
func keep(tx *store.Tx, s Skill, approver, why string) (Skill, error) {
	all, err := Skills(tx)
	earlier, earlierErr := versionsOf(tx, s.Name)
	if err := cmp.Or(err, earlierErr); err != nil || all[s.Name].Digest == s.Digest && len(s.Files) > 0 {
		return all[s.Name], err
	}
	s.Version, s.Approver = 1, approver
	for _, r := range earlier {
		s.Version = max(s.Version, r.Int(record.Version)+1)
	}
	d := tx.Create(record.Skill)
	d.Set(record.Title, s.Name)
	d.Set(record.Body, why)
	d.Set(record.Version, strconv.Itoa(s.Version))
	d.Set(record.Approver, approver)
	d.SetJSON(record.Content, s.Files)
	return s, tx.Seal()
}

// Print implements term.Printer.
func (s Skill) Print(p *term.Page) {
	if s.Version == 0 {
		p.Row(s.Name, Shipped, s.Description)
	} else {
		p.Row(s.Name, "version "+strconv.Itoa(s.Version), cmp.Or(s.Description, "the project has no such skill of its own"))
	}
}

func listSkills(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[Skill], error) {
	all, err := Skills(tx)
	return action.PageOf(slices.SortedFunc(maps.Values(all), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) }), in), err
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
	p.Row(strconv.Itoa(v.Version), v.At.Format(time.DateOnly), strings.TrimSuffix(cmp.Or(v.Approver, "adopted automatically")+": "+v.Why, ": "))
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

func showSkill(_ *action.Call, tx *store.Tx, in skillInput) (out shownSkill, err error) {
	all, err := Skills(tx)
	records, versionsErr := versionsOf(tx, in.Name)
	s, missing := all.Get(in.Name)
	out = shownSkill{s, append([]File{}, s.Files...), []version{}}
	for _, r := range records {
		s := stored(r)
		if out.Versions = append(out.Versions, version{s.Version, s.Digest, r.CreatedAt(), s.Approver, r.Get(record.Body)}); out.Name == "" || missing != nil {
			out.Skill = s
		}
	}
	if len(records) > 0 {
		missing = nil
	}
	return out, cmp.Or(err, versionsErr, missing)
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

func (in addSkillInput) read(origin workspace.Origin, console *workspace.Console) (_ Skill, err error) {
	if in.Path != "" {
		name, err := origin.Locate("path", in.Path)
		if info, missing := os.Stat(name); err == nil && missing == nil && info.IsDir() {
			files, err := readFolder(os.DirFS(name))
			s, faults := skillOf(files)
			return s, cmp.Or(err, faults)
		}
		if in.Text, err = FileEntry(origin, "path", in.Path).Read(); err != nil {
			return Skill{}, err
		}
		if beside, _ := os.ReadDir(filepath.Dir(name)); len(beside) > 1 && filepath.Base(name) == SkillFile {
			console.Warn("only that file is taken; name its folder for the rest")
		}
	}
	return skillOf([]File{{Path: SkillFile, Text: asSaved([]byte(in.Text))}})
}

func addSkill(c *action.Call, tx *store.Tx, in addSkillInput) (Skill, error) {
	s, err := in.read(c.Origin, c.Console)
	if err != nil {
		return s, err
	}
	return keep(tx, s, c.Caller.Name, in.Reason)
}

type revertInput struct {
	skillInput
	To *int `json:"to" is:"min=0" doc:"The version; 0 is the shipped skill, or none. Default: the one before"`
}

// revertSkill adds a version, so that it can itself be reverted.
func revertSkill(c *action.Call, tx *store.Tx, in revertInput) (Skill, error) {
	records, err := versionsOf(tx, in.Name)
	if len(records) == 0 {
		return Skill{}, cmp.Or(err, error(fault.New(fault.NotFound, "the project has no version of a skill %s", schema.Quote(in.Name)).WithHint("`belay skill list` lists the skills.")))
	}
	to, s := *cmp.Or(in.To, new(records[len(records)-1].Int(record.Version)-1)), Skill{Name: strings.ToLower(in.Name)}
	if i := slices.IndexFunc(records, func(r *record.Record) bool { return r.Int(record.Version) == to }); i >= 0 {
		s = stored(records[i])
	} else if to != 0 {
		return s, fault.New(fault.NotFound, "the skill %s has no version %d", s.Name, to).WithHint("`belay skill show %s` lists them.", s.Name)
	}
	return keep(tx, s, c.Caller.Name, "back to version "+strconv.Itoa(to))
}
