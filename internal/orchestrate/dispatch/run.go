package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// terms is the input of all that starts workers.
type terms struct {
	Timeout time.Duration `json:"timeout" doc:"How long each worker may run. Default: the project's, 30m"`
	Fresh   bool          `json:"fresh" doc:"Set earlier attempts' work aside on its branch, and start anew"`
	Detach  bool          `json:"detach" doc:"Go on in the background. A tool call always does"`
	Notify  bool          `json:"notify" doc:"Send you the outcome as mail, as detach does"`
}

type runInput struct {
	IDs      []string `json:"ids" is:"word" doc:"Sequences or tasks"`
	All      bool     `json:"all" doc:"Take every unfinished task"`
	To       []string `json:"to" is:"word" doc:"The workers, who take turns. Default: the project's, or the first harness that is installed"`
	ReviewBy []string `json:"review_by" is:"word" doc:"Workers to review what is handed in; one of another vendor is chosen first"`
	Intent   Intent   `json:"intent" is:"default=assign" doc:"What the workers are asked for"`
	Question string   `json:"question" doc:"What to consult on; with another intent, more for the brief"`
	Thread   string   `json:"thread" is:"word" doc:"To consult on or summarize: a message, for its thread"`
	Reason   string   `json:"reason" is:"line" doc:"Why a reviewer may be of the authors' own vendor, or an unknown one"`
	Parallel int      `json:"parallel" is:"min=1 max=64" doc:"The most workers at once in this clone. Default: the project's, 3"`
	Rounds   int      `json:"rounds" is:"min=1 max=10 default=3" doc:"How often a task is worked on while its reviews send it back"`
	Manual   bool     `json:"manual" doc:"Only make the worktree and the brief; you start the worker, and harvest its result"`
	terms
}

// Check implements action.Checker.
func (in *runInput) Check(issues *fault.Issues) {
	asks := in.Intent == Consult || in.Intent == Summarize
	switch {
	case in.All && len(in.IDs) > 0:
		issues.Add("all", "cannot be given with ids")
	case in.Intent == Consult && strings.TrimSpace(in.Question) == "":
		issues.Add("question", "is required to consult")
	case !in.All && len(in.IDs) == 0 && in.Intent != Consult && (in.Thread == "" || !asks) && !issues.Has("ids"):
		issues.Add("ids", "are required: name a sequence or some tasks, or give all")
	case in.Thread != "" && !asks:
		issues.Add("thread", "goes only with the intents consult and summarize")
	}
}

// report is what a dispatch did, and what it left.
type report struct {
	action.List[Assignment]
	Waiting    []placed       `json:"waiting"`
	Collisions []collision    `json:"collisions"`
	Usage      harness.Usage  `json:"usage"`
	Mail       []mail.Message `json:"mail,omitempty"`
	Detached   bool           `json:"detached,omitempty"`

	told bool // its assignments were shown as they ended
}

func newReport() report {
	return report{List: action.List[Assignment]{Items: []Assignment{}}, Waiting: []placed{}, Collisions: []collision{}}
}

func (r report) Print(p *term.Page) {
	for _, m := range r.Mail {
		m.Print(p)
	}
	if r.Detached {
		p.Line("It goes on in the background. `belay dispatch list` shows how far it is, and the outcome comes as mail.")
		return
	}
	if !r.told {
		for _, a := range r.Items {
			a.Print(p)
		}
	}
	term.Group(p, "Where the tasks stand", r.Waiting)
	term.Group(p, "Lanes that touch the same lines", r.Collisions)
	if r.Usage != (harness.Usage{}) {
		p.Aside("That used %d tokens of input and %d of output.", r.Usage.Input, r.Usage.Output)
	}
	if slices.ContainsFunc(r.Waiting, func(t placed) bool { return t.Status == record.InHumanReview || t.Status == record.InReview }) {
		p.Aside("`belay task review ID` shows a task's work, and `belay dispatch land --accept` merges what has passed.")
	}
}

func (d desk) run(c *action.Call, in runInput) (report, error) {
	if c.InLinked {
		return action.Writing(writeToInbox)(c, in)
	}
	if in.To == nil && in.Intent == Review {
		in.To, in.ReviewBy = in.ReviewBy, nil
	}
	return d.dispatch(c, in, nil)
}

// dispatch checks that workers can be started, calls first, and then starts them: here, or in the background.
func (d desk) dispatch(c *action.Call, in runInput, first func() error) (report, error) {
	if err := MayStart(c.Caller); err != nil {
		return report{}, err
	}
	r := &round{desk: d, c: c, in: in, tried: map[attempt]int{}, running: map[string]func(){}, ended: make(chan ended), report: newReport()}
	if err := r.hire(); err != nil {
		return report{}, err
	}
	detaches := (in.Detach || c.Origin.IsServed() && !in.Manual) && !c.DryRun
	if detaches {
		r.c = c.Copy(c.Ctx)
		r.c.DryRun, r.c.Watcher = true, workspace.Unwatched{}
	} else if first != nil {
		if err := first(); err != nil {
			return report{}, err
		}
	}
	var err error
	if first == nil || !r.c.DryRun { // what a rehearsal has not stopped still stands in its way
		err = r.play()
	}
	if detaches && err == nil {
		r.report.Detached = true
		return r.report, Detach(c.Caller, c.Repo, c.Terms.Action, c.Input.Without("detach").With("notify", true))
	}
	if in.Notify && !c.DryRun {
		err = cmp.Or(err, notify(c.Ctx, c.Workspace, r.report, err))
	}
	if err != nil && r.report.Total > 0 {
		err = action.Partial{Done: r.report, Cause: err}
	}
	return r.report, err
}

