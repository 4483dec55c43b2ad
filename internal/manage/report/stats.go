package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// sample is how many of the latest records a figure rests on.
const sample = 5000

func latest(console *workspace.Console, tx *store.Tx, q store.Query) ([]*record.Record, error) {
	q.Order, q.Limit = "born DESC", sample
	records, err := tx.Records(q)
	if len(records) == sample {
		console.Warn("this counts only the latest %d records of the kind %s", sample, records[0].Kind.Name)
	}
	return records, err
}

type estimate struct {
	record.Item
	Estimated float64 `json:"estimated_seconds"`
	Actual    float64 `json:"actual_seconds"`
	Ratio     float64 `json:"ratio"` // actual to estimated
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Second)
}

func (e estimate) Print(p *term.Page) {
	p.Row(record.Short(e.ID), fmt.Sprintf("%.2f×", e.Ratio), fmt.Sprintf("%s (%s for an estimate of %s)", e.Title, seconds(e.Actual), seconds(e.Estimated)))
}

type accuracy struct {
	action.List[estimate]
	Median     *float64 `json:"median_ratio"`
	Close      int      `json:"within_twofold"`
	Unmeasured int      `json:"never_claimed"`
}

func (a accuracy) Print(p *term.Page) {
	if a.List.Print(p); a.Median != nil {
		p.Line("The median task took %.2f times its estimate; %d of %d were within a factor of two.", *a.Median, a.Close, a.Total)
	}
	if a.Unmeasured > 0 {
		p.Aside("%d more had an estimate, but were never claimed.", a.Unmeasured)
	}
}

func estimates(c *action.Call, tx *store.Tx, in action.Paging) (out accuracy, err error) {
	tasks, err := latest(c.Console, tx, store.Of(record.Task, record.Done))
	var (
		all    []estimate
		ratios []float64
	)
	for _, task := range tasks {
		e := estimate{Item: task.Item(tx.Now), Estimated: task.Duration(record.Estimate).Seconds()}
		if e.Estimated <= 0 {
			continue
		}
		spells, err := tx.Spells(task.ID)
		if err != nil {
			return out, err
		}
		for _, s := range spells {
			e.Actual += s.To.Sub(s.From).Seconds()
		}
		if e.Ratio = math.Round(1000*e.Actual/e.Estimated) / 1000; len(spells) == 0 {
			out.Unmeasured++
			continue
		} else if e.Ratio >= 0.5 && e.Ratio <= 2 {
			out.Close++
		}
		all, ratios = append(all, e), append(ratios, e.Ratio)
	}
	if slices.Sort(ratios); len(ratios) > 0 {
		out.Median = new((ratios[len(ratios)/2] + ratios[(len(ratios)-1)/2]) / 2)
	}
	out.List = action.PageOf(all, in)
	return out, err
}

// grouping is input that says what counts as one agent.
type grouping string

// Choices implements schema.Chooser.
func (grouping) Choices() []string { return []string{"name", "model", "vendor"} }

type recordsInput struct {
	By grouping `json:"by" is:"default=name" doc:"What to add up by; all the runs of a worker have its name"`
	action.Paging
}

// standing is one agent's record. Verdicts count for each author of the work that they were on.
type standing struct {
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

func (s *standing) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%-18s", s.Name), fmt.Sprint(s.Accepted, " accepted"), fmt.Sprintf("%d rejected, %d sent back, %d waived, of %d submitted; gave %s; %d of %s failed",
		s.Rejected, s.ChangesRequested, s.Waived, s.Submitted, text.Count(s.Reviews, "verdict"), s.FailedRuns, text.Count(s.Runs, "run")))
}

func records(c *action.Call, tx *store.Tx, in recordsInput) (action.List[*standing], error) {
	all, workerOf := map[string]*standing{}, map[string]string{}
	of := func(a oplog.Actor) *standing {
		name := cmp.Or(map[grouping]string{"name": cmp.Or(workerOf[a.Name], a.Name), "model": a.Model, "vendor": review.Vendor(a.Model)}[in.By], "unknown")
		if a.Person && in.By != "name" {
			name = "people"
		} else if a.Person {
			name += " (person)"
		}
		all[name] = cmp.Or(all[name], &standing{Name: name})
		return all[name]
	}
	runs, runsErr := latest(c.Console, tx, store.Of(record.Assignment))
	for _, r := range runs {
		a := dispatch.Of(c.Workspace, tx, r)
		workerOf[a.Agent] = a.Worker
		s := of(a.Actor())
		if s.Runs++; a.Status == record.Failed || a.Status == record.TimedOut {
			s.FailedRuns++
		}
		if a.Usage != nil {
			s.Tokens += a.Usage.Input + a.Usage.Output
		}
	}
	rounds, err := latest(c.Console, tx, store.Of(record.Review))
	for _, r := range rounds {
		if !review.RoundOf(r).Is(record.Submitted, record.Waived) {
			of(r.First.Actor).Reviews++
		}
		counted := map[*standing]bool{}
		for _, author := range review.RoundOf(r).Authors {
			s := of(author)
			if count := map[string]*int{
				record.Submitted: &s.Submitted, record.Passed: &s.Passed, record.Accepted: &s.Accepted,
				record.ChangesRequested: &s.ChangesRequested, record.Rejected: &s.Rejected, record.Waived: &s.Waived,
			}[r.Standing()]; count != nil && !counted[s] {
				*count++
			}
			counted[s] = true
		}
	}
	sorted := slices.SortedFunc(maps.Values(all), func(a, b *standing) int { return cmp.Or(b.Submitted-a.Submitted, cmp.Compare(a.Name, b.Name)) })
	return action.PageOf(sorted, in.Paging), cmp.Or(runsErr, err)
}
