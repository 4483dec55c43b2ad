package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// cause is who is taken to have changed a file.
type cause struct {
	step  *Step
	call  *Call  // if there is just one
	write *Write // what that call was expected to do to the file, if anything
}

// expecting returns the edit whose expected result a file now has, or nil.
func (l *look) expecting(d *diff) *Call {
	for _, c := range l.calls {
		if w := c.write(d.Path); c.Kind != Running && !c.Refused && w != nil && w.yields(d.after.Version) {
			return c
		}
	}
	return nil
}

func (w *Write) yields(v Version) bool { return !w.Done && !w.Rough && w.Expected == v.Sum }

// attribute finds the step that a file's change belongs to.
func (l *look) attribute(d *diff) cause {
	author, candidates := l.authorOf(d)
	c := cause{step: l.stepFor(author, candidates)}
	if len(candidates) == 1 {
		c.call, c.write = candidates[0], candidates[0].write(d.Path)
	}
	return c
}

// authorOf judges who changed a file, and returns the calls that may have done it.
func (l *look) authorOf(d *diff) (Author, []*Call) {
	if c := l.expecting(d); c != nil {
		return Author{Agents: []Agent{c.Agent}, Certainty: Sure, Tool: true}, []*Call{c}
	}

	var editing, running, refused []*Call
	for _, c := range l.calls {
		// An earlier look ran out of time before it came to the file, which is older than the call.
		if l.tree.Behind && !d.isKnown && d.Stamp.Changed != 0 && d.Stamp.Changed < c.At.UnixNano() {
			continue
		}

		w := c.write(d.Path)
		switch {
		case c.Refused && w != nil && d.after.Exists() && w.yields(d.after.Version):
			refused = append(refused, c)
		case c.runsCommand() && c.mayReach(d):
			running = append(running, c)
		case w != nil && c.mayHaveMade(w):
			editing = append(editing, c)
		}
	}

	naming := pick(running, func(c *Call) bool { return c.names(d.Path) })
	switch {
	case len(editing) > 0:
		return editedBy(d.Path, editing, pick(naming, isStrong), pick(running, isStrong))
	case len(refused) > 0 && len(naming) == 0:
		return Author{Agents: []Agent{refused[0].Agent}, Certainty: Sure, Tool: refused[0].Kind == Editing}, refused[:1]
	}
	author, candidates := runBy(running, naming)
	author.Doubtful = author.Purpose == shell.Test && !author.Named && !d.after.isBinary && isHandwritten(d.File)
	return author, candidates
}

// mayHaveMade reports whether an edit tool may have made one of its writes, though the result is not the expected one.
func (c *Call) mayHaveMade(w *Write) bool {
	if c.Kind == Running || c.Refused || w.Done {
		return false
	}
	hasSucceeded := c.ending && !c.failed
	return hasSucceeded || w.Rough && !c.isOverdue()
}

// mayReach keeps a command that runs in another worktree from being blamed for the everyday edits in this one.
func (c *Call) mayReach(d *diff) bool {
	return !c.Indirect || c.names(d.Path) || c.Purpose != shell.Test && (d.isClean || !d.after.Exists())
}

func pick(all []*Call, passes func(*Call) bool) []*Call {
	return slices.DeleteFunc(slices.Clone(all), func(c *Call) bool { return !passes(c) })
}

func isStrong(c *Call) bool { return !c.isWeak() }

// editedBy judges a file that an edit tool has written, and that is not known to be just its result.
func editedBy(path string, editing, naming, running []*Call) (Author, []*Call) {
	candidates := slices.Concat(editing, naming)
	certainty := Sure
	if !editing[0].write(path).Rough { // something else has written it too
		candidates, certainty = slices.Concat(editing, running), Likely
	}
	author := Author{Agents: agentsOf(candidates), Certainty: certainty, Tool: true}
	if len(author.Agents) > 1 {
		author.Certainty = Unknown
		return author, candidates
	}
	return author, editing[:1]
}

