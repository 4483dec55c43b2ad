package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns the actions on webhooks, and the digest.
func Actions() []*action.Action {
	spec := func(verb string, effect action.Effect, summary, help string, args ...string) action.Spec {
		return action.Spec{Name: "webhook." + verb, Summary: summary, Help: help, Category: action.Setup, Tier: action.Admin, Effect: effect, Args: args, PersonOnly: verb == "add" || verb == "remove"}
	}
	return []*action.Action{
		action.Define(spec("add", action.Adds, "Send this project's events, from now on, to an address or a linked project.", "`belay serve` delivers them.", "name", "to"), add),
		action.Define(spec("list", action.Reads, "List the webhooks, and how far behind each is.", ""), action.Reading(list)),
		action.Define(spec("deliver", action.Adds, "Deliver what is waiting, now.", "It serves where `belay serve` does not run."), deliverNow),
		action.Define(spec("remove", action.Replaces, "Stop a webhook, and drop what it has not been sent.", "", "name"), remove),
		action.Define(action.Spec{Name: "digest", Summary: "Say what has happened since a time, as Markdown or as speech.", Category: action.Team, Tier: action.Standard, Args: []string{"since"}}, digest),
	}
}

// Format is input that says how a receiver is spoken to.
type Format string

const (
	standard  Format = "standard"
	agentWake Format = "agent-wake"
	slack     Format = "slack"
	project   Format = "project"
)

// Choices implements schema.Chooser.
func (Format) Choices() []string {
	return []string{string(standard), string(agentWake), string(slack), string(project)}
}

// webhook is a receiver and its place in the log. It is kept in the clone and never syncs, since it holds a secret.
type webhook struct {
	Name   string   `json:"name"`
	To     string   `json:"to"`
	Format Format   `json:"format"`
	Events []string `json:"events"`
	Secret string   `json:"secret"`
	People []string `json:"people"`

	After    string    `json:"after"` // the last op that it has had all of; ids outlast a move of the store
	Sent     int       `json:"sent"`  // events of the next op
	Failures int       `json:"failures"`
	Fault    string    `json:"fault"`
	RetryAt  time.Time `json:"retry_at"`
}

func fileOf(repo git.Repo, name string) string {
	return statedir.Of(repo).Webhook(name)
}

func names(repo git.Repo) (all []string) {
	entries, _ := os.ReadDir(filepath.Dir(fileOf(repo, "any"))) // there may be none
	for _, entry := range entries {
		if name, isOne := strings.CutSuffix(entry.Name(), ".json"); isOne && name != "" && name[0] != '.' {
			all = append(all, name)
		}
	}
	return all
}

func read(repo git.Repo, name string) (w webhook, err error) {
	data, err := os.ReadFile(fileOf(repo, name))
	if fsx.Missing(err) {
		return w, fault.New(fault.NotFound, "there is no webhook %s%s", schema.Quote(name), text.Suggest(name, names(repo))).WithHint("`belay webhook list` lists them.")
	} else if err == nil && json.Unmarshal(data, &w) != nil {
		err = fault.New(fault.Damaged, "%s is damaged", fileOf(repo, name)).WithHint("Remove that webhook, and add it again.")
	}
	return w, err
}

func (w webhook) save(repo git.Repo) error {
	data, _ := json.Marshal(w) // it always encodes
	return fsx.Replace(fileOf(repo, w.Name), 0o600, fsx.Bytes(data))
}

// alone keeps those who change a webhook's file apart.
func alone(ctx context.Context, repo git.Repo, name string, patience time.Duration, fn func() error) error {
	unlock, err := fsx.Lock(ctx, statedir.Of(repo).WebhookLock(name), fsx.For(patience))
	if errors.Is(err, fsx.ErrBusy) {
		return fault.New(fault.Locked, "another process is delivering to %s", name).WithHint("Try again.")
	}
	if err != nil {
		return err
	}
	defer unlock()
	return fn()
}

func (w webhook) takes(e Event) bool {
	return len(w.Events) == 0 || slices.ContainsFunc(w.Events, func(pattern string) bool {
		matches, _ := path.Match(pattern, e.Type) // it was checked
		return matches || strings.HasPrefix(e.Type, pattern+".")
	})
}

// standing is a webhook as it may be shown. The rest of an address may be a secret too.
type standing struct {
	Name     string `json:"name"`
	To       string `json:"to"`
	Format   Format `json:"format"`
	Behind   int64  `json:"ops_behind"`
	Failures int    `json:"failures"`
	Fault    string `json:"fault,omitempty"`
	Secret   string `json:"secret,omitempty"` // only when Belay makes one
}

func (s standing) Print(p *term.Page) {
	p.Row(s.Name, string(s.Format), strings.TrimSuffix(fmt.Sprintf("%s; %s behind; %s", s.To, text.Count(int(s.Behind), "op"), s.Fault), "; "))
	if s.Secret != "" {
		p.Line("%s", s.Secret)
		p.Aside("The receiver checks signatures with this secret. It is not shown again.")
	}
}

