package timeline

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// noteWritten ends a file's reservation, and moves its writer's knowledge of it along.
func (l *look) noteWritten(d *diff) {
	agent, isKnown := d.step.Author.One()
	if !isKnown {
		return
	}
	if d.write != nil && d.write.yields(d.after.Version) {
		d.write.Done = true
		if !slices.Contains(l.progressed, d.call) {
			l.progressed = append(l.progressed, d.call)
		}
	}

	l.readOn(d, agent)

	by := d.step.Author
	switch {
	case by.Certainty == Sure && d.write != nil && d.write.Sent != "":
		l.See(agent, d.Path, d.write.Sent)
	case d.isKnownTo(agent):
		l.see(&l.batch, agent, d.Path, d.after.Version)
	}
}

// isKnownTo reports whether the agent that changed a file knows all of the result.
func (d *diff) isKnownTo(agent Agent) bool {
	by := d.step.Author
	switch {
	case by.Certainty == Sure && d.write != nil && d.write.Known:
		return d.write.Whole || d.write.Was == d.before.Sum
	case by.Tool:
		return false
	case !d.before.Exists():
		return by.IsPlainly(agent) && d.IsAllBy(agent)
	case d.sight.Sum != d.before.Sum:
		return false
	case d.isMerged && !d.part.authored[inPart(d.Part, d.Path)]: // others' commits have come in
		return false
	}
	return by.IsPlainly(agent) && d.isOnlyCarried() || d.after.isBinary
}

// isOnlyCarried reports whether the result holds no line of others' that the file lacked before, as a popped stash may
// bring.
func (d *diff) isOnlyCarried() bool {
	for j, m := range d.after.marks {
		if d.trace.From[j] == lines.None && m.author != nil && !m.author.Concerns(d.step.Author.Agents[0]) {
			return false
		}
	}
	return true
}
