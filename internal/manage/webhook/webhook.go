// Package webhook tells the outside what has happened. The log is its outbox: a webhook is only a receiver and its
// place in the log.
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// format says how a receiver is spoken to.
type format string

const (
	formatStandard  format = "standard"
	formatAgentWake format = "agent-wake"
	formatSlack     format = "slack"
	formatProject   format = "project"
)

// Choices implements schema.Chooser.
func (format) Choices() []string {
	return []string{string(formatStandard), string(formatAgentWake), string(formatSlack), string(formatProject)}
}

// webhook is a receiver and its place in the log. It is kept in a file of the clone and never syncs, since it holds a
// secret.
type webhook struct {
	Name   string   `json:"name"`
	To     string   `json:"to"`
	Format format   `json:"format"`
	Events []string `json:"events"` // patterns of types; none for all
	Secret string   `json:"secret"`
	People []string `json:"people"` // who may answer in Slack, as MEMBER_ID=NAME

	position
	Failures    int       `json:"failures"` // in a row
	Fault       string    `json:"fault"`
	RetryAt     time.Time `json:"retry_at"`
	AskedToWait bool      `json:"asked_to_wait,omitempty"` // the receiver has named RetryAt itself
	IsGone      bool      `json:"gone,omitempty"`          // the receiver has said that it wants no more
}

// position is how far through the log a receiver has come.
type position struct {
	After string `json:"after"` // the last op that it has had all of; an op's id outlasts a move of the store
	Sent  int    `json:"sent"`  // how many events of the next op it has had
}

// takes reports whether the webhook is for events of a type.
func (w webhook) takes(eventType string) bool {
	for _, pattern := range w.Events {
		if matches(pattern, eventType) {
			return true
		}
	}
	return len(w.Events) == 0
}

// matches reports whether a pattern, like task.done, task or *.created, is of a type of event.
func matches(pattern, eventType string) bool {
	isMatch, _ := path.Match(pattern, eventType) // a malformed pattern matches nothing
	return isMatch || strings.HasPrefix(eventType, pattern+".")
}

// names returns those of the clone's webhooks, in order.
func names(repo git.Repo) []string {
	entries, _ := os.ReadDir(statedir.Of(repo).Webhooks()) // there may be none

	var all []string
	for _, entry := range entries {
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if isJSON && !isHidden {
			all = append(all, name)
		}
	}
	return all
}

func read(repo git.Repo, name string) (webhook, error) {
	file := statedir.Of(repo).Webhook(name)
	data, err := os.ReadFile(file)
	if fsx.Missing(err) {
		suggestion := text.Suggest(name, names(repo))
		return webhook{}, fault.New(fault.NotFound, "there is no webhook %s%s", schema.Quote(name), suggestion).
			WithHint("`belay webhook list` lists them.")
	}
	if err != nil {
		return webhook{}, err
	}

	var w webhook
	if err := json.Unmarshal(data, &w); err != nil {
		return webhook{}, fault.New(fault.Damaged, "%s is damaged", file).
			WithHint("Remove that webhook, and add it again.")
	}
	return w, nil
}

func (w webhook) save(repo git.Repo) error {
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return fsx.Replace(statedir.Of(repo).Webhook(w.Name), 0o600, fsx.Bytes(data))
}

// lock keeps apart those who change a webhook's file. If another holds it for longer than patience, the error has the
// code fault.Locked.
func lock(ctx context.Context, repo git.Repo, name string, patience time.Duration) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, statedir.Of(repo).WebhookLock(name), fsx.For(patience))
	if errors.Is(err, fsx.ErrBusy) {
		return nil, fault.New(fault.Locked, "another process is delivering to %s", name).WithHint("Try again.")
	}
	return unlock, err
}
