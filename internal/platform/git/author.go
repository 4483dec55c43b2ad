package git

import (
	"context"
	"strings"
)

// Belay makes two sorts of commit. Those that can reach the user's branch are the user's: in their name, and signed if
// they sign. The rest only serve Belay, and must never ask for a key.

// authoredBy returns the variables that name the author of one of Belay's own commits, who may have no address.
func authoredBy(name string) []string {
	return []string{
		"GIT_AUTHOR_NAME=" + strings.NewReplacer("<", "", ">", "").Replace(name),
		"GIT_AUTHOR_EMAIL=belay@localhost",
		"GIT_COMMITTER_NAME=Belay",
		"GIT_COMMITTER_EMAIL=belay@localhost",
	}
}

// asUser returns the variables for a commit of the user's. There are none, unless git does not know who that is.
func (r Repo) asUser(ctx context.Context, author string) []string {
	for _, identity := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.runLine(ctx, "var", identity); err != nil {
			return authoredBy(author)
		}
	}
	return nil
}

// Signs reports whether the user signs their commits.
func (r Repo) Signs(ctx context.Context) (bool, error) {
	signs, err := r.runLine(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	return signs == "true", err
}

// signOption returns the option with which commit-tree follows commit.gpgSign, which it does not read itself.
func (r Repo) signOption(ctx context.Context) (string, error) {
	signs, err := r.Signs(ctx)
	if err != nil {
		return "", err
	}
	if signs {
		return "--gpg-sign", nil
	}
	return "--no-gpg-sign", nil
}

// authorTrailer names who did the work of a commit that is in the user's name.
func authorTrailer(author string) string { return "Belay-Author: " + author }
