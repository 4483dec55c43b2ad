package timelinecmd

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// lostRepository is a nested repository whose commits are to come back.
type lostRepository struct {
	timeline.Change
	bundle  []byte
	isThere bool // its folder has a repository again
}

// planRepository finds out whether a nested repository's commits can come back.
func (r *restorer) planRepository(ctx context.Context, f timeline.Change) error {
	bundle, err := r.timeline.Bytes(ctx, f, f.Before)
	if errors.Is(err, blob.ErrLost) {
		r.unkept.Add(f.Path, "cannot be restored: %v", err)
		return nil
	}
	if err != nil {
		return err
	}

	root := r.timeline.Repo().Root
	repo := git.Repo{Root: r.timeline.Repo().Path(f.Part)}
	header := git.ReadBundleHeader(bundle)
	_, err = os.Lstat(repo.Path(".git"))
	isThere := err == nil
	switch {
	case fsx.Resolve(repo.Root) != repo.Root, !isThere && !fsx.Missing(err), isFile(repo.Root):
		r.problems.Add(f.Part, "cannot be made again, since a file or a symlink is in its way in %s", root)
	case isThere && repo.Holds(ctx, tipsOf(header)): // they are back
	case len(header.Needs) > 0 && (!isThere || !repo.Has(ctx, header.Needs)):
		r.problems.Add(f.Part, "had commits that build on its remote's; clone that there again, and then restore")
	default:
		r.repositories = append(r.repositories, lostRepository{f, bundle, isThere})
		r.out.Files = append(r.out.Files, restoredFile{f.Path, "create"})
	}
	return nil
}

// tipsOf returns the commits of a bundle's HEAD and branches.
func tipsOf(header git.BundleHeader) (tips []string) {
	for name, id := range header.Refs {
		if name == "HEAD" || strings.HasPrefix(name, "refs/heads/") {
			tips = append(tips, id)
		}
	}
	return tips
}

func isFile(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && !info.IsDir()
}

// restoreRepository makes a repository again. Where there is one already, the old branches get new names.
func (r *restorer) restoreRepository(ctx context.Context, lost lostRepository) error {
	dir := r.timeline.Repo().Path(lost.Part)
	if !lost.isThere {
		r.ws.Warn("the repository %s was made again, without its settings and its remotes' addresses", lost.Part)
		return git.FromBundle(ctx, dir, lost.bundle, lost.Branch)
	}

	prefix := "restored-" + r.out.ID + "/"
	refs := map[string]string{}
	for name, id := range git.ReadBundleHeader(lost.bundle).Refs {
		if branch, isBranch := strings.CutPrefix(name, "refs/heads/"); isBranch {
			refs["refs/heads/"+prefix+branch] = id
		} else if name == "HEAD" && lost.Branch == "" {
			refs["refs/heads/"+prefix+"detached"] = id
		}
	}
	r.ws.Warn("%s is a repository already, so the old commits are on branches under %s", lost.Part, prefix)
	return git.Repo{Root: dir}.Unbundle(ctx, lost.bundle, refs)
}
