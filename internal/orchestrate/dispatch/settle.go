package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// progress is input that says how far a worker came.
type progress string

// Choices implements schema.Chooser.
func (progress) Choices() []string { return []string{record.Done, record.Blocked, record.Failed} }

// result is what a worker writes to its result file.
type result struct {
	Assignment string         `json:"assignment" is:"word"`
	Status     progress       `json:"status" is:"default=done"`
	Summary    string         `json:"summary"`
	Verdict    review.Ruling  `json:"verdict"`
	Questions  []string       `json:"questions"`
	Tests      []string       `json:"tests"`
	Usage      *harness.Usage `json:"usage"`
}

// readResult returns nil if there is no file.
func (a Assignment) readResult(console *workspace.Console) (*result, error) {
	if info, err := os.Lstat(a.resultFile()); a.Worktree == "" || fsx.Missing(err) {
		return nil, nil
	} else if err != nil || !info.Mode().IsRegular() || info.Size() > schema.MaxText {
		return nil, cmp.Or(err, error(fault.New(fault.Invalid, "its result is not a plain file of at most %s", text.Size(schema.MaxText))))
	}
	data, err := os.ReadFile(a.resultFile())
	if err != nil {
		return nil, err
	}
	var (
		r      result
		issues fault.Issues
	)
	object, err := schema.Read(bytes.NewReader(data), a.resultFile())
	if t := schema.For[result](); err == nil {
		for _, m := range object { // finished work must not fail for saying more, but a misspelt status may hide that it is not
			if _, known := t.Field(m.Name); !known && text.Suggest(m.Name, t.Names()) == "" {
				console.Warn("the field %s of its result means nothing to Belay", schema.Quote(m.Name))
				object = object.Without(m.Name)
			}
		}
		t.Fill(&r, t.Check("", object, &issues))
	}
	if r.Assignment != "" && !strings.HasPrefix(a.ID, r.Assignment) {
		issues.Add("assignment", "is %s, so this is the result of another attempt", schema.Quote(r.Assignment))
	}
	if err := cmp.Or(err, issues.Err()); err != nil {
		return nil, fault.New(fault.Invalid, "its result cannot be read: %v", err).WithHint("Correct %s.", a.resultFile())
	}
	return &r, nil
}

// settle ends an assignment whose worker has gone, by what that has left. The caller holds its lock.
// It may be repeated, and deletes nothing that a worker on a task has made.
func (d desk) settle(ctx context.Context, ws *workspace.Workspace, a Assignment, out worker.Outcome) (Assignment, error) {
	worker.Stop(a.ID)
	a, err := load(ctx, ws, a.ID)
	if err != nil {
		return a, err
	}
	a.actor.Model = cmp.Or(out.Model, a.actor.Model)
	own := a.asWorker(ctx, ws)
	defer func() { ws.AddWarnings(own.Warnings()...) }()
	res, err := a.readResult(ws.Console)
	if out.Fault == "" && err != nil {
		out.Fault = err.Error()
	}
	if res != nil && res.Usage != nil && out.Usage == (harness.Usage{}) {
		out.Usage = *res.Usage
	}
	worked := (a.Intent == Assign || a.Intent == Phase) && a.hasWorked(own.Ctx, own.Repo)
	status, summary := record.Failed, "its worker "+out.Fault
	switch {
	case !a.isLive():
	case out.TimedOut:
		status = record.TimedOut
	case err != nil:
		summary = err.Error()
	case out.Fault != "":
	case res != nil && res.Status != record.Done:
		status, summary = string(res.Status), cmp.Or(strings.TrimSpace(res.Summary+" "+strings.Join(res.Questions, " ")), "its worker gave no reason")
	default:
		if summary, err = d.deliver(own.Ctx, own.Workspace, a, res, out.Answer, worked); err == nil {
			status = record.Succeeded
		} else {
			summary = err.Error()
		}
	}
	a, err = a.edit(own.Ctx, own.Workspace, func(tx *store.Tx, run *record.Draft) error {
		if run.SetJSON(record.Worker, a.actor); worked {
			run.Set(record.Worked, "true")
		}
		if out.Usage != (harness.Usage{}) {
			run.SetJSON(record.Usage, out.Usage)
		}
		if end(run, status, summary); res != nil && a.Intent == Assign && run.Touches(record.Status) {
			res.handOver(tx, a)
		}
		return cmp.Or(letGo(own.Caller, own.Place(), tx, a, run), agent.Depart(own.Caller, tx))
	})
	if err == nil {
		a.tidy(action.Shim(ctx, ws), own)
	}
	return a, err
}

