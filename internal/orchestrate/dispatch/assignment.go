package dispatch

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/ports"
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

// isExclusive reports whether no other worker may start on the task meanwhile.
func (i Intent) isExclusive() bool { return i == Assign || i == Review }

// isQuestion reports whether all that is wanted is an answer.
func (i Intent) isQuestion() bool { return i == Consult || i == Summarize }

// worksInCopy reports whether the worker gets a copy of its own, which is thrown away afterwards.
func (i Intent) worksInCopy() bool { return i != Assign && i != Phase }

const (
	// grace is the time for a checkout before a worker's own, and for the checks after it.
	grace = 5 * time.Minute

	briefFile = "brief.md"

	// shortSummary bounds a summary that is part of a line.
	shortSummary = 300
)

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
	Phase     string        `json:"phase,omitempty"`      // its id
	Model     string        `json:"model,omitempty"`      // as the mission knows it, whatever the harness says
	Kind      string        `json:"kind,omitempty"`       // of its worker, for pauses
	TakesOver bool          `json:"takes_over,omitempty"` // its lane has the work of an attempt that was cut short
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
	Cause    Cause          `json:"cause,omitempty"`
	Usage    *harness.Usage `json:"usage,omitempty"`
	Worktree string         `json:"worktree,omitempty"`
	Brief    string         `json:"brief_file,omitempty"`
	Result   string         `json:"result_file,omitempty"`
	Port     int            `json:"port,omitempty"` // the first of its worktree's ten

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

	if a.Intent.isQuestion() && a.Status == record.Succeeded {
		p.Row(a.ShortID(), a.Status, line)
		p.Text(a.Summary) // the whole answer
	} else {
		p.Row(a.ShortID(), a.Status, withDetail(line, text.Abridge(a.Summary, shortSummary)))
	}

	if a.order.Manual && a.isLive() {
		p.Field("  brief", a.Brief)
		p.Field("  result", a.Result)
		if a.Port != 0 {
			p.Field("  ports", ports.Variable(a.Port))
		}
	}
}

// withDetail puts a detail after a colon, if there is one.
func withDetail(head, detail string) string {
	return strings.TrimSuffix(head+": "+detail, ": ")
}

// Of reads an assignment.
func Of(ws *workspace.Workspace, tx *store.Tx, r *record.Record) Assignment {
	a := Assignment{
		Item:    r.Item(tx.Now),
		Task:    r.Get(record.ForTask),
		Intent:  intentOf(r),
		Attempt: r.Int(record.Attempt),
		At:      r.CreatedAt(),
		Summary: r.Get(record.Summary),
		Cause:   causeOf(r),
		record:  r,
	}

	// A purge may have erased any of these.
	_ = r.Decode(record.Order, &a.order)
	_ = r.Decode(record.Worker, &a.actor)
	_ = r.Decode(record.Usage, &a.Usage)
	a.Worker = a.order.To
	a.Agent = a.actor.Name

	name := r.Get(record.Worktree)
	if name == "" || !a.isInClone(ws.Clone) {
		return a
	}
	a.Worktree = worktree.Place(ws.Repo, filepath.Base(name))
	if a.isLive() {
		a.Brief = filepath.Join(a.Worktree, worktree.Exchange, briefFile)
		a.Result = a.resultFile()
		a.Port = ports.Of(git.Repo{CommonDir: ws.Repo.CommonDir, Worktree: filepath.Base(name)})
	}
	return a
}

func intentOf(assignment *record.Record) Intent { return Intent(assignment.Get(record.Intent)) }

// Live returns the assignments that have not ended, oldest first.
func Live(ws *workspace.Workspace, tx *store.Tx) ([]Assignment, error) {
	records, err := tx.Records(store.Of(record.Assignment, record.Offered, record.Running))
	if err != nil {
		return nil, err
	}

	var live []Assignment
	for _, r := range records {
		a := Of(ws, tx, r)
		// Another clone's may never be heard of again.
		if a.isInClone(ws.Clone) || !a.isOverdue(tx.Now) {
			live = append(live, a)
		}
	}
	return live, nil
}

// load reads the assignment that a name means, as for find.
func load(ctx context.Context, ws *workspace.Workspace, name string) (Assignment, error) {
	var a Assignment
	err := ws.View(ctx, func(tx *store.Tx) error {
		r, err := find(tx, name)
		if err != nil {
			return err
		}
		a = Of(ws, tx, r)
		return nil
	})
	return a, err
}

