package app

import (
	"cmp"
	"os"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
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

// IdentityFromEnv returns what the environment says of the caller.
func IdentityFromEnv(getenv func(string) string) Identity {
	who := Identity{Session: harness.FromEnv(getenv), Label: getenv("BELAY_AGENT"), Assignment: getenv(agent.AssignmentVariable)}
	who.Model = cmp.Or(who.Model, getenv("BELAY_MODEL"))
	return who
}

// Named returns the identity of a caller that gives its name with one call.
// Where no session is known, that says more than a connection, which several
// agents may share. A hook puts the session itself in a name's place.
func (who Identity) Named(name string) Identity {
	if who.Fixed {
		return who
	} else if session, ok := harness.FromStamp(name); ok && !who.Remote {
		session.Model = who.Model
		who.Session = session
		return who
	}
	who.Name, who.Connection = name, ""
	return who
}

// inherit brings along what an earlier release kept in the store. If it cannot yet, the next call does.
func inherit(c *action.Call) {
	if c.Store != nil {
		_ = timeline.Of(c.Repo, c.Config).Inherit(c.Ctx, c.Store, c.Clone)
	}
}

// identify says who is calling, and then ends any change that a crash left.
func identify(c *action.Call, who Identity) error {
	if c.Store != nil && c.Origin.Surface == workspace.Hook {
		defer gate.RecoverIfFree(c.Ctx, c.Workspace)
	} else if c.Store != nil {
		defer gate.Recover(c.Ctx, c.Workspace)
	}
	if who.Harness == "" && who.Connection == "" || workspace.IsNotSetUp(c.Unready) {
		return who.resolve(c)
	}
	who.followAliases(c)
	if err := who.resolve(c); err != nil || c.Store == nil {
		return err
	}
	isNamed := who.name() != "" || c.Caller.Assigned != "" && len(who.Ancestors) == 0
	err := c.View(c.Ctx, func(tx *store.Tx) error {
		if err := agent.Recognise(c.Workspace, tx, isNamed); err != nil {
			return err
		}
		// Where a call could not be stamped, it is better to miss a lease than to stop its own holder.
		if h := harness.Find(who.Harness); c.Origin.Surface == workspace.Hook && !h.Run {
			unstamped, err := agent.Unhooked(c.Workspace, tx)
			c.Caller.Ancestors = append(c.Caller.Ancestors, unstamped...)
			return err
		}
		return nil
	})
	if c.Origin.Surface == workspace.Hook && isOutage(err) { // a hook goes on without the store
		return nil
	}
	return err
}

// followAliases makes the session the one that it stands for, and moves the call to where a hook saw it made.
func (who *Identity) followAliases(c *action.Call) {
	var dir string
	err := timeline.Of(c.Repo, c.Config).ReadAliases(c.Ctx, func(aliases timeline.Aliases) (err error) {
		dir, err = lookUp(aliases, &who.Session)
		return err
	})
	if err != nil {
		c.Warn("you may be taken for a new agent, since what hooks have learnt of sessions cannot be read: %v", err)
	}
	if !who.roams || dir == "" {
		return
	}
	there, _ := git.Find(dir) // or else it is of no repository
	if there.CommonDir == c.Repo.CommonDir && there != c.Repo && c.Origin.MayName(there.Root) {
		c.Origin.Dir, c.Repo = there.Root, there
		storeErr := c.Unready
		if c.Config, c.Unready = config.Load(c.Repo); c.Store == nil {
			c.Unready = storeErr
		}
	}
}

func (who Identity) name() string {
	if len(who.Ancestors) > 0 {
		return who.Name
	}
	return cmp.Or(who.Name, who.Label)
}

func (who Identity) resolve(c *action.Call) error {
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
	name := clean("agent", who.name())
	caller := workspace.Caller{Actor: oplog.Actor{Harness: who.Harness, Model: clean("model", who.Model)}}
	switch {
	case who.Fixed:
		caller.ID, caller.Person, caller.Basis = agent.ID(map[bool]string{true: "person", false: "name"}[who.Person], name), who.Person, "your token"
	case who.ID != "":
		caller.ID, caller.Basis = agent.ID("session", who.Harness, who.ID), "a session of "+who.Harness
		for _, id := range who.Ancestors {
			caller.Parent = agent.ID("session", who.Harness, id)
			caller.Ancestors = append(caller.Ancestors, caller.Parent)
		}
	case who.Connection != "" && (name == "" || who.Harness != ""):
		caller.ID, caller.Basis = agent.ID("connection", who.Connection), "a connection to the MCP server"
	case name != "":
		caller.ID, caller.Basis = agent.ID("name", name), "the name that you gave"
	case who.Harness != "":
		caller.ID, caller.Basis = agent.ID("harness", who.Harness, c.Place().String()), who.Harness+" in this worktree, since it names no session"
	default:
		name = text.Clip(text.Line(c.Repo.UserName(c.Ctx)), schema.MaxWord)
		caller.Basis = "git's user.name"
		if name == "" {
			name, caller.Basis = cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "someone"), "your login name, since git has no user.name"
		}
		caller.ID, caller.Person = agent.ID("person", name), true
	}
	if caller.Name = name; name == "" {
		caller.Name = agent.Nickname(who.Harness, caller.ID, 0)
	}
	if station, assigned := agent.FindStation(who.worktree(c), who.Assignment); assigned && !who.Fixed {
		caller = station.Admit(caller)
	}
	c.Caller = caller
	return issues.Err()
}

// worktree returns where the caller stands. One who only reaches into a worker's worktree is not that worker.
func (who Identity) worktree(c *action.Call) git.Repo {
	if who.standsIn == "" {
		return c.Repo
	}
	repo, _ := git.Find(who.standsIn) // it may stand outside
	return repo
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
