package history

import (
	"bytes"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// edges returns what the changes in the caller's worktree did to a path, latest first.
func (p *Past) edges(path string) (files []record.File, err error) {
	err = p.Walk(path, LookBack, func(change *Change, f record.File) bool {
		if p.c.Place().Made(change.Record) {
			files = append(files, f)
		}
		return false
	})
	return files, err
}

// IsOutside reports whether no chain of changes leads from a file's version in
// HEAD to the one in the tree. It asks what verify will ask once that is committed.
func (p *Past) IsOutside(t *tree.Tree, inHead git.Entry) (bool, error) {
	edges, err := p.edges(inHead.Path)
	if manifest.IsOwn(inHead.Path) || len(edges) == 0 {
		return !manifest.IsOwn(inHead.Path), err
	}
	head, err := tree.FromGit(p.Objects, inHead)
	if err != nil {
		return false, err
	}
	now, err := t.Observe(inHead.Path)
	return err != nil || !manifest.Follow(head, edges).Reaches(now), tree.PassOver(err)
}

// Drift returns the step from the last version of a file that is accounted for
// to the one in the tree.
func (p *Past) Drift(t *tree.Tree, inHead git.Entry) (s tree.Step, err error) {
	if s, err = FromGit(p.c.Ctx, p.c.Repo, p.Objects, t, inHead); err != nil {
		return s, err
	}
	edges, err := p.edges(s.Path)
	if err != nil {
		return s, err
	}
	switch last := slices.IndexFunc(edges, manifest.Follow(s.Before, edges).Takes); {
	case last < 0:
	case !edges[last].After.Exists():
		s.Before = tree.File{}
	default:
		file, found, err := p.Version(s.Path, edges[last].After.SHA256)
		if found {
			s.Before = tree.File{Image: edges[last].After, Data: file.Data}
		}
		return s, err
	}
	return s, nil
}

// FromGit returns the step from a version in git to the file in the tree. The
// first is as a checkout would have it, so that a rollback restores what was there.
func FromGit(ctx context.Context, repo git.Repo, objects *git.Objects, t *tree.Tree, entry git.Entry) (s tree.Step, err error) {
	s.Path = entry.Path
	if s.After, err = t.Observe(s.Path); err != nil && tree.PassOver(err) == nil {
		return s, fault.Issues{{Path: s.Path, Message: err.Error()}}.As(fault.Invalid).WithHint("Have git ignore that file, or name the others as paths.")
	} else if err != nil {
		return s, err
	}
	if s.Before, err = tree.FromGit(objects, entry); err != nil {
		return s, err
	}
	if tree.GitMode(s.Before.Image) == tree.GitMode(s.After.Image) {
		s.Before.Mode = s.After.Mode
	}
	if s.Before.Exists() && bytes.Contains(s.After.Data, []byte("\r\n")) && !s.After.IsBinary() && !bytes.Contains(s.Before.Data, []byte("\r")) {
		converted, err := git.Run(ctx, repo.Root, "cat-file", "--filters", "--path="+s.Path, entry.ID)
		if err == nil && bytes.Equal(converted, asCRLF(s.Before.Data)) {
			s.Before = tree.NewFile(converted, s.Before.Mode)
		}
	}
	return s, nil
}

func asCRLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }
