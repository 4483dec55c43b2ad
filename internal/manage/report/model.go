package report

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/session/review"
)

// model says who is doing what, as one snapshot of the store has it. Each fact is a method, so a view pays only for
// those that it shows. A fact that others build on is read once and kept.
//
// The facts that the timeline holds, such as losses, are in model_files.go, those by agent in model_members.go,
// what runs and has landed in model_runs.go, and what needs a person in model_needs.go.
type model struct {
	ws *workspace.Workspace
	tx *store.Tx

	present     lazy[[]agent.Agent]
	live        lazy[[]dispatch.Assignment]
	underWay    lazy[runs]
	queue       lazy[queue.Queue]
	isHeld      map[string]bool // the tasks that are listed as held by the merge queue
	leasedPaths lazy[map[string][]string]
	tasksHeld   map[string][]record.Item // by their holder's id
}

func newModel(ws *workspace.Workspace, tx *store.Tx) *model {
	return &model{ws: ws, tx: tx, isHeld: map[string]bool{}, tasksHeld: map[string][]record.Item{}}
}

// lazy is a value that is read on first use.
type lazy[T any] struct {
	value  T
	isRead bool
}

func (l *lazy[T]) get(read func() (T, error)) (T, error) {
	if l.isRead {
		return l.value, nil
	}

	value, err := read()
	if err != nil {
		return value, err
	}
	l.value = value
	l.isRead = true
	return value, nil
}

// agents returns those who have lately called with this store or hold something, the latest seen first.
func (m *model) agents() ([]agent.Agent, error) {
	return m.present.get(func() ([]agent.Agent, error) {
		return agent.Present(m.ws.Config, m.ws.Place(), m.tx)
	})
}

// agentsAtWork is agents without the people who only look on.
func (m *model) agentsAtWork() ([]agent.Agent, error) {
	agents, err := m.agents()
	if err != nil {
		return nil, err
	}

	var atWork []agent.Agent
	for _, a := range agents {
		isAtWork, err := m.isAtWork(a)
		if err != nil {
			return nil, err
		}
		if isAtWork {
			atWork = append(atWork, a)
		}
	}
	return atWork, nil
}

// isAtWork is true of any agent that is present, and of a person who holds a task or a lease.
func (m *model) isAtWork(a agent.Agent) (bool, error) {
	if !a.Person {
		return true, nil
	}
	held, err := m.holdingsOf(a.ID)
	return len(held.tasks) > 0 || len(held.paths) > 0, err
}

// maxLeasesShown is how many of one agent's leases a view shows.
const maxLeasesShown = 100

// holdings is what one agent holds.
type holdings struct {
	tasks []record.Item
	paths []string // the first maxLeasesShown, in order
}

// holdingsOf is the cheap way to an agent's claims and leases: it decodes no record.
func (m *model) holdingsOf(agentID string) (holdings, error) {
	pathsByHolder, err := m.leasedPaths.get(func() (map[string][]string, error) { return lease.PathsByHolder(m.tx) })
	if err != nil {
		return holdings{}, err
	}

	tasks, isRead := m.tasksHeld[agentID]
	if !isRead {
		tasks, err = m.tx.Items(tasksHeldBy(m.tx, agentID))
		if err != nil {
			return holdings{}, err
		}
		m.tasksHeld[agentID] = tasks
	}
	return holdings{tasks: tasks, paths: firstFew(pathsByHolder[agentID], maxLeasesShown)}, nil
}

// claimedTasks returns the whole records of the tasks that anyone holds, in any clone, the first to run out first.
func (m *model) claimedTasks() ([]*record.Record, error) {
	return m.tx.Records(m.tx.Held(record.Task))
}

// leaseRecords is claimedTasks for leases.
func (m *model) leaseRecords() ([]*record.Record, error) {
	return m.tx.Records(m.tx.Held(record.Lease))
}

// waits returns who has asked for paths, and whose leases are in the way.
func (m *model) waits() ([]lease.Wait, error) {
	agents, err := m.agents()
	if err != nil {
		return nil, err
	}
	return lease.Waits(m.ws, m.tx, agents)
}

