package gate

import (
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// previewLife is how long a preview can be applied by its digest.
const previewLife = 24 * time.Hour

func keepPreview(c *action.Call, ch change) error {
	_, err := shelve(c, shelf.Previews(c.Repo), ch.digest, ch)
	PruneIfDue(c)
	return err
}

// findPreview returns nil if there is none, or it has expired.
func findPreview(c *action.Call, digest string) (*shelf.Change, error) {
	shelved, err := shelf.Previews(c.Repo).Find(digest)
	if shelved == nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Join(string(shelf.Previews(c.Repo)), shelved.Name)); err != nil || time.Since(info.ModTime()) > previewLife {
		return nil, err
	}
	return shelved, nil
}

// previewed plans exactly the change that a dry run showed.
func (p *plan) previewed(ch *change, digest string) error {
	shelved, err := findPreview(p.c, digest)
	if err != nil {
		return err
	}
	var files []record.File
	if shelved != nil {
		for _, f := range shelved.Files {
			files = append(files, f.File)
		}
		ch.expected = shelved.Name
	} else if r, err := find(p.c, p.past.Tx, digest); err == nil {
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
