package git

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Remotes lists the names of the clone's remotes.
func (r Repo) Remotes(ctx context.Context) ([]string, error) {
	return r.runWords(ctx, "remote")
}

// Fetch brings a remote's ref into a local one, and returns its commit, or "" if the remote answers that it has none.
func (r Repo) Fetch(ctx context.Context, remote, ref, local string) (string, error) {
	const noSuchRef = 2 // the exit status of ls-remote

	fetch, err := r.runOverNetwork(ctx, remote,
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-filter", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", remote, "+"+ref+":"+local)
	if err != nil {
		return "", err
	}
	if fetch.Exit == 0 {
		return r.Commit(ctx, local)
	}

	// A fetch fails in the same way whatever the cause, so ask the remote whether it has the ref.
	probe, err := r.runOverNetwork(ctx, remote, "ls-remote", "--exit-code", "--", remote, ref)
	if err != nil {
		return "", err
	}
	if probe.Exit == noSuchRef {
		return "", nil
	}

	said := withoutPassword(fetch.Output)
	if probe.Exit == 0 { // it has appeared since, or a lock was in the way
		return "", markFullDisk(fault.New(fault.Locked, "%s could not be fetched from %s: %s", ref, remote, said))
	}
	return "", fault.New(fault.Unreachable, "the remote %s cannot be reached: %s", remote, said).
		WithHint("Nothing is lost. Check that `git fetch %s` works without a prompt, and try again.", remote)
}

// Push sets a remote's ref to a commit, if it still is at another, which is "" for none. It runs no hook of the user's.
func (r Repo) Push(ctx context.Context, remote, ref, from, to string) error {
	push, err := r.runOverNetwork(ctx, remote,
		"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+from, "--", remote, to+":"+ref)
	if err != nil {
		return err
	}
	if push.Exit != 0 {
		return fault.New(fault.Conflict, "%s did not take %s: %s", remote, ref, withoutPassword(push.Output))
	}
	return nil
}

// Tags lists the tags of the repository at an address.
func Tags(ctx context.Context, address string) ([]string, error) {
	list := proc.Command{
		Args:    []string{"git", "ls-remote", "--tags", "--refs", "--", address},
		Dir:     "/",
		Env:     environmentWithoutPrompts(),
		Timeout: 20 * time.Second,
		Keep:    1 << 20,
	}
	out, err := list.Run(ctx)
	if err != nil {
		return nil, err
	}
	if out.Exit != 0 {
		return nil, fault.New(fault.Unreachable, "the releases cannot be reached: %s", withoutPassword(out.Output)).
			WithHint("Whether there is a newer one is not known. Try again later.")
	}

	var tags []string
	for line := range strings.Lines(string(out.Output)) {
		if _, tag, found := strings.Cut(strings.TrimSpace(line), "refs/tags/"); found {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// runOverNetwork runs git where nothing can prompt, and ends it and its helpers with ctx.
func (r Repo) runOverNetwork(ctx context.Context, remote string, args ...string) (proc.Outcome, error) {
	git := []string{
		"git",
		"-c", "remote." + remote + ".mirror=false",
		"-c", "maintenance.auto=false",
		"-c", "gc.auto=0",
	}
	options, env := r.login.settings()
	cmd := proc.Command{
		Args:    slices.Concat(git, options, args),
		Dir:     r.Root,
		Env:     append(environmentWithoutPrompts(), env...),
		Timeout: time.Hour,
		Keep:    2000,
	}
	return cmd.Run(ctx)
}

func environmentWithoutPrompts() []string {
	return append(environment(), "SSH_ASKPASS_REQUIRE=never", "GIT_ASKPASS=", "GCM_INTERACTIVE=never")
}

// withoutPassword prepares git's output for a message. An address in it may hold a password or a token.
func withoutPassword(output []byte) string {
	credentials := regexp.MustCompile(`://[^/\s]*@`)
	return text.Clip(text.Line(credentials.ReplaceAllString(string(output), "://")), 500)
}