// runBy judges a change by the commands that were under way, and by those of them that name it.
func runBy(running, naming []*Call) (Author, []*Call) {
	if len(running) == 0 {
		return outside(), nil
	}

	strong := pick(running, isStrong)
	strongNaming := pick(naming, isStrong)
	if direct := pick(strong, func(c *Call) bool { return !c.Indirect }); len(direct) > 0 {
		strong = direct
	}

	author := Author{Certainty: Unknown, Named: len(naming) > 0}
	var candidates []*Call
	switch {
	case len(strongNaming) > 0:
		author.Certainty, candidates = Sure, strongNaming
	case len(strong) > 0:
		author.Certainty, candidates = Likely, slices.Concat(strong, naming)
	case len(naming) > 0:
		author.Background, candidates = true, naming
	default:
		author.Background, candidates = true, running
	}

	author.Agents = agentsOf(candidates)
	if len(author.Agents) > 1 {
		author.Certainty = Unknown
	}
	if !author.Named {
		author.Command = digestOf(candidates)
		author.Slow = slices.ContainsFunc(candidates, func(c *Call) bool { return c.age() > slowCommand })
	}
	author.Idle = idleAmong(author.Agents, candidates)
	author.Purpose = purposeOf(candidates)
	return author, candidates
}

// idleAmong returns the ids of the agents that only ran tests, while another did more.
func idleAmong(candidates []Agent, commands []*Call) (idle []string) {
	busy := busiest(commands)
	for _, agent := range candidates {
		if !slices.ContainsFunc(busy, func(c *Call) bool { return c.Agent.ID == agent.ID }) {
			idle = append(idle, agent.ID)
		}
	}
	return idle
}

// digestOf stands for the commands that may have written a file. Tests that run beside another do not count.
func digestOf(commands []*Call) string {
	var digests []string
	for _, c := range busiest(commands) {
		digests = append(digests, cmp.Or(c.Digest, c.Via))
	}
	slices.Sort(digests)
	return fsx.Sum(fmt.Append(nil, slices.Compact(digests)))[:16]
}

// busiest leaves out the commands that only test, unless all do.
func busiest(commands []*Call) []*Call {
	if others := pick(commands, func(c *Call) bool { return c.Purpose != shell.Test }); len(others) > 0 {
		return others
	}
	return commands
}

// purposeOf returns the purpose that some commands share. Tests that run beside a formatter or a build add none.
func purposeOf(commands []*Call) shell.Purpose {
	purpose := shell.Test
	for _, c := range commands {
		switch {
		case c.Purpose == shell.Test, c.Purpose == purpose:
		case purpose == shell.Test:
			purpose = c.Purpose
		default:
			return shell.Anything
		}
	}
	return purpose
}

func agentsOf(candidates []*Call) (all []Agent) {
	for _, c := range candidates {
		if !slices.ContainsFunc(all, func(a Agent) bool { return a.ID == c.Agent.ID }) {
			all = append(all, c.Agent)
		}
	}
	slices.SortFunc(all, func(a, b Agent) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func viaOf(candidates []*Call) string {
	const most = 5
	var all []string
	for _, c := range candidates {
		all = append(all, c.Via)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return strings.Join(all[:min(len(all), most)], " ‖ ")
}

// Unquoted cuts a command down to its program, where its words may hold what a local file does.
func Unquoted(command string) string {
	words := strings.Fields(command)
	switch {
	case len(words) > 0 && strings.Contains(words[0], "="):
		return "…"
	case len(words) > 1:
		return words[0] + " …"
	}
	return command
}

// stepFor returns this look's step for an author and its calls.
func (l *look) stepFor(author Author, candidates []*Call) *Step {
	wanted := Step{Worktree: l.repo.Worktree, Author: author, Via: viaOf(candidates)}
	if len(candidates) > 0 {
		wanted.Kind = candidates[0].Kind
	}
	if len(agentsOf(candidates)) == 1 {
		wanted.Tasks = candidates[0].Tasks
	}
	if len(candidates) == 1 {
		wanted.Call, wanted.Change = candidates[0].ID, candidates[0].Change
	}
	for _, s := range l.steps {
		if s.Author.equal(author) && s.Call == wanted.Call && s.Via == wanted.Via {
			return s
		}
	}

	wanted.Seq = l.nextSeq()
	wanted.At = time.Now()
	l.steps = append(l.steps, &wanted)
	return &wanted
}

// stepOfEvent returns the step for something that is no file's change, given which commands name it.
func (l *look) stepOfEvent(names func(*Call) bool) *Step {
	running := pick(l.calls, (*Call).runsCommand)
	return l.stepFor(runBy(running, pick(running, names)))
}
