package memory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type graduated struct {
	Outcome
	Title    string   `json:"title"`
	Projects []string `json:"projects"`
}

func (g graduated) Print(p *term.Page) {
	p.Row(record.Short(g.ID), g.Outcome.Outcome, fmt.Sprintf("%s (in %s)", g.Title, text.Some(g.Projects, 5)))
}

func graduate(c *action.Call, _ struct{}) (out action.List[graduated], err error) {
	links, err := c.AllLinks(c.Ctx)
	org := slices.IndexFunc(links, func(l workspace.Link) bool { return l.Org })
	if refusal := may(c.Caller, c.Config, "graduate"); err != nil || refusal != nil && !c.DryRun {
		return out, cmp.Or(err, refusal)
	} else if org < 0 {
		return out, fault.New(fault.NotFound, "no project is linked as the organisation's memory").WithHint("`belay link add FOLDER --org` links one.")
	}
	all, err := saidIn(c.Ctx, c.Workspace, "this project")
	for _, l := range links {
		err = cmp.Or(err, c.VisitCall(l, func(other *action.Call) error {
			theirs, err := saidIn(other.Ctx, other.Workspace, l.Name)
			all = append(all, theirs...)
			return err
		}))
	}
	if err != nil {
		return out, err
	}
	all = slices.DeleteFunc(all, func(s said) bool { return s.Get(record.Private) != "" || s.IsWeak() })
	var staged []graduated
	orgName := links[org].Name
	err = c.VisitCall(links[org], func(org *action.Call) error {
		return org.Update(org.Ctx, func(tx *store.Tx) error {
			for _, group := range cluster(all, func(a, b said) bool { return a.Kind == b.Kind && sameAudience(a.Record, b.Record) }) {
				if g, err := stage(org.Workspace, tx, group, orgName); err != nil {
					return err
				} else if g.Title != "" {
					staged = append(staged, g)
				}
			}
			return nil
		})
	})
	return action.PageOf(staged, action.Paging{Limit: store.CountCap}), err
}

// stage leaves out what is in one project only, and what the organisation has seen already, also if it said no.
func stage(ws *workspace.Workspace, tx *store.Tx, group []said, orgName string) (g graduated, err error) {
	for _, note := range group {
		met, err := tx.IDs(store.Labelled(store.LabelGist, store.GistLabel(note.Get(record.Title), note.Get(record.Body))))
		if len(met) > 0 || note.project == orgName || err != nil {
			return graduated{}, err
		}
		g.Projects = append(g.Projects, note.project)
	}
	if g.Projects = set(g.Projects); len(g.Projects) < 2 {
		return graduated{}, nil
	}
	head := group[0]
	g.Title = head.Get(record.Title)
	g.Outcome, err = Curate(ws, tx, Proposal{Kind: head.Kind, Staged: true, Values: record.Values{
		record.Title.Given(g.Title), record.Body.Given(head.Get(record.Body)), record.Tags.Given(append(head.List(record.Tags), "graduated")...),
		record.Author.Given(head.AuthorName()), record.Source.Given(head.Provenance()),
	}}.forAudienceOf(head.Record))
	return g, err
}
