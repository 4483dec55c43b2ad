package check

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// Past this many bytes, files that no step touches are read again instead of held.
const maxHeld = 256 << 20

// Source supplies the files that a change leaves alone.
type Source interface {
	// List returns the paths at or under a path. It may name some that are gone.
	List(ctx context.Context, under string) ([]string, error)
	// Read returns the zero File if there is none.
	Read(ctx context.Context, path string) (tree.File, error)
	// Has is Read without the bytes.
	Has(ctx context.Context, path string) (bool, error)
}

// Snapshot is the tree as it would be after a change. It asks its source for nothing that no check needs, and for
// nothing twice, so all checks see one tree.
type Snapshot struct {
	Steps []tree.Step
	// Parts, if set, are the paths of the separate changes that Steps sum up.
	Parts [][]string
	// Advisories finds what is known of some packages. A no_vulnerabilities check needs it.
	Advisories func(context.Context, []osv.Package) (osv.Report, error)

	source       Source
	files        map[string]tree.File // the steps' new versions, and what has been read
	bytesRead    int
	listings     map[string][]string
	deletedLines lineCounts // of the files that the steps delete, once they are needed
}

// NewSnapshot returns the snapshot of steps over a source.
func NewSnapshot(steps []tree.Step, source Source) *Snapshot {
	files := make(map[string]tree.File, len(steps))
	for _, step := range steps {
		files[step.Path] = step.After
	}
	return &Snapshot{Steps: steps, source: source, files: files, listings: map[string][]string{}}
}

func (s *Snapshot) read(ctx context.Context, path string) (tree.File, error) {
	if file, held := s.files[path]; held {
		return file, nil
	}

	file, err := s.source.Read(ctx, path)
	if err != nil {
		return tree.File{}, err
	}

	s.bytesRead += len(file.Data)
	if s.bytesRead < maxHeld {
		s.files[path] = file
	}
	return file, nil
}

func (s *Snapshot) has(ctx context.Context, path string) (bool, error) {
	if file, held := s.files[path]; held {
		return file.Exists(), nil
	}
	return s.source.Has(ctx, path)
}

func (s *Snapshot) list(ctx context.Context, under string) ([]string, error) {
	if paths, listed := s.listings[under]; listed {
		return paths, nil
	}

	paths, err := s.source.List(ctx, under)
	if err != nil {
		return nil, err
	}
	s.listings[under] = paths
	return paths, nil
}

// touched returns the steps on files that one of the patterns covers, or all steps if there is no pattern.
func (s *Snapshot) touched(except []string, patterns ...string) []tree.Step {
	var steps []tree.Step
	for _, step := range s.Steps {
		isMeant := len(patterns) == 0 || covered(patterns, step.Path)
		if isMeant && !covered(except, step.Path) {
			steps = append(steps, step)
		}
	}
	return steps
}

// matching returns the files that the patterns cover, in order. An ignored file counts only if the change writes it or
// a pattern spells its name.
func (s *Snapshot) matching(ctx context.Context, except []string, patterns ...string) ([]string, error) {
	candidates, err := s.candidates(ctx, patterns)
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, path := range candidates {
		if !covered(patterns, path) || covered(except, path) {
			continue
		}

		exists, err := s.has(ctx, path)
		if err != nil {
			return nil, err
		}
		if exists {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// candidates returns, in order, all paths at which the patterns may find a file.
func (s *Snapshot) candidates(ctx context.Context, patterns []string) ([]string, error) {
	var paths []string
	for _, step := range s.Steps {
		paths = append(paths, step.Path)
	}

	for _, pattern := range patterns {
		paths = append(paths, pattern)
		namesFile, err := s.has(ctx, pattern)
		if err != nil {
			return nil, err
		}
		if namesFile {
			continue
		}

		listed, err := s.list(ctx, glob.Stem(pattern))
		if err != nil {
			return nil, err
		}
		paths = append(paths, listed...)
	}

	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func covered(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
}
