package memory

import (
	"context"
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

// thisProject is how a reply names the caller's own project among the linked ones.
const thisProject = "this project"

// graduated is a note that was proposed to the organisation's memory.
type graduated struct {
	Outcome
	Title    string   `json:"title"`
	Projects []string `json:"projects"`
}

func (g graduated) Print(p *term.Page) {
	p.Row(record.Short(g.ID), g.Outcome.Outcome, fmt.Sprintf("%s (in %s)", g.Title, text.Some(g.Projects, 5)))
}

func graduate(c *action.Call, _ struct{}) (action.List[graduated], error) {
	var none action.List[graduated]

	links, err := c.AllLinks(c.Ctx)
	if err != nil {
		return none, err
	}
	if !c.DryRun {
		if err := checkPrivilege(c.Caller, c.Config.Memory, mayGraduate); err != nil {
			return none, err
		}
	}
	org, err := orgLink(links)
	if err != nil {
		return none, err
	}

	notes, err := sharedNotes(c.Ctx, c.Workspace, links)
	if err != nil {
		return none, err
	}
	groups := cluster(notes, sameKindAndAudience)

	var staged []graduated
	err = c.Visit(c.Ctx, org, func(there *workspace.Workspace) error {
		return there.Update(c.Ctx, func(tx *store.Tx) error {
			var err error
			staged, err = stageRecurring(there, tx, groups, org.Name)
			return err
		})
	})
	if err != nil {
		return none, err
	}
	return action.PageOf(staged, action.Paging{Limit: store.CountCap}), nil
}

func orgLink(links []workspace.Link) (workspace.Link, error) {
	for _, l := range links {
		if l.Org {
			return l, nil
		}
	}
	return workspace.Link{}, fault.New(fault.NotFound, "no project is linked as the organisation's memory").
		WithHint("`belay link add FOLDER --org` links one.")
}

// sharedNotes returns the live notes of this project and the linked ones, except those that are private or weak.
func sharedNotes(ctx context.Context, ws *workspace.Workspace, links []workspace.Link) ([]parsedNote, error) {
	notes, err := parseLiveNotes(ctx, ws, thisProject)
	if err != nil {
		return nil, err
	}

	for _, l := range links {
		err := ws.Visit(ctx, l, func(there *workspace.Workspace) error {
			theirs, err := parseLiveNotes(ctx, there, l.Name)
			if err != nil {
				return err
			}
			notes = append(notes, theirs...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}

	return slices.DeleteFunc(notes, func(note parsedNote) bool {
		return note.Get(record.Private) != "" || note.IsWeak()
	}), nil
}

// stageRecurring proposes to the organisation's memory the head of each group that spans several projects.
func stageRecurring(
	org *workspace.Workspace, tx *store.Tx, groups [][]parsedNote, orgName string,
) ([]graduated, error) {
	var staged []graduated
	for _, group := range groups {
		projects := projectsOf(group)
		if len(projects) < 2 || slices.Contains(projects, orgName) {
			continue
		}
		seen, err := hasSeenAny(tx, group)
		if err != nil {
			return nil, err
		}
		if seen {
			continue
		}

		head := group[0].Record
		outcome, err := Curate(org, tx, graduateOf(head))
		if err != nil {
			return nil, err
		}
		staged = append(staged, graduated{Outcome: outcome, Title: head.Get(record.Title), Projects: projects})
	}
	return staged, nil
}

func projectsOf(group []parsedNote) []string {
	var projects []string
	for _, note := range group {
		projects = append(projects, note.project)
	}
	return distinct(projects)
}

// hasSeenAny reports whether a store has had one of the notes before, even if it turned that down.
func hasSeenAny(tx *store.Tx, notes []parsedNote) (bool, error) {
	for _, note := range notes {
		ids, err := tx.IDs(notesSaying(note.Get(record.Title), note.Get(record.Body)))
		if err != nil {
			return false, err
		}
		if len(ids) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// graduateOf proposes a copy of a note, without the paths and links that mean something only in its project.
func graduateOf(note *record.Record) Proposal {
	tags := append(note.List(record.Tags), "graduated")
	proposal := Proposal{Kind: note.Kind, Staged: true, Values: record.Values{
		record.Title.Given(note.Get(record.Title)),
		record.Body.Given(note.Get(record.Body)),
		record.Tags.Given(tags...),
		record.Author.Given(note.AuthorName()),
		record.Source.Given(note.Provenance()),
	}}
	return proposal.forAudienceOf(note)
}
