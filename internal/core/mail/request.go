package mail

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func requestActions() []*action.Action {
	resolving := spec("request.resolve", action.Replaces, "Decide a request, once. For people only.", "id", "answer")
	resolving.PersonOnly = true
	return []*action.Action{
		action.Define(spec("request.add", action.Adds, "Ask a person to decide something. The answer comes as mail.", "title"), action.Writing(addRequest)),
		action.Define(spec("request.list", action.Reads, "List the requests that wait for a person, oldest first."), action.Reading(listRequests)),
		action.Define(resolving, action.Writing(resolve)),
		action.Define(spec("request.withdraw", action.Replaces, "Take back a request of yours.", "id"), action.Writing(withdrawRequest)),
	}
}

// Question is a request for a person's decision.
type Question struct {
	record.Item
	Body       string    `json:"body,omitempty"` // its start
	From       string    `json:"from"`
	At         time.Time `json:"at"`
	Task       string    `json:"task,omitempty"`
	Options    []string  `json:"options"`
	Answer     string    `json:"answer,omitempty"`
	ResolvedBy string    `json:"resolved_by,omitempty"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
}

// Print implements term.Printer.
func (q Question) Print(p *term.Page) {
	line := q.From + ": " + q.Title
	if q.Answer != "" {
		line += " " + q.ResolvedBy + ": " + q.Answer
	} else if len(q.Options) > 0 {
		line += " [" + strings.Join(q.Options, " | ") + "]"
	}
	p.Row(record.Short(q.ID), q.Status, line)
}

// questionOf reads a request.
func questionOf(tx *store.Tx, r *record.Record) Question {
	q := Question{Item: r.Item(tx.Now), Body: text.Clip(r.Get(record.Body), 2000), From: r.AuthorName(), At: r.CreatedAt(), Task: r.Get(record.ForTask), Options: r.List(record.Options), Answer: r.Get(record.Answer)}
	if q.ExpiresAt = r.ExpiresAt(); q.Status == record.Waiting && hasExpired(tx, r) {
		q.Status = record.Expired
	}
	if by, answered := r.Shown(record.Answer); answered {
		q.ResolvedBy = by.Actor.Name
	}
	return q
}

func savedQuestion(tx *store.Tx, d *record.Draft) (Question, error) {
	r, err := tx.Saved(d)
	if err != nil {
		return Question{}, err
	}
	return questionOf(tx, r), nil
}

type addRequestInput struct {
	Title   string   `json:"title" is:"required line" doc:"The question"`
	Body    string   `json:"body" doc:"What the person needs to know"`
	Options []string `json:"options" is:"line" doc:"The answers to choose from. Default: any"`
	Task    string   `json:"task" is:"word" doc:"Default: your claimed task"`
}

func addRequest(c *action.Call, tx *store.Tx, in addRequestInput) (Question, error) {
	task, err := tx.TaskInHand(in.Task, c.Caller.ID)
	if err != nil {
		return Question{}, err
	}
	d := tx.Create(record.Request)
	d.Set(record.Title, in.Title)
	d.Set(record.Body, in.Body)
	d.Set(record.ForTask, task)
	d.Add(record.Options, in.Options...)
	return savedQuestion(tx, d)
}

type listRequestsInput struct {
	All bool `json:"all" doc:"Also those that are settled"`
	action.Paging
}

func listRequests(_ *action.Call, tx *store.Tx, in listRequestsInput) (action.List[Question], error) {
	q := Undecided(tx)
	if in.All {
		q = store.Of(record.Request)
	}
	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (Question, error) { return questionOf(tx, r), nil })
}

type requestInput struct {
	ID string `json:"id" is:"required word" doc:"The request"`
}

// waiting returns a request that can still be settled. One that two clones have both settled can be once more.
func (in requestInput) waiting(tx *store.Tx) (*record.Record, error) {
	r, err := tx.Get(in.ID, record.Requests)
	if err != nil || r.Standing() == record.Waiting || r.Conflicted {
		return r, err
	}
	by, _ := r.Shown(record.Status)
	return nil, fault.New(fault.Conflict, "request %s was already %s by %s", r.Item(tx.Now), r.Standing(), by.Actor.Name).
		WithHint("`belay record get %s` shows how.", record.Short(r.ID))
}

type resolveInput struct {
	requestInput
	Answer string `json:"answer" is:"required line" doc:"The decision; one of its options, or that option's number, if it has any"`
	Note   string `json:"note" doc:"Why"`
}

func resolve(_ *action.Call, tx *store.Tx, in resolveInput) (Question, error) {
	r, err := in.waiting(tx)
	if err != nil {
		return Question{}, err
	}
	if hasExpired(tx, r) {
		return Question{}, fault.New(fault.Conflict, "request %s has expired", r.Item(tx.Now)).WithHint("Resuming its mission asks anew.")
	}
	if options := r.List(record.Options); len(options) > 0 {
		i := slices.IndexFunc(options, func(option string) bool { return fsx.Fold(option) == fsx.Fold(in.Answer) })
		if exact := slices.Index(options, in.Answer); exact >= 0 {
			i = exact
		} else if n, err := strconv.Atoi(in.Answer); i < 0 && err == nil && n <= len(options) {
			i = n - 1
		}
		if i < 0 {
			return Question{}, fault.Issues{{Path: "answer", Message: "must be one of: " + strings.Join(options, ", ")}}.Err()
		}
		in.Answer = options[i]
	}
	d := tx.Edit(r)
	d.Set(record.Status, record.Resolved)
	d.Set(record.Answer, in.Answer)
	d.Add(record.Comments, in.Note)
	if r.ExpiresAt().IsZero() { // an engine waits for an approval, and reads no mail
		Post(tx, Letter{To: r.AuthorName(), Task: r.Get(record.ForTask), Body: fmt.Sprintf("Request %s is decided: %s\n%s", r.Item(tx.Now), in.Answer, in.Note)})
	}
	return savedQuestion(tx, d)
}

func withdrawRequest(c *action.Call, tx *store.Tx, in requestInput) (Question, error) {
	r, err := in.waiting(tx)
	if err != nil {
		return Question{}, err
	}
	if !c.Caller.Under(r.First.Actor.ID) && !c.Caller.Person {
		return Question{}, fault.New(fault.Conflict, "request %s is %s's", record.Short(r.ID), r.AuthorName())
	}
	d := tx.Edit(r)
	d.Set(record.Status, record.Withdrawn)
	return savedQuestion(tx, d)
}
