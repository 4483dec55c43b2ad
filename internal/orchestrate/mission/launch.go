package mission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// options is input that a resume may change.
type options struct {
	Cast     []string    `json:"cast" is:"word" doc:"Who plays a role, as ROLE=WORKER"`
	Runner   runner.Name `json:"runner" doc:"Where all phases run. Default: as the recipe says, or else local"`
	Parallel int         `json:"parallel" is:"min=1 max=64" doc:"The most phases at once on this machine. Default: as for dispatch"`
	Budget
}

// Check implements action.Checker.
func (o options) Check(issues *fault.Issues) {
	o.Budget.Check(issues)
	for _, entry := range o.Cast {
		if role, w, _ := strings.Cut(entry, "="); role == "" || w == "" {
			issues.Add("cast", "takes ROLE=WORKER")
		}
	}
}

func (o options) apply(r Recipe, t *terms) error {
	b := &t.Budget
	b.Time, b.Tokens, b.Cost = cmp.Or(o.Time, b.Time), cmp.Or(o.Tokens, b.Tokens), cmp.Or(o.Cost, b.Cost)
	t.Runner, t.Parallel = cmp.Or(o.Runner, t.Runner), cmp.Or(o.Parallel, t.Parallel)
	for _, entry := range o.Cast {
		part, w, _ := strings.Cut(entry, "=")
		if part = strings.ToLower(part); !slices.Contains(r.roles(), part) {
			return fault.Issues{{Path: "cast", Message: "the recipe has no role " + schema.Quote(part) + text.Suggest(part, r.roles())}}.Err()
		}
		if t.Roster = append(t.Roster, role.Role{Name: part, Harness: w}); t.Roles != nil {
			t.Roles.Apply(role.Role{Name: part, Harness: w})
		}
	}
	return nil
}

type draftInput struct {
	Recipe string `json:"recipe" is:"required line" doc:"A recipe's name, or its file"`
	Goal   string `json:"goal" doc:"What it is to achieve"`
	Team   string `json:"team" is:"line" doc:"A team's name, or its file. Default: the recipe's"`
	To     string `json:"to" is:"word" doc:"The worker for the roles that name none. Default: as for dispatch"`
	options
}

// pacing is input that says how an engine runs.
type pacing struct {
	Wait   bool `json:"wait" doc:"Wait for approvals, instead of ending as blocked"`
	Detach bool `json:"detach" doc:"Go on in the background, and wait for approvals. A tool call always does"`
	Notify bool `json:"notify" doc:"Send you the outcome as mail, as detach does"`
}

