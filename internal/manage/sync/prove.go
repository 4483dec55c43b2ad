package sync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// logCopy is a copy of the log, from which the store should be restorable.
type logCopy struct {
	name       string // for messages
	remedy     string // if it differs from the store
	hasPrivate bool   // it is meant to hold the private ops too
	restore    func(own, scratch *store.Tx) error
}

// ProveBackup restores a backup into a scratch store, and compares its state with this one's. Without a path, it first
// makes a backup.
func ProveBackup(ctx context.Context, ws *workspace.Workspace, path string) (string, error) {
	return proveCopy(ctx, ws, logCopy{
		name:       cmp.Or(path, "a backup made now"),
		remedy:     "`belay export backup FILE` makes a new one.",
		hasPrivate: true,
		restore: func(own, scratch *store.Tx) error {
			file, err := openBackup(ws, own, path)
			if err != nil {
				return err
			}
			defer file.Close()

			return exchange.Restore(scratch, file)
		},
	})
}

// openBackup opens the backup at a path, or else a new one that vanishes when it is closed.
func openBackup(ws *workspace.Workspace, tx *store.Tx, path string) (io.ReadCloser, error) {
	if path != "" {
		return ws.Origin.Open("backup", path)
	}

	file, err := os.CreateTemp("", "belay-backup-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name()) // it stays readable while it is open

	if _, err := exchange.WriteBackup(ws.Console, tx, ws.Store.Project, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// HasRemote reports whether there is a remote from which a fresh clone could get the log.
func HasRemote(ctx context.Context, ws *workspace.Workspace) bool {
	_, err := findRemote(ctx, ws, "")
	return err == nil
}

// ProveClone fetches the log into an empty repository and store, and compares its state with this one's, private
// records apart.
func ProveClone(ctx context.Context, ws *workspace.Workspace) (string, error) {
	remote, err := findRemote(ctx, ws, "")
	if err != nil {
		return "", err
	}

	dir, err := os.MkdirTemp("", "belay-clone-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)

	remote.Repo, err = emptyClone(ctx, ws.Repo, remote.Name, dir)
	if err != nil {
		return "", err
	}
	tip, err := remote.Fetch(ctx)
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", fault.New(fault.NotFound, "%s has no log, so a fresh clone would start empty", remote.Name).
			WithHint("`belay sync` publishes it.")
	}

	return proveCopy(ctx, ws, logCopy{
		name:   "a fresh clone of " + remote.Name,
		remedy: "Run `belay sync`.",
		restore: func(_, scratch *store.Tx) error {
			_, err := replica.Load(ctx, scratch, remote, tip)
			return err
		},
	})
}

// emptyClone makes a repository in dir that has none of this one's objects, and reaches its remote in the same way.
func emptyClone(ctx context.Context, repo git.Repo, remote, dir string) (git.Repo, error) {
	format, err := git.Run(ctx, repo.Root, "rev-parse", "--show-object-format")
	if err != nil {
		return git.Repo{}, err
	}
	address, err := remoteAddress(ctx, repo, remote)
	if err != nil {
		return git.Repo{}, err
	}

	commands := [][]string{
		{"init", "--quiet", "--template=", "--object-format=" + strings.TrimSpace(string(format))},
		{"remote", "add", "--", remote, address},
	}
	commands = append(commands, accessCommands(ctx, repo)...)
	for _, args := range commands {
		if _, err := git.Run(ctx, dir, args...); err != nil {
			return git.Repo{}, err
		}
	}
	return git.Find(dir)
}

// remoteAddress returns a remote's URL or absolute path.
func remoteAddress(ctx context.Context, repo git.Repo, remote string) (string, error) {
	output, err := git.Run(ctx, repo.Root, "remote", "get-url", "--", remote)
	if err != nil {
		return "", err
	}

	address := strings.TrimSpace(string(output))
	if fsx.IsFolder(repo.Path(address)) { // a relative path
		return repo.Path(address), nil
	}
	return address, nil
}

// accessCommands returns the git commands that give another repository this one's settings for reaching remotes.
func accessCommands(ctx context.Context, repo git.Repo) [][]string {
	const accessKeys = `^(http\.|credential\.|core\.sshcommand)`
	// Git fails if there are none.
	output, _ := git.Run(ctx, repo.Root, "config", "--local", "--includes", "--null", "--get-regexp", accessKeys)

	var commands [][]string
	for setting := range strings.SplitSeq(string(output), "\x00") {
		if name, value, ok := strings.Cut(setting, "\n"); ok {
			commands = append(commands, []string{"config", "--add", "--", name, value})
		}
	}
	return commands
}

// proveCopy restores a copy into a scratch store. It fails unless that has the same state as the workspace's store.
func proveCopy(ctx context.Context, ws *workspace.Workspace, from logCopy) (string, error) {
	var digest string
	err := ws.View(ctx, func(own *store.Tx) (err error) {
		digest, err = compareCopy(ctx, ws, own, from)
		return err
	})
	if err != nil {
		return "", err
	}
	return from.name + " gives the same state, " + digest[:12], nil
}

// compareCopy returns the digest of the state that the copy and the store share.
func compareCopy(ctx context.Context, ws *workspace.Workspace, own *store.Tx, from logCopy) (string, error) {
	missing := 0
	restored, err := scratchDigest(ctx, ws, func(scratch *store.Tx) (err error) {
		if err := from.restore(own, scratch); err != nil {
			return err
		}
		missing, err = countMissing(own, scratch, from.hasPrivate)
		return err
	})
	if err != nil {
		return "", err
	}

	want, err := own.Digest()
	if err != nil {
		return "", err
	}
	if restored != want && !from.hasPrivate { // the private records may be all that differs
		want, err = scratchDigest(ctx, ws, func(scratch *store.Tx) error { return copyPublicOps(own, scratch) })
		if err != nil {
			return "", err
		}
	}

	switch {
	case restored == want:
		return restored, nil
	case missing > 0:
		return "", fault.New(fault.Conflict, "%s lacks %s of this store", from.name, text.Count(missing, "op")).
			WithHint("%s", from.remedy)
	default:
		const hasMore = "%s has all of this store's ops, but gives another state: it has more"
		return "", fault.New(fault.Conflict, hasMore, from.name).WithHint("%s", from.remedy)
	}
}

// countMissing counts the store's own ops that the scratch store lacks.
func countMissing(own, scratch *store.Tx, withPrivate bool) (int, error) {
	missing := 0
	err := own.Lines(func(line store.Line) error {
		copied, err := scratch.Line(line.ID)
		if err != nil {
			return err
		}
		if copied.ID == "" && (withPrivate || !line.Private) {
			missing++
		}
		return nil
	})
	return missing, err
}

func copyPublicOps(own, scratch *store.Tx) error {
	return own.Lines(func(line store.Line) error {
		if line.Private {
			return nil
		}
		_, err := scratch.Ingest(line.Bytes)
		return err
	})
}

// scratchDigest fills a scratch store, and returns the digest of its state.
func scratchDigest(ctx context.Context, ws *workspace.Workspace, fill func(*store.Tx) error) (string, error) {
	scratch, discard, err := store.Scratch(ctx, ws.ProjectID())
	if err != nil {
		return "", err
	}
	defer discard()

	var digest string
	err = scratch.Update(ctx, store.Writer{Actor: ws.Caller.Actor, DryRun: true}, func(tx *store.Tx) (err error) {
		if err := fill(tx); err != nil {
			return err
		}
		digest, err = tx.Digest()
		return err
	})
	return digest, err
}