func (w webhook) standing(tx *store.Tx) (standing, error) {
	s := standing{Name: w.Name, To: w.To, Format: w.Format, Failures: w.Failures, Fault: w.Fault}
	if u, err := url.Parse(w.To); w.Format != project && err == nil {
		s.To = u.Scheme + "://" + u.Host
	}
	at, err := tx.SeqOf(w.After)
	last, lastErr := tx.Seq()
	s.Behind = last - at
	return s, cmp.Or(err, lastErr)
}

type nameInput struct {
	Name string `json:"name" is:"required word" doc:"What to call it"`
}

type addInput struct {
	nameInput
	To     string   `json:"to" is:"required line" doc:"An http or https address, or a linked project's name"`
	Format Format   `json:"format" doc:"Default: standard for an address, and project for a name"`
	Events []string `json:"events" is:"word" doc:"Only these types, like task.done or task. Default: all"`
	Secret string   `json:"secret" is:"stream" doc:"The one that signs; for Slack, the app's signing secret. Default: a new one"`
	People []string `json:"people" is:"word" doc:"Who may answer in Slack, as MEMBER_ID=NAME"`
}

// Check implements action.Checker.
func (in *addInput) Check(issues *fault.Issues) {
	u, err := url.Parse(in.To)
	isAddress := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
	in.Secret, in.Format = strings.TrimSpace(in.Secret), cmp.Or(in.Format, map[bool]Format{true: standard, false: project}[strings.ContainsAny(in.To, "/:")])
	refuse := func(faulty bool, field, why string) {
		if faulty && !issues.Has(field) {
			issues.Add(field, "%s", why)
		}
	}
	_, unsigning := webhooks.NewWebhook(in.Secret)
	refuse(!regexp.MustCompile(`^\w[\w-]{0,63}$`).MatchString(in.Name), "name", "may hold only letters, digits and dashes")
	refuse(in.Format != project && !isAddress, "to", "must be an http or https address")
	refuse(in.Format == standard && in.Secret != "" && unsigning != nil, "secret", "must be whsec_ and then base64")
	refuse(in.Format == slack && in.Secret == "", "secret", "is required: the Slack app's signing secret")
	refuse((in.Format == slack) != (len(in.People) > 0), "people", "goes with the format slack, which needs it")
	refuse(slices.ContainsFunc(in.People, func(p string) bool { return !regexp.MustCompile(`^\w+=.`).MatchString(p) }), "people", "takes MEMBER_ID=NAME")
	for i, pattern := range in.Events {
		in.Events[i] = strings.ToLower(pattern)
		_, err := path.Match(in.Events[i], "")
		filter := webhook{Events: in.Events[i : i+1]}
		refuse(err != nil || !slices.ContainsFunc(eventTypes(), func(t string) bool { return filter.takes(Event{Type: t}) }),
			"events", "has "+schema.Quote(pattern)+", which matches no type of event"+text.Suggest(pattern, eventTypes()))
	}
}

func add(c *action.Call, in addInput) (out standing, err error) {
	w := webhook{Name: strings.ToLower(in.Name), To: in.To, Format: in.Format, Events: in.Events, Secret: in.Secret, People: in.People}
	if w.Format == project {
		if _, err := c.FindLink(c.Ctx, w.To); err != nil {
			return out, err
		}
	} else if w.Secret == "" {
		w.Secret = "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	}
	err = alone(c.Ctx, c.Repo, w.Name, sendLimit, func() error {
		if slices.Contains(names(c.Repo), w.Name) {
			return fault.New(fault.Conflict, "there is a webhook %s already", w.Name).WithHint("Remove it first.")
		}
		err := c.View(c.Ctx, func(tx *store.Tx) error {
			err := tx.Back("", func(op *oplog.Op) bool { w.After = op.ID; return true })
			out, _ = w.standing(tx) // Back has read the log
			return err
		})
		if err != nil || c.DryRun {
			return err
		} else if in.Secret == "" {
			out.Secret = w.Secret
		}
		return w.save(c.Repo)
	})
	return out, err
}

func list(c *action.Call, tx *store.Tx, in action.Paging) (_ action.List[standing], failure error) {
	var all []standing
	for _, name := range names(c.Repo) {
		w, err := read(c.Repo, name)
		s, standingErr := w.standing(tx)
		if failure = cmp.Or(failure, standingErr); err != nil {
			s = standing{Name: name, Fault: err.Error()}
		}
		all = append(all, s)
	}
	return action.PageOf(all, in), failure
}

type removed nameInput

func (r removed) Print(p *term.Page) { p.Line("The webhook %s is removed.", r.Name) }

func remove(c *action.Call, in nameInput) (removed, error) {
	return removed(in), alone(c.Ctx, c.Repo, in.Name, 2*sendLimit, func() error {
		if _, err := read(c.Repo, in.Name); fault.Is(err, fault.NotFound) || c.DryRun {
			return err
		}
		return os.Remove(fileOf(c.Repo, in.Name))
	})
}
