package mission

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/term"
)

type shownRecipe struct {
	Name        string   `json:"name"`
	Origin      string   `json:"origin"`
	Description string   `json:"description"`
	Phases      []string `json:"phases"`
	Roles       []string `json:"roles"`
	Fault       string   `json:"fault,omitempty"`
	Source      string   `json:"source,omitempty"`
}

func describeRecipe(e role.Entry, r Recipe) shownRecipe {
	return shownRecipe{
		Name:        e.Name,
		Origin:      e.Origin,
		Description: r.Description,
		Phases:      r.stepNames(),
		Roles:       r.roles(),
	}
}

func (s shownRecipe) Print(p *term.Page) {
	if s.Source != "" {
		p.Text(s.Source)
		return
	}

	origin := "project"
	if s.Origin == role.Shipped {
		origin = role.Shipped
	}
	p.Row(fmt.Sprintf("%-16s", s.Name), origin, cmp.Or(s.Fault, s.Description, strings.Join(s.Phases, ", ")))
}

func listRecipes(c *action.Call, in action.Paging) (action.List[shownRecipe], error) {
	var all []shownRecipe
	for _, e := range recipes().All(c.Repo, c.Console) {
		r, _, err := readRecipe(e)
		shown := describeRecipe(e, r)
		if err != nil {
			shown.Fault = err.Error()
		}
		all = append(all, shown)
	}
	return action.PageOf(all, in), nil
}

type recipeInput struct {
	Recipe string `json:"recipe" is:"required line" doc:"A recipe's name, or its file"`
	Team   string `json:"team" is:"line" doc:"The team to check it with. Default: its own"`
}

func showRecipe(c *action.Call, tx *store.Tx, in recipeInput) (shownRecipe, error) {
	r, source, err := findRecipe(c.Workspace, in.Recipe)
	if err != nil {
		return shownRecipe{}, err
	}
	if _, err := castRoles(c.Workspace, tx, c.Catalogue, r, terms{Team: in.Team}); err != nil {
		return shownRecipe{}, err
	}

	e, _ := recipes().Find(c.Workspace, in.Recipe) // it may go by the name inside it
	shown := describeRecipe(e, r)
	shown.Name = r.Name
	shown.Source = source
	return shown, nil
}
