package mail

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func handoffActions() []*action.Action {
	return []*action.Action{
		action.Define(spec("handoff.add", action.Adds, "Leave word for whoever goes on: files, open questions and tests to run.", "summary"), action.Writing(addHandoff)),
		action.Define(spec("handoff.correct", action.Adds, "Supersede a handoff with a corrected one. What you leave out is carried over.", "id", "summary"), action.Writing(correctHandoff)),
		action.Define(spec("handoff.list", action.Reads, "List the handoffs that still stand, newest first.", "task"), action.Reading(listHandoffs)),
	}
}

// Handoff is what an agent leaves for the next. It is both input and reply.
type Handoff struct {
	Summary   string   `json:"summary" doc:"What was done, and what is left"`
	Task      string   `json:"task,omitempty" is:"word" doc:"Default: your claimed task"`
	To        string   `json:"to,omitempty" is:"word" doc:"Who is to go on; they get mail"`
	Files     []string `json:"files" is:"pattern" doc:"The files, folders or globs that it is about"`
	Questions []string `json:"questions" doc:"What is still open; repeat the flag for each"`
	Tests     []string `json:"tests" doc:"The tests to run; repeat the flag for each"`
}

// Leave stores the handoff, whose Task is an id, and returns its draft.
func (h Handoff) Leave(tx *store.Tx) *record.Draft {
	d := tx.Create(record.Handoff)
	d.SetText(h.Summary)
	d.Set(record.ForTask, h.Task)
	d.Set(record.To, h.To)
	d.Add(record.Paths, h.Files...)
	d.Add(record.Questions, h.Questions...)
	d.Add(record.Tests, h.Tests...)
	if h.To != "" {
		Post(tx, Letter{To: h.To, Task: h.Task, Body: fmt.Sprintf("Handoff %s is for you: %s", record.Short(d.Base.ID), d.Get(record.Title))})
	}
	return d
}

type handedOver struct {
	record.Item
	Handoff
	From       string   `json:"from"`
	Supersedes []string `json:"supersedes"`
}

func (h handedOver) Print(p *term.Page) {
	p.Row(record.Short(h.ID), h.From, h.Title)
	p.Field("  for", h.To)
	p.Field("  files", text.Some(h.Files, 10))
	for _, question := range h.Questions {
		p.Field("  question", question)
	}
	for _, test := range h.Tests {
		p.Field("  test", test)
	}
}

func handoffOf(tx *store.Tx, r *record.Record) handedOver {
	h := Handoff{r.Text(), r.Get(record.ForTask), r.Get(record.To), r.List(record.Paths), r.List(record.Questions), r.List(record.Tests)}
	return handedOver{r.Item(tx.Now), h, r.AuthorName(), r.List(record.Corrects)}
}

func addHandoff(c *action.Call, tx *store.Tx, in Handoff) (out handedOver, err error) {
	if in.Task, err = tx.TaskInHand(in.Task, c.Caller.ID); err != nil {
		return out, err
	}
	return saveHandoff(tx, in)
}

func saveHandoff(tx *store.Tx, h Handoff, corrects ...string) (out handedOver, err error) {
	var issues fault.Issues
	if notBlank(&issues, "summary", h.Summary); h.To != "" {
		h.To, err = Recipient(tx, h.To)
	}
	if err := cmp.Or(issues.Err(), err); err != nil {
		return out, err
	}
	d := h.Leave(tx)
	d.Add(record.Corrects, corrects...)
	r, err := tx.Saved(d)
	if err != nil {
		return out, err
	}
	return handoffOf(tx, r), nil
}

type correctInput struct {
	ID string `json:"id" is:"required word" doc:"The handoff"`
	Handoff
}

func correctHandoff(_ *action.Call, tx *store.Tx, in correctInput) (out handedOver, err error) {
	r, err := tx.Get(in.ID, record.Handoffs)
	if err != nil {
		return out, err
	}
	if newer, err := tx.Items(store.Linking(r.ID, record.Corrects)); err != nil {
		return out, err
	} else if len(newer) > 0 {
		return out, fault.New(fault.Stale, "handoff %s was already corrected by %s", record.Short(r.ID), newer[0]).WithHint("Read that one, and correct it if it is wrong.")
	}
	h, old := in.Handoff, handoffOf(tx, r).Handoff
	for list, was := range map[*[]string][]string{&h.Files: old.Files, &h.Questions: old.Questions, &h.Tests: old.Tests} {
		if *list == nil {
			*list = was
		}
	}
	h.Summary, h.To = cmp.Or(h.Summary, old.Summary), cmp.Or(h.To, old.To)
	if h.Task, err = tx.TaskInHand(cmp.Or(h.Task, old.Task), ""); cmp.Or(err, r.CheckPresent()) != nil {
		return out, cmp.Or(err, r.CheckPresent())
	}
	return saveHandoff(tx, h, r.ID)
}

type listHandoffsInput struct {
	Task string `json:"task" is:"word" doc:"Only those for this task"`
	action.Paging
}

func listHandoffs(_ *action.Call, tx *store.Tx, in listHandoffsInput) (list action.List[handedOver], err error) {
	q := store.Of(record.Handoff)
	if task, err := tx.TaskInHand(in.Task, ""); err != nil {
		return list, err
	} else if task != "" {
		q = store.Belonging(task, record.Handoff)
	}
	q.Order = "born DESC"
	return action.ListRecords(tx, q.And("status = ?", record.Active), in.Paging, func(r *record.Record) (handedOver, error) {
		h := handoffOf(tx, r)
		h.Summary = text.Clip(h.Summary, maxShown)
		return h, nil
	})
}

// HandoffsStand is the rule that nothing edits what a handoff says, since someone may have acted on it.
func HandoffsStand(_ *store.Tx, d *record.Draft) error {
	said := []*record.Field{record.Title, record.Body, record.Paths, record.Questions, record.Tests}
	if d.Base.Kind != record.Handoff || d.IsNew() || d.Touches(record.Home) || d.Base.Conflicted || !slices.ContainsFunc(said, d.Touches) {
		return nil
	}
	return fault.New(fault.Refused, "a handoff is never edited").WithHint("`belay handoff correct %s` supersedes it.", record.Short(d.Base.ID))
}
