package lease

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// Owners returns a test of whether an edit in the caller's worktree is the caller's. The test takes the file, and the
// id of the agent that a hook saw write it, or "". With sinceStart, edits from before the caller's start are not taken
// for its own.
//
// A leased file is its holder's, and else that of the writer that a hook saw. Any other is the caller's only if nobody
// else could well have made the edit: all the others at work here have said by their leases which files are theirs,
// and the caller has not.
func Owners(
	ws *workspace.Workspace,
	tx *store.Tx,
	sinceStart bool,
) (func(file, writer string) (mine, known bool, err error), error) {
	live, err := listLive(ws.Place(), tx)
	if err != nil {
		return nil, err
	}
	others, err := otherAgentsIn(tx, ws.Place(), agent.PresentSince(ws.Config, tx), ws.Caller.ID)
	if err != nil {
		return nil, err
	}
	family, err := agent.Family(ws.Caller, tx)
	if err != nil {
		return nil, err
	}
	claimers, err := agentsWithClaims(tx)
	if err != nil {
		return nil, err
	}

	e := evidence{
		caller:     ws.Caller,
		repo:       ws.Repo,
		family:     family,
		others:     others,
		sinceStart: sinceStart,
	}
	e.othersMayEdit, err = mayOthersEditUnleased(ws, live, others, claimers)
	if err != nil {
		return nil, err
	}
	e.readMarks()

	return func(file, writer string) (mine, known bool, err error) {
		e.leases, err = live.binding(ws, func(path, _ string) bool { return glob.Covers(path, file) })
		if err != nil {
			return false, false, err
		}
		mine, known = e.whose(file, writer)
		return mine, known, nil
	}, nil
}

// evidence is what can tell whose an edit in the caller's worktree is.
type evidence struct {
	caller     workspace.Caller
	repo       git.Repo
	leases     []Lease  // those on the file that bind here
	family     []string // the ids of the caller and its subagents
	others     []string // the ids of the other agents that were lately seen here
	sinceStart bool

	othersMayEdit bool      // a file that nobody leases may as well be another agent's
	started       time.Time // the caller's start, if only edits since then count
	aloneSince    time.Time // an earlier edit may be that of an agent which has left
}

// mayOthersEditUnleased reports whether another agent is as likely as the caller to have edited an unleased file.
func mayOthersEditUnleased(ws *workspace.Workspace, live liveLeases, others, claimers []string) (bool, error) {
	own, err := live.binding(ws, heldBy(ws.Caller.ID))
	if err != nil {
		return false, err
	}

	for _, other := range others {
		theirs, err := live.binding(ws, heldBy(other))
		if err != nil {
			return false, err
		}

		mayEdit := len(own) > 0 // if both have named their files, either may have strayed
		if len(theirs) == 0 {
			_, hasStarted := markTime(ws.Repo, other)
			mayEdit = hasStarted || slices.Contains(claimers, other)
		}
		if mayEdit {
			return true, nil
		}
	}
	return false, nil
}

// readMarks sets started and aloneSince. They stay zero for a caller that has not started.
func (e *evidence) readMarks() {
	started, hasStarted := markTime(e.repo, e.caller.ID)
	if !hasStarted {
		return
	}
	if e.sinceStart {
		e.started = started
		e.aloneSince = started
	}

	left, hasLeft := markTime(e.repo, lastToLeave)
	if hasLeft && left.After(started) {
		e.aloneSince = left
	}
}

func (e *evidence) whose(file, writer string) (mine, known bool) {
	isLeased, isOthers := e.leaseOn(file)
	if isOthers {
		return false, true
	}
	if isLeased {
		// A lease does not make earlier work its holder's.
		if writer == "" && e.changedBefore(file, e.started) {
			return false, false
		}
		return true, true
	}

	switch {
	case slices.Contains(e.family, writer):
		return true, true
	case slices.Contains(e.others, writer):
		return false, true
	case writer != "" && e.sinceStart: // its writer has gone
		return false, false
	case e.othersMayEdit || e.changedBefore(file, e.aloneSince):
		return false, false
	default:
		return true, true
	}
}

// leaseOn reports whether a lease covers a file, and whether any that does is another agent's.
func (e *evidence) leaseOn(file string) (isLeased, isOthers bool) {
	isOwn := false
	for _, l := range e.leases {
		if !l.Covers(file) {
			continue
		}
		if !e.caller.Under(l.claim.Agent) {
			return true, true
		}
		isOwn = true
	}
	return isOwn, false
}

func (e *evidence) changedBefore(file string, t time.Time) bool {
	return fsx.LastChange(e.repo.Path(file)).Before(t)
}
