package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// meter has what a dispatch's workers have used and last said, also while they run. They all share one budget.
type meter struct {
	budget   budget.Budget
	settings config.Config
	began    time.Time

	mu       sync.Mutex
	readings map[string]reading // by assignment
}

// reading is what is known of one worker's run.
type reading struct {
	usage    harness.Usage
	cost     config.Money
	activity string
	stop     context.CancelFunc // stops its worker; nil before that starts
}

func newMeter(b budget.Budget, settings config.Config) *meter {
	return &meter{budget: b, settings: settings, began: time.Now(), readings: map[string]reading{}}
}

// checkPrices refuses workers that a budget of cost could not bound.
func checkPrices(b budget.Budget, settings config.Config, workers []worker.Worker) error {
	for _, w := range workers {
		if _, hasPrice := settings.PriceOf(w.PricedAs()); b.Cost != "" && !hasPrice {
			return fault.New(fault.Invalid, "a budget of cost needs a price for %s", w.PricedAs()).
				WithHint("Add a [[price]] to %s.", config.Path)
		}
	}
	return nil
}

func (m *meter) update(id string, change func(*reading)) {
	m.mu.Lock()
	defer m.mu.Unlock()

	r := m.readings[id]
	change(&r)
	m.readings[id] = r
}

func (m *meter) reading(id string) reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.readings[id]
}

// count notes all that a worker has used so far.
func (m *meter) count(o offer, used harness.Usage, model string) {
	if used == m.reading(o.ID).usage {
		return
	}

	cost := budget.CostOf(m.settings, used, model, o.worker.PricedAs())
	m.update(o.ID, func(r *reading) {
		r.usage = used
		r.cost = cost
	})
	m.enforce()
}

func (m *meter) spent() budget.Spent {
	m.mu.Lock()
	defer m.mu.Unlock()

	spent := budget.Spent{Millis: int(time.Since(m.began).Milliseconds())}
	for _, r := range m.readings {
		spent.Add(r.usage, r.cost)
	}
	return spent
}

func (m *meter) exceeded() (reason string, isOver bool) {
	if m.budget == (budget.Budget{}) {
		return "", false
	}
	return m.budget.Exceeded(m.spent())
}

// enforce stops all workers if the budget is used up.
func (m *meter) enforce() {
	if _, isOver := m.exceeded(); !isOver {
		return
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.readings {
		if r.stop != nil {
			r.stop()
		}
	}
}

// run runs a worker within the budget.
func (m *meter) run(ctx context.Context, o offer, j worker.Job, start startWorker) worker.Outcome {
	withinBudget, stop := context.WithCancel(ctx)
	defer stop()
	m.update(o.ID, func(r *reading) { r.stop = stop })
	m.enforce()

	j.Says = func(activity string) { m.update(o.ID, func(r *reading) { r.activity = activity }) }
	j.Enough = func(r harness.Report) bool {
		m.count(o, r.Usage, r.Model)
		return false // the meter stops it, with the others
	}

	out := start(withinBudget, j)
	out.HadEnough = out.WasStopped && ctx.Err() == nil
	return out
}

// startWorker runs a job to its end.
type startWorker func(context.Context, worker.Job) worker.Outcome

// book counts an assignment that has ended. A worker of the user's own tells what it has used only then.
func (d *dispatcher) book(o offer, ended Assignment) {
	if ended.Usage != nil {
		d.report.Usage.Add(*ended.Usage)
		d.meter.count(o, *ended.Usage, ended.actor.Model)
	} else if ended.Cause == "" && !o.order.Manual && d.meter.budget.CountsTokens() {
		d.ws.Warn("the worker %s reports no tokens, so the budget cannot bound it", o.Worker)
	}
}
