// Package pull opens a pull request for each task that has passed.
//
// A lane starts from the merge queue, and so has other tasks' work. What is pushed is never the lane, but one commit of
// its own work: on the remote's branch, or on an earlier pull request if it cannot stand without that.
package pull

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/github"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxBases bounds the branches that one task is tried on, since each try may run the guards.
const maxBases = 5

// Status is what became of a task's pull request.
type Status string

// What can become of one.
const (
	Opened  Status = "opened"
	Updated Status = "updated"
	Open    Status = "open" // as an earlier run left it
	Merged  Status = "merged"
	Closed  Status = "closed"
	Empty   Status = "empty" // the remote has all of the work already
	Failed  Status = "failed"
)

// Result is a task's pull request, or why it has none.
type Result struct {
	Task   string `json:"task"`
	Title  string `json:"title"`
	Status Status `json:"status"`
	URL    string `json:"url,omitempty"`
	Base   string `json:"base,omitempty"`
	Why    string `json:"why,omitempty"`
}

// Print implements term.Printer.
func (r Result) Print(p *term.Page) {
	p.Row(record.Short(r.Task), string(r.Status), r.Title+" ("+strings.TrimSpace(r.URL+" "+r.Why)+")")
}

// base is a branch of the remote that a pull request can go into.
type base struct {
	branch, commit string
	has            map[string]bool // the tasks whose pull requests it is made of
}

// Opener opens pull requests, prerequisites first.
type Opener struct {
	Remote

	ws      *workspace.Workspace
	builder *queue.Builder
	bases   []base          // the target, and then the open pull requests
	merged  map[string]bool // the tasks whose work the target has
}

// NewOpener returns an opener that starts from the remote's branch as it is now.
func NewOpener(ctx context.Context, ws *workspace.Workspace, remote Remote, tested queue.Queue) (*Opener, error) {
	commit, err := remote.targetCommit(ctx)
	if err != nil {
		return nil, err
	}
	builder, err := queue.NewBuilder(ctx, ws, remote.name+"/"+remote.target, tested)
	if err != nil {
		return nil, err
	}

	target := base{branch: remote.target, commit: commit, has: map[string]bool{}}
	return &Opener{Remote: remote, ws: ws, builder: builder, bases: []base{target}, merged: map[string]bool{}}, nil
}

// branchOf is the same in each run and each clone, which is how a task's pull request is found again.
func branchOf(task string) string { return worktree.Prefix + "task-" + record.Short(task) }

// Two refs remember the lane's commit that a pull request was last made from, and the commit that was pushed for it.
func sourceRef(task string) string { return "refs/belay/pulls/" + task + "/source" }
func pushedRef(task string) string { return "refs/belay/pulls/" + task + "/pushed" }

// Open gives a task a pull request, unless it has had one. One that is open gets the work that has been done since.
func (o *Opener) Open(ctx context.Context, t *record.Record, w queue.Work) (Result, error) {
	pull, isFound, err := o.client.PullFrom(ctx, branchOf(t.ID))
	switch {
	case err != nil:
		return Result{}, err
	case !isFound:
		return o.create(ctx, t, w)
	case pull.IsOpen():
		return o.update(ctx, w, pull)
	case pull.MergedAt == nil:
		return Result{Status: Closed, URL: pull.URL}, nil
	}

	if into := o.baseCalled(pull.Base.Ref); into.branch != o.target {
		into.has[t.ID] = true
	} else {
		o.merged[t.ID] = true
	}
	return Result{Status: Merged, URL: pull.URL}, nil
}

// Follow notes the pull request of a task that is not to get one now, since others may build on it.
func (o *Opener) Follow(ctx context.Context, task string) error {
	pull, isFound, err := o.client.PullFrom(ctx, branchOf(task))
	if err != nil || !isFound {
		return err
	}
	if !pull.IsOpen() {
		o.merged[task] = pull.MergedAt != nil
		return nil
	}

	commit, err := o.fetch(ctx, branchOf(task))
	o.addBase(task, commit, o.baseCalled(pull.Base.Ref))
	return err
}

func (o *Opener) create(ctx context.Context, t *record.Record, w queue.Work) (Result, error) {
	on, commit, err := o.chooseBase(ctx, w)
	if err != nil {
		return Result{}, err
	}
	if commit == on.commit {
		o.merged[t.ID] = true
		return Result{Status: Empty, Why: "it adds nothing to " + on.branch}, nil
	}

	// A run that was cut short may have left the branch without its pull request.
	left, _ := o.repo.Commit(ctx, pushedRef(t.ID)) // usually there is none
	there, err := o.fetch(ctx, branchOf(t.ID))
	if err != nil {
		return Result{}, err
	}
	if there != "" && there != left {
		return Result{}, fault.New(
			fault.Conflict,
			"%s has a branch %s that this clone has not pushed",
			o.name,
			branchOf(t.ID),
		)
	}
	if err := o.repo.SetRef(ctx, pushedRef(t.ID), commit); err != nil {
		return Result{}, err
	}
	if err := o.push(ctx, w, there, commit); err != nil {
		return Result{}, err
	}

	title := text.Clip(t.Get(record.Title), record.TitleLength)
	pull, err := o.client.OpenPull(ctx, branchOf(t.ID), on.branch, title, o.describe(t, on))
	if err != nil {
		return Result{}, err
	}
	o.addBase(t.ID, commit, on)

	err = o.ws.Update(ctx, func(tx *store.Tx) error {
		now, err := tx.Get(t.ID, record.Tasks)
		if err != nil {
			return err
		}
		tx.Edit(now).Add(record.Comments, "Its pull request is "+text.Line(pull.URL))
		return nil
	})
	if err != nil {
		o.ws.Warn("task %s lacks a comment that names its pull request: %v", record.Short(t.ID), err)
	}
	return o.result(Opened, pull), nil
}

