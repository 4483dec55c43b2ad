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

type releaseInput struct {
	Paths []string      `json:"paths" is:"pattern" doc:"As they were taken, or a folder that holds them. Default: all of yours"`
	TTL   time.Duration `json:"ttl" doc:"Keep them this much longer, without renewal. Default: release now"`
}

// Check implements action.Checker. A script's empty variable must not release everything.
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
	p.Line("Released %s as of %s.", text.Some(r.Released, 10), timeOfDay(r.ExpiresAt))
}

func release(c *action.Call, tx *store.Tx, in releaseInput) (released, error) {
	leases, err := leasesToRelease(c.Workspace, tx, in.Paths)
	if err != nil {
		return released{}, err
	}

	endsAt := tx.Now.Add(in.TTL)
	for _, l := range leases {
		if in.TTL > 0 {
			tx.Edit(l.record).ExpireAt(endsAt)
		} else {
			tx.Edit(l.record).Move(record.Released, tx.Now)
		}
	}
	return released{Released: pathsOf(leases), ExpiresAt: endsAt}, nil
}

// leasesToRelease returns the caller's leases that lie within the paths, or all of them if there are no paths.
func leasesToRelease(ws *workspace.Workspace, tx *store.Tx, paths []string) ([]Lease, error) {
	overlaps := Overlaps(ws.Repo, paths)
	leases, err := Leases(ws.Place(), tx, func(path, holder string) bool {
		return holder == ws.Caller.ID || overlaps(path)
	})
	if err != nil || len(paths) == 0 {
		return leases, err
	}

	isOwnWithin := func(l Lease, path string) bool { return l.HeldBy(ws.Caller) && glob.Covers(path, l.Path) }

	var unheld []string
	for _, path := range paths {
		if !slices.ContainsFunc(leases, func(l Lease) bool { return isOwnWithin(l, path) }) {
			unheld = append(unheld, path)
		}
	}
	if err := explainUnheld(ws, tx, leases, unheld); err != nil {
		return nil, err
	}

	return slices.DeleteFunc(leases, func(l Lease) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return isOwnWithin(l, path) })
	}), nil
}

// explainUnheld refuses to release what would stay leased, and warns of what was free anyway.
func explainUnheld(ws *workspace.Workspace, tx *store.Tx, leases []Lease, paths []string) error {
	var issues fault.Issues
	for _, path := range paths {
		wider := slices.IndexFunc(leases, func(l Lease) bool { return l.HeldBy(ws.Caller) && l.Covers(path) })
		if wider < 0 {
			ws.Warn("you hold no lease on %s", path)
			continue
		}
		issues.Add(
			"paths",
			"%s is part of your lease on %s, which can only be released whole",
			path,
			leases[wider].Path,
		)
	}
	if len(issues) > 0 {
		return issues.Err()
	}

	return refuseOrWarn(ws.Console, tx, patternCollisions(ws, leases, paths, InWorktree))
}

// ReleaseAll gives up the caller's leases, and returns their paths.
func ReleaseAll(caller workspace.Caller, here workspace.Place, tx *store.Tx) ([]string, error) {
	leases, err := leasesOf(here, tx, caller.ID)
	if err != nil {
		return nil, err
	}

	end(tx, record.Released, leases)
	return pathsOf(leases), nil
}

// LeasesEndWithClaim returns the rule that an agent's leases for a task end when its claim on the task does, by
// whichever action.
func LeasesEndWithClaim(here workspace.Place) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task {
			return nil
		}
		claim, wasClaimed := d.Base.Claim()
		claimEnds := wasClaimed && d.Get(record.ClaimField) == ""
		if !claimEnds {
			return nil
		}

		leases, err := leasesForTask(here, tx, d.Base.ID, claim.Agent)
		if err != nil {
			return err
		}
		end(tx, record.Released, leases)
		return nil
	}
}

// Forfeit ends an agent's leases for a task whose claim a sync has taken from it. It leaves those of other clones for
// them to end.
func Forfeit(ws *workspace.Workspace, tx *store.Tx, task, agent string) error {
	leases, err := leasesForTask(ws.Place(), tx, task, agent)
	if err != nil {
		return err
	}

	enforced := slices.DeleteFunc(leases, func(l Lease) bool { return !l.isEnforced(ws) })
	end(tx, record.Released, enforced)
	return tx.Seal()
}

func leasesForTask(here workspace.Place, tx *store.Tx, task, agent string) ([]Lease, error) {
	leases, err := leasesOf(here, tx, agent)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Task != task }), nil
}

func end(tx *store.Tx, status string, leases []Lease) {
	for _, l := range leases {
		tx.Edit(l.record).Move(status, tx.Now)
	}
}
