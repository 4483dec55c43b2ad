package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func vocabularyActions() []*action.Action {
	return []*action.Action{
		action.Define(spec("vocabulary.list", action.Reads, "List the project's types, severities and status names.", "of"), action.Reading(listTerms)),
		action.Define(spec("vocabulary.add", action.Adds, "Add a type, a severity or a name for a status. From then on, only that list's words are taken.", "of", "name"), action.Writing(addTerm)),
		action.Define(spec("vocabulary.archive", action.Replaces, "Retire a word. Tasks that have it keep it.", "of", "name"), action.Writing(archiveTerm)),
	}
}

// sort is input that names one of the vocabulary's lists. Each is called after its field.
type sort string

const statuses sort = "status"

// Choices implements schema.Chooser.
func (sort) Choices() []string {
	return []string{record.TaskType.Name, record.Severity.Name, string(statuses)}
}

func (s sort) builtIn() (names []string) {
	switch string(s) {
	case record.TaskType.Name:
		return []string{"task", "bug", "feature", "chore", "epic"}
	case record.Severity.Name:
		return []string{"low", "medium", "high", "critical"}
	}
	for _, state := range record.Task.States {
		names = append(names, state.Name)
	}
	return names
}

// meaning is input that names a status which a project may call otherwise. Those of review have one way in.
type meaning string

// Choices implements schema.Chooser.
func (meaning) Choices() []string {
	return []string{record.Open, record.Blocked, record.Deferred, record.Done, record.Dropped}
}

type word struct {
	Of       sort   `json:"of"`
	Name     string `json:"name"`
	Means    string `json:"means,omitempty"`
	About    string `json:"about,omitempty"`
	BuiltIn  bool   `json:"built_in"`
	Archived bool   `json:"archived"`

	records []*record.Record // two clones may each have added it
}

func (w word) Print(p *term.Page) {
	var about []string
	if w.Means != "" {
		about = append(about, "means "+w.Means)
	}
	if w.Archived {
		about = append(about, "archived")
	}
	if w.About != "" {
		about = append(about, w.About)
	}
	p.Row(fmt.Sprintf("%-8s", w.Of), w.Name, strings.Join(about, "; "))
}

// vocabulary is one list.
type vocabulary []word

func vocabularyOf(tx *store.Tx, of sort) (v vocabulary, err error) {
	for _, name := range of.builtIn() {
		v = append(v, word{Of: of, Name: name, BuiltIn: true})
	}
	terms, err := tx.Records(store.Of(record.Term))
	for _, r := range terms {
		if r.Get(record.Sort) != string(of) {
			continue
		}
		if v.find(r.Get(record.Title)) == nil {
			v = append(v, word{Of: of, Name: r.Get(record.Title)})
		}
		w := v.find(r.Get(record.Title))
		w.Means, w.About, w.Archived, w.records = r.Get(record.Means), r.Get(record.Body), r.Standing() == record.Archived, append(w.records, r)
	}
	return v, err
}

func (v vocabulary) find(name string) *word {
	if i := slices.IndexFunc(v, func(w word) bool { return fsx.Fold(w.Name) == fsx.Fold(name) }); i >= 0 {
		return &v[i]
	}
	return nil
}

func (v vocabulary) refuse(name string) error {
	var live []string
	for _, w := range v {
		if !w.Archived {
			live = append(live, w.Name)
		}
	}
	why := "is not in the project's vocabulary" + text.Suggest(name, live)
	if v.find(name) != nil {
		why = "is archived"
	}
	return fault.Issues{{Path: string(v[0].Of), Message: schema.Quote(name) + " " + why}}.As(fault.Invalid).WithHint("Use one of: %s.", text.Some(live, 30))
}

// WordsAreKnown returns the rule that a task's type and severity come from the vocabulary, once
// the project has touched that list, and that its name for a status goes when the status does.
func WordsAreKnown() store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task {
			return nil
		}
		if d.Touches(record.Status) && !d.Touches(record.StatusName) {
			d.Set(record.StatusName, "")
		}
		for _, f := range []*record.Field{record.TaskType, record.Severity} {
			for _, name := range d.Written(f) {
				v, err := vocabularyOf(tx, sort(f.Name))
				switch w := v.find(name); {
				case err != nil:
					return err
				case w != nil && !w.Archived:
					d.Set(f, w.Name)
				case slices.ContainsFunc(v, func(w word) bool { return w.records != nil }):
					return v.refuse(name)
				}
			}
		}
		return nil
	}
}

