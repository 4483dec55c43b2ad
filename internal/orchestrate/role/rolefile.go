package role

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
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

// moved is the reply to an export or an import.
type moved struct {
	Role   string `json:"role"`
	Path   string `json:"path"`
	Skills int    `json:"skill_count"`
	Notes  int    `json:"note_count"`
}

func (m moved) Print(p *term.Page) {
	skills := text.Count(m.Skills, "skill")
	notes := text.Count(m.Notes, "note")
	p.Line("The role %s, with %s and %s: %s", m.Role, skills, notes, m.Path)
}

type exportInput struct {
	Name  string `json:"name" is:"required word" doc:"The role"`
	Path  string `json:"path" is:"line" doc:"A new file. Default: NAME.role.json"`
	Team  string `json:"team" is:"line" doc:"As this team has it"`
	Force bool   `json:"force" doc:"Replace the file if it is there"`
}

func exportRole(c *action.Call, tx *store.Tx, in exportInput) (moved, error) {
	all, err := Roles(c.Workspace, tx, in.Team)
	if err != nil {
		return moved{}, err
	}
	r, err := all.Get(in.Name)
	if err != nil {
		return moved{}, err
	}
	name, err := c.Origin.Locate("path", cmp.Or(in.Path, r.Name+".role.json"))
	if err != nil {
		return moved{}, err
	}
	file, err := pack(tx, r)
	if err != nil {
		return moved{}, err
	}

	mayReplace := in.Force && !c.Origin.IsServed()
	if _, err := os.Lstat(name); err == nil && !mayReplace {
		return moved{}, fault.New(fault.Conflict, "%s is there already", name).
			WithHint("Name another file. On the command line, --force replaces it.")
	}

	out := moved{Role: r.Name, Path: name, Skills: len(file.Skills), Notes: len(file.Notes)}
	if c.DryRun {
		return out, nil
	}
	data, _ := json.MarshalIndent(file, "", "  ") // text always encodes
	return out, fsx.Save(name, append(data, '\n'))
}

func pack(tx *store.Tx, r Role) (roleFile, error) {
	library, err := Skills(tx)
	if err != nil {
		return roleFile{}, err
	}
	skills, err := library.Of(r)
	if err != nil {
		return roleFile{}, err
	}
	notes, err := notesFor(tx, r.Name)
	if err != nil {
		return roleFile{}, err
	}

	// A field that is left out would keep whatever value the other project has.
	r.Skills = append([]string{}, r.Skills...)
	r.Tools = append([]string{}, r.Tools...)
	r.Writes = new(r.IsWriter())

	file := roleFile{Format: 1, Role: r, Skills: []packedSkill{}, Notes: append([]string{}, notes...)}
	for _, s := range skills {
		file.Skills = append(file.Skills, packedSkill{Files: s.Files})
	}
	return file, nil
}

// notesFor returns the instructions for a role. A private one never leaves this machine.
func notesFor(tx *store.Tx, name string) ([]string, error) {
	records, err := tx.Records(tx.Current(store.Labelled(store.LabelFor, name)))
	if err != nil {
		return nil, err
	}

	var notes []string
	for _, r := range slices.Backward(records) {
		if r.Get(record.Private) == "" {
			notes = append(notes, r.Text())
		}
	}
	return notes, nil
}

type importInput struct {
	Path string `json:"path" is:"required line" doc:"A file that role export wrote"`
}

// importRole adds versions, so whatever it replaces can be brought back.
func importRole(c *action.Call, tx *store.Tx, in importInput) (moved, error) {
	file, err := readRoleFile(c.Origin, in.Path)
	if err != nil {
		return moved{}, err
	}

	for _, packed := range file.Skills {
		s, err := parseSkill(packed.Files)
		if err != nil {
			return moved{}, err
		}
		if _, err := saveSkill(c.Console, tx, s, c.Caller.Name, "imported with the role "+file.Role.Name); err != nil {
			return moved{}, err
		}
	}

	r, err := saveRole(c.Workspace, tx, c.Catalogue, file.Role)
	if err != nil {
		return moved{}, err
	}
	if err := addNotes(tx, r.Name, file.Notes); err != nil {
		return moved{}, err
	}
	return moved{Role: r.Name, Path: in.Path, Skills: len(file.Skills), Notes: len(file.Notes)}, nil
}

func readRoleFile(origin workspace.Origin, name string) (roleFile, error) {
	f, err := origin.Open("path", name)
	if err != nil {
		return roleFile{}, err
	}
	defer f.Close()

	object, err := schema.Read(f, name)
	if err != nil {
		return roleFile{}, err
	}

	var file roleFile
	var issues fault.Issues
	fileType := schema.For[roleFile]()
	fileType.Fill(&file, fileType.Check("", object, &issues))
	if len(issues) > 0 {
		return roleFile{}, issues.As(fault.Invalid).WithHint("%s must be a file that `belay role export` wrote.", name)
	}
	return file, nil
}

// addNotes gives a role the instructions that it lacks.
func addNotes(tx *store.Tx, name string, notes []string) error {
	known, err := notesFor(tx, name)
	if err != nil {
		return err
	}

	for _, note := range notes {
		if slices.Contains(known, note) {
			continue
		}
		d := tx.Create(record.Instruction)
		d.SetText(note)
		d.Set(record.Audience, name)
		known = append(known, note)
	}
	return nil
}