// MayStart refuses a caller that was itself dispatched.
func MayStart(caller workspace.Caller) error {
	if caller.Assigned != "" {
		return fault.New(fault.Refused, "a dispatched worker cannot start others").WithHint("File what is left with `belay task add`.")
	}
	return nil
}

// hire finds the workers and the reviewers.
func (r *round) hire() (err error) {
	settings, to, reviewers := r.c.Config.Dispatch, r.in.To, r.in.ReviewBy
	r.in.Parallel, r.in.Timeout = cmp.Or(r.in.Parallel, settings.Parallel), cmp.Or(r.in.Timeout, settings.Timeout)
	if to == nil && r.in.Intent == Review {
		to = settings.Review
	}
	if to == nil {
		to = settings.To
	}
	if reviewers == nil {
		reviewers = settings.Review
	}
	if len(to) == 0 && r.in.Manual {
		r.workers = []worker.Worker{{Worker: config.Worker{Name: manual}}}
	} else if r.workers, err = worker.Chosen(r.c.Repo, r.c.Config, to); err != nil {
		return err
	}
	if r.in.Intent == Review {
		r.reviewers = r.workers
	} else if r.in.Intent == Assign && !r.in.Manual {
		r.reviewers, err = worker.Named(r.c.Repo, r.c.Config, reviewers...)
	}
	return err
}

// manual names the worker of an assignment that a person hands on.
const manual = "manual"

// Detach runs an action for the caller in a process of its own.
func Detach(caller workspace.Caller, repo git.Repo, act string, fields schema.Object) error {
	input, err := schema.Marshal(fields)
	self, selfErr := os.Executable()
	name := filepath.Join(statedir.Of(repo).Runs(), store.NewID()+".json")
	if err = cmp.Or(err, selfErr); err == nil {
		err = fsx.Save(name, input)
	}
	if err != nil {
		return err
	}
	args := slices.Concat([]string{self}, strings.Split(act, "."), []string{"--input", name})
	if !caller.Person {
		args = append(args, "--agent="+caller.Name)
	}
	return proc.Detach(repo.Root, args...)
}

func notify(ctx context.Context, ws *workspace.Workspace, r report, failure error) error {
	var page term.Page
	if page.Line("Your dispatch has ended, after %s.", text.Count(r.Total, "assignment")); failure != nil {
		page.Line("%v", failure)
	}
	r.told = false
	r.Print(&page)
	return action.Shim(ctx, ws).Copy(context.WithoutCancel(ctx)).Update(action.Shim(ctx, ws).Copy(context.WithoutCancel(ctx)).Ctx, func(tx *store.Tx) error {
		mail.Post(tx, mail.Letter{To: ws.Caller.Name, Body: worker.Clean(page.String())})
		return nil
	})
}

// writeToInbox is all that dispatch does in another project: what runs there is for those who work there to say.
func writeToInbox(c *action.Call, tx *store.Tx, in runInput) (report, error) {
	out, tasks := newReport(), []*record.Record{nil}
	if in.All || len(in.IDs) > 0 {
		var err error
		if tasks, err = scope(tx, in.IDs); err != nil {
			return out, err
		}
		tasks = slices.DeleteFunc(tasks, func(t *record.Record) bool { return in.Intent == Assign && record.Task.Finished(t.Standing()) })
	}
	if len(in.To) == 0 {
		in.To = []string{mail.Anyone}
	}
	for i, task := range tasks {
		l := mail.Letter{Body: map[Intent]string{Assign: "Please take", Review: "Please review", Summarize: "Please summarize", Consult: "Please advise on"}[in.Intent]}
		var err error
		if l.To, err = mail.Recipient(tx, in.To[i%len(in.To)]); err != nil {
			return out, fault.From(err).WithHint("In a linked project, dispatch only sends mail. Without --to, it goes to whoever works there.")
		}
		if l.Body += " this."; task != nil {
			l.Task, l.Body = task.ID, fmt.Sprintf("%s task %s.", strings.TrimSuffix(l.Body, " this."), task.Item(tx.Now))
		}
		l.Body = strings.TrimSpace(l.Body + " " + in.Question)
		out.Mail = append(out.Mail, mail.Post(tx, l))
	}
	if c.Warn("in a linked project, dispatch only sends mail; nothing was claimed or started"); len(out.Mail) == 0 {
		return out, fault.New(fault.NotFound, "there is no task to dispatch")
	}
	return out, nil
}
