package capture

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const tag = "bootstrap"

type step string

func (step) Choices() []string { return []string{"plan", "preview", "apply", "uninstall"} }

type answers struct {
	Decisions    bool `json:"decisions" is:"default=true"`
	Instructions bool `json:"instructions" is:"default=true"`
	History      bool `json:"history" is:"default=true"`
	Review       bool `json:"review"`
}

type bootstrapInput struct {
	Step    step    `json:"step" is:"default=plan" doc:"How far to go"`
	Answers answers `json:"answers" is:"default={}" doc:"To the plan's questions, such as history=false"`
	Path    string  `json:"path" is:"line" doc:"A folder of decision records. Default: those that are found"`
}

type question struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   bool   `json:"answer"`
}

type planned struct {
	finding
	ID      string `json:"id,omitempty"`
	Outcome string `json:"outcome,omitempty"`
}

func (n planned) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%-9s", n.Outcome), n.Kind, n.Title+" ("+n.Source+")")
}

func (n planned) isNew() bool { return n.Outcome == memory.Stored || n.Outcome == memory.Pending }

// replace has a new note supersede an older one, or propose to while it waits.
func (n planned) replace(tx *store.Tx, older string) {
	link := record.Supersedes
	if n.Outcome == memory.Pending {
		link = record.Proposes
	}
	tx.Drafted(n.ID).Add(link, older)
}

type plan struct {
	Step      step       `json:"step"`
	Questions []question `json:"questions"`
	action.List[planned]
	Created int `json:"created"`
	Removed int `json:"removed"`
}

func (r plan) Print(p *term.Page) {
	switch r.Step {
	case "plan":
		p.Line("The repository suggests %s.", text.Count(r.Total, "note"))
		for _, q := range r.Questions {
			p.Field(q.ID, fmt.Sprintf("%s Now: %v.", q.Question, q.Answer))
		}
		p.Aside("`belay bootstrap preview` lists them, and `apply` stores them. Answer like --answers history=false.")
	case "uninstall":
		r.List.Print(p)
		p.Line("Removed %s.", text.Count(r.Removed, "note"))
	default:
		r.List.Print(p)
		p.Line("%s: %s.", map[step]string{"preview": "It would store", "apply": "Stored"}[r.Step], text.Count(r.Created, "note"))
	}
}

func bootstrap(c *action.Call, in bootstrapInput) (out plan, err error) {
	out = plan{Step: in.Step, Questions: []question{}}
	var all []planned
	if in.Step == "uninstall" {
		err = c.Update(c.Ctx, func(tx *store.Tx) (err error) {
			all, out.Removed, err = uninstall(tx)
			return err
		})
	} else if all, err = out.gather(c.Ctx, c.Workspace, in); err == nil && in.Step != "plan" {
		c.DryRun = c.DryRun || in.Step == "preview"
		err = c.Update(c.Ctx, func(tx *store.Tx) (err error) {
			out.Created, err = apply(c.Workspace, tx, all, in.Answers.Review)
			return err
		})
	}
	out.List = action.PageOf(all, action.Paging{Limit: store.CountCap})
	return out, err
}

// gather asks only about the sources that have something.
func (r *plan) gather(ctx context.Context, ws *workspace.Workspace, in bootstrapInput) (all []planned, err error) {
	files, err := ws.Repo.Files(ctx, ".")
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, isOthers)
	records, err := decisions(ctx, ws, files, in.Path)
	for _, source := range []struct {
		question
		findings []finding
	}{
		{question{"decisions", "Keep %s from decision records?", in.Answers.Decisions}, records},
		{question{"instructions", "Keep %s from instruction files, so that every harness gets them?", in.Answers.Instructions}, instructions(ws.Repo, files)},
		{question{"history", "Keep %s guessed from git's history?", in.Answers.History}, history(ctx, ws.Repo, files)},
	} {
		if source.Question = fmt.Sprintf(source.Question, text.Count(len(source.findings), "note")); len(source.findings) > 0 {
			r.Questions = append(r.Questions, source.question)
		}
		for _, f := range source.findings {
			if source.Answer {
				all = append(all, planned{finding: f})
			}
		}
	}
	r.Questions = append(r.Questions, question{"review", "Should they wait until a person promotes each?", in.Answers.Review})
	return all, err
}

func apply(ws *workspace.Workspace, tx *store.Tx, all []planned, review bool) (created int, err error) {
	byRef, byGist := map[string]string{}, map[string]string{}
	for i := range all {
		if err := all[i].store(ws, tx, review, byGist); err != nil {
			return 0, err
		}
		if byRef[all[i].ref] = all[i].ID; all[i].isNew() {
			created++
		}
	}
	for _, n := range all {
		for _, ref := range n.replaces {
			if older := byRef[ref]; older != "" && older != n.ID && n.isNew() {
				n.replace(tx, older)
			}
		}
	}
	return created, nil
}

// store passes over what the memory has had before, so that a note which was superseded or turned down does not come back.
func (n *planned) store(ws *workspace.Workspace, tx *store.Tx, review bool, byGist map[string]string) error {
	d := record.Create("", record.KindOf(n.Kind))
	for _, v := range n.values {
		d.Replace(v.Field, v.Values...)
	}
	gist := store.GistLabel(d.Get(record.Title), d.Get(record.Body))
	had, err := tx.IDs(store.Labelled(store.LabelGist, gist).And("status <> 'removed'"))
	if id := cmp.Or(append(had, byGist[gist])...); id != "" || err != nil {
		n.ID, n.Outcome = id, "known"
		return err
	}
	values := append(slices.Clone(n.values), record.Source.Given(record.Automatic), record.Tags.Given(append(d.List(record.Tags), tag)...))
	outcome, err := memory.Curate(ws, tx, memory.Proposal{Kind: d.Base.Kind, Values: values, Staged: review})
	n.ID, n.Outcome, byGist[gist] = outcome.ID, outcome.Outcome, outcome.ID
	if err != nil || n.ref == "" || !n.isNew() {
		return err
	}
	return n.retireEarlier(tx)
}

// retireEarlier has a decision replace what was read from its file before.
func (n *planned) retireEarlier(tx *store.Tx) error {
	earlier, err := tx.Records(store.Labelled(store.LabelStem, n.Source).And("kind = 'decision' AND status IN ('active', 'proposed')"))
	for _, r := range earlier {
		switch {
		case !slices.Contains(r.List(record.Tags), tag):
		case n.Outcome == memory.Pending || tx.Drafted(n.ID).Get(record.Status) == record.Active:
			n.replace(tx, r.ID)
		default:
			tx.Edit(r).Set(record.Status, record.Archived)
		}
	}
	return err
}

// uninstall keeps a note that anyone has edited, confirmed or promoted since.
func uninstall(tx *store.Tx) (all []planned, removed int, err error) {
	notes, err := tx.Records(store.Labelled(store.LabelTag, tag).And("status <> 'removed'"))
	for _, r := range notes {
		if r.Provenance() != record.Automatic {
			continue
		}
		n := planned{finding{Kind: r.Kind.Name, Title: r.Get(record.Title), Source: "touched since"}, r.ID, "kept"}
		if r.Version == 1 {
			n.Source, n.Outcome, removed = tag, "removed", removed+1
			tx.Edit(r).Set(record.Removed, "true")
		}
		all = append(all, n)
	}
	return all, removed, err
}
