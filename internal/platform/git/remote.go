package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
	out, err := Run(ctx, r.Root, "remote")
	return strings.Fields(string(out)), err
}

// overNetwork runs git where nothing can prompt, and ends it and its helpers with ctx.
func (r Repo) overNetwork(ctx context.Context, remote string, args ...string) (exit int, said string, err error) {
	args = slices.Concat([]string{"git", "-c", "remote." + remote + ".mirror=false", "-c", "maintenance.auto=false", "-c", "gc.auto=0"}, args)
	out, err := proc.Command{Args: args, Dir: r.Root, Env: unprompted(), Timeout: time.Hour, Keep: 2000}.Run(ctx)
	if out.Exit != 0 {
		said = withoutPassword(out.Output)
	}
	return out.Exit, said, err
}

func unprompted() []string {
	return append(environment(), "SSH_ASKPASS_REQUIRE=never", "GIT_ASKPASS=", "GCM_INTERACTIVE=never")
}

// withoutPassword prepares git's output for a message. An address in it may hold a password or a token.
func withoutPassword(output []byte) string {
	return text.Clip(text.Line(regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(string(output), "://")), 500)
}

// Fetch brings a remote's ref into a local one, and returns its commit, or "" if the remote answers that it has none.
func (r Repo) Fetch(ctx context.Context, remote, ref, local string) (string, error) {
	exit, said, err := r.overNetwork(ctx, remote, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-filter", "--no-write-fetch-head",
		"--no-recurse-submodules", "--refmap=", "--", remote, "+"+ref+":"+local)
	if exit == 0 && err == nil {
		return r.Commit(ctx, local)
	}
	const noSuchRef = 2
	if err == nil {
		exit, _, err = r.overNetwork(ctx, remote, "ls-remote", "--exit-code", "--", remote, ref)
	}
	if exit == noSuchRef || err != nil {
		return "", err
	}
	if exit == 0 { // it has appeared since, or a lock was in the way
		return "", blame(fault.New(fault.Locked, "%s could not be fetched from %s: %s", ref, remote, said))
	}
	return "", fault.New(fault.Unreachable, "the remote %s cannot be reached: %s", remote, said).
		WithHint("Nothing is lost. Check that `git fetch %s` works without a prompt, and try again.", remote)
}

// Push sets a remote's ref to a commit, if it still is at another, which is "" for none. It runs no hook of the user's.
func (r Repo) Push(ctx context.Context, remote, ref, from, to string) error {
	exit, said, err := r.overNetwork(ctx, remote, "push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		"--force-with-lease="+ref+":"+from, "--", remote, to+":"+ref)
	if exit != 0 && err == nil {
		return fault.New(fault.Conflict, "%s did not take %s: %s", remote, ref, said)
	}
	return err
}

// Tags lists those of the repository at an address.
func Tags(ctx context.Context, address string) (tags []string, err error) {
	out, err := proc.Command{
		Args: []string{"git", "ls-remote", "--tags", "--refs", "--", address}, Dir: "/", Env: unprompted(), Timeout: 20 * time.Second, Keep: 1 << 20,
	}.Run(ctx)
	if err == nil && out.Exit != 0 {
		return nil, fault.New(fault.Unreachable, "the releases cannot be reached: %s", withoutPassword(out.Output)).WithHint("Whether there is a newer one is not known. Try again later.")
	}
	for line := range strings.Lines(string(out.Output)) {
		if _, tag, found := strings.Cut(strings.TrimSpace(line), "refs/tags/"); found {
			tags = append(tags, tag)
		}
	}
	return tags, err
}

// SetRef points a ref at a commit or, for "", deletes it.
func (r Repo) SetRef(ctx context.Context, ref, commit string) (err error) {
	if commit == "" {
		_, err = r.quietly(ctx, nil, "update-ref", "-d", ref)
	} else {
		_, err = r.quietly(ctx, nil, "update-ref", ref, commit)
	}
	return err
}

// Build makes a commit of a parent's files, if it has one, and those that fill adds. It touches no ref and no index.
func (r Repo) Build(ctx context.Context, parent, message string, fill func(add func(path string, data []byte) error) error) (string, error) {
	const scratch = "refs/belay/building" // never written, since it is reset before the end
	cmd := command(ctx, r.Root, "fast-import", "--quiet", "--done", "--date-format=now")
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	in := bufio.NewWriter(pipe)
	fmt.Fprintf(in, "commit %s\nmark :1\ncommitter Belay <belay@localhost> now\ndata %d\n%s\n", scratch, len(message), message)
	if parent != "" {
		fmt.Fprintf(in, "from %s\n", parent)
	}
	err = fill(func(path string, data []byte) error {
		fmt.Fprintf(in, "M %s inline %s\ndata %d\n", Regular, path, len(data))
		_, err := in.Write(data)
		return err
	})
	_, _ = io.WriteString(in, "\nget-mark :1\nreset "+scratch+"\ndone\n") // Flush reports a failure
	if failure := cmp.Or(errors.Join(in.Flush(), pipe.Close(), cmd.Wait()), ctx.Err()); failure != nil {
		err = cmp.Or(ctx.Err(), blame(fault.New(fault.IO, "git fast-import: %v: %s", failure, bytes.TrimSpace(stderr.Bytes()))))
	}
	return strings.TrimSpace(stdout.String()), err
}

// Matching lists the files that git tracks or does not ignore, and whose paths end in the given one.
func (r Repo) Matching(ctx context.Context, ending string) ([]string, error) {
	cmd := command(ctx, r.Root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*/"+ending)
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=0")
	out, err := cmd.Output()
	return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }))), err
}
