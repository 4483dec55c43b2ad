package mission

import (
	"context"
	"path"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// refOf names the ref that keeps a commit of a mission, and by which it travels between machines. It is named after
// its commit, so that nobody ever moves it.
func refOf(missionID, commit string) string {
	return path.Join("refs/belay/missions", missionID, commit)
}

// fetch gets a commit, if another machine has made it.
func fetch(ctx context.Context, ws *workspace.Workspace, missionID, commit string) error {
	if _, err := ws.Repo.Commit(ctx, commit); err == nil {
		return nil
	}

	remote := ws.Config.Sync.Remote
	ref := refOf(missionID, commit)
	got, err := ws.Repo.Fetch(ctx, remote, ref, ref)
	if err != nil {
		return err
	}
	if got != commit {
		return fault.New(fault.NotFound, "the remote %s lacks the commit %.12s", remote, commit).
			WithHint("All machines must have the same remote under that name.")
	}
	return nil
}

// push sends a commit to the remote, unless what it adds to an earlier one holds a credential.
func push(ctx context.Context, ws *workspace.Workspace, missionID, from, commit string) error {
	if err := gate.Leaks(ctx, ws, from, commit); err != nil {
		return err
	}
	return ws.Repo.Push(ctx, ws.Config.Sync.Remote, refOf(missionID, commit), "", commit)
}

// publish keeps a phase's commit from git's clean-up, and brings it within the engine's reach.
func (a *attempt) publish(ctx context.Context, commit string) error {
	if err := a.ws.Repo.SetRef(ctx, refOf(a.mission.ID, commit), commit); err != nil {
		return err
	}
	if !a.isRemote {
		return nil
	}
	return push(ctx, a.ws, a.mission.ID, a.phase.Base, commit)
}

// dropRefs deletes the refs of the commits that a completed mission's branch has. One that is left does no harm.
func (m Mission) dropRefs(ctx context.Context, ws *workspace.Workspace) {
	hasUsedRemote := m.recipe.hasStep(m.isRemote)

	for _, commit := range m.mergedCommits() {
		ref := refOf(m.ID, commit)
		_ = ws.Repo.SetRef(ctx, ref, "")
		if hasUsedRemote {
			_ = ws.Repo.Push(ctx, ws.Config.Sync.Remote, ref, commit, "")
		}
	}
}

func (m Mission) mergedCommits() []string {
	var commits []string
	for _, p := range m.Phases {
		for _, commit := range []string{p.Base, p.Commit} {
			if p.Merged && commit != "" && !slices.Contains(commits, commit) {
				commits = append(commits, commit)
			}
		}
	}
	return commits
}
