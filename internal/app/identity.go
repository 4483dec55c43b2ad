package app

import (
	"cmp"
	"context"
	"os"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Identity is what a surface knows of its caller.
type Identity struct {
	harness.Session
	Name  string // that the caller gave with this call
	Label string // a name from the environment, which subagents inherit but do not take
	// Connection tells a server's callers apart when nothing else does. A
	// caller that has one is never a person.
	Connection string
	Assignment string // that the caller was dispatched for

	Remote   bool // it calls over HTTP
	ReadOnly bool
	Fixed    bool // a token gives its Name, and says if it is a Person
	Person   bool

	roams    bool
	standsIn string // the folder of a hook's agent, if the call concerns another worktree
}

// itself is who Belay is when it acts for nobody.
var itself = Identity{Name: "belay"}

// SocketVariable is set where a mission's agent runs.
const SocketVariable = worker.SocketVariable

// AssignmentVariable is set where a dispatched worker runs.
const AssignmentVariable = agent.AssignmentVariable

// IdentityFromEnv returns what the environment says of the caller.
func IdentityFromEnv(getenv func(string) string) Identity {
	who := Identity{
		Session:    harness.FromEnv(getenv),
		Label:      getenv("BELAY_AGENT"),
		Assignment: getenv(agent.AssignmentVariable),
	}
	who.Model = cmp.Or(who.Model, getenv("BELAY_MODEL"))
	return who
}

// Named returns the identity of a caller that gives its name with one call. Where no session is known, that says more
// than a connection, which several agents may share. A hook puts the session itself in a name's place.
func (who Identity) Named(name string) Identity {
	if who.Fixed {
		return who
	}

	session, isStamp := harness.FromStamp(name)
	if isStamp && !who.Remote {
		session.Model = who.Model
		who.Session = session
		return who
	}

	who.Name = name
	who.Connection = ""
	return who
}

func (who Identity) name() string {
	if len(who.Ancestors) > 0 {
		return who.Name
	}
	return cmp.Or(who.Name, who.Label)
}

// caller works out who is calling from a worktree. It returns the caller even if its name or model is not valid.
func (who Identity) caller(ctx context.Context, repo git.Repo, here workspace.Place) (workspace.Caller, error) {
	var issues fault.Issues
	name := cleanWord(&issues, "agent", who.name())
	model := cleanWord(&issues, "model", who.Model)

	caller := who.bestKnown(ctx, name, repo, here)
	caller.Harness = who.Harness
	caller.Model = model
	if caller.Name == "" {
		caller.Name = agent.Nickname(who.Harness, caller.ID, 0)
	}

	worker, isAssigned := agent.FindWorker(who.worktree(repo), who.Assignment)
	if isAssigned && !who.Fixed {
		caller = worker.Admit(caller)
	}
	return caller, issues.Err()
}

func cleanWord(issues *fault.Issues, field, given string) string {
	word, err := schema.Word.Clean(given)
	switch {
	case err != nil:
		issues.Add(field, "%v", err)
	case len(secret.Find(word)) > 0:
		issues.Add(field, "looks like a credential")
	}
	return text.Line(word)
}

// bestKnown rests a caller's id on the surest thing that is known of it.
func (who Identity) bestKnown(ctx context.Context, name string, repo git.Repo, here workspace.Place) workspace.Caller {
	var caller workspace.Caller
	caller.Name = name

	switch {
	case who.Fixed && who.Person:
		return person(name, "your token")
	case who.Fixed:
		caller.ID = agent.ID("name", name)
		caller.Basis = "your token"
	case who.ID != "":
		caller.ID = agent.ID("session", who.Harness, who.ID)
		caller.Basis = "a session of " + who.Harness
		for _, ancestor := range who.Ancestors {
			caller.Parent = agent.ID("session", who.Harness, ancestor)
			caller.Ancestors = append(caller.Ancestors, caller.Parent)
		}
	case who.Connection != "" && (name == "" || who.Harness != ""):
		caller.ID = agent.ID("connection", who.Connection)
		caller.Basis = "a connection to the MCP server"
	case name != "":
		caller.ID = agent.ID("name", name)
		caller.Basis = "the name that you gave"
	case who.Harness != "":
		caller.ID = agent.ID("harness", who.Harness, here.String())
		caller.Basis = who.Harness + " in this worktree, since it names no session"
	default:
		return personAtTerminal(ctx, repo)
	}
	return caller
}

func personAtTerminal(ctx context.Context, repo git.Repo) workspace.Caller {
	name := text.Clip(text.Line(repo.UserName(ctx)), schema.MaxWord)
	if name != "" {
		return person(name, "git's user.name")
	}

	login := cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "someone")
	return person(login, "your login name, since git has no user.name")
}

func person(name, basis string) workspace.Caller {
	caller := workspace.Caller{Basis: basis}
	caller.ID = agent.ID("person", name)
	caller.Name = name
	caller.Person = true
	return caller
}

// worktree returns where the caller stands. One who only reaches into a worker's worktree is not that worker.
func (who Identity) worktree(concerned git.Repo) git.Repo {
	if who.standsIn == "" {
		return concerned
	}
	repo, _ := git.Find(who.standsIn) // it may stand outside any
	return repo
}
