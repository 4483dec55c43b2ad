package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Signed returns a commit with the files and the history of tip, in which each commit after base has a signature. It
// leaves alone what a tag has, or a branch outside a folder, here or on a remote. It moves no ref.
func (r Repo) Signed(ctx context.Context, tip, base, folder, committer string) (string, error) {
	out, err := r.runLine(ctx, "rev-list", "--reverse", "--topo-order", "--parents", tip,
		"--not", base, "--exclude="+folder+"*", "--branches", "--exclude=*/"+folder+"*", "--remotes", "--tags", "--")
	if err != nil {
		return "", err
	}

	remade := map[string]string{}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		commit, oldParents := ids[0], ids[1:]
		var parents []string
		for _, parent := range oldParents {
			parents = append(parents, cmp.Or(remade[parent], parent))
		}

		isSigned, err := r.hasSignature(ctx, commit)
		if err != nil {
			return "", err
		}
		if isSigned && slices.Equal(parents, oldParents) {
			continue
		}
		remade[commit], err = r.signedCopy(ctx, commit, committer, parents)
		if err != nil {
			return "", err
		}
	}
	return cmp.Or(remade[tip], tip), nil
}

// hasSignature does not ask whose it is, which only those can tell who have listed the keys that they trust.
func (r Repo) hasSignature(ctx context.Context, commit string) (bool, error) {
	object, err := Run(ctx, r.Root, "cat-file", "commit", commit)
	if err != nil {
		return false, err
	}
	header, _, _ := bytes.Cut(object, []byte("\n\n"))
	return bytes.Contains(header, []byte("\ngpgsig")), nil
}

// signedCopy makes a commit again on some parents, with its author, its date and its message.
func (r Repo) signedCopy(ctx context.Context, commit, committer string, parents []string) (string, error) {
	out, err := r.runLine(ctx, "log", "-1", "--date=raw", "--format=%T%x00%an%x00%ae%x00%ad%x00%B", commit, "--")
	if err != nil {
		return "", err
	}
	fields := strings.SplitN(out, "\x00", 5)
	if len(fields) < 5 {
		return "", fmt.Errorf("git log: cannot read the commit %.12s", commit)
	}

	tree, message := fields[0], fields[4]
	env := append(r.asUser(ctx, committer),
		"GIT_AUTHOR_NAME="+fields[1],
		"GIT_AUTHOR_EMAIL="+fields[2],
		"GIT_AUTHOR_DATE=@"+fields[3],
	)
	return r.runUnhooked(ctx, env, commitTreeArgs("--gpg-sign", tree, message, parents)...)
}
