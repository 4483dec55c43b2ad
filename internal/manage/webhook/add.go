package webhook

import (
	"crypto/rand"
	"encoding/base64"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

type nameInput struct {
	Name string `json:"name" is:"required word" doc:"What to call it"`
}

type addInput struct {
	nameInput
	To     string   `json:"to" is:"required line" doc:"An http or https address, or a linked project's name"`
	Format format   `json:"format" doc:"Default: standard for an address, and project for a name"`
	Events []string `json:"events" is:"word" doc:"Only these types, like task.done or task. Default: all"`
	Secret string   `json:"secret" is:"stream" doc:"The one that signs; for Slack, the app's signing secret. Default: a new one"`
	People []string `json:"people" is:"word" doc:"Who may answer in Slack, as MEMBER_ID=NAME"`
}

// Check implements action.Checker. It also fills in the default format, and brings the input into its usual spelling.
func (in *addInput) Check(issues *fault.Issues) {
	in.Secret = strings.TrimSpace(in.Secret)
	if in.Format == "" {
		in.Format = defaultFormat(in.To)
	}

	refuse := func(field, why string) {
		if !issues.Has(field) {
			issues.Add(field, "%s", why)
		}
	}
	if !regexp.MustCompile(`^\w[\w-]{0,63}$`).MatchString(in.Name) {
		refuse("name", "may hold only letters, digits and dashes")
	}
	if in.Format != formatProject && !isHTTPAddress(in.To) {
		refuse("to", "must be an http or https address")
	}
	if in.Format == formatStandard && in.Secret != "" && !isStandardSecret(in.Secret) {
		refuse("secret", "must be whsec_ and then base64")
	}

	isSlack := in.Format == formatSlack
	hasPeople := len(in.People) > 0
	if isSlack && in.Secret == "" {
		refuse("secret", "is required: the Slack app's signing secret")
	}
	if isSlack != hasPeople {
		refuse("people", "goes with the format slack, which needs it")
	}
	for _, person := range in.People {
		if !regexp.MustCompile(`^\w+=.`).MatchString(person) {
			refuse("people", "takes MEMBER_ID=NAME")
		}
	}

	for i, given := range in.Events {
		in.Events[i] = strings.ToLower(given)
		if !matchesSomeType(in.Events[i]) {
			suggestion := text.Suggest(given, event.Types())
			refuse("events", "has "+schema.Quote(given)+", which matches no type of event"+suggestion)
		}
	}
}

func defaultFormat(to string) format {
	if strings.ContainsAny(to, "/:") {
		return formatStandard
	}
	return formatProject
}

func isHTTPAddress(s string) bool {
	u, err := url.Parse(s)
	if err != nil {
		return false
	}
	return (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

func isStandardSecret(secret string) bool {
	_, err := webhooks.NewWebhook(secret)
	return err == nil
}

func matchesSomeType(pattern string) bool {
	if _, err := path.Match(pattern, ""); err != nil {
		return false
	}
	return slices.ContainsFunc(event.Types(), func(eventType string) bool { return matches(pattern, eventType) })
}

func add(c *action.Call, in addInput) (listing, error) {
	w := webhook{
		Name:   strings.ToLower(in.Name),
		To:     in.To,
		Format: in.Format,
		Events: in.Events,
		Secret: in.Secret,
		People: in.People,
	}
	if w.Format == formatProject {
		if _, err := c.FindLink(c.Ctx, w.To); err != nil {
			return listing{}, err
		}
	}
	makesSecret := w.Format != formatProject && w.Secret == ""
	if makesSecret {
		w.Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	}

	unlock, err := lock(c.Ctx, c.Repo, w.Name, sendTimeout)
	if err != nil {
		return listing{}, err
	}
	defer unlock()

	if slices.Contains(names(c.Repo), w.Name) {
		return listing{}, fault.New(fault.Conflict, "there is a webhook %s already", w.Name).
			WithHint("Remove it first.")
	}

	var out listing
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		w.After, err = latestOp(tx) // it hears only of what happens from now on
		if err != nil {
			return err
		}
		out, err = w.listing(tx)
		return err
	})
	if err != nil || c.DryRun {
		return out, err
	}

	if makesSecret {
		out.Secret = w.Secret
	}
	return out, w.save(c.Repo)
}

// latestOp returns the id of the last op in the log, or "" if it is empty.
func latestOp(tx *store.Tx) (string, error) {
	id := ""
	err := tx.Back("", func(op *oplog.Op) bool {
		id = op.ID
		return true
	})
	return id, err
}
