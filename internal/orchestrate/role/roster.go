package role

import (
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Roster is the roles in force, by name.
type Roster map[string]Role

// Roles returns the roles in force. Each of these changes the ones before: the shipped roles, those that a person has
// approved, the project's default team, and the team that is named, if one is.
func Roles(ws *workspace.Workspace, tx *store.Tx, team string) (Roster, error) {
	source, _ := shipped.ReadFile("shipped/teams/" + defaultTeam + ".toml") // it is embedded
	base, err := ParseTeam(Shipped, string(source))
	if err != nil {
		return nil, err
	}
	approved, err := approvedRoles(tx)
	if err != nil {
		return nil, err
	}

	all := Roster{}
	all.Apply(base.Roles...)
	all.Apply(approved...)
	if err := all.applyTeam(ws, defaultTeam); err != nil {
		return nil, err
	}
	if team == "" {
		return all, nil
	}

	if err := all.applyTeam(ws, team); err != nil {
		return nil, err
	}
	return all, nil
}

// approvedRoles returns the changes to roles that the store holds, oldest first.
func approvedRoles(tx *store.Tx) ([]Role, error) {
	records, err := tx.Records(store.Of(record.Role))
	if err != nil {
		return nil, err
	}

	var changes []Role
	for _, r := range records {
		var change Role
		err := r.Decode(record.Content, &change)
		if err != nil || change.Name == "" {
			continue // a purge may have erased it
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (all Roster) applyTeam(ws *workspace.Workspace, name string) error {
	e, err := Teams().Find(ws, name)
	if err != nil {
		return err
	}
	if e.Name == defaultTeam && e.Origin == Shipped {
		return nil // it is the base, and would undo what has been approved since
	}

	t, err := ReadTeam(e)
	if err != nil {
		return err
	}
	all.Apply(t.Roles...)
	return nil
}

// Apply lays roles over the roster.
func (all Roster) Apply(changes ...Role) {
	for _, change := range changes {
		name := strings.ToLower(change.Name)
		all[name] = all[name].with(change)
	}
}

// Names lists the roles.
func (all Roster) Names() []string { return slices.Sorted(maps.Keys(all)) }

// Get returns a role, or says which ones are near.
func (all Roster) Get(name string) (Role, error) {
	r, found := all[strings.ToLower(name)]
	if !found {
		suggestion := text.Suggest(name, all.Names())
		return Role{}, fault.New(fault.NotFound, "there is no role %s%s", schema.Quote(name), suggestion).
			WithHint("`belay role list` lists them.")
	}
	return r, nil
}

type rolesInput struct {
	Team string `json:"team" is:"line" doc:"A team's name, or its file. Default: the default team"`
	action.Paging
}

func listRoles(c *action.Call, tx *store.Tx, in rolesInput) (action.List[Role], error) {
	all, err := Roles(c.Workspace, tx, in.Team)
	if err != nil {
		return action.List[Role]{}, err
	}
	skills, err := Skills(tx)
	if err != nil {
		return action.List[Role]{}, err
	}

	var roles []Role
	var issues fault.Issues
	for _, name := range all.Names() {
		roles = append(roles, all[name])
		all[name].Check(c.Catalogue, skills, &issues)
	}
	return action.PageOf(roles, in.Paging), Faulty("the team", issues)
}

// saveRole makes a change to a role the project's, and returns the role as it then is.
func saveRole(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, change Role) (Role, error) {
	r, err := roleAfter(ws, tx, tools, change)
	if err != nil {
		return Role{}, err
	}

	d := tx.Create(record.Role)
	d.Set(record.Title, r.Name)
	d.Set(record.Approver, ws.Caller.Name)
	d.SetJSON(record.Content, change)
	return r, nil
}

// roleAfter returns a role as it would be after a change, unless that has faults.
func roleAfter(ws *workspace.Workspace, tx *store.Tx, tools action.Catalogue, change Role) (Role, error) {
	all, err := Roles(ws, tx, "")
	if err != nil {
		return Role{}, err
	}
	skills, err := Skills(tx)
	if err != nil {
		return Role{}, err
	}

	r := all[strings.ToLower(change.Name)].with(change)
	var issues fault.Issues
	r.Check(tools, skills, &issues)
	return r, issues.Err()
}
