package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// MessageActions returns the actions on messages.
func MessageActions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		s := spec(name, effect, summary, args...)
		s.Category = action.Session
		return s
	}
	return []*action.Action{
		action.Define(spec("mail.send", action.Adds, "Send a message to an agent or a person. Hooks deliver it after the next tool call.", "to", "body"), action.Writing(send)),
		action.Define(spec("mail.reply", action.Adds, "Answer a message in its thread, and take it out of your inbox.", "id", "body"), action.Writing(reply)),
		action.Define(spec("mail.broadcast", action.Adds, "Send a message to everyone else who is at work.", "body"), action.Writing(broadcast)),
		action.Define(spec("mail.inbox", action.Reads, "List the mail that you have not acknowledged, oldest first."), action.Reading(inbox)),
		action.Define(spec("mail.ack", action.Replaces, "Take a message out of your inbox.", "id"), action.Writing(ack)),
		action.Define(spec("mail.thread", action.Reads, "Show the whole conversation that a message is part of.", "id"), action.Reading(thread)),
	}
}

// Anyone is the recipient of the project's own inbox. Its mail is everyone's until one acknowledges it.
const Anyone = "anyone"

// Message is one piece of mail.
type Message struct {
	record.Item
	From   string    `json:"from"`
	To     string    `json:"to"`
	Body   string    `json:"body"`
	At     time.Time `json:"at"`
	Thread string    `json:"thread"`
	Task   string    `json:"task,omitempty"`
}

// Print implements term.Printer.
func (m Message) Print(p *term.Page) {
	p.Row(record.Short(m.ID), m.Status, m.From+" to "+m.To+": "+m.Body)
}

const maxShown = 2000 // bytes of a message; record.get has the rest

func messageOf(r *record.Record, now time.Time) Message {
	return Message{r.Item(now), r.AuthorName(), r.Get(record.To), text.Clip(r.Text(), maxShown), r.CreatedAt(), threadOf(r), r.Get(record.ForTask)}
}

func threadOf(r *record.Record) string { return cmp.Or(r.Get(record.Thread), r.ID) }

// Letter is mail that is yet to be sent. Thread and Task are ids, or empty.
type Letter struct{ To, Body, Thread, Task string }

// Post sends a letter from whoever writes in the transaction.
func Post(tx *store.Tx, l Letter) Message {
	d := tx.Create(record.Mail)
	d.SetText(l.Body)
	d.Set(record.To, l.To)
	d.Set(record.Thread, l.Thread)
	d.Set(record.ForTask, l.Task)
	item := record.Item{ID: d.Base.ID, Kind: record.Mail.Name, Title: d.Get(record.Title), Status: record.Unread}
	return Message{item, tx.Actor().Name, l.To, text.Clip(l.Body, maxShown), tx.Now, cmp.Or(l.Thread, item.ID), l.Task}
}

// Recipient returns a name as its owner spells it.
func Recipient(tx *store.Tx, given string) (string, error) {
	names, err := store.Column[string](tx, "SELECT name FROM agents ORDER BY seen_at DESC")
	names = append(names, Anyone)
	if i := slices.IndexFunc(names, func(name string) bool { return fsx.Fold(name) == fsx.Fold(given) }); i >= 0 || err != nil {
		return names[max(i, 0)], err
	}
	// It may be known by what it wrote in another clone.
	if written, err := tx.First(store.Labelled(store.LabelAuthor, fsx.Fold(given))); written != nil {
		return written.AuthorName(), nil
	} else if err != nil {
		return "", err
	}
	others, err := store.Column[string](tx, "SELECT DISTINCT value FROM labels WHERE name = ? LIMIT 1000", store.LabelAuthor)
	return "", cmp.Or(err, error(fault.New(fault.NotFound, "nobody here is called %s%s", schema.Quote(given), text.Suggest(given, append(names, others...))).
		WithHint("`belay who` lists who is at work.")))
}

// words is the input of all that sends text.
type words struct {
	Body string `json:"body" is:"required" doc:"The message"`
}

// Check implements action.Checker.
func (in *words) Check(issues *fault.Issues) { notBlank(issues, "body", in.Body) }

func notBlank(issues *fault.Issues, field, value string) {
	if strings.TrimSpace(value) == "" && !issues.Has(field) {
		issues.Add(field, "is empty")
	}
}

type sendInput struct {
	To string `json:"to" is:"required word" doc:"A name, as who shows it, or anyone"`
	words
	Thread string `json:"thread" is:"word" doc:"A message whose thread this continues"`
	Task   string `json:"task" is:"word" doc:"The task that it is about"`
}

func send(_ *action.Call, tx *store.Tx, in sendInput) (out Message, err error) {
	l := Letter{Body: in.Body}
	if l.To, err = Recipient(tx, in.To); err != nil {
		return out, err
	}
	if l.Task, err = tx.TaskInHand(in.Task, ""); err != nil {
		return out, err
	}
	if in.Thread != "" {
		earlier, err := tx.Get(in.Thread, record.Mails)
		if err != nil {
			return out, err
		}
		l.Thread = threadOf(earlier)
	}
	return Post(tx, l), nil
}

type messageInput struct {
	ID string `json:"id" is:"required word" doc:"The message"`
}