// assignments returns those that workers have been given and have not ended, oldest first.
func (m *model) assignments() ([]dispatch.Assignment, error) {
	return m.live.get(func() ([]dispatch.Assignment, error) { return dispatch.Live(m.ws, m.tx) })
}

func (m *model) countReady() (int, error) { return m.count(task.Ready(m.tx)) }

func (m *model) countClaimed() (int, error) { return m.count(m.tx.Held(record.Task)) }

// countUnreadMail counts the caller's.
func (m *model) countUnreadMail() (int, error) { return mail.CountUnread(m.ws.Caller, m.tx) }

// countUnsentOps is 0 until the store has synced.
func (m *model) countUnsentOps() (int, error) { return replica.Unsent(m.tx) }

func (m *model) syncedRemotes() ([]string, error) {
	remotes, err := replica.Known(m.tx, m.ws.Repo)
	if err != nil {
		return nil, err
	}

	names := []string{}
	for _, remote := range remotes {
		names = append(names, remote.Name)
	}
	return slices.Compact(names), nil
}

func (m *model) lastSync() time.Time {
	at, err := replica.LastSynced(m.ws.Home.Dir)
	if err != nil {
		m.ws.Warn("the time of the last sync cannot be read until the next: %v", err)
	}
	return at
}

func (m *model) backend() string {
	if m.ws.Store.Server != "" {
		return "postgresql"
	}
	return "sqlite"
}

// count stops where store.Tx.Count does.
func (m *model) count(q store.Query) (int, error) {
	total, _, err := m.tx.Count(q)
	return total, err
}

// group is a named set of records. It is a query, so that each view reads as many of them as it shows.
type group struct {
	name  string
	query store.Query
}

// tasksByStatus returns the tasks as the board's columns have them.
func (m *model) tasksByStatus() ([]group, error) {
	waiting, err := m.tx.WaitingTasks()
	if err != nil {
		return nil, err
	}

	return []group{
		{name: "ready", query: task.Ready(m.tx)},
		{name: record.InProgress, query: task.InProgress(m.tx)},
		{name: record.InReview, query: store.Of(record.Task, record.InReview)},
		{name: "waiting", query: waiting},
		{name: record.Blocked, query: store.Of(record.Task, record.Blocked)},
		{name: record.Deferred, query: store.Of(record.Task, record.Deferred)},
		{name: record.Done, query: newestFirst(store.Of(record.Task, record.Done))},
	}, nil
}

// audience says for whom a list of pending decisions is.
type audience int

const (
	// personAtHand is someone who watches the work, and has only what no agent can decide.
	personAtHand audience = iota
	// personCatchingUp is someone who has been away, and also hears of the reviews that an agent could give.
	personCatchingUp
)

// pendingDecisions returns what waits for a person.
func (m *model) pendingDecisions(reader audience) []group {
	reviews := store.Of(record.Task, record.InHumanReview)
	notes := pendingNotesByAge()
	if reader == personCatchingUp {
		reviews = review.Waiting()
		notes = pendingNotesByKind()
	}

	return []group{
		{name: "requests", query: mail.Undecided(m.tx)},
		{name: "proposals", query: store.Of(record.Proposal, record.Waiting)},
		{name: "reviews", query: reviews},
		{name: "notes", query: notes},
		{name: "conflicts", query: store.InConflict()},
	}
}

// eachMoveSince visits the events of the ops that have changed a status since a time, the latest arrival first.
func (m *model) eachMoveSince(since time.Time, visit func(event.Event)) error {
	places, err := m.tx.FindOps(store.OpFilter{Since: since, OnlyMoves: true}, store.NoCap)
	if err != nil {
		return err
	}

	for _, place := range places {
		op, err := m.tx.OpAt(place.Seq)
		if err != nil {
			return err
		}
		events, err := event.Of(m.tx, m.ws.ProjectID(), op)
		if err != nil {
			return err
		}
		for _, e := range events {
			visit(e)
		}
	}
	return nil
}

// firstFew returns a copy of the first n items. It is never nil, so that JSON has a list.
func firstFew[T any](items []T, n int) []T {
	return append([]T{}, items[:min(len(items), n)]...)
}
