package lease

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// startMark names the file that is there from an agent's start to its finish.
// It is a file so that its time comes from the same clock as an edit's.
func startMark(repo git.Repo, agent string) string {
	return statedir.Of(repo).StartMark(agent, repo.Worktree)
}

// Arrive notes that the caller has started work here, unless it had already. If
// that fails, finish only knows less about whose an edit is.
func Arrive(ws *workspace.Workspace) {
	mark := startMark(ws.Repo, ws.Caller.ID)
	if _, err := os.Stat(mark); err != nil && !ws.DryRun {
		_ = errors.Join(os.MkdirAll(filepath.Dir(mark), 0o777), os.WriteFile(mark, fmt.Append(nil, ws.Repo.Mark()), 0o666))
	}
}

// Started returns where HEAD was at the caller's start, if it is at work.
func Started(caller workspace.Caller, repo git.Repo) (mark git.Mark, ok bool) {
	data, _ := os.ReadFile(startMark(repo, caller.ID)) // without it there is nothing to scan
	_, err := fmt.Sscan(string(data), &mark)
	return mark, err == nil
}

// leftMark stands in for the agent that last left without saying which files were its own.
const leftMark = "left"

// Leave notes that the caller has finished. Unless its files were known, any
// edit so far may be its own, also once it is gone.
func Leave(ws *workspace.Workspace, filesKnown bool) {
	if !ws.DryRun && os.Remove(startMark(ws.Repo, ws.Caller.ID)) == nil && !filesKnown { // it may never have started
		_ = os.WriteFile(startMark(ws.Repo, leftMark), []byte("\n"), 0o666)
	}
}

// Owners returns a test of whether an edit in the caller's worktree is the
// caller's. A leased file is its holder's, and else that of the writer that a
// hook saw. Any other is the caller's only if nobody else could well have made it:
// all the others at work here have said by their leases which files are theirs,
// and the caller has not.
func Owners(ws *workspace.Workspace, tx *store.Tx, sinceStart bool) (func(file, writer string) (mine, known bool), error) {
	leases, err := Leases(ws.Place(), tx, func(_, _ string) bool { return true })
	if err != nil {
		return nil, err
	}
	leases = slices.DeleteFunc(leases, func(l Lease) bool { return !l.Binds(ws) })
	leasing := map[string]bool{}
	for _, l := range leases {
		leasing[l.claim.Agent] = true
	}
	present, err := store.Column[string](tx, "SELECT id FROM agents WHERE worktree = ? AND seen_at > ? AND id <> ?",
		ws.Place().String(), agent.PresentSince(ws.Config, tx), ws.Caller.ID)
	if err != nil {
		return nil, err
	}
	family, err := agent.Family(ws.Caller, tx)
	if err != nil {
		return nil, err
	}
	claiming, err := store.Column[string](tx, "SELECT holder FROM records WHERE kind = 'task' AND held_until > ?", tx.Micros())
	shared := slices.ContainsFunc(present, func(agent string) bool {
		_, notStarted := os.Stat(startMark(ws.Repo, agent))
		atWork := notStarted == nil || slices.Contains(claiming, agent)
		return atWork && !leasing[agent] || leasing[agent] && leasing[ws.Caller.ID]
	})
	var since, started time.Time
	if start, err := os.Stat(startMark(ws.Repo, ws.Caller.ID)); err == nil {
		if sinceStart {
			started = start.ModTime()
		}
		if left, err := os.Stat(startMark(ws.Repo, leftMark)); err == nil && left.ModTime().After(start.ModTime()) {
			since = left.ModTime()
		} else {
			since = started
		}
	}
	return func(file, writer string) (mine, known bool) {
		for _, l := range leases {
			if l.Covers(file) {
				if mine, known = ws.Caller.Under(l.claim.Agent), true; !mine {
					break
				}
			}
		}
		switch {
		case mine && writer == "" && fsx.LastChange(ws.Repo.Path(file)).Before(started): // a lease does not make earlier work the holder's
			return false, false
		case known:
			return mine, true
		case slices.Contains(family, writer), slices.Contains(present, writer):
			return slices.Contains(family, writer), true
		case writer != "" && sinceStart:
			return false, false
		}
		mine = !shared && !fsx.LastChange(ws.Repo.Path(file)).Before(since)
		return mine, mine
	}, err
}
