package mail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Handoff is what an agent leaves for the next. It is both input and reply.
type Handoff struct {
	Summary   string   `json:"summary" doc:"What was done, and what is left"`
	Task      string   `json:"task,omitempty" is:"word" doc:"Default: your claimed task"`
	To        string   `json:"to,omitempty" is:"word" doc:"Who is to go on; they get mail"`
	Files     []string `json:"files" is:"pattern" doc:"The files, folders or globs that it is about. Default: those written"`
	Questions []string `json:"questions" doc:"What is still open; repeat the flag for each"`
	Tests     []string `json:"tests" doc:"The tests to run; repeat the flag for each"`
}

func handoffOf(r *record.Record) Handoff {
	return Handoff{
		Summary:   r.Text(),
		Task:      r.Get(record.ForTask),
		To:        r.Get(record.To),
		Files:     r.List(record.Paths),
		Questions: r.List(record.Questions),
		Tests:     r.List(record.Tests),
	}
}

// Leave stores the handoff, mails whoever it is for, and returns its draft. Its Task must be an id.
func (h Handoff) Leave(tx *store.Tx) *record.Draft {
	d := tx.Create(record.Handoff)
	d.SetText(h.Summary)
	d.Set(record.ForTask, h.Task)
	d.Set(record.To, h.To)
	d.Add(record.Paths, h.Files...)
	d.Add(record.Questions, h.Questions...)
	d.Add(record.Tests, h.Tests...)

	if h.To != "" {
		body := fmt.Sprintf("Handoff %s is for you: %s", record.Short(d.Base.ID), d.Get(record.Title))
		Post(tx, Letter{To: h.To, Task: h.Task, Body: body})
	}
	return d
}

// filledFrom returns the handoff with all that it leaves out taken from an older one. A list that is given, but empty,
// stays empty.
func (h Handoff) filledFrom(old Handoff) Handoff {
	h.Summary = cmp.Or(h.Summary, old.Summary)
	h.Task = cmp.Or(h.Task, old.Task)
	h.To = cmp.Or(h.To, old.To)
	if h.Files == nil {
		h.Files = old.Files
	}
	if h.Questions == nil {
		h.Questions = old.Questions
	}
	if h.Tests == nil {
		h.Tests = old.Tests
	}
	return h
}

// storedHandoff is a handoff as replies show it.
type storedHandoff struct {
	record.Item
	Handoff
	From       string   `json:"from"`
	Supersedes []string `json:"supersedes"`
}

func storedHandoffOf(r *record.Record, now time.Time) storedHandoff {
	return storedHandoff{
		Item:       r.Item(now),
		Handoff:    handoffOf(r),
		From:       r.AuthorName(),
		Supersedes: r.List(record.Corrects),
	}
}

func (h storedHandoff) Print(p *term.Page) {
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

func addHandoff(c *action.Call, tx *store.Tx, in Handoff) (storedHandoff, error) {
	task, err := tx.CurrentTask(in.Task, c.Caller.ID)
	if err != nil {
		return storedHandoff{}, err
	}

	in.Task = task
	return saveHandoff(tx, in.WithFiles(c.Ctx, c.Workspace, tx))
}

type correctInput struct {
	ID string `json:"id" is:"required word" doc:"The handoff"`
	Handoff
}

func correctHandoff(_ *action.Call, tx *store.Tx, in correctInput) (storedHandoff, error) {
	old, err := tx.Get(in.ID, record.Handoffs)
	if err != nil {
		return storedHandoff{}, err
	}
	if err := checkNotCorrected(tx, old.ID); err != nil {
		return storedHandoff{}, err
	}

	corrected := in.filledFrom(handoffOf(old))
	corrected.Task, err = tx.CurrentTask(corrected.Task, "")
	if err != nil {
		return storedHandoff{}, err
	}
	if err := old.CheckPresent(); err != nil {
		return storedHandoff{}, err
	}
	return saveHandoff(tx, corrected, old.ID)
}

func checkNotCorrected(tx *store.Tx, id string) error {
	corrections, err := tx.Items(store.Linking(id, record.Corrects))
	if err != nil || len(corrections) == 0 {
		return err
	}
	return fault.New(fault.Stale, "handoff %s was already corrected by %s", record.Short(id), corrections[0]).
		WithHint("Read that one, and correct it if it is wrong.")
}

func saveHandoff(tx *store.Tx, h Handoff, corrects ...string) (storedHandoff, error) {
	if strings.TrimSpace(h.Summary) == "" {
		return storedHandoff{}, fault.Issues{{Path: "summary", Message: "is empty"}}.Err()
	}
	if h.To != "" {
		to, err := Recipient(tx, h.To)
		if err != nil {
			return storedHandoff{}, err
		}
		h.To = to
	}

	d := h.Leave(tx)
	d.Add(record.Corrects, corrects...)
	r, err := tx.Saved(d)
	if err != nil {
		return storedHandoff{}, err
	}
	return storedHandoffOf(r, tx.Now), nil
}

type listHandoffsInput struct {
	Task string `json:"task" is:"word" doc:"Only those for this task"`
	action.Paging
}

func listHandoffs(_ *action.Call, tx *store.Tx, in listHandoffsInput) (action.List[storedHandoff], error) {
	task, err := tx.CurrentTask(in.Task, "")
	if err != nil {
		return action.List[storedHandoff]{}, err
	}

	return action.ListRecords(tx, standingHandoffs(task), in.Paging, func(r *record.Record) (storedHandoff, error) {
		h := storedHandoffOf(r, tx.Now)
		h.Summary = text.Clip(h.Summary, maxShown)
		return h, nil
	})
}

// HandoffsStand is the rule that nothing edits what a handoff says, since someone may have acted on it. It may still
// move to another project, and have a conflict settled.
func HandoffsStand(_ *store.Tx, d *record.Draft) error {
	if d.Base.Kind != record.Handoff || d.IsNew() {
		return nil
	}
	if d.Touches(record.Home) || d.Base.Conflicted {
		return nil
	}

	content := []*record.Field{record.Title, record.Body, record.Paths, record.Questions, record.Tests}
	if !slices.ContainsFunc(content, d.Touches) {
		return nil
	}
	return fault.New(fault.Refused, "a handoff is never edited").
		WithHint("`belay handoff correct %s` supersedes it.", record.Short(d.Base.ID))
}
