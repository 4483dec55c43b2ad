package gate

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// previewLife is how long a preview can be applied by its digest.
const previewLife = 24 * time.Hour

func keepPreview(ctx context.Context, ws *workspace.Workspace, ch change) error {
	_, err := shelve(ws.Caller, shelf.Previews(ws.Repo), ch.digest, ch)
	PruneIfDue(ctx, ws)
	return err
}

// findPreview returns nil if there is none, or it has expired.
func findPreview(repo git.Repo, digest string) (*shelf.Change, error) {
	shelved, err := shelf.Previews(repo).Find(digest)
	if shelved == nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Join(string(shelf.Previews(repo)), shelved.Name)); err != nil || time.Since(info.ModTime()) > previewLife {
		return nil, err
	}
	return shelved, nil
}

// previewed plans exactly the change that a dry run showed.
func (p *plan) previewed(ch *change, digest string) error {
	shelved, err := findPreview(p.c.Repo, digest)
	if err != nil {
		return err
	}
	var files []record.File
	if shelved != nil {
		for _, f := range shelved.Files {
			files = append(files, f.File)
		}
		ch.expected = shelved.Name
	} else if r, err := find(p.c.Workspace, p.past.Tx, digest); err == nil {
		files, ch.expected = r.Files(), r.Get(record.Digest)
	} else if !fault.Is(err, fault.NotFound) {
		return err
	}
	switch {
	case len(files) > 0 && p.has(files...):
		return nil
	case shelved == nil:
		return fault.New(fault.NotFound, "no preview has the digest %s; one is kept for a day, in its own worktree", digest).WithHint("Send the change again.")
	}
	return p.unshelve(ch, shelved, true)
}
