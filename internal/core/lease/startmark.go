package lease

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// lastToLeave takes the place of an agent's id in the name of one mark. That mark's time is when an agent last
// finished in the worktree without saying which files were its own.
const lastToLeave = "left"

// startMark names the file that is there from an agent's start in a worktree to its finish. It is a file so that its
// time comes from the same clock as an edit's.
func startMark(repo git.Repo, agent string) string {
	return statedir.Of(repo).StartMark(agent, repo.Worktree)
}

// markTime returns when an agent's mark was written, if it has one.
func markTime(repo git.Repo, agent string) (time.Time, bool) {
	info, err := os.Stat(startMark(repo, agent))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// StartTime returns when the caller started, if it is at work.
func StartTime(caller workspace.Caller, repo git.Repo) (time.Time, bool) {
	return markTime(repo, caller.ID)
}

// MarkStart notes that the caller has started work here, unless it had already. A failure is not reported: finish then
// only knows less about whose an edit is.
func MarkStart(ws *workspace.Workspace) {
	_, hasStarted := markTime(ws.Repo, ws.Caller.ID)
	if hasStarted || ws.DryRun {
		return
	}

	mark := startMark(ws.Repo, ws.Caller.ID)
	if err := os.MkdirAll(filepath.Dir(mark), 0o777); err != nil {
		return
	}
	_ = os.WriteFile(mark, fmt.Append(nil, ws.Repo.Mark()), 0o666)
}

// Started returns where HEAD was at the caller's start, if it is at work.
func Started(caller workspace.Caller, repo git.Repo) (git.Mark, bool) {
	var mark git.Mark
	data, err := os.ReadFile(startMark(repo, caller.ID))
	if err != nil {
		return mark, false
	}

	_, err = fmt.Sscan(string(data), &mark)
	return mark, err == nil
}

// MarkFinish notes that the caller has finished. Unless its files were known, any edit so far may be its own, also once
// it is gone.
func MarkFinish(ws *workspace.Workspace, filesKnown bool) {
	if ws.DryRun {
		return
	}
	if err := os.Remove(startMark(ws.Repo, ws.Caller.ID)); err != nil {
		return // it may never have started
	}

	if !filesKnown {
		_ = os.WriteFile(startMark(ws.Repo, lastToLeave), []byte("\n"), 0o666)
	}
}
