package share

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// tangleRenames finds the files that hold a deleted file's text, from which another had removed or replaced lines.
// Under the new name nothing knows of those lines, so the share would lack both them and what replaced them.
func (s *Share) tangleRenames(ctx context.Context, pending timeline.Pending, claim Claim) error {
	for _, deleted := range pending.Files {
		if deleted.Version.Exists() || !deleted.Base.Exists() {
			continue
		}
		if err := s.tangleRename(ctx, deleted, claim); err != nil {
			return err
		}
	}

	slices.SortFunc(s.Tangled, func(a, b Left) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func (s *Share) tangleRename(ctx context.Context, deleted timeline.PendingFile, claim Claim) error {
	removers := slices.DeleteFunc(deleted.Removers(), claim.Has)
	if len(removers) == 0 || !slices.ContainsFunc(deleted.Writers(), claim.Has) {
		return nil
	}
	old, err := s.committed(ctx, deleted.File)
	if err != nil {
		return err
	}

	var parted []File
	for _, f := range s.Files {
		_, others := partition(removers, func(owner timeline.Author) bool { return claim.takes(f.File, owner) })
		hasMoved, err := s.addsTextOf(ctx, f, old)
		if err != nil {
			return err
		}
		if hasMoved && len(others) > 0 {
			s.Tangled = append(s.Tangled, Left{f.File, others})
			continue
		}
		parted = append(parted, f)
	}
	s.Files = parted
	return nil
}

// addsTextOf reports whether a file gains most of another's lines, or is mostly made of them.
func (s *Share) addsTextOf(ctx context.Context, f File, old tree.File) (bool, error) {
	if f.Version.Unkept || !f.Version.Exists() {
		return false, nil
	}
	before, err := s.committed(ctx, f.File)
	if err != nil {
		return false, err
	}
	after, err := s.Read(ctx, f)
	if err != nil {
		return false, err
	}

	had, has, moved := substance(before), substance(after), substance(old)
	gained := 0
	for line := range moved {
		if has[line] && !had[line] {
			gained++
		}
	}
	return 2*gained > min(len(has), len(moved)), nil
}

// committed returns a file as HEAD has it, or none if it is too large to have been kept.
func (s *Share) committed(ctx context.Context, f timeline.File) (tree.File, error) {
	file, err := s.timeline.File(ctx, timeline.Change{Path: f.Path, Part: f.Part}, f.Base)
	if errors.Is(err, blob.ErrLost) {
		return tree.File{}, nil
	}
	return file, err
}

// substance returns the lines of a file that say something.
func substance(f tree.File) map[string]bool {
	found := map[string]bool{}
	for _, line := range lines.Split(f.Data) {
		if lines.HasSubstance(line) {
			found[line] = true
		}
	}
	return found
}
