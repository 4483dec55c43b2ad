package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxBranchBytes bounds the bytes of a branch's changed files, before and after.
const maxBranchBytes = 1 << 30

// branch is what a commit, usually HEAD, has changed since it forked from a base. As a check.Source it is that commit's
// tree.
type branch struct {
	repo       git.Repo
	objects    *git.Objects
	base, head string // commits

	baseConfig    config.Config
	baseHasConfig bool // or else the branch may bring one

	steps  map[string]tree.Step
	atFork map[string]git.Entry // the changed files, as the fork has them
	atHead map[string]git.Entry // the files that have been listed
}

func newBranch(repo git.Repo, objects *git.Objects, base, head string) *branch {
	return &branch{
		repo:    repo,
		objects: objects,
		base:    base,
		head:    head,
		steps:   map[string]tree.Step{},
		atFork:  map[string]git.Entry{},
		atHead:  map[string]git.Entry{},
	}
}

func openBranch(ctx context.Context, repo git.Repo, objects *git.Objects, baseRef, headRef string) (*branch, error) {
	base, err := repo.Commit(ctx, baseRef)
	if err != nil {
		return nil, err
	}
	head, err := repo.Commit(ctx, headRef)
	if err != nil {
		return nil, err
	}
	fork, err := repo.Fork(ctx, base, head)
	if err != nil {
		return nil, err
	}
	baseConfig, baseHasConfig, err := config.At(objects, base)
	if err != nil {
		return nil, err
	}

	b := newBranch(repo, objects, base, head)
	b.baseConfig, b.baseHasConfig = baseConfig, baseHasConfig
	if err := b.readSteps(ctx, fork); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *branch) readSteps(ctx context.Context, fork string) error {
	differences, err := b.repo.Diff(ctx, fork, b.head)
	if err != nil {
		return err
	}

	size := 0
	for _, d := range differences {
		before, err := tree.FromGit(b.objects, d.From)
		if err != nil {
			return err
		}
		after, err := tree.FromGit(b.objects, d.To)
		if err != nil {
			return err
		}

		size += len(before.Data) + len(after.Data)
		if size > maxBranchBytes {
			return fault.New(fault.Invalid,
				"the branch's changed files hold more than the limit of %s", text.Size(maxBranchBytes))
		}

		b.steps[d.To.Path] = tree.Step{Path: d.To.Path, Before: before, After: after}
		b.atFork[d.To.Path] = d.From
	}
	return nil
}

// overlay takes a file from the tree instead of from HEAD.
func (b *branch) overlay(ctx context.Context, t *tree.Tree, inHead git.Entry) error {
	atFork, isChanged := b.atFork[inHead.Path]
	if !isChanged {
		atFork = inHead
	}

	s, err := history.StepFromGit(ctx, b.repo, b.objects, t, atFork)
	if err != nil {
		return err
	}

	if s.Changes() {
		b.steps[s.Path] = s
	} else {
		delete(b.steps, s.Path)
	}
	return nil
}

// audit says how far the branch's manifests account for its steps.
func (b *branch) audit() manifest.Audit {
	byPath := func(x, y tree.Step) int { return strings.Compare(x.Path, y.Path) }
	steps := slices.SortedFunc(maps.Values(b.steps), byPath)

	if !b.baseHasConfig {
		return manifest.Account(steps, []string{config.Path, ".belay/.gitignore"})
	}
	return manifest.Account(steps, b.baseConfig.Verify.Exempt)
}

// List implements check.Source.
func (b *branch) List(ctx context.Context, under string) ([]string, error) {
	entries, err := b.repo.Tree(ctx, b.head, under)
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, entry := range entries {
		paths = append(paths, entry.Path)
		b.atHead[entry.Path] = entry
	}
	return paths, nil
}

// Has implements check.Source.
func (b *branch) Has(ctx context.Context, path string) (bool, error) {
	entry, err := b.entry(ctx, path)
	if err != nil {
		return false, err
	}
	return entry.Mode != "", nil
}

// Read implements check.Source.
func (b *branch) Read(ctx context.Context, path string) (tree.File, error) {
	entry, err := b.entry(ctx, path)
	if err != nil {
		return tree.File{}, err
	}
	return tree.FromGit(b.objects, entry)
}

// entry returns the zero Entry if the head has no such file.
func (b *branch) entry(ctx context.Context, path string) (git.Entry, error) {
	if entry, listed := b.atHead[path]; listed {
		return entry, nil
	}

	if _, err := b.List(ctx, path); err != nil {
		return git.Entry{}, err
	}
	return b.atHead[path], nil
}
