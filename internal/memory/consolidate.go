package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// activeNotes selects the active notes, expired or not.
func activeNotes(order string) store.Query {
	kinds, args := store.In(record.NoteKind("").Choices())
	return store.Query{Where: "status = 'active' AND kind IN " + kinds, Args: args, Order: order}
}

// notes selects those that have not expired, oldest first.
func notes(tx *store.Tx) store.Query { return activeNotes("born, id").And("expires > ?", tx.Micros()) }

// said is a note with what it claims.
type said struct {
	*record.Record
	claim
	project string
}

func saidIn(c *action.Call, project string) (all []said, err error) {
	const compared = 4000 // bytes; of a longer note, a repeated start proves nothing
	err = c.View(func(tx *store.Tx) error {
		records, err := tx.Records(notes(tx))
		for _, r := range records {
			if whole := strings.TrimRight(r.Get(record.Title), ".") + ". " + strings.TrimRight(r.Get(record.Body), ". \n") + "."; len(whole) <= compared {
				all = append(all, said{r, claimOf(whole), project})
			}
		}
		return err
	})
	return all, err
}

// cluster groups notes under the fullest one that each repeats. Only those that share a note's rarest word are compared with it.
func cluster(all []said, together func(a, b said) bool) (groups [][]said) {
	slices.SortStableFunc(all, func(a, b said) int { return cmp.Or(len(b.words)-len(a.words), b.Confirmations()-a.Confirmations()) })
	having := map[string][]int{} // groups, by their heads' words
	for _, note := range all {
		if len(note.words) == 0 {
			continue
		}
		rarest := slices.MinFunc(note.words, func(a, b string) int { return len(having[a]) - len(having[b]) })
		i := slices.IndexFunc(having[rarest], func(g int) bool { return together(groups[g][0], note) && note.repeats(groups[g][0].claim) })
		if i >= 0 {
			groups[having[rarest][i]] = append(groups[having[rarest][i]], note)
			continue
		}
		for _, word := range set(note.words) {
			having[word] = append(having[word], len(groups))
		}
		groups = append(groups, []said{note})
	}
	return slices.DeleteFunc(groups, func(g []said) bool { return len(g) == 1 })
}

type merger struct {
	record.Item
	Supersedes []record.Item `json:"supersedes"`
}

func (m merger) Print(p *term.Page) {
	m.Item.Print(p)
	for _, older := range m.Supersedes {
		p.Text("  supersedes " + text.Line(older.String()))
	}
}

func consolidate(c *action.Call, _ struct{}) (out action.List[merger], err error) {
	if err := may(c, "consolidate"); err != nil && !c.DryRun {
		return out, err
	}
	all, err := saidIn(c, "")
	if err != nil {
		return out, err
	}
	groups := cluster(all, func(a, b said) bool {
		return a.Kind == b.Kind && b.Get(record.Rule) == "" && !a.IsWeak() && !Stale(c, a.Record) && !Stale(c, b.Record) &&
			!slices.ContainsFunc([]*record.Field{record.Private, record.Expires}, func(f *record.Field) bool { return a.Get(f) != b.Get(f) })
	})
	var mergers []merger
	err = c.Update(func(tx *store.Tx) error {
		for _, group := range groups {
			if m, err := merge(tx, group); err != nil {
				return err
			} else if len(m.Supersedes) > 0 {
				mergers = append(mergers, m)
			}
		}
		return nil
	})
	return action.PageOf(mergers, action.Paging{Limit: store.CountCap}), err
}

// merge passes over a note that has changed since it was compared.
func merge(tx *store.Tx, group []said) (m merger, err error) {
	var d *record.Draft
	for _, note := range group {
		r, err := tx.Load(note.ID)
		switch same := err == nil && r.Version == note.Version && r.Standing() == record.Active; {
		case !same && d == nil, err != nil:
			return m, err
		case d == nil:
			d, m.Item = tx.Edit(r), r.Item(tx.Now)
		case same:
			d.Add(record.Supersedes, r.ID)
			d.Add(record.Tags, r.List(record.Tags)...)
			d.Add(record.Paths, r.List(record.Paths)...)
			m.Supersedes = append(m.Supersedes, r.Item(tx.Now))
		}
	}
	return m, nil
}

type graduated struct {
	Outcome
	Title    string   `json:"title"`
	Projects []string `json:"projects"`
}

func (g graduated) Print(p *term.Page) {
	p.Row(record.Short(g.ID), g.Outcome.Outcome, fmt.Sprintf("%s (in %s)", g.Title, text.Some(g.Projects, 5)))
}

func graduate(c *action.Call, _ struct{}) (out action.List[graduated], err error) {
	links, err := c.Projects.Links(c, true)
	org := slices.IndexFunc(links, func(l action.Link) bool { return l.Org })
	if refusal := may(c, "graduate"); err != nil || refusal != nil && !c.DryRun {
		return out, cmp.Or(err, refusal)
	} else if org < 0 {
		return out, fault.New(fault.NotFound, "no project is linked as the organisation's memory").WithHint("`belay link add FOLDER --org` links one.")
	}
	all, err := saidIn(c, "this project")
	for _, l := range links {
		err = cmp.Or(err, c.Visit(l, func(other *action.Call) error {
			theirs, err := saidIn(other, l.Name)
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
	err = c.Visit(links[org], func(org *action.Call) error {
		return org.Update(func(tx *store.Tx) error {
			for _, group := range cluster(all, func(a, b said) bool { return a.Kind == b.Kind }) {
				if g, err := stage(org, tx, group, orgName); err != nil {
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
func stage(org *action.Call, tx *store.Tx, group []said, orgName string) (g graduated, err error) {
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
	g.Outcome, err = Curate(org, tx, Proposal{Kind: head.Kind, Staged: true, Values: record.Values{
		record.Title.Given(g.Title), record.Body.Given(head.Get(record.Body)), record.Tags.Given(append(head.List(record.Tags), "graduated")...),
		record.Author.Given(head.AuthorName()), record.Source.Given(head.Provenance()),
	}})
	return g, err
}