func (a Assignment) hasWorked(ctx context.Context, repo git.Repo) bool {
	before := a.record.Get(record.Base)
	if before == "" || repo.Root != a.Worktree {
		return before != ""
	}
	now, err := repo.Snapshot(ctx, a.Agent, "After an attempt")
	files, diffErr := changed(ctx, repo, before, now)
	return len(files) > 0 || cmp.Or(err, diffErr) != nil
}

// deliver does what a worker that ended well has asked for, and returns its summary.
func (d desk) deliver(ctx context.Context, ws *workspace.Workspace, a Assignment, res *result, answer string, worked bool) (summary string, err error) {
	given := res != nil
	res = cmp.Or(res, &result{})
	if summary = worker.Clean(cmp.Or(res.Summary, answer)); a.Intent == Phase { // its mission judges it
		return summary, nil
	}
	var (
		task *record.Record
		last review.Round
		l    *worktree.Lane
	)
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		if task, err = tx.Load(a.Task); task != nil {
			last, err = ownRound(action.Shim(ctx, ws), tx, a)
			l, _ = worktree.Of(ws, tx, a.Task) // ownRound reports a store that cannot be read
		}
		return err
	})
	spoke := last.Record != nil // through Belay itself
	ruled, _ := res.Verdict.Effect()
	switch held, _ := cmp.Or(task, a.record).Claim(); {
	case err != nil:
		return "", err
	case a.Intent == Review && spoke && res.Verdict != "" && !last.Is(ruled):
		return "", fmt.Errorf("its worker gave two verdicts: %s, which stands, and then %s", last.Standing(), res.Verdict)
	case a.Intent == Review && spoke:
		return strings.TrimSuffix(last.Standing()+": "+last.Get(record.Body), ": "), nil
	case a.Intent == Review && res.Verdict == "":
		return "", errors.New("its worker gave no verdict")
	case a.Intent == Review:
		_, err := action.Writing(review.Judge)(action.Shim(ctx, ws), review.Judgement{ID: a.Task, Verdict: res.Verdict, Note: summary, Reason: a.order.Reason})
		return strings.TrimSuffix(ruled+": "+summary, ": "), err
	case a.Intent != Assign && summary == "":
		return "", errors.New("its worker gave no answer")
	case a.Intent != Assign:
		return summary, nil
	case l == nil && spoke: // its verdict was quicker
		return summary, nil
	case l == nil:
		return "", errors.New("its lane was set aside meanwhile")
	case !spoke && held.Agent != a.actor.ID:
		return "", errors.New("its worker handed the task back, or lost its claim")
	case !spoke && !given && !worked:
		return "", errors.New("its worker changed no file and left no result")
	case spoke:
		summary = cmp.Or(worker.Clean(res.Summary), last.Get(record.Body), summary)
	}
	if err := d.commit(ctx, ws, *l, task, summary); err != nil {
		return "", err
	}
	return summary, ws.Update(ctx, func(tx *store.Tx) error { return handIn(ctx, ws, tx, a, summary) })
}

// commit puts all of a lane's work through the gate and on its branch.
func (d desk) commit(ctx context.Context, ws *workspace.Workspace, l worktree.Lane, task *record.Record, summary string) error {
	repo, err := l.Repo(ws)
	if err != nil {
		return err
	}
	if repo.IsMerging() {
		dirty, _ := repo.Dirty(ctx) // the commit reports a failure
		for _, entry := range dirty {
			if data, _ := os.ReadFile(repo.Path(entry.Path)); bytes.Contains(append([]byte("\n"), data...), []byte("\n"+conflictMarker)) {
				return fault.New(fault.Conflict, "%s still has the markers of a conflict", entry.Path)
			}
		}
	}
	message := task.Get(record.Title) + "\n\n" + text.Clip(summary, 4000) + "\n\nBelay-Task: " + task.ID
	if repo.IsMerging() { // the gate seals no tree that holds other commits' work
		if _, err := repo.CommitAll(ctx, ws.Caller.Name, "Merge "+l.Onto); err != nil {
			return err
		}
	}
	if err := gate.SealAll(ctx, ws, l.Start(ctx, ws.Repo), task.Get(record.Title), task.ID); err != nil {
		return fault.New(fault.From(err).Code, "its work does not pass the gate: %v", err)
	}
	_, err = repo.CommitAll(ctx, ws.Caller.Name, message)
	return err
}

