package mail

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// bodyInput is part of the input of each action that sends a message.
type bodyInput struct {
	Body string `json:"body" is:"required" doc:"The message"`
}

// Check implements action.Checker.
func (in *bodyInput) Check(issues *fault.Issues) {
	if strings.TrimSpace(in.Body) == "" && !issues.Has("body") {
		issues.Add("body", "is empty")
	}
}

type sendInput struct {
	To string `json:"to" is:"required word" doc:"A name, as who shows it, or anyone"`
	bodyInput
	Thread string `json:"thread" is:"word" doc:"A message whose thread this continues"`
	Task   string `json:"task" is:"word" doc:"The task that it is about"`
}

func send(_ *action.Call, tx *store.Tx, in sendInput) (Message, error) {
	to, err := Recipient(tx, in.To)
	if err != nil {
		return Message{}, err
	}
	task, err := tx.CurrentTask(in.Task, "")
	if err != nil {
		return Message{}, err
	}

	letter := Letter{To: to, Body: in.Body, Task: task}
	if in.Thread != "" {
		letter.Thread, err = findThread(tx, in.Thread)
		if err != nil {
			return Message{}, err
		}
	}
	return Post(tx, letter), nil
}

type replyInput struct {
	messageInput
	bodyInput
}

func reply(c *action.Call, tx *store.Tx, in replyInput) (Message, error) {
	r, err := tx.Get(in.ID, record.Mails)
	if err != nil {
		return Message{}, err
	}
	original := messageOf(r, tx.Now)

	letter := Letter{To: original.From, Body: in.Body, Thread: original.Thread, Task: original.Task}
	switch {
	case reaches(original.To, c.Caller):
		tx.Edit(r).Set(record.Status, record.Acknowledged)
	case reaches(original.From, c.Caller): // the caller follows up its own message
		letter.To = original.To
	}
	return Post(tx, letter), nil
}

// broadcast sends each agent a message of its own, so that each acknowledges it. They are all in one thread.
func broadcast(c *action.Call, tx *store.Tx, in bodyInput) (action.List[Message], error) {
	names, err := namesAtWork(c.Config, c.Place(), tx)
	if err != nil {
		return action.List[Message]{}, err
	}

	var sent []Message
	thread := ""
	for _, name := range names {
		if reaches(name, c.Caller) {
			continue
		}
		message := Post(tx, Letter{To: name, Body: in.Body, Thread: thread})
		thread = message.Thread
		sent = append(sent, message)
	}

	if len(sent) == 0 {
		return action.List[Message]{}, fault.New(fault.NotFound, "nobody else is at work, so nothing was sent").
			WithHint("`belay mail send anyone` reaches whoever comes next.")
	}
	return action.List[Message]{Items: sent, Total: len(sent)}, nil
}

// namesAtWork returns, in order, the names of those who are present here or hold a task in any clone.
func namesAtWork(cfg config.Config, here workspace.Place, tx *store.Tx) ([]string, error) {
	present, err := agent.Present(cfg, here, tx)
	if err != nil {
		return nil, err
	}
	claimed, err := tx.Records(tx.Held(record.Task))
	if err != nil {
		return nil, err
	}

	var names []string
	for _, a := range present {
		names = append(names, a.Name)
	}
	for _, task := range claimed {
		claim, _ := task.Claim()
		names = append(names, claim.Name)
	}

	slices.Sort(names)
	return slices.Compact(names), nil
}
