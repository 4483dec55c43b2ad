package dispatch

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type listInput struct {
	Task string `json:"task" is:"word" doc:"Only this task's"`
	Live bool   `json:"live" doc:"Only those that have not ended"`
	action.Paging
}

func list(c *action.Call, tx *store.Tx, in listInput) (action.List[Assignment], error) {
	taskID, err := tx.CurrentTask(in.Task, "")
	if err != nil {
		return action.List[Assignment]{}, err
	}

	q := assignmentsNewestFirst(taskID, in.Live)
	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (Assignment, error) {
		a := Of(c.Workspace, tx, r)
		a.Summary = text.Abridge(a.Summary, 500)
		a.WarnIfLost(c.Ctx, c.Workspace)
		return a, nil
	})
}

// WarnIfLost warns of an assignment that reads as running, and is known to have no dispatcher.
func (a Assignment) WarnIfLost(ctx context.Context, ws *workspace.Workspace) {
	if !a.LacksDispatcher(ctx, ws) {
		return
	}

	current, err := load(ctx, ws, a.ID) // it may have ended just now
	if err == nil && current.isLive() {
		ws.Warn("the attempt at %s has lost its dispatcher; `belay dispatch harvest` settles it", a.ShortID())
	}
}

type showInput struct {
	assignmentInput
	Attempt int `json:"attempt" is:"min=1" doc:"An earlier attempt at the task's work, by its number"`
	Log     int `json:"log" is:"min=0 max=1000000 default=2000" doc:"How many bytes of the end of its log to show"`
}

type shownAssignment struct {
	Assignment
	Model   string           `json:"model,omitempty"`
	Events  []record.Comment `json:"events"`
	LogFile string           `json:"log_file,omitempty"`
	Log     string           `json:"log"`
	LogCut  bool             `json:"log_cut,omitempty"` // it is only the end
}

func (s shownAssignment) Print(p *term.Page) {
	s.Assignment.Print(p)
	p.Field("agent", s.Agent)
	p.Field("model", s.Model)
	p.Field("worktree", s.Worktree)
	if u := s.Usage; u != nil {
		p.Field("tokens", fmt.Sprintf("%d in, %d of them cached; %d out", u.Input, u.Cached, u.Output))
	}

	for _, e := range s.Events {
		p.Field(e.At.Local().Format(time.TimeOnly), e.Body)
	}
	if s.Log != "" {
		p.Heading("The end of " + s.LogFile)
		p.Text(s.Log)
	}
}

func show(c *action.Call, tx *store.Tx, in showInput) (shownAssignment, error) {
	r, err := findAttempt(tx, in.ID, in.Attempt)
	if err != nil {
		return shownAssignment{}, err
	}
	a := Of(c.Workspace, tx, r)
	a.WarnIfLost(c.Ctx, c.Workspace)
	out := shownAssignment{Assignment: a, Model: a.actor.Model, Events: []record.Comment{}}
	out.Events = append(out.Events, r.Comments()...)

	log, err := os.Open(statedir.Of(c.Repo).Run(a.ID).Log())
	if err != nil {
		return out, nil // it ran elsewhere, never started, or was cleaned up
	}
	defer log.Close()

	start, _ := log.Seek(-int64(in.Log), io.SeekEnd) // a shorter one is read whole
	end, err := io.ReadAll(io.LimitReader(log, int64(in.Log)))
	if err != nil {
		return shownAssignment{}, err
	}
	out.LogFile = log.Name()
	out.LogCut = start > 0
	out.Log = secret.Redact(strings.ToValidUTF8(string(end), ""))
	return out, nil
}

// findAttempt is find or, given a number, returns that attempt at a task's work.
func findAttempt(tx *store.Tx, name string, number int) (*record.Record, error) {
	if number == 0 {
		return find(tx, name)
	}
	t, err := tx.Get(name, record.Tasks)
	if err != nil {
		return nil, err
	}

	isIt := func(r *record.Record) bool { return intentOf(r) == Assign && r.Int(record.Attempt) == number }
	found, err := tx.RecordsWhere(assignmentsNewestFirst(t.ID, false), 1, isIt)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fault.New(fault.NotFound, "task %s has no attempt %d", t.Item(tx.Now), number).
			WithHint("`belay dispatch list %s` lists them.", record.Short(t.ID))
	}
	return found[0], nil
}