// ownRound returns what an assignment's worker has itself submitted or ruled.
func ownRound(_ *action.Call, tx *store.Tx, a Assignment) (review.Round, error) {
	r, err := tx.First(store.Belonging(a.Task, record.Review).And("author = ?", a.Agent))
	if r == nil {
		return review.Round{}, err
	}
	return review.RoundOf(r), nil
}

// handIn submits the work. If the worker has done so, and it has had its verdict meanwhile, that stands.
func handIn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, a Assignment, summary string) error {
	task, err := tx.Load(a.Task)
	run, runErr := tx.Load(a.ID)
	said, saidErr := ownRound(action.Shim(ctx, ws), tx, a)
	switch err = cmp.Or(err, runErr, saidErr); {
	case err != nil:
	case run.Standing() == record.Cancelled:
		err = errors.New("it was cancelled")
	case said.Record == nil || task.IsInReview():
		_, err = review.Submit(ctx, ws, tx, task, summary, nil)
	}
	return err
}

// handOver keeps a result's questions and tests, however far its worker came.
func (r result) handOver(tx *store.Tx, a Assignment) {
	h := mail.Handoff{Summary: cmp.Or(worker.Clean(r.Summary), a.Title), Task: a.Task}
	for _, question := range r.Questions {
		h.Questions = append(h.Questions, worker.Clean(question))
	}
	for _, test := range r.Tests {
		h.Tests = append(h.Tests, worker.Clean(test))
	}
	if len(h.Questions)+len(h.Tests) > 0 {
		h.Leave(tx)
	}
}

// letGo frees what the worker still holds, and tells the task what became of the attempt.
func letGo(caller workspace.Caller, here workspace.Place, tx *store.Tx, a Assignment, run *record.Draft) error {
	task, err := tx.Load(a.Task)
	if _, releaseErr := lease.ReleaseAll(caller, here, tx); task == nil || task.IsAbsent() || releaseErr != nil {
		return cmp.Or(err, releaseErr)
	}
	d, status := tx.Edit(task), run.Get(record.Status)
	held, _ := task.Claim()
	if held.Agent == a.actor.ID {
		if d.Set(record.ClaimField, ""); status == record.Blocked {
			d.Set(record.Status, record.Blocked)
		}
	}
	switch said := run.Get(record.Summary); {
	case !run.Touches(record.Status) && held.Agent != a.actor.ID:
	case status != record.Succeeded && a.Intent == Assign:
		d.Add(record.Comments, fmt.Sprintf("Attempt %d ended as %s: %s", a.Attempt, status, text.Clip(said, 2000)))
	case status == record.Succeeded && (a.Intent == Consult || a.Intent == Summarize):
		d.Add(record.Comments, said)
	}
	return nil
}

// tidy takes away what served only the run. What it leaves, clean-up finds.
func (a Assignment) tidy(c, own *action.Call) {
	if !a.isOf(c.Workspace) {
		return
	}
	lease.Leave(own.Workspace, true)
	agent.Station{Assignment: a.ID}.Close(git.Repo{Root: a.Worktree, CommonDir: c.Repo.CommonDir, Worktree: a.record.Get(record.Worktree)})
	if a.Worktree != "" && os.Rename(a.resultFile(), filepath.Join(folder(c.Repo, a.ID), "result.json")) != nil {
		_ = os.Remove(a.resultFile()) // usually there is none
	}
	if a.Intent != Assign && a.Intent != Phase {
		if err := worktree.Discard(c.Ctx, c.Workspace, scratchName(a)); err != nil {
			c.Warn("its copy of the work could not be removed: %v", err)
		}
	}
}