// find returns the assignment of a name, or else that of the task of that name: a live one, or else the latest.
func find(tx *store.Tx, name string) (*record.Record, error) {
	r, notFound := tx.Get(name, record.Assignments)
	if notFound == nil {
		return r, nil
	}
	t, err := tx.Get(name, record.Tasks)
	if err != nil {
		return nil, notFound
	}

	live, err := tx.First(assignmentsNewestFirst(t.ID, true))
	if err != nil || live != nil {
		return live, err
	}
	latest, err := tx.First(store.Belonging(t.ID, record.Assignment))
	if err != nil {
		return nil, err
	}
	if latest == nil {
		return nil, fault.New(fault.NotFound, "task %s has never been dispatched", t.Item(tx.Now))
	}
	return latest, nil
}

// latestOfIntent returns a task's latest assignment with an intent, or nil.
func latestOfIntent(tx *store.Tx, taskID string, intent Intent) (*record.Record, error) {
	all, err := tx.Records(store.Belonging(taskID, record.Assignment))
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		if intentOf(r) == intent {
			return r, nil
		}
	}
	return nil, nil
}

// Actor returns the agent that its worker is.
func (a Assignment) Actor() oplog.Actor { return a.actor }

func (a Assignment) isLive() bool { return !record.Assignment.Finished(a.Status) }

func (a Assignment) isInClone(clone string) bool { return a.record.Get(record.Clone) == clone }

func (a Assignment) isOverdue(now time.Time) bool {
	return now.After(a.At.Add(a.order.Timeout + grace))
}

// resultFile is named after its attempt, so that an earlier one's can never pass for it.
func (a Assignment) resultFile() string {
	return filepath.Join(a.Worktree, worktree.Exchange, "result-"+a.ID+".json")
}

// copyName names the worktree of an assignment that works in a copy.
func (a Assignment) copyName() string { return string(a.Intent) + "-" + record.Short(a.ID) }

// runLock is held by the process that looks after an assignment.
func runLock(repo git.Repo, id string) supervisor.Lock {
	return supervisor.Lock(statedir.Of(repo).RunLock(id))
}

// identity is what makes a caller the assignment's worker.
func (a Assignment) identity() agent.Worker {
	return agent.Worker{Assignment: a.ID, Actor: a.actor, Role: a.order.Role, Skills: a.order.Skills}
}

// asWorker returns a workspace in which the assignment's worker acts.
func (a Assignment) asWorker(ws *workspace.Workspace) *workspace.Workspace {
	own := ws.Fork()
	own.Caller = a.identity().Admit(workspace.Caller{})
	if a.Worktree == "" {
		return own
	}

	if repo, ok := ws.Repo.Sibling(a.record.Get(record.Worktree)); ok {
		own.Repo = repo
		own.Origin.Dir = repo.Root
	}
	return own
}

// edit changes an assignment as it is in the store, and returns the result. After a failure it returns it as it was.
func (a Assignment) edit(
	ctx context.Context, ws *workspace.Workspace, change func(*store.Tx, *record.Draft) error,
) (Assignment, error) {
	var edited Assignment
	err := ws.Update(ctx, func(tx *store.Tx) error {
		r, err := tx.Load(a.ID)
		if err != nil {
			return err
		}
		d := tx.Edit(r)
		if err := change(tx, d); err != nil {
			return err
		}

		r, err = tx.Saved(d)
		if err != nil {
			return err
		}
		edited = Of(ws, tx, r)
		return nil
	})
	if err != nil {
		return a, err
	}
	return edited, nil
}

// markEnded gives a live assignment its last status. One that was cancelled meanwhile keeps that.
func markEnded(d *record.Draft, status, summary string) {
	if record.Assignment.Finished(d.Get(record.Status)) {
		return
	}

	summary = worker.Clean(summary)
	d.Set(record.Status, status)
	d.Set(record.Summary, summary)
	d.Add(record.Comments, withDetail("Ended as "+status, text.Abridge(summary, shortSummary)))
}

// failure is the error for an assignment that has not succeeded.
func (a Assignment) failure() error {
	id := a.ShortID()
	summary := text.Abridge(a.Summary, shortSummary)
	err := fault.New(fault.Failed, "%s's attempt at %s ended as %s: %s", a.Worker, id, a.Status, summary)
	return err.WithHint("`belay dispatch show %s` has its log, and `belay dispatch retry %[1]s` tries again.", id)
}
