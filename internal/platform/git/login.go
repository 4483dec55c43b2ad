package git

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// login is a token for one site, such as https://github.com.
type login struct{ site, token string }

// WithLogin returns the repository with a token for its fetches and pushes. Git gives it to that site alone.
func (r Repo) WithLogin(site, token string) Repo {
	r.login = &login{site: site, token: token}
	return r
}

// settings returns git's options and variables for a login, which may be nil. The token is in no argument, where all
// users would see it. The empty helper turns off the user's own, which would store it.
func (l *login) settings() (options, env []string) {
	if l == nil {
		return nil, nil
	}

	const helper = `!f() { if test "$1" = get; then echo username=x-access-token; echo "password=$BELAY_LOGIN"; fi; }; f`
	key := "credential." + l.site + ".helper="
	return []string{"-c", key, "-c", key + helper}, []string{"BELAY_LOGIN=" + l.token}
}

// RemoteOf returns the name and the URL of the remote that a branch follows, or else of origin or the only one.
func (r Repo) RemoteOf(ctx context.Context, branch string) (name, url string, err error) {
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return "", "", err
	}

	name, _ = r.runLine(ctx, "config", "--get", "branch."+branch+".remote") // it fails if there is none
	switch {
	case slices.Contains(remotes, name):
	case slices.Contains(remotes, "origin"):
		name = "origin"
	case len(remotes) == 1:
		name = remotes[0]
	default:
		return "", "", fault.New(fault.NotFound, "the branch %s follows no remote, and there is no origin", branch)
	}

	url, err = r.runLine(ctx, "remote", "get-url", "--", name)
	return name, url, err
}
