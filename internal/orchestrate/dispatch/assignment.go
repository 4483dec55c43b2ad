package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Intent is input that says what a worker is asked for.
type Intent string

// The intents. Of those that can be asked for, only assign changes files.
const (
	Assign    Intent = "assign"
	Consult   Intent = "consult"
	Review    Intent = "review"
	Summarize Intent = "summarize"
	Phase     Intent = "phase" // only a mission sends these
)

// Choices implements schema.Chooser.
func (Intent) Choices() []string {
	return []string{string(Assign), string(Consult), string(Review), string(Summarize)}
}

// order is the terms of an assignment, which a retry takes over.
type order struct {
	To        string        `json:"to"`
	Reviewers []string      `json:"review_by,omitempty"`
	Timeout   time.Duration `json:"timeout"`
	Manual    bool          `json:"manual,omitempty"`
	Thread    string        `json:"thread,omitempty"`
	Reason    string        `json:"reason,omitempty"`
	Role      string        `json:"role,omitempty"`
	Skills    []string      `json:"skills,omitempty"`
}

// Assignment is one attempt by one worker.
type Assignment struct {
	record.Item
	Task     string         `json:"task,omitempty"`
	Intent   Intent         `json:"intent"`
	Worker   string         `json:"worker"`
	Agent    string         `json:"agent"`
	Attempt  int            `json:"attempt"`
	At       time.Time      `json:"at"`
	Summary  string         `json:"summary,omitempty"`
	Usage    *harness.Usage `json:"usage,omitempty"`
	Worktree string         `json:"worktree,omitempty"`
	Brief    string         `json:"brief_file,omitempty"`
	Result   string         `json:"result_file,omitempty"`

	record *record.Record
	order  order
	actor  oplog.Actor
}

// Print implements term.Printer.
func (a Assignment) Print(p *term.Page) {
	line := fmt.Sprintf("%s: %s %s", a.Worker, a.Intent, a.Title)
	if a.Attempt > 1 {
		line += fmt.Sprintf(" (attempt %d)", a.Attempt)
	}
	if a.excludes() || a.Intent == Phase || a.Status != record.Succeeded {
		p.Row(record.Short(a.ID), a.Status, strings.TrimSuffix(line+": "+text.Clip(a.Summary, 300), ": "))
	} else {
		p.Row(record.Short(a.ID), a.Status, line)
		p.Text(a.Summary)
	}
	if a.order.Manual && a.isLive() {
		p.Field("  brief", a.Brief)
		p.Field("  result", a.Result)
	}
}

// Of reads an assignment.
func Of(ws *workspace.Workspace, tx *store.Tx, r *record.Record) Assignment {
	a := Assignment{Item: r.Item(tx.Now), Task: r.Get(record.ForTask), Intent: Intent(r.Get(record.Intent)), Attempt: r.Int(record.Attempt), At: r.CreatedAt(), Summary: r.Get(record.Summary), record: r}
	_ = cmp.Or(r.Decode(record.Order, &a.order), r.Decode(record.Worker, &a.actor), r.Decode(record.Usage, &a.Usage)) // a purge may have erased them
	a.Worker, a.Agent = a.order.To, a.actor.Name
	if name := r.Get(record.Worktree); name != "" && a.isOf(ws) {
		a.Worktree = worktree.Place(ws.Repo, filepath.Base(name))
		if a.isLive() {
			a.Brief, a.Result = filepath.Join(a.Worktree, worktree.Exchange, briefFile), a.resultFile()
		}
	}
	return a
}

func load(ctx context.Context, ws *workspace.Workspace, id string) (a Assignment, err error) {
	err = ws.View(ctx, func(tx *store.Tx) error {
		r, err := find(tx, id)
		if err == nil {
			a = Of(ws, tx, r)
		}
		return err
	})
	return a, err
}

// find takes a task for its latest assignment.
func find(tx *store.Tx, id string) (*record.Record, error) {
	r, err := tx.Get(id, record.Assignments)
	if task, _ := tx.Get(id, record.Tasks); err != nil && task != nil {
		if r, err = tx.First(store.Belonging(task.ID, record.Assignment)); r == nil && err == nil {
			err = fault.New(fault.NotFound, "task %s has never been dispatched", task.Item(tx.Now))
		}
	}
	return r, err
}

// Live returns the assignments that have not ended, oldest first.
func Live(ws *workspace.Workspace, tx *store.Tx) (live []Assignment, err error) {
	records, err := tx.Records(store.Of(record.Assignment, record.Offered, record.Running))
	for _, r := range records {
		// Another clone's may never be heard of again.
		if a := Of(ws, tx, r); a.isOf(ws) || !a.isOverdue(tx.Now) {
			live = append(live, a)
		}
	}
	return live, err
}

// Actor returns the agent that its worker is.
func (a Assignment) Actor() oplog.Actor { return a.actor }

