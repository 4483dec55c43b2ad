package mail

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func inbox(c *action.Call, tx *store.Tx, in action.Paging) (action.List[Message], error) {
	return listMessages(tx, unreadBy(c.Caller.Name), in)
}

// UnreadIDs returns the ids of the caller's mail that it has not acknowledged, oldest first.
func UnreadIDs(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	return tx.IDs(unreadBy(caller.Name))
}

// Load returns the message with an id.
func Load(tx *store.Tx, id string) (Message, error) {
	r, err := tx.Get(id, record.Mails)
	if err != nil {
		return Message{}, err
	}
	return messageOf(r, tx.Now), nil
}

// CountUnread counts the mail that the caller has not acknowledged, up to store.CountCap.
func CountUnread(caller workspace.Caller, tx *store.Tx) (int, error) {
	count, _, err := tx.Count(unreadBy(caller.Name))
	return count, err
}

// Awaited returns the caller's unread mail from a sender and in a message's thread. Either may be empty.
func Awaited(
	caller workspace.Caller,
	tx *store.Tx,
	from, message string,
	page action.Paging,
) (action.List[Message], error) {
	q := unreadBy(caller.Name)

	if from != "" {
		if _, err := Recipient(tx, from); err != nil { // nobody should wait for a misspelt name
			return action.List[Message]{}, err
		}
		q = sentBy(q, from)
	}

	if message != "" {
		thread, err := findThread(tx, message)
		if err != nil {
			return action.List[Message]{}, err
		}
		q = inThread(q, thread)
	}
	return listMessages(tx, q, page)
}

type messageInput struct {
	ID string `json:"id" is:"required word" doc:"The message"`
}

func acknowledge(c *action.Call, tx *store.Tx, in messageInput) (Message, error) {
	r, err := tx.Get(in.ID, record.Mails)
	if err != nil {
		return Message{}, err
	}

	message := messageOf(r, tx.Now)
	if !reaches(message.To, c.Caller) {
		return Message{}, fault.New(fault.Conflict, "message %s is for %s", record.Short(message.ID), message.To).
			WithHint("`belay mail inbox` lists your own.")
	}

	tx.Edit(r).Set(record.Status, record.Acknowledged)
	message.Status = record.Acknowledged
	return message, nil
}

type threadInput struct {
	messageInput
	action.Paging
}

func showThread(_ *action.Call, tx *store.Tx, in threadInput) (action.List[Message], error) {
	return Conversation(tx, in.ID, in.Paging)
}

// Conversation returns the thread that a message is part of, oldest first.
func Conversation(tx *store.Tx, message string, page action.Paging) (action.List[Message], error) {
	thread, err := findThread(tx, message)
	if err != nil {
		return action.List[Message]{}, err
	}
	return listMessages(tx, wholeThread(thread), page)
}

func listMessages(tx *store.Tx, q store.Query, page action.Paging) (action.List[Message], error) {
	return action.ListRecords(tx, q, page, func(r *record.Record) (Message, error) {
		return messageOf(r, tx.Now), nil
	})
}
