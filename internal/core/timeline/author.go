package timeline

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// Agent is someone whose calls Belay hears of.
type Agent struct {
	ID        string   `cbor:"1,keyasint"`
	Name      string   `cbor:"2,keyasint"`
	Ancestors []string `cbor:"3,keyasint,omitempty"` // the ids of the agents that started it, the first one first
	Person    bool     `cbor:"4,keyasint,omitempty"`
	Harness   string   `cbor:"5,keyasint,omitempty"`
	Model     string   `cbor:"6,keyasint,omitempty"` // at the time, if that was told
}

// AgentOf returns a caller as the timeline names it.
func AgentOf(caller workspace.Caller) Agent {
	return Agent{
		ID: caller.ID, Name: caller.Name, Ancestors: caller.Ancestors, Person: caller.Person,
		Harness: caller.Harness, Model: caller.Model,
	}
}

// Leads reports whether the other is this agent or one of its subagents.
func (a Agent) Leads(other Agent) bool {
	return a.ID == other.ID || slices.Contains(other.Ancestors, a.ID)
}

// Certainty says how sure a step's author is.
type Certainty string

// The certainties.
const (
	Sure    Certainty = "sure"    // an edit tool or the gate wrote it, or just one agent's command names the file
	Likely  Certainty = "likely"  // one agent's command was under way, though a person may have saved the file
	Unknown Certainty = "unknown" // several agents' commands were under way, only background ones, or none
)

// Outside names the author of a change that came while no call was under way.
const Outside = "outside"

// Author is who made a step, and so who owns the lines that it wrote.
type Author struct {
	Agents    []Agent   `cbor:"1,keyasint,omitempty"` // the candidates; none for Outside
	Certainty Certainty `cbor:"2,keyasint"`

	Tool       bool          `cbor:"3,keyasint,omitempty"` // it used an edit tool or the gate
	Background bool          `cbor:"4,keyasint,omitempty"` // only background commands were under way
	Named      bool          `cbor:"5,keyasint,omitempty"` // a command names the file
	Command    string        `cbor:"6,keyasint,omitempty"` // a hash of the one command, if that does not name the file
	Purpose    shell.Purpose `cbor:"7,keyasint,omitempty"`
	Cosmetic   bool          `cbor:"8,keyasint,omitempty"` // it only gave committed lines another format
	Slow       bool          `cbor:"9,keyasint,omitempty"` // the command ran long enough for a person to save the file

	Doubtful bool     `cbor:"10,keyasint,omitempty"` // only tests ran, and the file is none that tests write
	Idle     []string `cbor:"11,keyasint,omitempty"` // ids of the candidates that only tested, while another did more

	Tasks []string `cbor:"-"` // that it held meanwhile; only NoteTasks sets them
}

func outside() Author { return Author{Certainty: Unknown} }

// IsOutside reports whether no call was under way.
func (a Author) IsOutside() bool { return len(a.Agents) == 0 }

// MayBePerson reports whether a person at their editor is as good a guess as any agent.
func (a Author) MayBePerson() bool { return a.IsOutside() || a.Doubtful || a.Background && !a.Named }

// IsAgents reports whether the work is some agent's, beyond reasonable doubt, though it may not be known whose.
func (a Author) IsAgents() bool {
	return !a.MayBePerson() && !slices.ContainsFunc(a.Agents, func(agent Agent) bool { return agent.Person })
}

// IsPersons reports whether no agent is a candidate.
func (a Author) IsPersons() bool {
	return !slices.ContainsFunc(a.Agents, func(agent Agent) bool { return !agent.Person })
}

// suspects returns the candidates that had any business with the file.
func (a Author) suspects() []Agent {
	return slices.DeleteFunc(slices.Clone(a.Agents), func(agent Agent) bool {
		return slices.Contains(a.Idle, agent.ID)
	})
}

// One returns the author, unless that is not known.
func (a Author) One() (agent Agent, known bool) {
	if a.Certainty == Unknown {
		return Agent{}, false
	}
	return a.Agents[0], true
}

// Names lists the candidates.
func (a Author) Names() []string {
	names := make([]string, len(a.Agents))
	for i, agent := range a.Agents {
		names[i] = agent.Name
	}
	return names
}

// Name names the author in a list.
func (a Author) Name() string {
	if a.IsOutside() {
		return Outside
	}
	return strings.Join(a.Names(), " or ")
}

// Who names the author in a sentence.
func (a Author) Who() string {
	switch {
	case a.IsOutside():
		return "a person"
	case a.MayBePerson():
		return "a person or " + a.Name()
	}
	return a.Name()
}

// IsLedBy reports whether the author is certainly the agent or its subagents.
func (a Author) IsLedBy(agent Agent) bool { return a.IsAmong([]Agent{agent}) }

// IsAmong reports whether the author is certainly one of some agents, or of their subagents.
func (a Author) IsAmong(team []Agent) bool {
	isStranger := func(other Agent) bool {
		return !slices.ContainsFunc(team, func(member Agent) bool { return member.Leads(other) })
	}
	return !a.MayBePerson() && !slices.ContainsFunc(a.suspects(), isStranger)
}

// IsPlainly reports whether the agent itself is the author, beyond reasonable doubt.
// People save files while builds and tests run.
func (a Author) IsPlainly(agent Agent) bool {
	one, isKnown := a.One()
	isPlain := a.Certainty == Sure || a.Purpose == shell.Format || a.Purpose == shell.Anything && !a.Slow && !a.Tool
	return isKnown && one.ID == agent.ID && isPlain
}

// Concerns reports whether the agent, or one of its subagents, may be the author.
func (a Author) Concerns(agent Agent) bool { return slices.ContainsFunc(a.suspects(), agent.Leads) }

// isOwnTo reports whether the author's work is its own to discard for each candidate of another step.
func (a Author) isOwnTo(step Author) bool {
	return !slices.ContainsFunc(step.suspects(), func(agent Agent) bool { return !a.IsLedBy(agent) })
}

func (a Author) builds() bool { return a.Purpose == shell.Build || a.Purpose == shell.Test }

func (a Author) equal(b Author) bool {
	isSameAgent := func(x, y Agent) bool { return x.ID == y.ID && x.Name == y.Name && x.Model == y.Model }
	return slices.EqualFunc(a.Agents, b.Agents, isSameAgent) &&
		a.Certainty == b.Certainty &&
		a.Tool == b.Tool &&
		a.Background == b.Background &&
		a.Named == b.Named &&
		a.Command == b.Command &&
		a.Purpose == b.Purpose &&
		a.Cosmetic == b.Cosmetic &&
		a.Slow == b.Slow &&
		a.Doubtful == b.Doubtful &&
		slices.Equal(a.Idle, b.Idle)
}

// Who names some authors in a sentence.
func Who(authors []Author) string {
	var names []string
	for _, a := range authors {
		if !slices.Contains(names, a.Who()) {
			names = append(names, a.Who())
		}
	}
	return strings.Join(names, " and ")
}
