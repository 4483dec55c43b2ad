package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/platform/text"
)

// These keep a message within Slack's limits.
const (
	maxButtons     = 25
	maxButtonLabel = 70
	maxButtonValue = 1900
	maxSectionText = 2900
)

type slackMessage struct {
	Text   string       `json:"text"` // of the notification, where markup is read, so no agent's text goes there
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type     string       `json:"type"`
	Text     *slackText   `json:"text,omitempty"`
	ActionID string       `json:"action_id,omitempty"`
	Value    string       `json:"value,omitempty"`
	Elements []slackBlock `json:"elements,omitempty"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// plainText is text in which Slack reads no markup and no mention.
func plainText(s string, most int) *slackText {
	return &slackText{Type: "plain_text", Text: text.Clip(text.Safe(s), most)}
}

// sendToSlack posts a new request, if it still waits. Slack hears of no other event.
func (w webhook) sendToSlack(ctx context.Context, e event.Event) error {
	if e.Type != event.RequestCreated || !stillWaits(e.Subject) {
		return nil
	}

	question := fmt.Sprintf("%s asks: %s\n%s", e.By, e.Title, e.Subject.Get(record.Body))
	body, err := json.Marshal(slackMessage{
		Text: "Request " + record.Short(e.Record) + " waits for a decision.",
		Blocks: []slackBlock{
			{Type: "section", Text: plainText(strings.TrimSpace(question), maxSectionText)},
			answerBlock(e.Record, e.Subject.List(record.Options)),
		},
	})
	if err != nil {
		return err
	}
	return post(ctx, w.To, http.Header{}, body)
}

func stillWaits(request *record.Record) bool {
	expiresAt := request.ExpiresAt()
	hasExpired := !expiresAt.IsZero() && expiresAt.Before(time.Now())
	return request.Standing() == record.Waiting && !hasExpired
}

// answerBlock has a button for each of a request's options. Where buttons will not do, it gives the command.
func answerBlock(request string, options []string) slackBlock {
	if len(options) == 0 || len(options) > maxButtons {
		command := "Answer with: belay request resolve " + record.Short(request) + " ANSWER"
		return slackBlock{Type: "section", Text: plainText(command, maxSectionText)}
	}

	block := slackBlock{Type: "actions"}
	for i, option := range options {
		block.Elements = append(block.Elements, slackBlock{
			Type:     "button",
			Text:     plainText(option, maxButtonLabel),
			ActionID: strconv.Itoa(i),
			Value:    request + " " + text.Clip(option, maxButtonValue), // ReadAnswer gets this back
		})
	}
	return block
}
