package pull

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/github"
)

// Remote is where pull requests go: the remote of the caller's branch, and its host's API.
type Remote struct {
	repo   git.Repo // with the user's login
	client *github.Client
	name   string
	target string // the branch that they go into
}

// Connect fails unless the caller's branch is on a host that the user has a token for. baseURL may be empty.
func Connect(ctx context.Context, ws *workspace.Workspace, baseURL string) (Remote, error) {
	if err := ws.Origin.MayNameHost(baseURL != ""); err != nil {
		return Remote{}, err
	}
	branch := ws.Repo.Branch()
	if branch == "" {
		return Remote{}, fault.New(fault.Conflict, "pull requests go into your branch, and you are on none")
	}
	name, url, err := ws.Repo.RemoteOf(ctx, branch)
	if err != nil {
		return Remote{}, err
	}

	address, err := github.OfRemote(url, baseURL)
	if err != nil {
		return Remote{}, err
	}
	client, err := github.Connect(ctx, address, ws.Warn)
	if err != nil {
		return Remote{}, err
	}
	site, token, err := client.Login()
	if err != nil {
		return Remote{}, err
	}

	r := Remote{repo: ws.Repo.WithLogin(site, token), client: client, name: name, target: branch}
	if ws.DryRun {
		return r, nil
	}
	_, err = r.targetCommit(ctx)
	return r, err
}

func (r Remote) targetCommit(ctx context.Context) (string, error) {
	commit, err := r.fetch(ctx, r.target)
	if err == nil && commit == "" {
		return "", fault.New(fault.NotFound, "%s has no branch %s for pull requests to go into", r.name, r.target).
			WithHint("Switch to a branch that it has, or have a person push this one.")
	}
	return commit, err
}

// fetch returns the commit of one of the remote's branches, or "" if it has no such branch.
func (r Remote) fetch(ctx context.Context, branch string) (string, error) {
	return r.repo.Fetch(ctx, r.name, "refs/heads/"+branch, "refs/belay/pulls/fetched/"+branch)
}
