package team

import (
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func mailActions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Category: action.Session, Tier: action.Standard, Effect: effect, Args: args}
	}
	return []*action.Action{
		action.Define(spec("mail.send", action.Adds, "Send a message to an agent or a person. Hooks deliver it after the next tool call.", "to", "body"), action.Writing(send)),
		action.Define(spec("mail.inbox", action.Reads, "List the mail that you have not acknowledged, oldest first."), action.Reading(inbox)),
		action.Define(spec("mail.ack", action.Replaces, "Take a message out of your inbox.", "id"), action.Writing(ack)),
	}
}

// Message is one piece of mail.
type Message struct {
	record.Item
	From string    `json:"from"`
	To   string    `json:"to"`
	Body string    `json:"body"`
	At   time.Time `json:"at"`
}

// Print implements term.Printer.
func (m Message) Print(p *term.Page) {
	p.Row(record.Short(m.ID), m.Status, m.From+" to "+m.To+": "+m.Body)
}

func messageOf(r *record.Record, now time.Time) Message {
	body := r.Get(record.Body)
	if body == "" {
		body = r.Get(record.Title)
	}
	return Message{r.Item(now), r.AuthorName(), r.Get(record.To), text.Clip(body, maxShown), r.CreatedAt()}
}

const maxShown = 2000 // bytes of a message; record.get has the rest

type sendInput struct {
	To   string `json:"to" is:"required word" doc:"A name, as status shows it"`
	Body string `json:"body" is:"required" doc:"The message"`
}

// Check implements action.Checker.
func (in *sendInput) Check(issues *fault.Issues) {
	if strings.TrimSpace(in.Body) == "" && !issues.Has("body") {
		issues.Add("body", "is empty")
	}
}

func send(c *action.Call, tx *store.Tx, in sendInput) (Message, error) {
	names, err := store.Column[string](tx, "SELECT name FROM agents ORDER BY seen_at DESC")
	if err != nil {
		return Message{}, err
	}
	i := slices.IndexFunc(names, func(name string) bool { return fsx.Fold(name) == fsx.Fold(in.To) })
	if i < 0 { // it may be known by what it wrote in another clone
		q := store.Labelled(store.LabelAuthor, fsx.Fold(in.To))
		q.Limit = 1
		if written, _ := tx.Records(q); len(written) > 0 { // a failure comes again below
			i, names = len(names), append(names, written[0].AuthorName())
		}
	}
	if i < 0 {
		return Message{}, fault.New(fault.NotFound, "nobody here is called %s%s", schema.Quote(in.To), text.Suggest(in.To, names)).
			WithHint("`belay status` lists who is at work.")
	}
	d := tx.Create(record.Mail)
	title, body := text.Headline(in.Body, record.TitleLength)
	d.Set(record.Title, title)
	d.Set(record.Body, body)
	d.Set(record.To, names[i])
	item := record.Item{ID: d.Base.ID, Kind: record.Mail.Name, Title: title, Status: record.Unread}
	return Message{item, c.Caller.Name, names[i], text.Clip(in.Body, maxShown), tx.Now}, nil
}

func unread(c *action.Call) store.Query {
	q := store.Labelled(store.LabelTo, fsx.Fold(c.Caller.Name)).And("status = ?", record.Unread)
	q.Order = "labels.num"
	return q
}

func inbox(c *action.Call, tx *store.Tx, in action.Paging) (action.List[Message], error) {
	return action.ListRecords(tx, unread(c), in, func(r *record.Record) (Message, error) { return messageOf(r, tx.Now), nil })
}

// Unread returns the latest of the caller's mail that it has not acknowledged, oldest first.
func Unread(c *action.Call, tx *store.Tx, limit int) (messages []Message, err error) {
	q := unread(c)
	q.Order, q.Limit = "labels.num DESC", limit
	records, err := tx.Records(q)
	for _, r := range slices.Backward(records) {
		messages = append(messages, messageOf(r, tx.Now))
	}
	return messages, err
}

type ackInput struct {
	ID string `json:"id" is:"required word" doc:"The message"`
}

func ack(c *action.Call, tx *store.Tx, in ackInput) (Message, error) {
	r, err := tx.Get(in.ID, record.Mails)
	if err != nil {
		return Message{}, err
	}
	m := messageOf(r, tx.Now)
	if fsx.Fold(m.To) != fsx.Fold(c.Caller.Name) {
		return m, fault.New(fault.Conflict, "message %s is for %s", record.Short(m.ID), m.To).WithHint("`belay mail inbox` lists your own.")
	}
	tx.Edit(r).Set(record.Status, record.Acknowledged)
	m.Status = record.Acknowledged
	return m, nil
}
