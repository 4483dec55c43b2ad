package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/text"
)

// run is a worker or a mission that is under way.
type run struct {
	ID     string    `json:"id,omitempty"` // its task's, or a plain question's own
	Title  string    `json:"title"`
	Doing  string    `json:"doing"` // an intent, mission, or dispatch
	Worker string    `json:"worker,omitempty"`
	Agent  string    `json:"agent,omitempty"`
	Since  time.Time `json:"since"`
}

// runs is what the store has as under way.
type runs struct {
	going   []run
	stopped []need // nothing looks after them

	hasTask map[string]bool // of either

	// The tasks of the dispatchers that are alive, and of those that one command resumes.
	willWork, willReview, willResume map[string]bool
}

func (m *model) runs(ctx context.Context) (runs, error) {
	return m.underWay.get(func() (runs, error) {
		all := runs{
			going:      []run{},
			hasTask:    map[string]bool{},
			willWork:   map[string]bool{},
			willReview: map[string]bool{},
			willResume: map[string]bool{},
		}
		if err := m.addDispatches(ctx, &all); err != nil {
			return runs{}, err
		}
		if err := m.addMissions(ctx, &all); err != nil {
			return runs{}, err
		}
		err := m.addWorkers(ctx, &all)
		return all, err
	})
}

func (m *model) addDispatches(ctx context.Context, to *runs) error {
	live, err := m.assignments()
	if err != nil {
		return err
	}

	for _, u := range dispatch.AllUnended(ctx, m.ws.Repo) {
		if !u.IsAlive {
			if err := m.addCutShort(u, live, to); err != nil {
				return err
			}
			continue
		}

		for _, id := range u.Tasks {
			to.willWork[id] = true
			to.willReview[id] = to.willReview[id] || u.Reviews()
		}
		hasWorker := slices.ContainsFunc(
			live,
			func(a dispatch.Assignment) bool { return slices.Contains(u.Tasks, a.Task) },
		)
		if !hasWorker { // it waits for a limit, for the guards or for room
			title := text.Count(len(u.Tasks), "task") + ", with no worker just now"
			to.going = append(to.going, run{Title: title, Doing: "dispatch", Since: u.Began})
		}
	}
	return nil
}

// addCutShort makes one need of a dispatch that has died, since one command sees to all its tasks.
func (m *model) addCutShort(u dispatch.Unended, live []dispatch.Assignment, to *runs) error {
	if !u.CanBeResumed(m.ws.Repo) {
		return nil
	}
	left, err := u.Left(m.tx)
	if err != nil || len(left) == 0 {
		return err
	}

	// A last worker may have finished, which would leave nothing to dispatch.
	isOnlyOneLeft := func(a dispatch.Assignment) bool { return len(left) == 1 && a.Task == left[0].ID }
	if slices.ContainsFunc(live, isOnlyOneLeft) {
		return nil
	}

	for _, t := range left {
		to.willResume[t.ID] = true
		to.willWork[t.ID] = true
		to.willReview[t.ID] = u.Reviews()
	}

	why := "it has left " + text.Count(len(left), "task") + ", of a run begun " + describeTime(u.Began)
	to.stopped = append(to.stopped, need{
		Kind:     needRestart,
		Title:    "A dispatch was cut short",
		Why:      text.Clip(cmp.Or(u.Why, why), maxWhy),
		Commands: []string{"belay dispatch run --resume"},
	})
	return nil
}

// pauses returns the kinds of worker that are at their usage limit.
func (m *model) pauses() []pause.Pause {
	return append([]pause.Pause{}, pause.Active(m.ws.Repo, m.tx.Now)...)
}

func (m *model) addMissions(ctx context.Context, to *runs) error {
	missions, err := m.tx.Records(store.Of(record.Mission, record.Running))
	if err != nil {
		return err
	}

	for _, r := range missions {
		t, err := m.tx.Load(r.Get(record.ForTask))
		if err != nil {
			return err
		}
		t = cmp.Or(t, r)
		to.hasTask[t.ID] = true

		if m.standingOf(ctx, r).LacksEngine {
			to.stopped = append(
				to.stopped,
				needOf(needRestart, t, "its mission's engine has died", "mission resume ID"),
			)
			continue
		}
		to.going = append(to.going, run{ID: t.ID, Title: t.Get(record.Title), Doing: "mission", Since: r.CreatedAt()})
	}
	return nil
}