// Status returns the status that a word means and, if that is one, the project's own name for it.
func Status(tx *store.Tx, given string) (status, name string, err error) {
	if status = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(given)); slices.Contains(record.AnyStatus("").Choices(), status) {
		return status, "", nil
	}
	v, err := vocabularyOf(tx, statuses)
	if w := v.find(given); w != nil && !w.Archived {
		return w.Means, w.Name, err
	}
	return "", "", cmp.Or(err, v.refuse(given))
}

type listTermsInput struct {
	Of       sort `json:"of" doc:"Which list. Default: all"`
	Archived bool `json:"archived" doc:"Also the archived words"`
	Limit    int  `json:"limit" is:"min=1 max=1000 default=1000" doc:"The most items to return"`
	Offset   int  `json:"offset" is:"min=0" doc:"How many items to skip"`
}

func listTerms(_ *action.Call, tx *store.Tx, in listTermsInput) (list action.List[word], err error) {
	var all []word
	for _, of := range in.Of.Choices() {
		v, err := vocabularyOf(tx, sort(of))
		if err != nil {
			return list, err
		}
		all = append(all, slices.DeleteFunc(v, func(w word) bool { return in.Of != "" && w.Of != in.Of || w.Archived && !in.Archived })...)
	}
	return action.PageOf(all, action.Paging{Limit: in.Limit, Offset: in.Offset}), nil
}

type termInput struct {
	Of   sort   `json:"of" is:"required" doc:"Which list"`
	Name string `json:"name" is:"required word" doc:"The word"`
}

type addTermInput struct {
	termInput
	Means meaning `json:"means" doc:"For a status name: the status that it stands for"`
	About string  `json:"about" is:"line" doc:"When to use it"`
}

// Check implements action.Checker.
func (in *addTermInput) Check(issues *fault.Issues) {
	switch {
	case in.Of == statuses && slices.Contains(append(record.AnyStatus("").Choices(), "all"), fsx.Fold(in.Name)):
		issues.Add("name", "is one of Belay's own statuses")
	case in.Of != "" && (in.Of == statuses) != (in.Means != "") && !issues.Has("means"):
		issues.Add("means", "is needed for a status name, and for nothing else")
	}
}

func addTerm(_ *action.Call, tx *store.Tx, in addTermInput) (word, error) {
	v, err := vocabularyOf(tx, in.Of)
	w := cmp.Or(v.find(in.Name), &word{Of: in.Of, Name: in.Name})
	if w.Means != "" && w.Means != string(in.Means) {
		return *w, fault.New(fault.Conflict, "%s means %s already, and tasks may rely on that", w.Name, w.Means).WithHint("Choose another name.")
	}
	w.Means, w.About, w.Archived = string(in.Means), cmp.Or(in.About, w.About), false
	w.save(tx, record.Active)
	return *w, err
}

func archiveTerm(_ *action.Call, tx *store.Tx, in termInput) (word, error) {
	v, err := vocabularyOf(tx, in.Of)
	w := v.find(in.Name)
	switch {
	case err != nil:
		return word{}, err
	case w == nil:
		return word{}, fault.New(fault.NotFound, "%v", v.refuse(in.Name)).WithHint("`belay vocabulary list` shows the words.")
	case w.BuiltIn && (w.Of == statuses || w.Name == record.TaskType.Default):
		return *w, fault.New(fault.Refused, "Belay itself relies on %s", w.Name)
	}
	w.Archived = true
	w.save(tx, record.Archived)
	return *w, nil
}

func (w word) save(tx *store.Tx, status string) {
	var drafts []*record.Draft
	for _, r := range w.records {
		drafts = append(drafts, tx.Edit(r))
	}
	if drafts == nil {
		drafts = append(drafts, tx.Create(record.Term))
	}
	for _, d := range drafts {
		d.Set(record.Title, w.Name)
		d.Set(record.Sort, string(w.Of))
		d.Set(record.Means, w.Means)
		d.Set(record.Body, w.About)
		d.Set(record.Status, status)
	}
}
