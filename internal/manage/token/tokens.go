// Package token keeps the tokens by which callers over HTTP are known. They belong to one clone, and never sync.
package token

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Role is input that says what a token's holder may do.
type Role string

// The roles.
const (
	Agent  Role = "agent"
	Person Role = "person"
	Viewer Role = "viewer" // only reads
)

// Choices implements schema.Chooser.
func (Role) Choices() []string { return []string{string(Agent), string(Person), string(Viewer)} }

// Holder is whom a token stands for.
type Holder struct {
	Name  string    `json:"name"`
	Role  Role      `json:"role"`
	Model string    `json:"model,omitempty"`
	At    time.Time `json:"at"`
	Token string    `json:"token,omitempty"` // only when it is made

	file string
}

// Print implements term.Printer.
func (h Holder) Print(p *term.Page) {
	if p.Row(h.Name, string(h.Role), "since "+h.At.Local().Format(time.DateOnly)); h.Token != "" {
		p.Line("%s", h.Token)
		p.Aside("This is the only time that it is shown. From now on, `belay serve` asks every caller for a token.")
		p.Aside("Its holder can read all of the project's records, apart from private ones.")
	}
}

func folder(repo git.Repo) string { return statedir.Of(repo).Tokens() }

// A token is random, so a plain hash hides it, and can name its file.
func fileOf(repo git.Repo, token string) string {
	return filepath.Join(folder(repo), fsx.Sum([]byte(token))+".json")
}

func read(file string) (h Holder, found bool) {
	data, err := os.ReadFile(file)
	h.file = file
	return h, err == nil && json.Unmarshal(data, &h) == nil && h.Name != ""
}

// Find returns the holder of a token that has not been revoked.
func Find(repo git.Repo, token string) (Holder, bool) { return read(fileOf(repo, token)) }

// InUse reports whether a token was ever made, so that revoking the last one opens nothing.
func InUse(repo git.Repo) bool {
	_, err := os.Stat(folder(repo))
	return !fsx.Missing(err)
}

func holders(repo git.Repo) (all []Holder) {
	entries, _ := os.ReadDir(folder(repo)) // there may be none
	for _, entry := range entries {
		if h, found := read(filepath.Join(folder(repo), entry.Name())); found {
			all = append(all, h)
		}
	}
	slices.SortFunc(all, func(a, b Holder) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Actions returns the actions on tokens.
func Actions() []*action.Action {
	spec := func(verb string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "token." + verb, Summary: summary, Category: action.Setup, Tier: action.Admin, Effect: effect, Args: args, PersonOnly: true}
	}
	return []*action.Action{
		action.Define(spec("add", action.Adds, "Make a token for one caller of belay serve. It fixes that caller's name and role.", "name"), add),
		action.Define(spec("list", action.Reads, "List who has a token."), func(c *action.Call, in action.Paging) (action.List[Holder], error) {
			return action.PageOf(holders(c.Repo), in), nil
		}),
		action.Define(spec("revoke", action.Replaces, "Revoke a caller's token, at once.", "name"), revoke),
	}
}

type nameInput struct {
	Name string `json:"name" is:"required word" doc:"The caller"`
}

func (in nameInput) is(h Holder) bool { return fsx.Fold(h.Name) == fsx.Fold(in.Name) }

type addInput struct {
	nameInput
	Role  Role   `json:"role" is:"default=agent" doc:"A person may decide things, and a viewer only read"`
	Model string `json:"model" is:"word" doc:"An agent's model"`
}

func add(c *action.Call, in addInput) (Holder, error) {
	h := Holder{Name: text.Line(in.Name), Role: in.Role, Model: in.Model, At: time.Now().UTC()}
	switch {
	case slices.ContainsFunc(holders(c.Repo), in.is):
		return h, fault.New(fault.Conflict, "%s has a token already", h.Name).WithHint("`belay token revoke` takes it away.")
	case in.Role == Agent && in.is(Holder{Name: c.Caller.Name}):
		return h, fault.New(fault.Conflict, "%s is your own name, so an agent cannot have it", h.Name).WithHint("Choose another, or give --role person.")
	case c.DryRun:
		return h, nil
	}
	data, _ := json.Marshal(h) // it always encodes
	h.Token = "belay_" + strings.ToLower(rand.Text())
	return h, fsx.Replace(fileOf(c.Repo, h.Token), 0o600, fsx.Bytes(data))
}

func revoke(c *action.Call, in nameInput) (out Holder, err error) {
	for _, h := range holders(c.Repo) {
		if in.is(h) {
			if out = h; !c.DryRun {
				err = cmp.Or(err, os.Remove(h.file), fsx.SyncDir(folder(c.Repo)))
			}
		}
	}
	if out.Name == "" {
		err = fault.New(fault.NotFound, "%s has no token", schema.Quote(in.Name)).WithHint("`belay token list` shows who has one.")
	}
	return out, err
}