// write checks a recipe, and the names in it, before anything else.
func (ms Missions) write(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, in draftInput, byHand bool) (Mission, error) {
	r, source, err := findRecipe(ws, in.Recipe)
	if err != nil {
		return Mission{}, err
	}
	t := terms{Team: in.Team, To: in.To, ByHand: byHand, Budget: r.Budget}
	if strings.ContainsAny(t.Team, `./\`) {
		t.Team = fsx.Absolute(ws.Origin.Dir, t.Team)
	}
	if err = in.apply(r, &t); err == nil {
		_, err = ms.cast(ws, tx, r, t)
	}
	if err != nil {
		return Mission{}, err
	} else if strings.TrimSpace(in.Goal) == "" && len(r.roles()) > 0 {
		return Mission{}, fault.Issues{{Path: "goal", Message: "is required, since the recipe has roles"}}.Err()
	}
	d := tx.Create(record.Mission)
	d.SetText(cmp.Or(strings.TrimSpace(in.Goal), r.Description, r.Name))
	d.Set(record.Recipe, source)
	d.SetJSON(record.Terms, t)
	if err := tx.Seal(); err != nil {
		return Mission{}, err
	}
	return Load(action.Shim(ctx, ws), tx, d.Base.ID)
}

func (ms Missions) draft(c *action.Call, tx *store.Tx, in draftInput) (Mission, error) {
	return ms.write(c.Ctx, c.Workspace, tx, in, false)
}

type runInput struct {
	draftInput
	pacing
}

func (ms Missions) run(c *action.Call, in runInput) (Mission, error) {
	return ms.launch(c, options{}, in.pacing, func(c *action.Call, tx *store.Tx) (Mission, error) {
		return ms.write(c.Ctx, c.Workspace, tx, in.draftInput, false)
	})
}

type missionInput struct {
	ID string `json:"id" is:"required word" doc:"The mission"`
}

type resumeInput struct {
	missionInput
	options
	pacing
}

// goOn returns the action that takes a mission on from one of some statuses.
func (ms Missions) goOn(statuses ...string) func(*action.Call, resumeInput) (Mission, error) {
	return func(c *action.Call, in resumeInput) (Mission, error) {
		return ms.launch(c, in.options, in.pacing, func(c *action.Call, tx *store.Tx) (Mission, error) {
			m, err := Load(c, tx, in.ID)
			if _, now, unread := findRecipe(c.Workspace, m.Recipe); err == nil && unread == nil && now != m.record.Get(record.Recipe) {
				c.Warn("the mission keeps its own copy of the recipe %s, which differs from the file", m.Recipe)
			}
			if err == nil && !slices.Contains(statuses, m.Status) {
				err = fault.New(fault.Conflict, "mission %s is %s", m.Item, m.Status).
					WithHint("`belay mission start` starts a draft, and `belay mission resume` continues one that has stopped short.")
			}
			return m, err
		})
	}
}

func mayStart(c *action.Call) error {
	if err := supervisor.MayStart(c.Caller); err != nil {
		return err
	} else if c.InLinked {
		return fault.New(fault.Refused, "a mission runs only in your own project").WithHint("Someone in that project runs %s there.", c.Terms.Action)
	}
	return nil
}

// glance is how long an engine waits for its lock, which a reader takes for a moment to see if it is free.
const glance = time.Second / 2

// lock says that an engine drives a mission.
func lock(ctx context.Context, repo git.Repo, id string, patience time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, statedir.Of(repo).MissionLock(id), fsx.For(patience))
}

// launch rehearses all that could refuse a mission, so that a refusal writes nothing. Then it starts the mission and drives it.
func (ms Missions) launch(c *action.Call, o options, pace pacing, find func(*action.Call, *store.Tx) (Mission, error)) (m Mission, err error) {
	unlock := func() {}
	defer func() { unlock() }()
	begin := func(c *action.Call) error {
		return c.Update(c.Ctx, func(tx *store.Tx) (err error) {
			if m, err = find(c, tx); err == nil && !c.DryRun {
				var held func()
				held, err = lock(c.Ctx, c.Repo, m.ID, glance)
				if errors.Is(err, fsx.ErrBusy) {
					return fault.New(fault.Conflict, "mission %s has an engine already", m.Item).WithHint("`belay mission show %s` says how far it is.", record.Short(m.ID))
				}
				if err != nil {
					return err
				}
				unlock = held
			}
			if err == nil {
				m, err = ms.begin(c.Ctx, c.Workspace, tx, m, o)
			}
			return err
		})
	}
	if err := mayStart(c); err != nil {
		return m, err
	}
	rehearsal := c.Copy(c.Ctx)
	rehearsal.DryRun = true
	if err := begin(rehearsal); err != nil {
		return m, err
	}
	left := slices.DeleteFunc(slices.Clone(m.recipe.Steps), func(s Step) bool {
		return m.current(s.Name).isThrough() && len(m.recipe.names(func(s Step) bool { return s.OnFail != "" })) == 0
	})
	if err := ms.checkSteps(c.Ctx, c.Workspace, m, left, ""); err != nil || c.DryRun {
		return m, err
	}
	if err := begin(c); err != nil {
		return m, err
	}
	if (pace.Detach || c.Origin.IsServed()) && !m.terms.ByHand {
		unlock()
		unlock = func() {}
		return m, detach(c.Ctx, c.Workspace, m.ID)
	}
	return ms.drive(c.Ctx, c.Workspace, m, pace)
}

// isOrphan reports whether a mission reads as running, and has no engine. What cannot be told is not said.
func isOrphan(ctx context.Context, ws *workspace.Workspace, id string) bool {
	unlock, _ := lock(ctx, ws.Repo, id, 0)
	if unlock == nil {
		return false
	}
	unlock()
	m, err := load(ctx, ws, id)
	return err == nil && m.Status == record.Running
}

// detach starts an engine in the background, and waits until that has the mission, which else would seem to have lost it.
func detach(ctx context.Context, ws *workspace.Workspace, id string) error {
	if err := (supervisor.Command{Action: "mission.resume", Input: schema.Object{}.With("id", id).With("wait", true).With("notify", true)}).Detach(ws.Caller, ws.Repo); err != nil {
		return err
	}
	for patient := fsx.For(store.LockWait); isOrphan(ctx, ws, id); time.Sleep(20 * time.Millisecond) {
		if !patient() {
			return fault.New(fault.Failed, "the engine of mission %s has not started", record.Short(id)).WithHint("`belay mission resume %s` in a terminal says why.", record.Short(id))
		}
	}
	ws.Warn("it goes on in the background; `belay mission show %s` says how far it is, and the outcome comes as mail", record.Short(id))
	return nil
}

// begin gives a draft its roles and its task, and clears away what has stopped any other mission.
func (ms Missions) begin(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, m Mission, o options) (_ Mission, err error) {
	d := tx.Edit(m.record)
	if err = o.apply(m.recipe, &m.terms); err == nil && m.Status == record.Drafted {
		m.terms.Roles, err = ms.cast(ws, tx, m.recipe, m.terms)
		task := tx.Create(record.Task)
		task.SetText(m.Goal)
		task.Set(record.Status, record.InProgress)
		task.Add(record.Related, m.ID)
		d.Set(record.ForTask, task.Base.ID)
		d.Set(record.Clone, ws.Clone)
	} else if err == nil && m.record.Get(record.Clone) != ws.Clone {
		err = fault.New(fault.Conflict, "mission %s has its worktree in the clone %s", m.Item, m.record.Get(record.Clone)).WithHint("Resume it there.")
	}
	d.SetJSON(record.Terms, m.terms)
	for _, p := range m.now(record.Failed, record.Blocked, record.Waiting) {
		approval, approvalErr := mail.ApprovalOf(tx, p.Request)
		switch err = cmp.Or(err, approvalErr); {
		case p.Status == record.Waiting && p.Request != "" && approval.Status == record.Expired:
			p.write(tx, record.Open)
		case p.Status == record.Waiting || m.Status == record.Running || p.Status == record.Failed && m.mayCycle(p): // the engine sees to it
		default:
			tx.Edit(p.record).Set(record.Redone, "true")
		}
	}
	if err := cmp.Or(err, m.move(tx, record.Running, ""), tx.Seal()); err != nil {
		return m, err
	}
	return Load(action.Shim(ctx, ws), tx, m.ID)
}

// drive runs the engine, whose lock the caller holds, and fails unless the mission has completed or a loop waits.
func (ms Missions) drive(ctx context.Context, ws *workspace.Workspace, m Mission, pace pacing) (Mission, error) {
	e := &engine{Missions: ms, c: action.Shim(ctx, ws).Copy(context.WithoutCancel(ctx)), ctx: ctx, id: m.ID, waits: pace.Wait}
	e.c.Origin.Surface = workspace.CommandLine
	err := e.prepare(m)
	if err == nil {
		err = e.drive()
	}
	if err != nil {
		err = cmp.Or(e.stop(record.Blocked, worker.Clean(err.Error())), err)
	}
	m, loadErr := action.Reading(show)(e.c, missionInput{m.ID})
	ws.AddWarnings(e.c.Warnings()...)
	if err = cmp.Or(err, loadErr, m.failure()); pace.Notify {
		var page term.Page
		m.Print(&page)
		err = cmp.Or(err, e.c.Update(e.c.Ctx, func(tx *store.Tx) error {
			mail.Post(tx, mail.Letter{To: ws.Caller.Name, Task: m.Task, Body: worker.Clean("Your mission has stopped.\n" + page.String())})
			return nil
		}))
	}
	if m.told = ws.Streams(); err != nil && loadErr == nil {
		err = action.Partial{Done: m, Cause: err}
	}
	return m, err
}

// prepare ends what a dead engine has left running, and puts the worktree in place.
func (e *engine) prepare(m Mission) error {
	for _, p := range m.now(record.Open, record.Running) {
		worker.Stop(p.ID)
	}
	if dirty, _ := e.c.Repo.Dirty(e.c.Ctx); len(m.Phases) == 0 && slices.ContainsFunc(dirty, func(f git.Entry) bool { return !strings.HasPrefix(f.Path, ".") }) {
		e.c.Warn("the mission starts from your last commit, without what is not committed")
	}
	task, err := action.Reading(func(_ *action.Call, tx *store.Tx, id string) (*record.Record, error) { return tx.Get(id, record.Tasks) })(e.c, m.Task)
	if err = cmp.Or(err, dispatch.Reap(e.c.Ctx, e.c.Workspace)); err == nil {
		_, err = worktree.Open(e.c.Ctx, e.c.Workspace, task)
	}
	return err
}

func (m Mission) failure() error {
	id := record.Short(m.ID)
	code := map[string]fault.Code{record.Failed: fault.Failed, record.Blocked: fault.Blocked, record.Cancelled: fault.Cancelled}[m.Status]
	if code == "" {
		return nil
	}
	hint := "`belay mission show " + id + "` has the evidence, and `belay mission resume " + id + "` goes on from there."
	if asked := m.find(func(p Phase) bool { return p.Status == record.Waiting && p.Request != "" }); m.Status == record.Cancelled {
		hint = "Its work so far stays in its worktree."
	} else if m.terms.Budget.exceeded(m.Spent) != "" {
		hint = "`belay mission resume " + id + "` takes a larger --max-time, --max-tokens or --max-cost."
	} else if asked.ID != "" && !strings.HasSuffix(m.Reason, "expired") {
		hint = "A person runs `belay request resolve " + record.Short(asked.Request) + " approve`, and then `belay mission resume " + id + "`."
	}
	return fault.New(code, "mission %s ended as %s: %s", id, m.Status, text.Clip(m.Reason, 600)).WithHint("%s", hint)
}

type cancelInput struct {
	missionInput
	Reason string `json:"reason" is:"line" doc:"Why"`
}

// cancel says so in the store, where the engine and the workers see it, and waits for the engine to go.
func (ms Missions) cancel(c *action.Call, in cancelInput) (Mission, error) {
	m, err := action.Writing(func(c *action.Call, tx *store.Tx, id string) (Mission, error) {
		m, err := Load(c, tx, id)
		switch {
		case err != nil || m.Status == record.Cancelled:
			return m, err
		case m.Status == record.Completed:
			return m, fault.New(fault.Conflict, "mission %s has completed", m.Item)
		case !c.Caller.Person && c.Caller.Name != m.record.AuthorName():
			return m, fault.New(fault.Conflict, "mission %s is %s's to stop, or a person's", m.Item, m.record.AuthorName())
		}
		return m, m.move(tx, record.Cancelled, strings.TrimSuffix("cancelled by "+c.Caller.Name+": "+in.Reason, ": "))
	})(c, in.ID)
	if err != nil || c.DryRun {
		return m, err
	}
	if unlock, _ := lock(c.Ctx, c.Repo, m.ID, store.LockWait); unlock != nil { // or else it is slow to go, and still will
		defer unlock()
		for _, p := range m.now(record.Running) {
			worker.Stop(p.ID)
		}
		err = dispatch.Reap(c.Ctx, c.Workspace)
	}
	err = cmp.Or(err, c.Update(c.Ctx, func(tx *store.Tx) (err error) {
		m, err = Load(c, tx, m.ID)
		for _, p := range m.Phases {
			err = cmp.Or(err, p.cancel(tx))
		}
		if err = cmp.Or(err, tx.Seal()); err == nil {
			m, err = Load(c, tx, m.ID)
		}
		return err
	}))
	return m, err
}
