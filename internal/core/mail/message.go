package mail

import (
	"cmp"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Anyone is the recipient of the project's own inbox. Its mail is everyone's until one acknowledges it.
const Anyone = "anyone"

// maxShown is how many bytes of a text a reply shows. `belay record get` has the rest.
const maxShown = 2000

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

func messageOf(r *record.Record, now time.Time) Message {
	return Message{
		Item:   r.Item(now),
		From:   r.AuthorName(),
		To:     r.Get(record.To),
		Body:   text.Clip(r.Text(), maxShown),
		At:     r.CreatedAt(),
		Thread: threadOf(r),
		Task:   r.Get(record.ForTask),
	}
}

// threadOf returns the id of a message's thread, which is that of the thread's first message.
func threadOf(r *record.Record) string { return cmp.Or(r.Get(record.Thread), r.ID) }

// findThread is threadOf for a message that a caller has named.
func findThread(tx *store.Tx, message string) (string, error) {
	r, err := tx.Get(message, record.Mails)
	if err != nil {
		return "", err
	}
	return threadOf(r), nil
}

// Letter is mail that is yet to be sent.
type Letter struct {
	To     string
	Body   string
	Thread string // an id, or empty
	Task   string // an id, or empty
}

// Post sends a letter from whoever writes in the transaction.
func Post(tx *store.Tx, l Letter) Message {
	d := tx.Create(record.Mail)
	d.SetText(l.Body)
	d.Set(record.To, l.To)
	d.Set(record.Thread, l.Thread)
	d.Set(record.ForTask, l.Task)

	return Message{
		Item:   record.Item{ID: d.Base.ID, Kind: record.Mail.Name, Title: d.Get(record.Title), Status: record.Unread},
		From:   tx.Actor().Name,
		To:     l.To,
		Body:   text.Clip(l.Body, maxShown),
		At:     tx.Now,
		Thread: cmp.Or(l.Thread, d.Base.ID),
		Task:   l.Task,
	}
}

// Recipient returns a name as its owner spells it, and refuses one that nobody has.
func Recipient(tx *store.Tx, given string) (string, error) {
	names, err := agentNames(tx)
	if err != nil {
		return "", err
	}
	names = append(names, Anyone)

	folded := fsx.Fold(given)
	for _, name := range names {
		if fsx.Fold(name) == folded {
			return name, nil
		}
	}

	// It may be known by what it wrote in another clone.
	written, err := tx.First(store.Labelled(store.LabelAuthor, folded))
	if err != nil {
		return "", err
	}
	if written != nil {
		return written.AuthorName(), nil
	}

	authors, err := authorNames(tx)
	if err != nil {
		return "", err
	}
	suggestion := text.Suggest(given, append(names, authors...))
	return "", fault.New(fault.NotFound, "nobody here is called %s%s", schema.Quote(given), suggestion).
		WithHint("`belay who` lists who is at work.")
}

// reaches reports whether mail to a name is in the caller's inbox.
func reaches(name string, caller workspace.Caller) bool {
	return name == Anyone || fsx.Fold(name) == fsx.Fold(caller.Name)
}