// standingOf only warns of a damaged mission, which must not hide all else.
func (m *model) standingOf(ctx context.Context, r *record.Record) mission.Standing {
	standing, err := mission.StandingOf(ctx, m.ws, m.tx, r.ID)
	if err != nil {
		m.ws.Warn("%v", err)
	}
	return standing
}

func (m *model) addWorkers(ctx context.Context, to *runs) error {
	live, err := m.assignments()
	if err != nil {
		return err
	}

	for _, a := range live {
		isLost := a.LacksDispatcher(ctx, m.ws)
		isDelivered := a.IsManual() && a.HasResultFile()
		if a.Intent == dispatch.Assign || a.Intent == dispatch.Review {
			to.hasTask[a.Task] = true
		}

		switch {
		case isLost && a.Intent == dispatch.Phase: // its mission says so
		case isLost && to.willResume[a.Task]:
		case isLost || isDelivered:
			n, err := m.unsupervisedNeed(a)
			if err != nil {
				return err
			}
			to.stopped = append(to.stopped, n)
		default:
			to.going = append(to.going, run{
				ID: cmp.Or(a.Task, a.ID), Title: a.Title, Doing: string(a.Intent),
				Worker: a.Worker, Agent: a.Agent, Since: a.At,
			})
		}
	}
	return nil
}

// unsupervisedNeed has a worker's result harvested if it has left one, and else the attempt made again.
func (m *model) unsupervisedNeed(a dispatch.Assignment) (need, error) {
	r, err := m.tx.Load(a.Task)
	if err != nil {
		return noNeed, err
	}
	if r == nil {
		r, err = m.tx.Load(a.ID)
		if err != nil {
			return noNeed, err
		}
	}

	hasSubmitted := a.Intent == dispatch.Assign && r.IsInReview()
	hasJudged := a.Intent == dispatch.Review && r.Standing() != record.InReview
	if a.HasResultFile() || hasSubmitted || hasJudged {
		return needOf(
			needRestart,
			r,
			"its worker has ended, and no dispatcher has read its result",
			"dispatch harvest ID",
		), nil
	}

	n := needOf(needRestart, r, "its dispatcher has died", "dispatch retry ID")
	n.HoldsBack, err = m.dependants(r.ID)
	return n, err
}

// landing is a task whose lane has landed.
type landing struct {
	ID     string    `json:"id"` // the task's
	Title  string    `json:"title"`
	Commit string    `json:"commit"`
	Onto   string    `json:"onto"`
	At     time.Time `json:"at"`
}

// landedSince returns what has landed since a time, the latest first.
func (m *model) landedSince(since time.Time) ([]landing, error) {
	ids, err := m.tx.IDs(lanesLastLanded())
	if err != nil {
		return nil, err
	}

	landed := []landing{}
	for _, id := range ids {
		lane, err := m.tx.Load(id)
		if err != nil {
			return nil, err
		}
		if lane.UpdatedAt().Before(since) {
			break
		}

		t, err := m.tx.Load(lane.Get(record.ForTask))
		if err != nil {
			return nil, err
		}
		landed = append(landed, landing{
			ID:     lane.Get(record.ForTask),
			Title:  cmp.Or(t, lane).Get(record.Title),
			Commit: lane.Get(record.Commit),
			Onto:   lane.Get(record.Onto),
			At:     lane.UpdatedAt(),
		})
	}
	return landed, nil
}

// spending is what the workers of dispatches and missions have used.
type spending struct {
	Runs     int           `json:"runs"`
	Usage    harness.Usage `json:"usage"`
	Cost     config.Money  `json:"cost"`
	Unpriced int           `json:"unpriced_runs"` // they used tokens of a model that has no price, and are not in the cost
}

// spentSince sums up the runs that began since a time.
func (m *model) spentSince(since time.Time) (spending, error) {
	records, err := m.tx.Records(assignmentsSince(since))
	if err != nil {
		return spending{}, err
	}

	total := spending{Runs: len(records)}
	for _, r := range records {
		a := dispatch.Of(m.ws, m.tx, r)
		u := a.Usage
		if u == nil {
			continue
		}

		total.Usage.Add(*u)
		price, isPriced := a.Price(m.ws.Config)
		if !isPriced {
			total.Unpriced++
			continue
		}
		total.Cost = total.Cost.Plus(price.Cost(u.Input, u.Cached, u.CacheWrite, u.Output))
	}
	return total, nil
}
