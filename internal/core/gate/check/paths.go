package check

import (
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// These checks look only at which files there are, and how large.

func (t *trial) pathAllow() error {
	for _, s := range t.touched(t.Check) {
		if !covered(t.Paths, s.Path) {
			t.object(s.Path, 0, "is outside the allowed paths (%s)", text.Some(t.Paths, 5))
		}
	}
	return nil
}

// pathDeny ignores case, since another spelling is the same file on some systems.
func (t *trial) pathDeny() error {
	folded := make([]string, len(t.Paths))
	for i, pattern := range t.Paths {
		folded[i] = fsx.Fold(pattern)
	}
	for _, s := range t.touched(t.Check) {
		if covered(t.Paths, s.Path) || covered(folded, fsx.Fold(s.Path)) {
			t.object(s.Path, 0, "may not be changed")
		}
	}
	return nil
}

func (t *trial) fileExists() error {
	for _, pattern := range t.Paths {
		found, err := t.matching(t.Check, pattern)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			t.object(pattern, 0, "must exist")
		}
	}
	return nil
}

func (t *trial) fileAbsent() error {
	found, err := t.matching(t.Check, t.Paths...)
	for _, path := range found {
		t.object(path, 0, "must not exist")
	}
	return err
}

func (t *trial) globCount() error {
	found, err := t.matching(t.Check, t.Paths...)
	switch place, count := strings.Join(t.Paths, ", "), text.Count(len(found), "file"); {
	case err != nil:
	case t.Min != nil && len(found) < *t.Min:
		t.object(place, 0, "would be %s; the least is %d", count, *t.Min)
	case t.Max != nil && len(found) > *t.Max:
		t.object(place, 0, "would be %s; the most is %d", count, *t.Max)
	}
	return err
}

func (t *trial) companion() error {
	rewritten := func(s tree.Step) bool { return s.After.SHA256 != s.Before.SHA256 }
	if !slices.ContainsFunc(t.written(t.Check, t.Expect), rewritten) {
		for _, s := range t.touched(t.Check, t.When) {
			t.object(s.Path, 0, "changes, so the same change must also write %s", t.Expect)
		}
	}
	return nil
}

func (t *trial) noDeletes() error {
	for _, s := range t.touched(t.Check, t.Paths...) {
		if !s.After.Exists() {
			t.object(s.Path, 0, "may not be deleted or moved")
		}
	}
	return nil
}

func (t *trial) noEnvFiles() error {
	isExample := func(part string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"}, part)
	}
	for _, s := range t.written(t.Check, t.Paths...) {
		name := fsx.Fold(path.Base(s.Path))
		if (name == ".env" || strings.HasPrefix(name, ".env.")) && !slices.ContainsFunc(strings.Split(name, "."), isExample) {
			t.object(s.Path, 0, "is a .env file, which holds credentials; write .env.example instead")
		}
	}
	return nil
}

func (t *trial) limit() error {
	var all []string
	sizes := map[string]int{}
	for _, s := range t.touched(t.Check, t.Paths...) {
		all, sizes[s.Path] = append(all, s.Path), len(s.After.Data)
		if t.MaxFileBytes != nil && len(s.After.Data) > *t.MaxFileBytes {
			t.object(s.Path, 0, "has %d bytes; the limit is %d", len(s.After.Data), *t.MaxFileBytes)
		}
	}
	parts := t.Parts
	if parts == nil {
		parts = [][]string{all}
	}
	for _, part := range parts {
		files, bytes := 0, 0
		for _, path := range part {
			if size, counts := sizes[path]; counts {
				files, bytes = files+1, bytes+size
			}
		}
		if t.MaxFiles != nil && files > *t.MaxFiles {
			t.object("", 0, "the change has %s; the limit is %d", text.Count(files, "file"), *t.MaxFiles)
		}
		if t.MaxBytes != nil && bytes > *t.MaxBytes {
			t.object("", 0, "the change's files have %d bytes; the limit is %d", bytes, *t.MaxBytes)
		}
	}
	return nil
}
