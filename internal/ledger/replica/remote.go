package replica

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// DefaultRef is where the log lives, unless the settings say otherwise.
const DefaultRef = "refs/belay/log"

// Remote is a log in another repository.
type Remote struct {
	Repo      git.Repo // that knows it
	Name, Ref string
}

// key names the remote in the store's tables.
func (r Remote) key() string { return r.Name + " " + r.Ref }

// trackingRef is outside refs/remotes, where fetch --prune would delete it.
func (r Remote) trackingRef() string {
	short := strings.TrimPrefix(r.Ref, "refs/")
	short = strings.TrimPrefix(short, "belay/")
	return "refs/belay/remotes/" + r.Name + "/" + short
}

// WasFetched reports whether this clone has had the remote's log, with any store.
func (r Remote) WasFetched(ctx context.Context) bool {
	_, err := r.Repo.Commit(ctx, r.trackingRef())
	return err == nil
}

// Fetch returns the remote's tip, or "" if it has no log.
func (r Remote) Fetch(ctx context.Context) (string, error) {
	return r.Repo.Fetch(ctx, r.Name, r.Ref, r.trackingRef())
}

// dropGitsCopy deletes the copy that git keeps of a log that is a branch. Its reflog would still reach purged text.
func (r Remote) dropGitsCopy(ctx context.Context) error {
	branch, isBranch := strings.CutPrefix(r.Ref, "refs/heads/")
	if !isBranch {
		return nil
	}
	return r.Repo.SetRef(ctx, "refs/remotes/"+r.Name+"/"+branch, "")
}

// checkpoint is what a comparison with a remote's commit found: that it holds every shared op up to seq, apart from
// the unsent ones. That stays true of a later commit that only adds files, which is why a sync costs what is new and
// not what there is.
type checkpoint struct {
	tip     string
	seq     int64
	tainted bool // it may hold purged text
}
