package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// grouping says what counts as one agent.
type grouping string

const (
	byName   grouping = "name"
	byModel  grouping = "model"
	byVendor grouping = "vendor"
)

// Choices implements schema.Chooser.
func (grouping) Choices() []string {
	return []string{string(byName), string(byModel), string(byVendor)}
}

type agentStatsInput struct {
	By grouping `json:"by" is:"default=name" doc:"What to add up by; all the runs of a worker have its name"`
	action.Paging
}

// agentStats is one agent's record. A verdict counts for each author of the work that it was on.
type agentStats struct {
	Name             string `json:"name"`
	Submitted        int    `json:"submitted"`
	Passed           int    `json:"passed"`
	Accepted         int    `json:"accepted"`
	ChangesRequested int    `json:"changes_requested"`
	Rejected         int    `json:"rejected"`
	Waived           int    `json:"waived"`
	Reviews          int    `json:"reviews_given"`
	Runs             int    `json:"runs"`
	FailedRuns       int    `json:"failed_runs"`
	Tokens           int    `json:"tokens"`
}

func (s *agentStats) Print(p *term.Page) {
	line := fmt.Sprintf("%d rejected, %d sent back, %d waived, of %d submitted; gave %s; %d of %s failed",
		s.Rejected, s.ChangesRequested, s.Waived, s.Submitted,
		text.Count(s.Reviews, "verdict"), s.FailedRuns, text.Count(s.Runs, "run"))
	p.Row(fmt.Sprintf("%-18s", s.Name), fmt.Sprintf("%d accepted", s.Accepted), line)
}

// countRound counts a round of review on the agent's own work.
func (s *agentStats) countRound(status string) {
	switch status {
	case record.Submitted:
		s.Submitted++
	case record.Passed:
		s.Passed++
	case record.Accepted:
		s.Accepted++
	case record.ChangesRequested:
		s.ChangesRequested++
	case record.Rejected:
		s.Rejected++
	case record.Waived:
		s.Waived++
	}
}

func showAgentStats(c *action.Call, tx *store.Tx, in agentStatsInput) (action.List[*agentStats], error) {
	runs, err := sample(c.Console, tx, store.Of(record.Assignment), everyRecord)
	if err != nil {
		return action.List[*agentStats]{}, err
	}
	rounds, err := sample(c.Console, tx, store.Of(record.Review), everyRecord)
	if err != nil {
		return action.List[*agentStats]{}, err
	}

	// The runs come first, since they say which worker each author was.
	t := tally{by: in.By, rows: map[string]*agentStats{}, workerOf: map[string]string{}}
	for _, r := range runs {
		t.addRun(dispatch.Of(c.Workspace, tx, r))
	}
	for _, r := range rounds {
		t.addRound(review.RoundOf(r))
	}

	busiestFirst := func(a, b *agentStats) int {
		return cmp.Or(cmp.Compare(b.Submitted, a.Submitted), cmp.Compare(a.Name, b.Name))
	}
	return action.PageOf(slices.SortedFunc(maps.Values(t.rows), busiestFirst), in.Paging), nil
}

// tally adds up runs and rounds.
type tally struct {
	by       grouping
	rows     map[string]*agentStats // by name
	workerOf map[string]string      // the worker's name, by the name that one of its runs had
}

func (t tally) addRun(a dispatch.Assignment) {
	t.workerOf[a.Agent] = a.Worker

	row := t.rowOf(a.Actor())
	row.Runs++
	if a.Status == record.Failed || a.Status == record.TimedOut {
		row.FailedRuns++
	}
	if a.Usage != nil {
		row.Tokens += a.Usage.Input + a.Usage.Output
	}
}

func (t tally) addRound(round review.Round) {
	isVerdict := !round.Is(record.Submitted, record.Waived)
	if isVerdict {
		t.rowOf(round.First.Actor).Reviews++
	}

	counted := map[string]bool{} // several authors may share a row
	for _, author := range round.Authors {
		row := t.rowOf(author)
		if !counted[row.Name] {
			counted[row.Name] = true
			row.countRound(round.Standing())
		}
	}
}

func (t tally) rowOf(a oplog.Actor) *agentStats {
	name := t.rowName(a)
	if t.rows[name] == nil {
		t.rows[name] = &agentStats{Name: name}
	}
	return t.rows[name]
}

func (t tally) rowName(a oplog.Actor) string {
	const unknown = "unknown"
	name := cmp.Or(t.workerOf[a.Name], a.Name, unknown)

	switch {
	case t.by == byName && a.Person:
		return name + " (person)"
	case t.by == byName:
		return name
	case a.Person:
		return "people"
	case t.by == byModel:
		return cmp.Or(a.Model, unknown)
	default:
		return cmp.Or(review.Vendor(a.Model), unknown)
	}
}
