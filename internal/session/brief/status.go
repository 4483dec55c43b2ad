package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// member is an agent at work, with what it holds.
type member struct {
	agent.Agent
	Tasks  []record.Item `json:"tasks"`
	Leases []string      `json:"leases"`
	Edited []string      `json:"edited"` // lately, in the caller's worktree, as its hooks saw
}

func (m member) Print(p *term.Page) {
	about := slices.DeleteFunc([]string{m.Harness, m.Model}, func(s string) bool { return s == "" })
	if m.Worktree != git.MainWorktree {
		about = append(about, "in "+m.Worktree)
	}
	seen := "active now"
	if idle := time.Since(m.SeenAt); idle >= 2*time.Minute { // presence is not finer
		seen = fmt.Sprintf("idle for %d minutes", int(idle.Minutes()))
	}
	p.Heading(m.Name + " (" + strings.Join(append(about, seen), ", ") + ")")
	for _, task := range m.Tasks {
		p.Field("task", task.String())
	}
	p.Field("holds", text.Some(m.Leases, 8))
	p.Field("edited", text.Some(m.Edited, glance))
}

type board struct {
	Lost      []lostWork `json:"lost"`
	LostTotal int        `json:"lost_total"`
	Stashed   []string   `json:"stashed"`

	action.List[member]
	Ready      int `json:"ready"`
	InProgress int `json:"in_progress"`
	Mail       int `json:"unread_mail"`
	Unsent     int `json:"unsent"` // ops, once the store syncs
}

func (b board) Print(p *term.Page) {
	for _, lost := range b.Lost {
		lost.Print(p)
	}
	if more := b.LostTotal - len(b.Lost); more > 0 {
		p.Line("LOST: and in %s: `belay timeline --lost`.", text.Count(more, "earlier step"))
	}
	for _, said := range b.Stashed {
		p.Line("%s.", said)
	}
	p.Line("%s at work; %s in progress, %d ready.", text.Count(b.Total, "agent"), text.Count(b.InProgress, "task"), b.Ready)
	if b.Mail > 0 {
		p.Line("You have %s: `belay mail inbox`.", text.Count(b.Mail, "message"))
	}
	if b.Unsent > 0 {
		p.Line("%s unsent: `belay sync`.", text.Count(b.Unsent, "op"))
	}
	if b.Total > 0 {
		b.List.Print(p)
	}
}

func status(c *action.Call, in action.Paging) (out board, err error) {
	t := timeline.Of(c.Repo, c.Config)
	if err := t.Refresh(c.Ctx); err != nil {
		c.Warn("the latest losses may be missing, since the worktree could not be recorded: %v", err)
	}
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		if asides, _ := tx.Unapplied(); len(asides) > 0 { // doctor reports a failure
			c.Warn("some of the log is not applied, so this may lack records; `belay doctor` says why")
		}
		out, err = survey(c, tx, in)
		return err
	})
	if err != nil {
		return out, err
	}
	for i, m := range out.Items {
		if out.Items[i].Edited, err = t.EditedBy(c.Ctx, []string{m.ID}, 20); err != nil {
			return out, err
		}
	}
	if out.Lost, out.LostTotal, err = openLosses(c.Ctx, c.Repo, c.Config); err != nil {
		return out, err
	}
	out.Stashed, err = stashedWork(c.Ctx, c.Repo, c.Config)
	return out, err
}

// survey is status without each member's edits, which cost the most and which a status line does not show.
func survey(c *action.Call, tx *store.Tx, in action.Paging) (out board, err error) {
	present, err := agent.Present(c.Config, c.Place(), tx)
	if err != nil {
		return out, err
	}
	leases := map[string][]string{}
	if _, err := lease.Leases(c.Place(), tx, func(path, holder string) bool {
		leases[holder] = append(leases[holder], path)
		return false
	}); err != nil {
		return out, err
	}
	var members []member
	for _, a := range present {
		m := member{Agent: a, Leases: append([]string{}, leases[a.ID][:min(len(leases[a.ID]), 100)]...)}
		if m.Tasks, err = tx.Items(tx.Held(record.Task).And("holder = ?", a.ID)); err != nil {
			return out, err
		}
		if !a.Person || len(m.Tasks)+len(m.Leases) > 0 {
			members = append(members, m)
		}
	}
	out.List = action.PageOf(members, in)
	var readyErr, heldErr, unsentErr error
	out.Unsent, unsentErr = replica.Unsent(tx)
	out.Ready, _, readyErr = tx.Count(task.Ready(tx))
	out.InProgress, _, heldErr = tx.Count(tx.Held(record.Task))
	out.Mail, err = mail.CountUnread(c.Caller, tx)
	return out, cmp.Or(readyErr, heldErr, unsentErr, err)
}

type statusLine struct {
	Line string `json:"line"`
}

func (s statusLine) Print(p *term.Page) {
	if s.Line != "" {
		p.Line("%s", s.Line)
	}
}

// oneLine is empty where Belay is not set up, since a status line shows in every folder.
func oneLine(c *action.Call, _ struct{}) (statusLine, error) {
	if c.Repo.Root == "" || !c.Home.IsSetUp() {
		return statusLine{}, nil
	}
	var parts []string
	lost, total, err := openLosses(c.Ctx, c.Repo, c.Config)
	if err != nil {
		return statusLine{}, err
	}
	if total > 0 {
		parts = append(parts, fmt.Sprintf("work lost in %s: belay restore %s", text.Clip(text.Some(lost[0].Paths, 1), 60), lost[0].ID))
	}
	if total > 1 {
		parts = append(parts, fmt.Sprint(total-1, " more lost"))
	}
	if c.Store == nil {
		return statusLine{text.Line(strings.Join(parts, " · "))}, nil
	}
	b, err := action.Reading(survey)(c, action.Paging{Limit: store.CountCap})
	parts, others := append(parts, "belay "+text.Clip(c.Caller.Name, 30)), b.Total
	count := func(n int, said string) {
		if n > 0 {
			parts = append(parts, said)
		}
	}
	if i := slices.IndexFunc(b.Items, func(m member) bool { return m.ID == c.Caller.ID }); i >= 0 {
		for _, task := range b.Items[i].Tasks[:min(len(b.Items[i].Tasks), 1)] {
			parts = append(parts, text.Clip(task.Title, 40))
		}
		count(len(b.Items[i].Leases), text.Count(len(b.Items[i].Leases), "lease"))
		others--
	}
	count(others, text.Count(others, "other agent"))
	count(b.Ready, fmt.Sprint(b.Ready, " ready"))
	count(b.Unsent, fmt.Sprint(b.Unsent, " unsent"))
	count(b.Mail, fmt.Sprint(b.Mail, " unread"))
	return statusLine{text.Line(strings.Join(parts, " · "))}, err
}

type emitInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Also give the notes on these files, folders or globs"`
	Budget int      `json:"budget" is:"min=100 max=1000000 default=6000" doc:"The most bytes in the digest"`
}

// emit is a brief that is addressed to nobody, so that it can be pasted or kept in a file.
func emit(c *action.Call, tx *store.Tx, in emitInput) (briefing, error) {
	anyone := *c.Workspace
	anyone.Caller = workspace.Caller{}
	return compose(c.Ctx, &anyone, tx, nil, in.Paths, in.Budget)
}
