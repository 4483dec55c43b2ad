package webhook

import (
	"crypto/hmac"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// replayWindow is how far a click's timestamp may be from this machine's clock.
const replayWindow = 5 * time.Minute

// Answer is a person's click in Slack.
type Answer struct {
	Person  string
	Request string
	Option  string

	message clickedMessage
}

// clickedMessage is the message whose button was pressed.
type clickedMessage struct {
	question    string
	responseURL string // where Slack takes an update of it
}

// ReadAnswer checks that Slack has sent a body just now, and that the click in it is from someone who may decide.
func ReadAnswer(repo git.Repo, timestamp, signature string, body []byte) (Answer, error) {
	if !isRecent(timestamp, time.Now()) {
		return Answer{}, fault.New(fault.Unauthorized, "its timestamp is missing, or more than five minutes off")
	}

	for _, name := range names(repo) {
		w, err := read(repo, name)
		if err != nil || w.Format != formatSlack { // a damaged webhook vouches for nothing
			continue
		}
		if hmac.Equal([]byte(signature), []byte(slackSignature(w.Secret, timestamp, body))) {
			return w.answerIn(body)
		}
	}
	return Answer{}, fault.New(fault.Unauthorized, "it is not signed by Slack")
}

func isRecent(timestamp string, now time.Time) bool {
	seconds, err := strconv.ParseInt(timestamp, 10, 40) // more bits could overflow a time
	return err == nil && now.Sub(time.Unix(seconds, 0)).Abs() <= replayWindow
}

func slackSignature(secret, timestamp string, body []byte) string {
	return "v0=" + hexHMAC(secret, "v0:"+timestamp+":"+string(body))
}

func (w webhook) answerIn(body []byte) (Answer, error) {
	c, ok := parseClick(body)
	if !ok {
		return Answer{}, fault.New(fault.Invalid, "it is no click on one button")
	}
	request, option, _ := strings.Cut(c.value, " ")
	if !isOnSameHost(c.message.responseURL, w.To) { // a click must not choose where this server sends requests
		c.message.responseURL = ""
	}

	for _, person := range w.People {
		member, name, _ := strings.Cut(person, "=")
		if member == c.member {
			return Answer{Person: name, Request: request, Option: option, message: c.message}, nil
		}
	}

	const message = "the Slack member %s is not among the people of the webhook %s"
	return Answer{}, fault.New(fault.Refused, message, text.Clip(c.member, 40), w.Name)
}

func isOnSameHost(address, other string) bool {
	a, err := url.Parse(address)
	if err != nil {
		return false
	}
	b, err := url.Parse(other)
	if err != nil {
		return false
	}
	return a.Scheme == b.Scheme && a.Hostname() == b.Hostname()
}

// click is who has pressed a button, and that button's value.
type click struct {
	member  string
	value   string
	message clickedMessage
}

// parseClick reads a form whose field payload holds JSON.
func parseClick(body []byte) (click, bool) {
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return click{}, false
	}

	var payload struct {
		Type        string
		User        struct{ ID string }
		Actions     []struct{ Value string }
		Message     struct{ Blocks []struct{ Text slackText } }
		ResponseURL string `json:"response_url"`
	}
	if err := json.Unmarshal([]byte(form.Get("payload")), &payload); err != nil {
		return click{}, false
	}
	if payload.Type != "block_actions" || len(payload.Actions) != 1 {
		return click{}, false
	}

	message := clickedMessage{responseURL: payload.ResponseURL}
	if len(payload.Message.Blocks) > 0 {
		message.question = payload.Message.Blocks[0].Text.Text
	}
	return click{member: payload.User.ID, value: payload.Actions[0].Value, message: message}, true
}
