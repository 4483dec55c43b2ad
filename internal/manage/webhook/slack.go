package webhook

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const replayWindow = 5 * time.Minute

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// plain is text in which Slack reads no markup and no mention.
func plain(s string, most int) *slackText {
	return &slackText{"plain_text", text.Clip(text.Safe(s), most)}
}

type slackBlock struct {
	Type     string       `json:"type"`
	Text     *slackText   `json:"text,omitempty"`
	ActionID string       `json:"action_id,omitempty"`
	Value    string       `json:"value,omitempty"`
	Elements []slackBlock `json:"elements,omitempty"`
}

type slackMessage struct {
	Text   string       `json:"text"` // of the notification, where markup is read, so no agent's text goes there
	Blocks []slackBlock `json:"blocks"`
}

// ask posts a request that still waits, with a button for each answer.
func (w webhook) ask(ctx context.Context, e Event) error {
	if at := e.record.ExpiresAt(); e.Type != requested || e.record.Standing() != record.Waiting || !at.IsZero() && at.Before(time.Now()) {
		return nil
	}
	short, options := record.Short(e.Record), e.record.List(record.Options)
	answering := slackBlock{Type: "section", Text: plain("Answer with: belay request resolve "+short+" ANSWER", 200)}
	if len(options) > 0 && len(options) <= 25 {
		answering = slackBlock{Type: "actions"}
		for i, option := range options {
			answering.Elements = append(answering.Elements, slackBlock{Type: "button", Text: plain(option, 70), ActionID: strconv.Itoa(i), Value: e.Record + " " + text.Clip(option, 1900)})
		}
	}
	said := strings.TrimSpace(fmt.Sprintf("%s asks: %s\n%s", e.By, e.Title, e.record.Get(record.Body)))
	body, _ := json.Marshal(slackMessage{"Request " + short + " waits for a decision.", []slackBlock{{Type: "section", Text: plain(said, 2900)}, answering}}) // it always encodes
	return w.post(ctx, body)
}

// Answer is a person's click in Slack.
type Answer struct{ Person, Request, Option string }

// ReadAnswer checks that Slack has sent a body just now, and that the click in it is from someone who may decide.
func ReadAnswer(repo git.Repo, timestamp, signature string, body []byte) (Answer, error) {
	seconds, err := strconv.ParseInt(timestamp, 10, 40)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > replayWindow {
		return Answer{}, fault.New(fault.Unauthorized, "its timestamp is missing, or more than five minutes off")
	}
	for _, name := range names(repo) {
		if w, _ := read(repo, name); w.Format == slack && hmac.Equal([]byte(signature), []byte("v0="+mac(w.Secret, "v0:", timestamp, ":", string(body)))) { // a damaged one signs nothing
			return w.answerIn(body)
		}
	}
	return Answer{}, fault.New(fault.Unauthorized, "it is not signed by Slack")
}

func (w webhook) answerIn(body []byte) (a Answer, err error) {
	var click struct {
		Type    string
		User    struct{ ID string }
		Actions []struct{ Value string }
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || json.Unmarshal([]byte(form.Get("payload")), &click) != nil || click.Type != "block_actions" || len(click.Actions) != 1 {
		return a, fault.New(fault.Invalid, "it is no click on one button")
	}
	a.Request, a.Option, _ = strings.Cut(click.Actions[0].Value, " ")
	for _, person := range w.People {
		if id, name, _ := strings.Cut(person, "="); id == click.User.ID {
			a.Person = name
			return a, nil
		}
	}
	return a, fault.New(fault.Refused, "the Slack member %s is not among the people of the webhook %s", text.Clip(click.User.ID, 40), w.Name)
}
