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

// request is a question that a person is to decide, as replies show it.
type request struct {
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

func requestOf(r *record.Record, now time.Time) request {
	item := r.Item(now)
	answer := r.Get(record.Answer)
	by := answeredBy(r)
	if isContested(r) {
		item.Status = record.Waiting
		answer, by = "", ""
	}
	if item.Status == record.Waiting && hasExpired(r, now) {
		item.Status = record.Expired
	}

	return request{
		Item:       item,
		Body:       text.Clip(r.Get(record.Body), maxShown),
		From:       r.AuthorName(),
		At:         r.CreatedAt(),
		Task:       r.Get(record.ForTask),
		Options:    r.List(record.Options),
		Answer:     answer,
		ResolvedBy: by,
		ExpiresAt:  r.ExpiresAt(),
	}
}

func (r request) Print(p *term.Page) {
	line := r.From + ": " + r.Title
	switch {
	case r.Answer != "":
		line += " " + r.ResolvedBy + ": " + r.Answer
	case len(r.Options) > 0:
		line += " [" + strings.Join(r.Options, " | ") + "]"
	}
	if r.Conflicted {
		line += " (decided differently in two clones)"
	}
	p.Row(record.Short(r.ID), r.Status, line)
}

// answeredBy returns the name of whoever has answered a request, or "".
func answeredBy(r *record.Record) string {
	answer, isAnswered := r.Shown(record.Answer)
	if !isAnswered {
		return ""
	}
	return answer.Actor.Name
}

// isForApproval reports whether a mission's engine waits for the answer, and reads no mail. Only such a request
// expires.
func isForApproval(r *record.Record) bool { return !r.ExpiresAt().IsZero() }

func hasExpired(r *record.Record, now time.Time) bool {
	at := r.ExpiresAt()
	return !at.IsZero() && !at.After(now)
}

func saveRequest(tx *store.Tx, d *record.Draft) (request, error) {
	r, err := tx.Saved(d)
	if err != nil {
		return request{}, err
	}
	return requestOf(r, tx.Now), nil
}

type addRequestInput struct {
	Title   string   `json:"title" is:"required line" doc:"The question"`
	Body    string   `json:"body" doc:"What the person needs to know"`
	Options []string `json:"options" is:"line" doc:"The answers to choose from. Default: any"`
	Task    string   `json:"task" is:"word" doc:"Default: your claimed task"`
}

func addRequest(c *action.Call, tx *store.Tx, in addRequestInput) (request, error) {
	task, err := tx.CurrentTask(in.Task, c.Caller.ID)
	if err != nil {
		return request{}, err
	}

	d := tx.Create(record.Request)
	d.Set(record.Title, in.Title)
	d.Set(record.Body, in.Body)
	d.Set(record.ForTask, task)
	d.Add(record.Options, in.Options...)
	return saveRequest(tx, d)
}

type listRequestsInput struct {
	All bool `json:"all" doc:"Also those that are settled"`
	action.Paging
}

func listRequests(_ *action.Call, tx *store.Tx, in listRequestsInput) (action.List[request], error) {
	q := Undecided(tx)
	if in.All {
		q = store.Of(record.Request)
	}

	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (request, error) {
		return requestOf(r, tx.Now), nil
	})
}

type requestInput struct {
	ID string `json:"id" is:"required word" doc:"The request"`
	action.Seen
}

// findUnsettled returns the named request, and refuses one that is settled. One that two clones have both settled can
// be settled once more.
func findUnsettled(tx *store.Tx, name string) (*record.Record, error) {
	r, err := tx.Get(name, record.Requests)
	if err != nil {
		return nil, err
	}
	if r.Standing() == record.Waiting || r.Conflicted {
		return r, nil
	}

	status, _ := r.Shown(record.Status)
	settler := status.Actor.Name
	return nil, fault.New(fault.Conflict, "request %s was already %s by %s", r.Item(tx.Now), r.Standing(), settler).
		WithHint("`belay record get %s` shows how.", record.Short(r.ID))
}

type resolveInput struct {
	requestInput
	Answer string `json:"answer" is:"required line" doc:"The decision; one of its options, or that option's number, if it has any"`
	Note   string `json:"note" doc:"Why"`
}

func resolveRequest(_ *action.Call, tx *store.Tx, in resolveInput) (request, error) {
	r, err := findUnsettled(tx, in.ID)
	if err != nil {
		return request{}, err
	}
	if err := in.CheckUnchanged(r); err != nil {
		return request{}, err
	}
	if err := checkAnswerCounts(r, tx.Now); err != nil {
		return request{}, err
	}
	answer, err := chooseOption(r.List(record.Options), in.Answer)
	if err != nil {
		return request{}, err
	}

	d := tx.Edit(r)
	d.Set(record.Status, record.Resolved)
	d.Set(record.Answer, answer)
	d.Add(record.Comments, in.Note)

	if !isForApproval(r) {
		Post(tx, Letter{
			To:   r.AuthorName(),
			Task: r.Get(record.ForTask),
			Body: fmt.Sprintf("Request %s is decided: %s\n%s", r.Item(tx.Now), answer, in.Note),
		})
	}
	return saveRequest(tx, d)
}

// checkAnswerCounts refuses an approval that no mission will ask about again.
func checkAnswerCounts(r *record.Record, now time.Time) error {
	hint := "Resuming its mission asks anew."
	if r.Conflicted {
		hint += " `belay request withdraw " + record.Short(r.ID) + "` ends the clones' disagreement."
	}

	switch {
	case r.Get(record.Used) != "":
		return fault.New(fault.Conflict, "request %s was approved and acted on", r.Item(now)).WithHint("%s", hint)
	case hasExpired(r, now):
		return fault.New(fault.Conflict, "request %s has expired", r.Item(now)).WithHint("%s", hint)
	default:
		return nil
	}
}

// chooseOption returns the option that an answer means: by its exact words, by its words in any letter case, or by its
// number, in that order. Without options, any answer will do.
func chooseOption(options []string, answer string) (string, error) {
	if len(options) == 0 || slices.Contains(options, answer) {
		return answer, nil
	}

	for _, option := range options {
		if fsx.Fold(option) == fsx.Fold(answer) {
			return option, nil
		}
	}

	number, err := strconv.Atoi(answer)
	if err == nil && number >= 1 && number <= len(options) {
		return options[number-1], nil
	}
	return "", fault.Issues{{Path: "answer", Message: "must be one of: " + strings.Join(options, ", ")}}.Err()
}

func withdrawRequest(c *action.Call, tx *store.Tx, in requestInput) (request, error) {
	r, err := findUnsettled(tx, in.ID)
	if err != nil {
		return request{}, err
	}
	if err := in.CheckUnchanged(r); err != nil {
		return request{}, err
	}

	mayWithdraw := c.Caller.Person || c.Caller.Under(r.First.Actor.ID)
	if !mayWithdraw {
		return request{}, fault.New(fault.Conflict, "request %s is %s's", record.Short(r.ID), r.AuthorName())
	}

	d := tx.Edit(r)
	d.Set(record.Status, record.Withdrawn)
	d.Set(record.Answer, "") // clones may have given rival ones
	return saveRequest(tx, d)
}
