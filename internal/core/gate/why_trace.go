package gate

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// tracer follows a line back through a file's versions.
type tracer struct {
	history *history.Reader
	here    workspace.Place
	console *workspace.Console
}

// location is a line of one version of a file.
type location struct {
	path  string
	lines []string
	line  int // counted from 0, or patch.Inserted
}

// origin is where a line of a change's result was before that change.
type origin struct {
	location
	isSame bool              // or else the change wrote the line, and this is the one that it replaced
	older  []*history.Change // the earlier changes of that location's file
}

// trace picks, from a file's changes, the one that wrote a line and those that wrote the lines which it replaced.
// Versions are compared, not assumed to follow each other, so edits with other tools and on other branches do not
// mislead it.
func (t tracer) trace(ctx context.Context, changes []*history.Change, at location) ([]*history.Change, error) {
	for i, change := range changes {
		after, has, err := t.locateAfter(ctx, change, at)
		if err != nil {
			return nil, err
		}
		if !has {
			continue
		}

		older := changes[i+1:]
		from, known, err := t.originOf(ctx, change, after, older)
		if err != nil || !known {
			return nil, err
		}

		switch {
		case !from.isSame:
			return t.traceWriter(ctx, change, older, at, from)
		case from.path != at.path: // the change moved the file
			return t.trace(ctx, from.older, from.location)
		case t.here.Made(change.Record): // another's may be of a branch that was never merged
			at = from.location
		}
	}
	return nil, nil
}

// traceWriter goes on from the change that wrote the line.
func (t tracer) traceWriter(
	ctx context.Context, writer *history.Change, older []*history.Change, at location, from origin,
) ([]*history.Change, error) {
	// A seal may cover the work of finer changes, as a reseal after a rebase does.
	if history.MethodOf(writer.Record) == history.Reseal || len(writer.List(record.Spans)) > 0 {
		finer, err := t.trace(ctx, older, at)
		if err != nil {
			return nil, err
		}
		if len(finer) > 0 {
			return finer, nil
		}
	}

	found := []*history.Change{writer}
	if from.line == patch.Inserted {
		return found, nil
	}

	earlier, err := t.trace(ctx, from.older, from.location)
	if err != nil {
		return nil, err
	}
	return append(found, earlier...), nil
}

// locateAfter finds a line in the version that a change left, if the change may have written it.
func (t tracer) locateAfter(ctx context.Context, change *history.Change, at location) (location, bool, error) {
	f := change.FileAt[at.path]
	cancelsOut := history.MethodOf(change.Record) == history.Rollback || change.Standing() == record.RolledBack
	if cancelsOut || f.Before.SHA256 == f.After.SHA256 {
		return location{}, false, nil
	}

	lines, known, err := t.linesOf(ctx, change, at.path, f.After)
	if err != nil || !known {
		return location{}, false, err
	}

	line, isSame := patch.Trace(lines, at.lines, at.line)
	return location{path: at.path, lines: lines, line: line}, isSame, nil
}

// originOf follows a line from after a change to before it. That is not known if the earlier version is lost.
func (t tracer) originOf(
	ctx context.Context, change *history.Change, after location, older []*history.Change,
) (from origin, known bool, err error) {
	f := change.FileAt[after.path]
	if !f.Before.Exists() {
		from, err := t.originInDeletedFile(ctx, change, after)
		return from, err == nil, err
	}

	lines, known, err := t.linesOf(ctx, change, after.path, f.Before)
	if err != nil || !known {
		return origin{}, false, err
	}
	return originIn(after.path, lines, after, older), true, nil
}

// originIn traces a line into the version that a change found at a path.
func originIn(path string, lines []string, after location, older []*history.Change) origin {
	line, isSame := patch.Trace(lines, after.lines, after.line)
	return origin{location: location{path: path, lines: lines, line: line}, isSame: isSame, older: older}
}

// originInDeletedFile finds a new file's line in a file that the same change deleted, if most of the new file came from
// there.
func (t tracer) originInDeletedFile(ctx context.Context, change *history.Change, after location) (origin, error) {
	inNewFile := map[string]bool{}
	for _, line := range after.lines {
		inNewFile[line] = true
	}

	var source location
	mostShared := len(after.lines) / 2
	for _, f := range change.Files() {
		if f.After.Exists() {
			continue
		}

		lines, _, err := t.linesOf(ctx, change, f.Path, f.Before) // one that is lost shares no line
		if err != nil {
			return origin{}, err
		}
		shared := countIn(inNewFile, lines)
		if shared > mostShared {
			mostShared = shared
			source = location{path: f.Path, lines: lines}
		}
	}
	if source.path == "" {
		return origin{location: location{line: patch.Inserted}}, nil
	}

	changes, err := t.history.Changes(source.path, store.CountCap)
	if err != nil {
		return origin{}, err
	}
	older := changes[slices.Index(changes, change)+1:]
	return originIn(source.path, source.lines, after, older), nil
}

func countIn(set map[string]bool, lines []string) int {
	count := 0
	for _, line := range lines {
		if set[line] {
			count++
		}
	}
	return count
}

// linesOf returns a version of one of a change's files, and warns if that is lost. A missing file has no lines.
func (t tracer) linesOf(
	ctx context.Context, change *history.Change, path string, image record.Image,
) (lines []string, known bool, err error) {
	if !image.Exists() {
		return nil, true, nil
	}

	file, found, err := t.history.VersionIn(ctx, change.ID, path, image.SHA256)
	if err != nil {
		return nil, false, err
	}
	if !found {
		t.console.Warn("a version of %s was pruned and never committed, so the answer may be incomplete", path)
		return nil, false, nil
	}
	return patch.Lines(file.Data), true, nil
}
