package check

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The checks in this file look only at which files there are, and how large.

func pathAllow(_ context.Context, e *evaluation) error {
	for _, s := range e.touched() {
		if !covered(e.check.Paths, s.Path) {
			e.report(s.Path, "is outside the allowed paths (%s)", text.Some(e.check.Paths, 5))
		}
	}
	return nil
}

// pathDeny ignores case, since another spelling is the same file on some systems.
func pathDeny(_ context.Context, e *evaluation) error {
	folded := make([]string, len(e.check.Paths))
	for i, pattern := range e.check.Paths {
		folded[i] = fsx.Fold(pattern)
	}

	for _, s := range e.touched() {
		if covered(e.check.Paths, s.Path) || covered(folded, fsx.Fold(s.Path)) {
			e.report(s.Path, "may not be changed")
		}
	}
	return nil
}

func fileExists(ctx context.Context, e *evaluation) error {
	for _, pattern := range e.check.Paths {
		found, err := e.matching(ctx, pattern)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			e.report(pattern, "must exist")
		}
	}
	return nil
}

func fileAbsent(ctx context.Context, e *evaluation) error {
	found, err := e.matching(ctx, e.check.Paths...)
	if err != nil {
		return err
	}

	for _, path := range found {
		e.report(path, "must not exist")
	}
	return nil
}

func globCount(ctx context.Context, e *evaluation) error {
	found, err := e.matching(ctx, e.check.Paths...)
	if err != nil {
		return err
	}

	patterns := strings.Join(e.check.Paths, ", ")
	count := text.Count(len(found), "file")
	switch {
	case e.check.Min != nil && len(found) < *e.check.Min:
		e.report(patterns, "would be %s; the least is %d", count, *e.check.Min)
	case exceeds(len(found), e.check.Max):
		e.report(patterns, "would be %s; the most is %d", count, *e.check.Max)
	}
	return nil
}

// companion is not content with a new mode: the expected file must get new bytes.
func companion(_ context.Context, e *evaluation) error {
	hasNewBytes := func(s tree.Step) bool { return s.After.SHA256 != s.Before.SHA256 }
	if slices.ContainsFunc(e.written(e.check.Expect), hasNewBytes) {
		return nil
	}

	for _, s := range e.touched(e.check.When) {
		e.report(s.Path, "changes, so the same change must also write %s", e.check.Expect)
	}
	return nil
}

func noDeletes(_ context.Context, e *evaluation) error {
	for _, s := range e.touched(e.check.Paths...) {
		if !s.After.Exists() {
			e.report(s.Path, "may not be deleted or moved")
		}
	}
	return nil
}

// limit bounds each file, and each of the changes that the snapshot sums up.
func limit(_ context.Context, e *evaluation) error {
	var all []string
	sizes := map[string]int{}
	for _, s := range e.touched(e.check.Paths...) {
		size := len(s.After.Data)
		if exceeds(size, e.check.MaxFileBytes) {
			e.report(s.Path, "has %d bytes; the limit is %d", size, *e.check.MaxFileBytes)
		}
		all = append(all, s.Path)
		sizes[s.Path] = size
	}

	parts := e.snapshot.Parts
	if parts == nil {
		parts = [][]string{all}
	}
	for _, part := range parts {
		limitPart(e, part, sizes)
	}
	return nil
}

// limitPart bounds one change. Only those of its files count that have a size.
func limitPart(e *evaluation, paths []string, sizes map[string]int) {
	files, total := 0, 0
	for _, path := range paths {
		if size, counts := sizes[path]; counts {
			files++
			total += size
		}
	}

	if exceeds(files, e.check.MaxFiles) {
		e.report("", "the change has %s; the limit is %d", text.Count(files, "file"), *e.check.MaxFiles)
	}
	if exceeds(total, e.check.MaxBytes) {
		e.report("", "the change's files have %d bytes; the limit is %d", total, *e.check.MaxBytes)
	}
}

// exceeds reports whether n is above a limit that is set.
func exceeds(n int, most *int) bool { return most != nil && n > *most }
