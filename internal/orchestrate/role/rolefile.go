package role

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// roleFile is a role with all that it needs in another project.
type roleFile struct {
	Format int           `json:"belay_role" is:"required min=1 max=1"`
	Role   Role          `json:"role" is:"required"`
	Skills []packedSkill `json:"skills"`
	Notes  []string      `json:"notes"`
}

type packedSkill struct {
	Files []File `json:"files" is:"required"`
}

type moved struct {
	Role   string `json:"role"`
	Path   string `json:"path"`
	Skills int    `json:"skill_count"`
	Notes  int    `json:"note_count"`
}

func (m moved) Print(p *term.Page) {
	p.Line("The role %s, with %s and %s: %s", m.Role, text.Count(m.Skills, "skill"), text.Count(m.Notes, "note"), m.Path)
}

// notesFor returns the instructions for a role. A private one never leaves this machine.
func notesFor(tx *store.Tx, role string) (notes []string, err error) {
	records, err := tx.Records(tx.Current(store.Labelled(store.LabelFor, role)))
	for _, r := range slices.Backward(records) {
		if r.Get(record.Private) == "" {
			notes = append(notes, r.Text())
		}
	}
	return notes, err
}

type exportInput struct {
	Name  string `json:"name" is:"required word" doc:"The role"`
	Path  string `json:"path" is:"line" doc:"A new file. Default: NAME.role.json"`
	Team  string `json:"team" is:"line" doc:"As this team has it"`
	Force bool   `json:"force" doc:"Replace the file if it is there"`
}

func (Crew) exportRole(c *action.Call, tx *store.Tx, in exportInput) (out moved, err error) {
	all, err := Roles(c.Workspace, tx, in.Team)
	skills, skillsErr := Skills(tx)
	role, missing := all.Get(in.Name)
	notes, notesErr := notesFor(tx, role.Name)
	name, nameErr := c.Origin.Locate("path", cmp.Or(in.Path, role.Name+".role.json"))
	err = cmp.Or(err, skillsErr, missing, notesErr, nameErr)
	role.Skills, role.Tools, role.Writes = append([]string{}, role.Skills...), append([]string{}, role.Tools...), new(role.IsWriter())
	file := roleFile{1, role, []packedSkill{}, append([]string{}, notes...)}
	for _, name := range role.Skills {
		s, missing := skills.Get(name)
		file.Skills, err = append(file.Skills, packedSkill{s.Files}), cmp.Or(err, missing)
	}
	out = moved{role.Name, name, len(file.Skills), len(notes)}
	if _, absent := os.Lstat(name); err == nil && absent == nil && (!in.Force || c.Origin.IsServed()) {
		return out, fault.New(fault.Conflict, "%s is there already", name).WithHint("Name another file. On the command line, --force replaces it.")
	} else if err != nil || c.DryRun {
		return out, err
	}
	data, _ := json.MarshalIndent(file, "", "  ") // text always encodes
	return out, fsx.Save(name, append(data, '\n'))
}

type importInput struct {
	Path string `json:"path" is:"required line" doc:"A file that role export wrote"`
}

// importRole adds versions, so whatever it replaces can be brought back.
func (cr Crew) importRole(c *action.Call, tx *store.Tx, in importInput) (out moved, err error) {
	f, err := c.Origin.Open("path", in.Path)
	if err != nil {
		return out, err
	}
	defer f.Close()
	object, err := schema.Read(f, in.Path)
	if err != nil {
		return out, err
	}
	var (
		file   roleFile
		issues fault.Issues
		t      = schema.For[roleFile]()
	)
	if t.Fill(&file, t.Check("", object, &issues)); len(issues) > 0 {
		return out, issues.As(fault.Invalid).WithHint("%s must be a file that `belay role export` wrote.", in.Path)
	}
	for _, packed := range file.Skills {
		s, err := skillOf(packed.Files)
		if err == nil {
			_, err = keep(tx, s, c.Caller.Name, "imported with the role "+file.Role.Name)
		}
		if err != nil {
			return out, err
		}
	}
	role, err := cr.keepRole(c.Workspace, tx, file.Role)
	has, hasErr := notesFor(tx, role.Name)
	for _, note := range file.Notes {
		if !slices.Contains(has, note) {
			d := tx.Create(record.Instruction)
			d.SetText(note)
			d.Set(record.Audience, role.Name)
			has = append(has, note)
		}
	}
	return moved{role.Name, in.Path, len(file.Skills), len(file.Notes)}, cmp.Or(err, hasErr)
}
