package lease

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type askInput struct {
	Paths    []string `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	Reason   string   `json:"reason" is:"line" doc:"Why you need them"`
	Withdraw bool     `json:"withdraw" doc:"You no longer wait for them"`
}

// statusFree is the answer to an ask for paths that nobody else holds. No ask is stored then.
const statusFree = "free"

type asked struct {
	ID      string   `json:"id,omitempty"`
	Status  string   `json:"status"` // free, waiting or withdrawn
	Holders []string `json:"holders"`
}

func (a asked) Print(p *term.Page) {
	switch a.Status {
	case record.Waiting:
		p.Line(
			"Asked %s. You get mail once the paths are free; `belay mail wait` waits for it.",
			text.Some(a.Holders, 5),
		)
	case record.Withdrawn:
		p.Line("You no longer wait for those paths.")
	default:
		p.Line("Nobody else holds those paths: `belay lease take` them.")
	}
}

func ask(c *action.Call, tx *store.Tx, in askInput) (asked, error) {
	if in.Withdraw {
		return withdrawAsks(c.Caller, c.Repo, tx, in.Paths)
	}
	return askFor(c.Workspace, tx, in.Paths, in.Reason)
}

// askFor stores an ask and mails those who hold the paths. Asking for the same paths again does neither.
func askFor(ws *workspace.Workspace, tx *store.Tx, paths []string, reason string) (asked, error) {
	leases, err := inTheWay(ws, tx, ws.Caller, ws.Repo.Worktree, paths)
	if err != nil {
		return asked{}, err
	}
	if len(leases) == 0 {
		return asked{Status: statusFree, Holders: []string{}}, nil
	}
	holders := holderNames(leases)
	paths = sortedOnce(paths)

	earlier, err := openAsksOf(ws.Caller, tx)
	if err != nil {
		return asked{}, err
	}
	for _, r := range earlier {
		if slices.Equal(r.List(record.Paths), paths) {
			return asked{ID: r.ID, Status: record.Waiting, Holders: holders}, nil
		}
	}

	r, err := saveAsk(ws.Place(), tx, paths, holders, reason)
	if err != nil {
		return asked{}, err
	}
	if err := checkNoCircle(ws, tx, Wait{Agent: ws.Caller.Name, Paths: paths, Leases: leases, ask: r}); err != nil {
		return asked{}, err
	}
	if err := tellUnhooked(ws, tx, leases, r); err != nil {
		return asked{}, err
	}
	return asked{ID: r.ID, Status: record.Waiting, Holders: holders}, nil
}

// tellUnhooked puts an ask into the next reply of each holder that has no hooks to bring it its mail.
func tellUnhooked(ws *workspace.Workspace, tx *store.Tx, leases []Lease, ask *record.Record) error {
	reached, err := agentsWithHooks(tx, agent.PresentSince(ws.Config, tx))
	if err != nil {
		return err
	}

	const notice = "%s is waiting for %s, which you lease; `belay mail inbox` has the message. " +
		"Release it with `belay lease release` when you can"
	for _, l := range leases {
		if slices.Contains(reached, l.claim.Agent) {
			continue
		}
		reached = append(reached, l.claim.Agent)
		if err := agent.Notify(tx, l.claim.Agent, notice, ws.Caller.Name, ask.Get(record.Title)); err != nil {
			return err
		}
	}
	return nil
}

func holderNames(leases []Lease) []string {
	var names []string
	for _, l := range leases {
		if !slices.Contains(names, l.Agent) {
			names = append(names, l.Agent)
		}
	}
	return names
}

func saveAsk(here workspace.Place, tx *store.Tx, paths, holders []string, reason string) (*record.Record, error) {
	title := text.Clip(text.Some(paths, 5), record.TitleLength)

	d := tx.Create(record.Ask)
	d.Set(record.Title, title)
	d.Add(record.Paths, paths...)
	d.Set(record.Worktree, here.Worktree)
	d.Set(record.Clone, here.Clone)

	body := fmt.Sprintf("I am waiting for %s, which you lease. Please release it when you can. %s", title, reason)
	for _, holder := range holders {
		mail.Post(tx, mail.Letter{To: holder, Body: strings.TrimSpace(body)})
	}
	return tx.Saved(d)
}

// checkNoCircle refuses a wait for someone who, directly or through others, waits for its agent.
func checkNoCircle(ws *workspace.Workspace, tx *store.Tx, w Wait) error {
	present, err := agent.Present(ws.Config, ws.Place(), tx)
	if err != nil {
		return err
	}
	all, err := Waits(ws, tx, present)
	if err != nil {
		return err
	}

	circle := w.Circle(all)
	if circle == "" {
		return nil
	}
	refusal := fault.New(fault.Conflict, "that would be a circular wait: %s", circle).
		WithHint("Release what the others wait for with `belay lease release`, and then ask again.")
	refusal.Holder = w.Leases[0].holder()
	return refusal
}

// withdrawAsks takes back each of the caller's asks that overlaps the paths.
func withdrawAsks(caller workspace.Caller, repo git.Repo, tx *store.Tx, paths []string) (asked, error) {
	asks, err := openAsksOf(caller, tx)
	if err != nil {
		return asked{}, err
	}

	overlaps := Overlaps(repo, paths)
	lastWithdrawn := ""
	for _, r := range asks {
		if slices.ContainsFunc(r.List(record.Paths), overlaps) {
			tx.Edit(r).Set(record.Status, record.Withdrawn)
			lastWithdrawn = r.ID
		}
	}

	if lastWithdrawn == "" {
		return asked{}, fault.New(fault.NotFound, "you have not asked for %s", text.Some(paths, 5))
	}
	return asked{ID: lastWithdrawn, Status: record.Withdrawn, Holders: []string{}}, nil
}

func openAsksOf(caller workspace.Caller, tx *store.Tx) ([]*record.Record, error) {
	asks, err := tx.Records(openAsksByName(caller.Name))
	if err != nil {
		return nil, err
	}

	// Two agents may have one name.
	return slices.DeleteFunc(asks, func(r *record.Record) bool { return r.First.Actor.ID != caller.ID }), nil
}