// update replaces a pull request's commit if its task has been worked on again, and nobody else has pushed to it.
func (o *Opener) update(ctx context.Context, w queue.Work, pull github.Pull) (Result, error) {
	there, err := o.fetch(ctx, branchOf(w.Task))
	if err != nil {
		return Result{}, err
	}
	on := o.baseCalled(pull.Base.Ref)

	source, err := o.repo.Commit(ctx, sourceRef(w.Task))
	if err != nil || source == w.Source.Tip { // without the ref, another clone has opened it
		o.addBase(w.Task, there, on)
		return o.result(Open, pull), nil
	}
	if pushed, _ := o.repo.Commit(ctx, pushedRef(w.Task)); pushed != there {
		return Result{}, fault.New(fault.Conflict, "it has new work, but someone else has pushed to %s", pull.URL)
	}

	// On any other commit than its base's own, the pull request would show that commit's work too.
	on.commit, err = o.fetch(ctx, pull.Base.Ref)
	if err != nil {
		return Result{}, err
	}
	commit, err := o.tryOn(ctx, on, w)
	if err != nil {
		return Result{}, err
	}
	if err := o.push(ctx, w, there, commit); err != nil {
		return Result{}, err
	}

	o.addBase(w.Task, commit, on)
	return o.result(Updated, pull), nil
}

func (o *Opener) push(ctx context.Context, w queue.Work, from, to string) error {
	if err := o.repo.Push(ctx, o.name, "refs/heads/"+branchOf(w.Task), from, to); err != nil {
		return err
	}
	if err := o.repo.SetRef(ctx, pushedRef(w.Task), to); err != nil {
		return err
	}
	return o.repo.SetRef(ctx, sourceRef(w.Task), w.Source.Tip)
}

// chooseBase returns the first branch on which some work merges and passes, and its commit there. The target comes
// first, and then the latest pull requests.
func (o *Opener) chooseBase(ctx context.Context, w queue.Work) (base, string, error) {
	bases := slices.Clone(o.bases)
	slices.Reverse(bases[1:])
	bases = slices.DeleteFunc(bases, func(b base) bool {
		return slices.ContainsFunc(w.Needs, func(task string) bool { return !b.has[task] && !o.merged[task] })
	})
	if len(bases) == 0 {
		const message = "no one branch of %s has all its prerequisites, so theirs must be merged first"
		return base{}, "", fault.New(fault.Conflict, message, o.name)
	}

	var first error
	for _, b := range bases[:min(len(bases), maxBases)] {
		commit, err := o.tryOn(ctx, b, w)
		if err == nil || ctx.Err() != nil {
			return b, commit, err
		}
		if first == nil {
			first = fmt.Errorf("on %s/%s, %w", o.name, b.branch, err)
		}
	}
	return base{}, "", first
}

// tryOn returns the commit of some work on a branch, once the checks and guards have passed on it.
func (o *Opener) tryOn(ctx context.Context, b base, w queue.Work) (string, error) {
	entry, err := o.builder.Place(ctx, b.commit, w)
	if err != nil {
		return "", err
	}
	if entry.IsProven() {
		return entry.Commit, nil
	}
	return entry.Commit, o.builder.Test(ctx, []queue.Entry{entry})
}

// baseCalled returns the open pull request that has a branch, or else the target.
func (o *Opener) baseCalled(branch string) base {
	i := slices.IndexFunc(o.bases, func(b base) bool { return b.branch == branch })
	return o.bases[max(i, 0)]
}

func (o *Opener) addBase(task, commit string, on base) {
	if commit == "" { // its branch was deleted
		return
	}
	has := maps.Clone(on.has)
	has[task] = true
	o.bases = append(o.bases, base{branch: branchOf(task), commit: commit, has: has})
}

func (o *Opener) result(status Status, pull github.Pull) Result {
	r := Result{Status: status, URL: pull.URL, Base: pull.Base.Ref}
	if r.Base != o.target {
		r.Why = "into " + r.Base
	}
	return r
}

// describe writes a pull request's text.
func (o *Opener) describe(t *record.Record, on base) string {
	const maxSummary = 8000

	var paragraphs []string
	if issue := t.Issue().URL; issue != "" {
		if number, isOwn := strings.CutPrefix(issue, o.client.IssuesURL()); isOwn {
			issue = "#" + number
		}
		paragraphs = append(paragraphs, "Closes "+issue)
	}
	if summary := t.Get(record.Summary); summary != "" {
		paragraphs = append(paragraphs, text.Clip(summary, maxSummary))
	}
	if on.branch != o.target {
		paragraphs = append(paragraphs, "It builds on `"+on.branch+"`. Merge that first.")
	}
	return strings.Join(append(paragraphs, "Belay-Task: "+t.ID), "\n\n")
}