type replyInput struct {
	messageInput
	words
}

func reply(c *action.Call, tx *store.Tx, in replyInput) (Message, error) {
	r, err := tx.Get(in.ID, record.Mails)
	if err != nil {
		return Message{}, err
	}
	m := messageOf(r, tx.Now)
	if isFor(c.Caller, m.To) {
		tx.Edit(r).Set(record.Status, record.Acknowledged)
	} else if isFor(c.Caller, m.From) { // it follows up its own message
		m.From = m.To
	}
	return Post(tx, Letter{m.From, in.Body, m.Thread, m.Task}), nil
}

func isFor(caller workspace.Caller, name string) bool {
	return name == Anyone || fsx.Fold(name) == fsx.Fold(caller.Name)
}

// broadcast sends each a message of their own, in one thread, so that each acknowledges it.
func broadcast(c *action.Call, tx *store.Tx, in words) (sent action.List[Message], err error) {
	present, err := agent.Present(c.Config, c.Place(), tx)
	holders, holdersErr := tx.Records(tx.Held(record.Task)) // of other clones too
	var names []string
	for _, a := range present {
		names = append(names, a.Name)
	}
	for _, task := range holders {
		held, _ := task.Claim()
		names = append(names, held.Name)
	}
	l := Letter{Body: in.Body}
	for _, l.To = range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !isFor(c.Caller, l.To) {
			sent.Items = append(sent.Items, Post(tx, l))
			l.Thread = sent.Items[0].ID
		}
	}
	if sent.Total = len(sent.Items); sent.Total == 0 {
		return sent, cmp.Or(err, holdersErr, error(fault.New(fault.NotFound, "nobody else is at work, so nothing was sent").
			WithHint("`belay mail send anyone` reaches whoever comes next.")))
	}
	return sent, cmp.Or(err, holdersErr)
}

func unread(caller workspace.Caller) store.Query {
	q := store.Labelled(store.LabelTo, fsx.Fold(caller.Name), Anyone).And("status = ?", record.Unread)
	q.Order = "labels.num"
	return q
}

func listMail(tx *store.Tx, q store.Query, page action.Paging) (action.List[Message], error) {
	return action.ListRecords(tx, q, page, func(r *record.Record) (Message, error) { return messageOf(r, tx.Now), nil })
}

func inbox(c *action.Call, tx *store.Tx, in action.Paging) (action.List[Message], error) {
	return listMail(tx, unread(c.Caller), in)
}

// Unread returns the latest of the caller's mail that it has not acknowledged, oldest first.
func Unread(caller workspace.Caller, tx *store.Tx, limit int) (messages []Message, err error) {
	q := unread(caller)
	q.Order, q.Limit = "labels.num DESC", limit
	records, err := tx.Records(q)
	for _, r := range slices.Backward(records) {
		messages = append(messages, messageOf(r, tx.Now))
	}
	return messages, err
}

// CountUnread counts that mail, up to store.CountCap.
func CountUnread(caller workspace.Caller, tx *store.Tx) (int, error) {
	count, _, err := tx.Count(unread(caller))
	return count, err
}

func ack(c *action.Call, tx *store.Tx, in messageInput) (Message, error) {
	r, err := tx.Get(in.ID, record.Mails)
	if err != nil {
		return Message{}, err
	}
	m := messageOf(r, tx.Now)
	if !isFor(c.Caller, m.To) {
		return m, fault.New(fault.Conflict, "message %s is for %s", record.Short(m.ID), m.To).WithHint("`belay mail inbox` lists your own.")
	}
	tx.Edit(r).Set(record.Status, record.Acknowledged)
	m.Status = record.Acknowledged
	return m, nil
}

// inThread narrows a query to the thread that a message is part of.
func inThread(tx *store.Tx, q store.Query, message string) (store.Query, error) {
	r, err := tx.Get(message, record.Mails)
	if err != nil {
		return q, err
	}
	return q.And("id IN (SELECT src FROM links WHERE dst = ? AND type = 'thread' UNION ALL SELECT id FROM records WHERE id = ?)", threadOf(r), threadOf(r)), nil
}

type threadInput struct {
	messageInput
	action.Paging
}

func thread(_ *action.Call, tx *store.Tx, in threadInput) (action.List[Message], error) {
	return Conversation(tx, in.ID, in.Paging)
}

// Conversation returns the thread that a message is part of, oldest first.
func Conversation(tx *store.Tx, message string, page action.Paging) (action.List[Message], error) {
	q, err := inThread(tx, store.Query{Order: "born"}, message)
	if err != nil {
		return action.List[Message]{}, err
	}
	return listMail(tx, q, page)
}

// Awaited returns the caller's unread mail from a sender and in a message's thread. Either may be empty.
func Awaited(caller workspace.Caller, tx *store.Tx, from, thread string, page action.Paging) (list action.List[Message], err error) {
	q := unread(caller)
	if from != "" {
		if _, err := Recipient(tx, from); err != nil {
			return list, err
		}
		q = q.And("EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = ? AND l.num = records.num)", store.LabelAuthor, fsx.Fold(from))
	}
	if thread != "" {
		if q, err = inThread(tx, q, thread); err != nil {
			return list, err
		}
	}
	return listMail(tx, q, page)
}