func (a Assignment) isLive() bool { return !record.Assignment.Finished(a.Status) }

func (a Assignment) isOf(ws *workspace.Workspace) bool { return a.record.Get(record.Clone) == ws.Clone }

// grace is the time for a checkout before a worker's own, and for the checks after it.
const grace = 5 * time.Minute

func (a Assignment) isOverdue(now time.Time) bool {
	return now.After(a.At.Add(a.order.Timeout + grace))
}

// excludes reports whether no other worker may start on its task.
func (a Assignment) excludes() bool { return a.Intent == Assign || a.Intent == Review }

// folder has an assignment's brief, log and result.
func folder(repo git.Repo, id string) string {
	return statedir.Of(repo).Run(id)
}

// watch takes the lock that says that some process looks after an assignment. Without it, a running one has lost its dispatcher.
func watch(ctx context.Context, repo git.Repo, id string, patience time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, statedir.Of(repo).RunLock(id), fsx.For(patience))
}

func (a Assignment) place() agent.Station {
	return agent.Station{Assignment: a.ID, Worker: a.actor, Role: a.order.Role, Skills: a.order.Skills}
}

// asWorker returns a call on which the assignment's worker acts.
func (a Assignment) asWorker(ctx context.Context, ws *workspace.Workspace) *action.Call {
	own := action.Shim(ctx, ws).Copy(ctx)
	own.Caller = a.place().Admit(workspace.Caller{})
	if repo, ok := ws.Repo.Sibling(a.record.Get(record.Worktree)); ok && a.Worktree != "" {
		own.Repo, own.Origin.Dir = repo, repo.Root
	}
	return own
}

// job is an assignment that is yet to be made.
type job struct {
	intent   Intent
	task     *record.Record // nil for a plain question
	question string
	worker   worker.Worker
	order    order
}

func (j job) draft(ws *workspace.Workspace, tx *store.Tx) *record.Draft {
	d := tx.Create(record.Assignment)
	actor := j.worker.Actor(d.Base.ID)
	j.order.To = j.worker.Name
	d.Set(record.Status, record.Offered)
	d.Set(record.Intent, string(j.intent))
	d.Set(record.Clone, ws.Clone)
	d.SetJSON(record.Order, j.order)
	d.SetJSON(record.Worker, actor)
	d.Add(record.Comments, "Offered to "+actor.Name+".")
	return d
}

// write makes the assignment, and for work on a task claims that in its worker's name.
func (j job) write(ws *workspace.Workspace, tx *store.Tx) (Assignment, error) {
	d, attempt := j.draft(ws, tx), 1
	d.SetText(cmp.Or(j.question, "The thread "+record.Short(j.order.Thread)))
	if j.task != nil {
		d.Set(record.ForTask, j.task.ID)
		d.Set(record.Title, j.task.Get(record.Title))
		d.Set(record.Body, j.question)
		earlier, err := tx.Records(store.Belonging(j.task.ID, record.Assignment))
		if err != nil {
			return Assignment{}, err
		}
		if i := slices.IndexFunc(earlier, func(r *record.Record) bool { return r.Get(record.Intent) == string(j.intent) }); i >= 0 {
			attempt = earlier[i].Int(record.Attempt) + 1
			d.Set(record.Retries, earlier[i].ID)
		}
	}
	d.Set(record.Attempt, strconv.Itoa(attempt))
	if j.intent == Assign {
		task := tx.Edit(j.task)
		task.Set(record.Status, record.Open)
		task.Set(record.NeedsReview, "true")
		task.Hold(j.worker.Actor(d.Base.ID), tx.Now, j.order.Timeout+grace)
	}
	r, err := tx.Saved(d)
	if err != nil {
		return Assignment{}, err
	}
	return Of(ws, tx, r), nil
}

// edit changes an assignment as it now is, and returns the result.
func (a Assignment) edit(ctx context.Context, ws *workspace.Workspace, change func(tx *store.Tx, d *record.Draft) error) (Assignment, error) {
	err := ws.Update(ctx, func(tx *store.Tx) error {
		r, err := tx.Load(a.ID)
		if err != nil {
			return err
		}
		d := tx.Edit(r)
		if err = change(tx, d); err == nil {
			r, err = tx.Saved(d)
		}
		if err == nil {
			a = Of(ws, tx, r)
		}
		return err
	})
	return a, err
}

// end gives a live assignment its last status. One that was cancelled meanwhile keeps that.
func end(d *record.Draft, status, summary string) {
	if summary = worker.Clean(summary); !record.Assignment.Finished(d.Get(record.Status)) {
		d.Set(record.Status, status)
		d.Set(record.Summary, summary)
		d.Add(record.Comments, strings.TrimSuffix("Ended as "+status+": "+text.Clip(summary, 300), ": "))
	}
}
