package app

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Identity is what a surface knows of its caller.
type Identity struct {
	harness.Session
	Name string // that the caller gave itself
	// Connection tells a server's callers apart when nothing else does. A
	// caller that has one is never a person.
	Connection string
}

// IdentityFromEnv returns what the environment says of the caller.
func IdentityFromEnv(getenv func(string) string) Identity {
	who := Identity{Session: harness.FromEnv(getenv), Name: getenv("BELAY_AGENT")}
	who.Model = cmp.Or(who.Model, getenv("BELAY_MODEL"))
	return who
}

// Named returns the identity of a caller that gives its name with one call.
// Where no session is known, that says more than a connection, which several
// agents may share.
func (who Identity) Named(name string) Identity {
	who.Name, who.Connection = name, ""
	return who
}

// agentID hides its parts, because an id stands in an op's header, where
// nothing can be erased.
func agentID(parts ...string) string { return fsx.Sum([]byte(strings.Join(parts, "\x00")))[:20] }

func (who Identity) resolve(ctx context.Context, repo git.Repo) (action.Caller, error) {
	var issues fault.Issues
	clean := func(field, value string) string {
		value, err := schema.Word.Clean(value)
		if err != nil {
			issues.Add(field, "%v", err)
		} else if len(secret.Find(value)) > 0 {
			issues.Add(field, "looks like a credential")
		}
		return text.Line(value)
	}
	name := clean("agent", who.Name)
	caller := action.Caller{Actor: oplog.Actor{Harness: who.Harness, Model: clean("model", who.Model)}}
	switch {
	case who.ID != "":
		caller.ID, caller.Basis = agentID("session", who.Harness, who.ID), "a session of "+who.Harness
		for _, id := range who.Ancestors {
			caller.Ancestors = append(caller.Ancestors, agentID("session", who.Harness, id))
		}
	case who.Connection != "" && (name == "" || who.Harness != ""):
		caller.ID, caller.Basis = agentID("connection", who.Connection), "a connection to the MCP server"
	case name != "":
		caller.ID, caller.Basis = agentID("name", name), "the name that you gave"
	case who.Harness != "":
		caller.ID, caller.Basis = agentID("harness", who.Harness, repo.Worktree), who.Harness+" in this worktree, since it names no session"
	default:
		name = text.Clip(text.Line(repo.UserName(ctx)), schema.MaxWord)
		caller.Basis = "git's user.name"
		if name == "" {
			name, caller.Basis = cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "someone"), "your login name, since git has no user.name"
		}
		caller.ID, caller.Person = agentID("person", name), true
	}
	caller.Name = cmp.Or(name, cmp.Or(who.Harness, "agent")+"-"+caller.ID[:6])
	return caller, issues.Err()
}

type self struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Person   bool   `json:"person"`
	Harness  string `json:"harness,omitempty"`
	Model    string `json:"model,omitempty"`
	Basis    string `json:"basis"`
	Root     string `json:"root,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

func (s self) Print(p *term.Page) {
	role := "an agent"
	if s.Person {
		role = "a person"
	}
	p.Line("You are %s, %s, known by %s.", s.Name, role, s.Basis)
	p.Field("model", s.Model)
	p.Field("worktree", s.Root)
}

func whoami(c *action.Call, _ struct{}) (self, error) {
	me := c.Caller
	return self{me.ID, me.Name, me.Person, me.Harness, me.Model, me.Basis, c.Repo.Root, c.Repo.Worktree}, nil
}
