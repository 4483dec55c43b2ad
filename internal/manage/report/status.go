package report

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// status is the reply of `belay status`. A new line needs a field here, a step in readRecords or readFiles that fills
// it from the model, and a line in Print.
type status struct {
	Lost      []lostWork `json:"lost"`
	LostTotal int        `json:"lost_total"`
	Stashed   []string   `json:"stashed"`

	Uncommitted []uncommitted `json:"uncommitted"` // in the caller's worktree, if any of it is an agent's

	action.List[agentStatus]
	Ready      int `json:"ready"`
	InProgress int `json:"in_progress"`
	Mail       int `json:"unread_mail"`
	Unsent     int `json:"unsent"` // ops, once the store syncs
}

func (s status) Print(p *term.Page) {
	for _, lost := range s.Lost {
		p.Line("LOST: %s", lost.Said)
	}
	if s.LostTotal > len(s.Lost) {
		p.Line("LOST: and in %s: `belay timeline --lost`.", text.Count(s.LostTotal-len(s.Lost), "earlier step"))
	}
	for _, sentence := range s.Stashed {
		p.Line("%s.", sentence)
	}

	p.Line("%s at work; %s in progress, %d ready.",
		text.Count(s.Total, "agent"), text.Count(s.InProgress, "task"), s.Ready)
	if s.Mail > 0 {
		p.Line("You have %s: `belay mail inbox`.", text.Count(s.Mail, "message"))
	}
	if s.Unsent > 0 {
		p.Line("%s unsent: `belay sync`.", text.Count(s.Unsent, "op"))
	}
	for _, u := range s.Uncommitted {
		p.Line("Uncommitted: %s.", u.describe())
	}

	if s.Total > 0 {
		s.List.Print(p)
	}
}

func showStatus(c *action.Call, page action.Paging) (status, error) {
	files := newFilesModel(c.Repo, c.Config)
	held, err := files.refreshHoldings(c.Ctx, c.Console)
	if err != nil {
		return status{}, err
	}

	s := status{Uncommitted: byOwner(held)}
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		unapplied, _ := tx.Unapplied() // doctor reports a failure
		if len(unapplied) > 0 {
			c.Warn("some of the log is not applied, so this may lack records; `belay doctor` says why")
		}
		return s.readRecords(newModel(c.Workspace, tx), page)
	})
	if err != nil {
		return status{}, err
	}

	if err := s.readFiles(c.Ctx, files); err != nil {
		return status{}, err
	}
	return s, nil
}

// readRecords fills in what the store knows.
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

func (a agentStatus) Print(p *term.Page) {
	var about []string
	if a.Harness != "" {
		about = append(about, a.Harness)
	}
	if a.Model != "" {
		about = append(about, a.Model)
	}
	if a.Worktree != git.MainWorktree {
		about = append(about, "in "+a.Worktree)
	}
	about = append(about, describeIdle(time.Since(a.SeenAt)))

	p.Heading(a.Name + " (" + strings.Join(about, ", ") + ")")
	for _, task := range a.Tasks {
		p.Field("task", task.String())
	}
	p.Field("holds", text.Some(a.Leases, 8))
	p.Field("edited", text.Some(a.Edited, 5))
}

func describeIdle(idle time.Duration) string {
	if idle < 2*time.Minute { // the time of an agent's last call may lag by a minute
		return "active now"
	}
	return fmt.Sprintf("idle for %d minutes", int(idle.Minutes()))
}
