package report

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// usualLimit is the default of action.Paging. Whoever asks for more does not want it cut to a screen.
const usualLimit = 20

type statusInput struct {
	All   bool         `json:"all" doc:"Do not cut it to a screen"`
	Since action.Since `json:"since" is:"word default=24h" doc:"For landings and tokens: a date, or a time ago like 2h"`
	action.Paging
}

// Check implements action.Checker.
func (in *statusInput) Check(issues *fault.Issues) { in.Since.Check("since", issues) }

// status is the reply of `belay status`. A new line needs a field here, a step in readRecords or readFiles that fills
// it from the model, and a line in status_text.go.
type status struct {
	Lost      []lostWork `json:"lost"`
	LostTotal int        `json:"lost_total"`
	Stashed   []string   `json:"stashed"`

	Needs   needs                `json:"needs_person"`
	Queue   action.List[queued]  `json:"queue"`
	Since   time.Time            `json:"since"` // for Landed and Spent
	Landed  action.List[landing] `json:"landed"`
	Running action.List[run]     `json:"running"`
	Paused  []pause.Pause        `json:"paused"`
	Spent   spending             `json:"spent"`

	Uncommitted []uncommitted `json:"uncommitted"` // in the caller's worktree, if any of it is an agent's

	action.List[agentStatus]
	Ready      int `json:"ready"`
	InProgress int `json:"in_progress"`
	Mail       int `json:"unread_mail"`
	Unsent     int `json:"unsent"` // ops, once the store syncs

	Backend    string    `json:"backend"`            // sqlite or postgresql
	SyncedWith []string  `json:"synced_with"`        // the remotes that the store has ever synced with
	SyncedAt   time.Time `json:"synced_at,omitzero"` // when this clone last did

	isWhole bool // it is not cut to a screen
}

func showStatus(c *action.Call, in statusInput) (status, error) {
	if in.All {
		in.Limit = store.CountCap
	}

	files := newFilesModel(c.Workspace)
	held, err := files.refreshHoldings(c.Ctx, c.Console)
	if err != nil {
		return status{}, err
	}

	s := status{Uncommitted: byOwner(held), Since: in.Since.At(time.Now()), isWhole: in.Limit > usualLimit}
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		unapplied, _ := tx.Unapplied() // doctor reports a failure
		if len(unapplied) > 0 {
			c.Warn("some of the log is not applied, so this may lack records; `belay doctor` says why")
		}

		m := newModel(c.Workspace, tx)
		if err := s.readWork(c.Ctx, m, in.Paging); err != nil {
			return err
		}
		return s.readRecords(m, in.Paging)
	})
	if err != nil {
		return status{}, err
	}

	if err := s.readFiles(c.Ctx, files); err != nil {
		return status{}, err
	}
	return s, nil
}

// readWork fills in what needs a person, what has landed and what runs.
func (s *status) readWork(ctx context.Context, m *model, page action.Paging) error {
	var err error
	s.Needs, err = m.needs(ctx, page.Limit)
	if err != nil {
		return err
	}

	queued, err := m.queuedTasks()
	if err != nil {
		return err
	}
	s.Queue = action.PageOf(queued, page)

	landed, err := m.landedSince(s.Since)
	if err != nil {
		return err
	}
	s.Landed = action.PageOf(landed, page)

	runs, err := m.runs(ctx)
	if err != nil {
		return err
	}
	s.Running = action.PageOf(runs.going, page)

	s.Paused = m.pauses()

	s.Spent, err = m.spentSince(s.Since)
	return err
}

// readRecords fills in what else the store knows.
func (s *status) readRecords(m *model, page action.Paging) error {
	var err error
	s.List, err = pageOfAgents(m, page)
	if err != nil {
		return err
	}

	s.Ready, err = m.countReady()
	if err != nil {
		return err
	}
	s.InProgress, err = m.countClaimed()
	if err != nil {
		return err
	}
	s.Backend = m.backend()
	s.SyncedWith, err = m.syncedRemotes()
	if err != nil {
		return err
	}
	s.SyncedAt = m.lastSync()
	s.Unsent, err = m.countUnsentOps()
	if err != nil {
		return err
	}
	s.Mail, err = m.countUnreadMail()
	return err
}

// readFiles fills in what the timeline knows.
func (s *status) readFiles(ctx context.Context, files filesModel) error {
	var err error
	for i, a := range s.Items {
		s.Items[i].Edited, err = files.editedBy(ctx, a.ID)
		if err != nil {
			return err
		}
	}

	s.Lost, s.LostTotal, err = files.losses(ctx)
	if err != nil {
		return err
	}
	s.Stashed, err = files.stashedWork(ctx)
	return err
}

// agentStatus is an agent at work, with what it holds.
type agentStatus struct {
	agent.Agent
	Tasks  []record.Item `json:"tasks"`
	Leases []string      `json:"leases"`
	Edited []string      `json:"edited"` // lately, in the caller's worktree, as its hooks saw
}

// pageOfAgents counts all who are at work, and reads the holdings only of those on the page.
func pageOfAgents(m *model, page action.Paging) (action.List[agentStatus], error) {
	agents, err := m.agentsAtWork()
	if err != nil {
		return action.List[agentStatus]{}, err
	}

	all := make([]agentStatus, len(agents))
	for i, a := range agents {
		all[i].Agent = a
	}

	list := action.PageOf(all, page)
	for i, a := range list.Items {
		held, err := m.holdingsOf(a.ID)
		if err != nil {
			return action.List[agentStatus]{}, err
		}
		list.Items[i].Tasks = held.tasks
		list.Items[i].Leases = held.paths
	}
	return list, nil
}
