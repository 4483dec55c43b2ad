package lease

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns the actions on leases.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "lease.take", Category: action.Files, Tier: action.Core, Effect: action.Adds, Args: []string{"paths"}, Idempotent: true,
			Summary: "Reserve files, folders or globs so that other agents cannot change them.",
			Help:    "You get all the paths or none. Once half its time is over, any call that you make renews a lease.",
		}, action.Writing(take)),
		action.Define(action.Spec{
			Name: "lease.release", Category: action.Files, Tier: action.Standard, Effect: action.Replaces, Args: []string{"paths"}, Idempotent: true,
			Summary: "Give up your leases on some paths, or on all.",
		}, action.Writing(release)),
		action.Define(action.Spec{
			Name: "lease.list", Category: action.Files, Tier: action.Standard, Args: []string{"paths"},
			Summary: "List who holds which paths.",
		}, action.Reading(list)),
		action.Define(action.Spec{
			Name: "lease.break", Category: action.Files, Tier: action.Admin, Effect: action.Replaces, Args: []string{"paths"}, PersonOnly: true,
			Summary: "End other agents' leases on some paths. For people only; it is recorded.",
		}, action.Writing(breakLeases)),
		action.Define(action.Spec{
			Name: "lease.ask", Category: action.Files, Tier: action.Standard, Effect: action.Adds, Args: []string{"paths"}, Idempotent: true,
			Summary: "Ask the holders of some paths for them, and get mail once they are free.",
			Help:    "An ask that would close a circle of agents who wait for each other is exit 4.",
		}, action.Writing(ask)),
	}
}

type takeInput struct {
	Paths []string      `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	TTL   time.Duration `json:"ttl" doc:"How long it lasts unless renewed, like 10m"`
	Scope Scope         `json:"scope" doc:"project also denies other worktrees"`
	Task  string        `json:"task" is:"word" doc:"Default: your claimed task"`
}

type taken struct {
	Paths     []string  `json:"paths"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (t taken) Print(p *term.Page) {
	p.Line("Leased %s until %s.", text.Some(t.Paths, 10), t.ExpiresAt.Local().Format(time.TimeOnly))
}

func take(c *action.Call, tx *store.Tx, in takeInput) (out taken, err error) {
	task, err := tx.TaskInHand(in.Task, c.Caller.ID)
	if err != nil {
		return out, err
	}
	out.Paths = in.Paths
	out.ExpiresAt, err = takeAll(c.Workspace, tx, Request{Paths: in.Paths, TTL: in.TTL, Scope: in.Scope, Task: task})
	return out, err
}

type releaseInput struct {
	Paths []string      `json:"paths" is:"pattern" doc:"As they were taken, or a folder that holds them. Default: all of yours"`
	TTL   time.Duration `json:"ttl" doc:"Keep them this much longer, without renewal. Default: release now"`
}

// Check implements action.Checker. An empty variable must not release everything.
func (in *releaseInput) Check(issues *fault.Issues) {
	if in.Paths != nil && len(in.Paths) == 0 {
		issues.Add("paths", "is empty; leave it out to release all your leases")
	}
}

type released struct {
	Released  []string  `json:"released"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (r released) Print(p *term.Page) {
	if len(r.Released) == 0 {
		p.Line("There was nothing to release.")
		return
	}
	p.Line("Released %s as of %s.", text.Some(r.Released, 10), r.ExpiresAt.Local().Format(time.TimeOnly))
}

func release(c *action.Call, tx *store.Tx, in releaseInput) (released, error) {
	overlaps := Overlapping(c.Repo, in.Paths)
	leases, err := Leases(c.Place(), tx, func(path, holder string) bool { return holder == c.Caller.ID || overlaps(path, holder) })
	if err != nil {
		return released{}, err
	}
	named := func(l Lease, path string) bool { return l.HeldBy(c.Caller) && glob.Covers(path, l.Path) }
	var unheld []string
	for _, path := range in.Paths {
		if !slices.ContainsFunc(leases, func(l Lease) bool { return named(l, path) }) {
			unheld = append(unheld, path)
		}
	}
	if err := explainUnheld(c.Workspace, tx, leases, unheld); err != nil {
		return released{}, err
	}
	if len(in.Paths) == 0 {
		in.Paths = []string{"."}
	}
	leases = slices.DeleteFunc(leases, func(l Lease) bool {
		return !slices.ContainsFunc(in.Paths, func(path string) bool { return named(l, path) })
	})
	for _, l := range leases {
		if in.TTL > 0 {
			tx.Edit(l.record).Wind(tx.Now.Add(in.TTL))
		} else {
			tx.Edit(l.record).Move(record.Released, tx.Now)
		}
	}
	return released{Released: pathsOf(leases), ExpiresAt: tx.Now.Add(in.TTL)}, nil
}

// explainUnheld refuses to release what would stay leased, and warns of what was free anyway.
func explainUnheld(ws *workspace.Workspace, tx *store.Tx, leases []Lease, paths []string) error {
	var issues fault.Issues
	for _, path := range paths {
		if i := slices.IndexFunc(leases, func(l Lease) bool { return l.HeldBy(ws.Caller) && glob.Covers(l.Path, path) }); i >= 0 {
			issues.Add("paths", "%s is part of your lease on %s, which can only be released whole", path, leases[i].Path)
		} else {
			ws.Warn("you hold no lease on %s", path)
		}
	}
	if len(issues) > 0 {
		return issues.Err()
	}
	return deny(ws.Console, tx, contested(ws, leases, paths, InWorktree))
}

type listInput struct {
	Paths []string `json:"paths" is:"pattern" doc:"Only the leases that overlap these"`
	action.Paging
}

func list(c *action.Call, tx *store.Tx, in listInput) (action.List[Lease], error) {
	overlaps := Overlapping(c.Repo, in.Paths)
	total := 0
	leases, err := Leases(c.Place(), tx, func(path, holder string) bool {
		if len(in.Paths) > 0 && !overlaps(path, holder) {
			return false
		}
		total++
		return total > in.Offset && total <= in.Offset+in.Limit
	})
	return action.List[Lease]{Items: leases, Total: total}, err
}

type breakInput struct {
	Paths  []string `json:"paths" is:"required pattern" doc:"Every lease that overlaps one of these ends"`
	Reason string   `json:"reason" is:"line" doc:"Why; kept with each lease"`
}

type broken struct {
	Broken []Lease `json:"broken"`
}

func (b broken) Print(p *term.Page) {
	for _, l := range b.Broken {
		p.Line("Broke %s's lease on %s.", l.Agent, l.Path)
	}
}

func breakLeases(c *action.Call, tx *store.Tx, in breakInput) (broken, error) {
	leases, err := Leases(c.Place(), tx, Overlapping(c.Repo, in.Paths))
	end(tx, record.Broken, leases)
	if err == nil && len(leases) == 0 {
		err = fault.New(fault.NotFound, "no lease overlaps %s", text.Some(in.Paths, 5)).WithHint("`belay lease list` shows all leases.")
	}
	for _, l := range leases {
		tx.Edit(l.record).Set(record.Body, in.Reason)
	}
	return broken{leases}, err
}
