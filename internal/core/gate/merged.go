package gate

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Merged is a task's work, from Start to Tip, that has been merged into Onto. Each is a commit or a tree.
type Merged struct {
	Task         string
	Start, Tip   string
	Onto, Result string
}

// ManifestOfMerge returns a manifest for the files that both sides have changed, to which the work's own manifests no
// longer lead. A file that they never explained stays so. If there is nothing to state, the data is nil.
func ManifestOfMerge(ctx context.Context, repo git.Repo, m Merged) (path string, data []byte, err error) {
	objects := repo.Objects(ctx)
	defer objects.Close()

	before, err := auditOf(ctx, repo, objects, m.Start, m.Tip)
	if err != nil || len(before.Manifests) == 0 {
		return "", nil, err
	}
	after, err := auditOf(ctx, repo, objects, m.Onto, m.Result)
	if err != nil {
		return "", nil, err
	}

	startedFrom := map[string]tree.File{}
	for _, s := range before.Steps {
		startedFrom[s.Path] = s.Before
	}
	for _, gap := range before.Gaps {
		delete(startedFrom, gap.Path)
	}
	steps := slices.DeleteFunc(after.Steps, func(s tree.Step) bool {
		original, wasExplained := startedFrom[s.Path]
		return !wasExplained || original.Image == s.Before.Image
	})
	if len(steps) == 0 {
		return "", nil, nil
	}

	files := tree.Files(steps)
	digest := tree.Digest(files)
	statement := manifest.For(manifest.Change{
		ID:     digest[:32],
		Digest: digest,
		Method: manifest.Merge,
		Time:   time.Now().UTC().Truncate(time.Second),
		Agent:  manifest.Agent{Name: "belay"},
		Task:   m.Task,
		Intent: "Merge the task's changes with those that came before it",
		Risk:   before.Manifests[0].Predicate.Risk,
		Files:  files,
		Checks: []check.Result{},
	})
	data, err = statement.Encode()
	return statement.Path(), data, err
}

func auditOf(ctx context.Context, repo git.Repo, objects *git.Objects, from, to string) (manifest.Audit, error) {
	b := newBranch(repo, objects, from, to)
	if err := b.readSteps(ctx, from); err != nil {
		return manifest.Audit{}, err
	}
	return b.audit(), nil
}
