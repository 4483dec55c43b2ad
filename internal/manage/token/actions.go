package token

import (
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns the actions on tokens.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:       "token.add",
			Summary:    "Make a token for one caller of belay serve. It fixes that caller's name and role.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"name"},
			PersonOnly: true,
		}, add),
		action.Define(action.Spec{
			Name:       "token.list",
			Summary:    "List who has a token.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Reads,
			PersonOnly: true,
		}, list),
		action.Define(action.Spec{
			Name:       "token.revoke",
			Summary:    "Revoke a caller's token, at once.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"name"},
			PersonOnly: true,
		}, revoke),
	}
}

type nameInput struct {
	Name string `json:"name" is:"required word" doc:"The caller"`
}

type addInput struct {
	nameInput
	Role  Role   `json:"role" is:"default=agent" doc:"A person may decide things, and a viewer only read"`
	Model string `json:"model" is:"word" doc:"An agent's model"`
}

func add(c *action.Call, in addInput) (Holder, error) {
	holder := Holder{Name: text.Line(in.Name), Role: in.Role, Model: in.Model, At: time.Now().UTC()}

	if len(holdersNamed(c.Repo, in.Name)) > 0 {
		return Holder{}, fault.New(fault.Conflict, "%s has a token already", holder.Name).
			WithHint("`belay token revoke` takes it away.")
	}
	if in.Role == Agent && isSameName(in.Name, c.Caller.Name) {
		return Holder{}, fault.New(fault.Conflict, "%s is your own name, so an agent cannot have it", holder.Name).
			WithHint("Choose another, or give --role person.")
	}
	if c.DryRun {
		return holder, nil
	}

	token, err := issue(c.Repo, holder)
	if err != nil {
		return Holder{}, err
	}
	holder.Token = token
	return holder, nil
}

func list(c *action.Call, page action.Paging) (action.List[Holder], error) {
	return action.PageOf(allHolders(c.Repo), page), nil
}

func revoke(c *action.Call, in nameInput) (Holder, error) {
	holders := holdersNamed(c.Repo, in.Name)
	if len(holders) == 0 {
		return Holder{}, fault.New(fault.NotFound, "%s has no token", schema.Quote(in.Name)).
			WithHint("`belay token list` shows who has one.")
	}

	revoked := holders[len(holders)-1]
	if c.DryRun {
		return revoked, nil
	}

	var failures []error // a token that cannot be deleted must not keep the others valid
	for _, holder := range holders {
		failures = append(failures, withdraw(holder))
	}
	return revoked, errors.Join(failures...)
}
