package check

import (
	"bytes"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// Source supplies the files that a change leaves alone.
type Source interface {
	// List returns the paths at or under a path. It may name some that are gone.
	List(under string) ([]string, error)
	// Read returns the zero File if there is none.
	Read(path string) (tree.File, error)
	// Has is Read without the bytes.
	Has(path string) (bool, error)
}

// Snapshot is the tree as it would be after a change. It asks its source for
// nothing that no check needs, and for nothing twice, so all checks see one tree.
type Snapshot struct {
	Steps []tree.Step
	// Parts, if set, are the paths of the separate changes that Steps sum up.
	Parts [][]string
	// Look finds what is known of some packages.
	Look func([]osv.Package) (osv.Report, error)

	source  Source
	files   map[string]tree.File
	size    int
	listed  map[string][]string
	deleted map[string]int // the lines of deleted files
}

// Past this many bytes, files that no step touches are read again instead of held.
const maxHeld = 256 << 20

// Capture returns the snapshot of steps over a source.
func Capture(steps []tree.Step, source Source) *Snapshot {
	s := &Snapshot{Steps: steps, source: source, files: make(map[string]tree.File, len(steps)), listed: map[string][]string{}}
	for _, step := range steps {
		s.files[step.Path] = step.After
	}
	return s
}

func (s *Snapshot) read(path string) (tree.File, error) {
	if file, held := s.files[path]; held {
		return file, nil
	}
	file, err := s.source.Read(path)
	if s.size += len(file.Data); err == nil && s.size < maxHeld {
		s.files[path] = file
	}
	return file, err
}

func covered(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
}

// touched returns the steps on files that one of the patterns covers, or all
// steps if there is no pattern, without the check's exceptions.
func (s *Snapshot) touched(c config.Check, patterns ...string) (steps []tree.Step) {
	for _, step := range s.Steps {
		if (len(patterns) == 0 || covered(patterns, step.Path)) && !covered(c.Except, step.Path) {
			steps = append(steps, step)
		}
	}
	return steps
}

// written is touched without the deletions.
func (s *Snapshot) written(c config.Check, patterns ...string) []tree.Step {
	return slices.DeleteFunc(s.touched(c, patterns...), func(step tree.Step) bool { return !step.After.Exists() })
}

// matching returns the files that the patterns cover, in order. An ignored file
// counts only if the change writes it or a pattern spells its name.
func (s *Snapshot) matching(c config.Check, patterns ...string) (paths []string, err error) {
	for _, step := range s.Steps {
		paths = append(paths, step.Path)
	}
	for _, pattern := range patterns {
		stem := glob.Stem(pattern)
		if named, err := s.has(pattern); err != nil {
			return nil, err
		} else if paths = append(paths, pattern); named {
			continue
		}
		if _, listed := s.listed[stem]; !listed {
			if s.listed[stem], err = s.source.List(stem); err != nil {
				return nil, err
			}
		}
		paths = append(paths, s.listed[stem]...)
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		if err != nil || !covered(patterns, path) || covered(c.Except, path) {
			return true
		}
		var exists bool
		exists, err = s.has(path)
		return !exists
	})
	return paths, err
}

func (s *Snapshot) has(path string) (bool, error) {
	if file, held := s.files[path]; held {
		return file.Exists(), nil
	}
	return s.source.Has(path)
}

// additions visits each run of lines that a step adds, with the number of its
// first line. Lines that a new file takes from a deleted one have only moved.
// A run also gets the line before it if that passes explains, which may be nil.
func (s *Snapshot) additions(step tree.Step, explains func(line []byte) bool, visit func(first int, run []byte)) {
	had := countLines(plain(step.Before), map[string]int{})
	if !step.Before.Exists() {
		had = s.deletedLines()
	}
	var (
		text                = plain(step.After)
		used                = map[string]int{}
		previous            []byte
		first, start, n, at int // a run's first line and byte; the current ones
	)
	for line := range bytes.Lines(text) {
		n++
		switch key := bytes.TrimSuffix(line, []byte("\n")); {
		case had[string(key)] > 0 && used[string(key)] < had[string(key)]:
			if used[string(key)]++; first > 0 {
				visit(first, text[start:at])
			}
			first = 0
		case first == 0 && explains != nil && explains(previous):
			first, start = n-1, at-len(previous)
		case first == 0:
			first, start = n, at
		}
		previous, at = line, at+len(line)
	}
	if first > 0 {
		visit(first, text[start:])
	}
}

func (s *Snapshot) deletedLines() map[string]int {
	if s.deleted == nil {
		s.deleted = map[string]int{}
		for _, step := range s.Steps {
			if !step.After.Exists() {
				countLines(plain(step.Before), s.deleted)
			}
		}
	}
	return s.deleted
}

func countLines(data []byte, counts map[string]int) map[string]int {
	for line := range bytes.Lines(data) {
		counts[string(bytes.TrimSuffix(line, []byte("\n")))]++
	}
	return counts
}
