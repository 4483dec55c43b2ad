package sync

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// ProveBackup restores a backup into a scratch store, and compares its state with this one's. Without a file, it first makes one.
func ProveBackup(ctx context.Context, ws *workspace.Workspace, path string) (string, error) {
	return prove(ctx, ws, cmp.Or(path, "a backup made now"), "`belay export backup FILE` makes a new one.", true, func(mine, scratch *store.Tx) (err error) {
		var file io.ReadCloser
		if path != "" {
			file, err = ws.Origin.Open("backup", path)
		} else {
			file, err = freshBackup(ws, mine)
		}
		if err != nil {
			return err
		}
		defer file.Close()
		return exchange.Restore(scratch, file)
	})
}

func freshBackup(ws *workspace.Workspace, tx *store.Tx) (io.ReadCloser, error) {
	f, err := os.CreateTemp("", "belay-backup-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	_, err = exchange.WriteBackup(ws, tx, f)
	if _, seekErr := f.Seek(0, io.SeekStart); cmp.Or(err, seekErr) != nil {
		return nil, cmp.Or(err, seekErr, f.Close())
	}
	return f, nil
}

// HasRemote reports whether there is a remote from which a fresh clone could get the log.
func HasRemote(ctx context.Context, ws *workspace.Workspace) bool {
	_, err := remoteOf(ctx, ws, "")
	return err == nil
}

// ProveClone fetches the log into an empty repository and store, and compares its state with this one's, private records apart.
func ProveClone(ctx context.Context, ws *workspace.Workspace) (string, error) {
	remote, err := remoteOf(ctx, ws, "")
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "belay-clone-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if remote.Repo, err = emptyTwin(ctx, ws.Repo, remote.Name, dir); err != nil {
		return "", err
	}
	tip, err := remote.Fetch(ctx)
	if err != nil {
		return "", err
	} else if tip == "" {
		return "", fault.New(fault.NotFound, "%s has no log, so a fresh clone would start empty", remote.Name).WithHint("`belay sync` publishes it.")
	}
	return prove(ctx, ws, "a fresh clone of "+remote.Name, "Run `belay sync`.", false, func(_, scratch *store.Tx) error {
		_, err := replica.Load(ctx, scratch, remote, tip)
		return err
	})
}

// emptyTwin makes a repository that has none of this one's objects, and reaches its remote in the same way.
func emptyTwin(ctx context.Context, repo git.Repo, remote, dir string) (git.Repo, error) {
	format, formatErr := git.Run(ctx, repo.Root, "rev-parse", "--show-object-format")
	url, urlErr := git.Run(ctx, repo.Root, "remote", "get-url", "--", remote)
	if err := cmp.Or(formatErr, urlErr); err != nil {
		return git.Repo{}, err
	}
	address := string(bytes.TrimSpace(url))
	if isFolder(repo.Path(address)) { // a relative path
		address = repo.Path(address)
	}
	settings, _ := git.Run(ctx, repo.Root, "config", "--local", "--includes", "--null", "--get-regexp", `^(http\.|credential\.|core\.sshcommand)`) // there may be none
	commands := [][]string{{"init", "--quiet", "--template=", "--object-format=" + string(bytes.TrimSpace(format))}, {"remote", "add", "--", remote, address}}
	for setting := range bytes.SplitSeq(settings, []byte{0}) {
		if name, value, ok := bytes.Cut(setting, []byte("\n")); ok {
			commands = append(commands, []string{"config", "--add", "--", string(name), string(value)})
		}
	}
	for _, args := range commands {
		if _, err := git.Run(ctx, dir, args...); err != nil {
			return git.Repo{}, err
		}
	}
	return git.Find(dir)
}

// prove fills one scratch store from a copy of the log, and another from this store's own ops.
func prove(ctx context.Context, ws *workspace.Workspace, what, remedy string, private bool, fill func(mine, scratch *store.Tx) error) (detail string, err error) {
	err = ws.View(ctx, func(mine *store.Tx) error {
		lacks := 0
		got, err := digestOf(ctx, ws, func(scratch *store.Tx) error {
			if err := fill(mine, scratch); err != nil {
				return err
			}
			return mine.Lines(func(l store.Line) error {
				copied, err := scratch.Line(l.ID)
				if copied.ID == "" && (private || !l.Private) {
					lacks++
				}
				return err
			})
		})
		if err != nil {
			return err
		}
		want, err := mine.Digest()
		if got != want && !private && err == nil {
			want, err = digestOf(ctx, ws, func(scratch *store.Tx) error {
				return mine.Lines(func(l store.Line) (err error) {
					if !l.Private {
						_, err = scratch.Ingest(l.Bytes)
					}
					return err
				})
			})
		}
		switch detail = what + " gives the same state, " + got[:12]; {
		case err != nil || got == want:
			return err
		case lacks > 0:
			return fault.New(fault.Conflict, "%s lacks %s of this store", what, text.Count(lacks, "op")).WithHint("%s", remedy)
		default:
			return fault.New(fault.Conflict, "%s has all of this store's ops, but gives another state: it has more", what).WithHint("%s", remedy)
		}
	})
	return detail, err
}

func digestOf(ctx context.Context, ws *workspace.Workspace, fill func(*store.Tx) error) (digest string, err error) {
	scratch, discard, err := store.Scratch(ctx, ws.ProjectID())
	if err != nil {
		return "", err
	}
	defer discard()
	err = scratch.Update(ctx, store.Writer{Actor: ws.Caller.Actor, DryRun: true}, func(tx *store.Tx) (err error) {
		if err = fill(tx); err == nil {
			digest, err = tx.Digest()
		}
		return err
	})
	return digest, err
}
