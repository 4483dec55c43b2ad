package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxBranch bounds the bytes of a branch's changed files, before and after.
const maxBranch = 1 << 30

// branch is what a commit, usually HEAD, has changed since it forked from a base.
// As a check.Source it is that commit's tree.
type branch struct {
	c          *action.Call
	objects    *git.Objects
	base, head string // commits
	policy     config.Config
	adopts     bool // the base has no policy, so the branch may bring one
	steps      map[string]tree.Step
	forked     map[string]git.Entry // the changed files, as the fork has them
	entries    map[string]git.Entry // of HEAD, as far as they were listed
}

func openBranch(ctx context.Context, ws *workspace.Workspace, objects *git.Objects, ref, tip string) (*branch, error) {
	b := &branch{c: action.Shim(ctx, ws), objects: objects, steps: map[string]tree.Step{}, forked: map[string]git.Entry{}, entries: map[string]git.Entry{}}
	var baseErr, headErr error
	b.base, baseErr = ws.Repo.Commit(ctx, ref)
	b.head, headErr = ws.Repo.Commit(ctx, tip)
	if err := cmp.Or(baseErr, headErr); err != nil {
		return nil, err
	}
	fork, err := ws.Repo.Fork(ctx, b.base, b.head)
	if err != nil {
		return nil, err
	}
	var hasPolicy bool
	if b.policy, hasPolicy, err = config.At(objects, b.base); err != nil {
		return nil, err
	}
	b.adopts = !hasPolicy
	differences, err := ws.Repo.Diff(ctx, fork, b.head)
	size := 0
	for _, d := range differences {
		before, beforeErr := tree.FromGit(objects, d.From)
		after, afterErr := tree.FromGit(objects, d.To)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return nil, err
		}
		if size += len(before.Data) + len(after.Data); size > maxBranch {
			return nil, fault.New(fault.Invalid, "the branch's changed files hold more than the limit of %s", text.Size(maxBranch))
		}
		b.steps[d.To.Path], b.forked[d.To.Path] = tree.Step{Path: d.To.Path, Before: before, After: after}, d.From
	}
	return b, err
}

// overlay takes a file from the tree instead of from HEAD.
func (b *branch) overlay(t *tree.Tree, inHead git.Entry) error {
	atFork, changed := b.forked[inHead.Path]
	if !changed {
		atFork = inHead
	}
	s, err := history.FromGit(b.c.Ctx, b.c.Repo, b.objects, t, atFork)
	if b.steps[s.Path] = s; s.Before.Image == s.After.Image {
		delete(b.steps, s.Path)
	}
	return err
}

func (b *branch) audit() manifest.Audit {
	steps := slices.SortedFunc(maps.Values(b.steps), func(x, y tree.Step) int { return strings.Compare(x.Path, y.Path) })
	exempt := b.policy.Verify.Exempt
	if b.adopts {
		exempt = []string{config.Path}
	}
	return manifest.Account(steps, exempt)
}

func (b *branch) List(under string) (paths []string, err error) {
	entries, err := b.c.Repo.Tree(b.c.Ctx, b.head, under)
	for _, entry := range entries {
		paths, b.entries[entry.Path] = append(paths, entry.Path), entry
	}
	return paths, err
}

func (b *branch) Has(path string) (bool, error) {
	var err error
	if _, listed := b.entries[path]; !listed {
		_, err = b.List(path)
	}
	return b.entries[path].Mode != "", err
}

func (b *branch) Read(path string) (tree.File, error) {
	if _, err := b.Has(path); err != nil {
		return tree.File{}, err
	}
	return tree.FromGit(b.objects, b.entries[path])
}
