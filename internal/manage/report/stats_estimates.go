package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// sampleSize is how many of the latest records a statistic rests on.
const sampleSize = 5000

// sample returns the latest records that a query selects and that count, and warns if there may be more.
func sample(
	console *workspace.Console, tx *store.Tx, q store.Query, counts func(*record.Record) bool,
) ([]*record.Record, error) {
	records, err := tx.RecordsWhere(newestFirst(q), sampleSize, counts)
	if err != nil {
		return nil, err
	}

	if len(records) == sampleSize {
		console.Warn("this counts only the latest %d records of the kind %s", sampleSize, records[0].Kind.Name)
	}
	return records, nil
}

func everyRecord(*record.Record) bool { return true }

func hasEstimate(task *record.Record) bool { return task.Duration(record.Estimate) > 0 }

// estimate is a finished task's estimate, beside how long the task was held.
type estimate struct {
	record.Item
	Estimated float64 `json:"estimated_seconds"`
	Actual    float64 `json:"actual_seconds"`
	Ratio     float64 `json:"ratio"` // actual to estimated
}

func (e estimate) Print(p *term.Page) {
	line := fmt.Sprintf("%s (%s for an estimate of %s)", e.Title, wholeSeconds(e.Actual), wholeSeconds(e.Estimated))
	p.Row(record.Short(e.ID), fmt.Sprintf("%.2f×", e.Ratio), line)
}

func wholeSeconds(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Second)
}

// accuracy is the reply of `belay stats estimates`.
type accuracy struct {
	action.List[estimate]
	Median        *float64 `json:"median_ratio"`
	WithinTwofold int      `json:"within_twofold"`
	NeverClaimed  int      `json:"never_claimed"`
}

func (a accuracy) Print(p *term.Page) {
	a.List.Print(p)
	if a.Median != nil {
		p.Line("The median task took %.2f times its estimate; %d of %d were within a factor of two.",
			*a.Median, a.WithinTwofold, a.Total)
	}
	if a.NeverClaimed > 0 {
		p.Aside("%d more had an estimate, but were never claimed.", a.NeverClaimed)
	}
}

func compareEstimates(c *action.Call, tx *store.Tx, page action.Paging) (accuracy, error) {
	tasks, err := sample(c.Console, tx, tx.Estimated(sampleSize), hasEstimate)
	if err != nil {
		return accuracy{}, err
	}

	var estimates []estimate
	neverClaimed := 0
	for _, task := range tasks {
		estimated := task.Duration(record.Estimate).Seconds()
		claims, err := tx.ClaimPeriods(task.ID)
		if err != nil {
			return accuracy{}, err
		}
		if len(claims) == 0 {
			neverClaimed++
			continue
		}

		actual := 0.0
		for _, claim := range claims {
			actual += claim.To.Sub(claim.From).Seconds()
		}
		ratio := math.Round(1000*actual/estimated) / 1000
		estimates = append(
			estimates,
			estimate{Item: task.Item(tx.Now), Estimated: estimated, Actual: actual, Ratio: ratio},
		)
	}

	out := accuracyOf(estimates, page)
	out.NeverClaimed = neverClaimed
	return out, nil
}

func accuracyOf(estimates []estimate, page action.Paging) accuracy {
	out := accuracy{List: action.PageOf(estimates, page)}
	if len(estimates) == 0 {
		return out
	}

	ratios := make([]float64, len(estimates))
	for i, e := range estimates {
		ratios[i] = e.Ratio
		if e.Ratio >= 0.5 && e.Ratio <= 2 {
			out.WithinTwofold++
		}
	}
	out.Median = new(median(ratios))
	return out
}

// median needs at least one value.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	middle := len(sorted) / 2
	if len(sorted)%2 == 1 {
		return sorted[middle]
	}
	return (sorted[middle-1] + sorted[middle]) / 2
}
