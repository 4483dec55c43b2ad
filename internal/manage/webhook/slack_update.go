package webhook

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/belay-dev/belay/internal/platform/secret"
)

// slackUpdate is what Slack takes at a click's response_url.
type slackUpdate struct {
	slackMessage
	ReplaceOriginal bool   `json:"replace_original"`
	ResponseType    string `json:"response_type,omitempty"`
}

// ShowDecided puts the answer in the place of the message's buttons.
func (a Answer) ShowDecided(ctx context.Context) error {
	update := slackUpdate{slackMessage: slackMessage{Text: "The request is decided."}, ReplaceOriginal: true}
	if a.message.question != "" {
		update.addSection(a.message.question)
	}
	update.addSection(a.Person + " answered: " + a.Option)
	return a.send(ctx, update)
}

// ShowFailure tells only the person who has clicked, and leaves the buttons for another try.
func (a Answer) ShowFailure(ctx context.Context, cause error) error {
	update := slackUpdate{slackMessage: slackMessage{Text: "Your answer was not taken."}, ResponseType: "ephemeral"}
	update.addSection("Your answer was not taken: " + secret.Redact(cause.Error()))
	return a.send(ctx, update)
}

func (u *slackUpdate) addSection(s string) {
	u.Blocks = append(u.Blocks, slackBlock{Type: "section", Text: plainText(s, maxSectionText)})
}

func (a Answer) send(ctx context.Context, update slackUpdate) error {
	if a.message.responseURL == "" {
		return nil
	}

	body, err := json.Marshal(update)
	if err != nil {
		return err
	}
	return post(ctx, a.message.responseURL, http.Header{}, body)
}
