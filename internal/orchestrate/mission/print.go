package mission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Print implements term.Printer.
func (m Mission) Print(p *term.Page) {
	if m.wasStreamed {
		p.Row(record.Short(m.ID), m.Status, m.Recipe+": "+m.Title)
		if m.Status == record.Completed { // any other's reason is in the error
			p.Field("reason", m.Reason)
		}
	} else {
		for _, phase := range m.Phases {
			phase.Print(p)
		}
		p.Row(record.Short(m.ID), m.Status, m.Recipe+": "+m.Title)
		p.Field("reason", m.Reason)
	}

	p.Field("worktree", m.Worktree)
	p.Field("spent", m.Spent.String())
	p.Field("tasks filed", text.Some(m.filedTasks(), 10))
	m.printWhatFollows(p)
}

func (m Mission) printWhatFollows(p *term.Page) {
	isCompleted := m.Status == record.Completed
	hasChanges := m.hasPhase(func(p Phase) bool { return len(p.Changed) > 0 })
	answer := m.lastAnswer()

	switch {
	case m.Prompt != "":
		p.Text("\n" + m.Prompt)
	case m.Status == record.Drafted:
		p.Aside("%s", m.next())
	case m.Status == record.Blocked && m.hasAnswer():
		p.Aside("%s", m.next())
	case isCompleted && hasChanges && m.Worktree != "":
		p.Aside("Nothing has landed. `belay task review %s` shows the work, "+
			"and `belay dispatch land` merges it once it is accepted.", record.Short(m.Task))
	case isCompleted && !hasChanges && answer != "":
		p.Text("\n" + answer)
	}
}

func (m Mission) filedTasks() []string {
	var ids []string
	for _, p := range m.Phases {
		for _, id := range p.Filed {
			ids = append(ids, record.Short(id))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (m Mission) lastAnswer() string {
	for _, p := range slices.Backward(m.Phases) {
		if p.Answer != "" {
			return p.Answer
		}
	}
	return ""
}

// Print implements term.Printer.
func (p Phase) Print(page *term.Page) {
	name := p.Name
	if p.Cycle > 1 {
		name += " #" + strconv.Itoa(p.Cycle)
	}
	progress{name: name, status: p.Status, detail: p.detail()}.Print(page)
}

func (p Phase) detail() string {
	if p.Why != "" {
		return text.Abridge(text.Uncoloured(p.Why), 400)
	}
	if p.Approval.isAnswered() {
		return "for the mission to go on: " + p.Approval.String()
	}
	if p.Status == record.Waiting {
		return p.waitsFor()
	}

	var details []string
	if p.Kept != "" {
		details = append(details, p.Kept)
	}
	for _, proof := range p.Proofs {
		details = append(details, text.Clip(text.Line(text.Uncoloured(proof.Detail)), 100))
	}
	return strings.Join(details, "; ")
}

// waitsFor returns the words that go after "it waits".
func (p Phase) waitsFor() string {
	switch p.Awaits {
	case riskApproval:
		return "for a person to approve this risky step: request " + record.Short(p.Request)
	case resultApproval:
		return "for a person to approve its result: request " + record.Short(p.Request)
	case handWork:
		return "for you to do it"
	case handVerdict:
		return "for a verdict"
	default:
		return ""
	}
}

// progress is a line that says where a phase stands.
type progress struct{ name, status, detail string }

func (l progress) Print(p *term.Page) { p.Row(fmt.Sprintf("%-12s", l.name), l.status, l.detail) }

// emit shows a line at once, if anyone is watching.
func emit(console *workspace.Console, line term.Printer) {
	if console.Streams() {
		console.Emit(line)
	}
}

// withDetail puts a detail after a colon, if there is one.
func withDetail(head, detail string) string {
	return strings.TrimSuffix(head+": "+detail, ": ")
}
