// Package stale finds the definitions that others have removed or changed under an agent that has read them.
//
// Each call costs a stat of the source files that the agent has read. Nothing is parsed until someone else has changed
// one of them.
package stale

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	mostFiles = 50 // that one call compares; the others wait for the next
	mostGone  = 500
	lookWait  = 2 * time.Second
)

// Reader is one agent's view of the definitions in a worktree, for one call.
type Reader struct {
	timeline timeline.Timeline
	disk     *tree.Tree
	agent    timeline.Agent
	isHooked bool
	began    time.Time // before it has read any file

	hasLooked bool
	outlines  map[string]symbols.Outline // those that it has parsed
}

// For returns a caller's Reader.
func For(caller workspace.Caller, t timeline.Timeline) *Reader {
	return &Reader{
		timeline: t,
		disk:     tree.At(t.Repo().Root),
		agent:    timeline.AgentOf(caller),
		isHooked: caller.Hooked,
		began:    time.Now(),
		outlines: map[string]symbols.Outline{},
	}
}

// change is a change of a definition that someone else has made.
type change struct {
	symbols.Change
	by      string
	movedTo string // the file that has New, if that is another
}

// File is what is news to the agent about one file.
type File struct {
	Path    string
	changes []change
}

// Describe words the changes in about so many bytes.
func (f File) Describe(room int) string {
	const longest = 300
	var authors, said []string
	for _, c := range f.changes {
		if !slices.Contains(authors, c.by) {
			authors = append(authors, c.by)
		}
	}

	for i, c := range f.changes {
		line := "`" + text.Clip(c.Old.Signature, longest) + "`"
		if c.Old.In != "" && !strings.Contains(c.Old.Signature, c.Old.In) {
			line += " in " + c.Old.In
		}
		if c.New == nil {
			line += " is gone"
		} else {
			line += " is now `" + text.Clip(c.New.Signature, longest) + "`"
		}
		if c.movedTo != "" {
			line += " in " + c.movedTo
		}
		if len(authors) > 1 {
			line += " (" + c.by + ")"
		}

		room -= len(line)
		if room < 0 && i > 0 {
			said = append(said, fmt.Sprintf("and %d more, so read it again", len(f.changes)-i))
			break
		}
		said = append(said, line)
	}
	return fmt.Sprintf("since you read %s, it was changed by %s: %s",
		text.Clip(f.Path, 200), text.Some(authors, 3), strings.Join(said, "; "))
}

// comparison is a watch that has been held against its file.
type comparison struct {
	timeline.Progress
	now     tree.File
	changes []change
}

// TakeNews returns the changes that the agent has neither read nor been told of, and notes that it has been told.
func (r *Reader) TakeNews(ctx context.Context) ([]File, error) {
	const batch = 4 // to save a stamp costs a write, and to do without costs only a hash
	watches, err := r.timeline.Watches(ctx, r.agent)
	if err != nil {
		return nil, err
	}
	compared, err := r.compareAll(ctx, watches)
	if err != nil {
		return nil, err
	}

	var progress []timeline.Progress
	var news []File
	settled, hasMoved := 0, false
	for _, c := range compared {
		unread, err := r.unread(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(unread) > 0 {
			news = append(news, File{c.Path, unread})
		}
		if c.HasSettled() {
			settled++
		}
		isBroken := c.Known.Sum != c.now.SHA256 // and is not to be parsed again
		hasMoved = hasMoved || c.Known.Sum != c.From || isBroken && c.HasSettled()
		progress = append(progress, c.Progress)
	}
	if !hasMoved && settled < batch {
		return nil, nil
	}

	saved, err := r.timeline.SaveWatches(ctx, r.agent, progress)
	if err != nil { // they are told once that works again
		return nil, err
	}
	return slices.DeleteFunc(news, func(f File) bool { return !slices.Contains(saved, f.Path) }), nil
}

// compareAll returns the watches whose files may have changed, moved on to those files as they are.
func (r *Reader) compareAll(ctx context.Context, watches []timeline.Watch) (all []comparison, err error) {
	changed := 0
	for _, watch := range watches {
		if changed == mostFiles || !watch.Restamp(r.disk) {
			continue
		}
		now, isRead := r.observe(watch.Path)
		if !isRead {
			continue
		}

		c := comparison{Progress: timeline.Progress{Watch: watch, From: watch.Known.Sum}, now: now}
		if now.SHA256 != watch.Known.Sum {
			changed++
			if err := r.compare(ctx, &c); err != nil {
				return nil, err
			}
		}
		all = append(all, c)
	}
	return all, nil
}

// observe reads a file, which may be missing, unless it is too large to parse.
func (r *Reader) observe(path string) (file tree.File, isRead bool) {
	info, err := r.disk.Stat(path)
	if err != nil || info != nil && info.Size() > symbols.MaxFile {
		return tree.File{}, false
	}
	file, err = r.disk.Observe(path)
	return file, err == nil
}

// errHalfWritten says that a file's definitions cannot be told yet.
var errHalfWritten = errors.New("the file is half written")

func (r *Reader) compare(ctx context.Context, c *comparison) (err error) {
	c.changes, err = r.othersChanges(ctx, c.Watch, c.now)
	if errors.Is(err, errHalfWritten) {
		return nil
	}
	if err != nil {
		return err
	}

	if len(c.now.Data) > 0 {
		if err := history.KeepBase(ctx, r.timeline, c.now); err != nil {
			return err
		}
	}
	c.Known = timeline.Version{Sum: c.now.SHA256, Mode: c.now.Mode}
	c.At = r.began
	for _, gone := range goneNames(c.Path, c.changes) {
		if !slices.Contains(c.Gone, gone) {
			c.Gone = append(c.Gone, gone)
		}
	}
	c.Gone = c.Gone[max(len(c.Gone)-mostGone, 0):]
	return nil
}

func goneNames(path string, changes []change) (gone []symbols.Origin) {
	for _, c := range changes {
		if c.LosesName() {
			gone = append(gone, symbols.Origin{Path: path, In: c.Old.In, Name: c.Old.Name})
		}
	}
	return gone
}

// othersChanges returns what others have done to a file's definitions since the version that the agent knows.
func (r *Reader) othersChanges(ctx context.Context, watch timeline.Watch, now tree.File) ([]change, error) {
	edits, err := r.editsSince(ctx, watch, now)
	if err != nil || !slices.ContainsFunc(edits, func(e edit) bool { return !e.isOwn }) {
		return nil, err
	}
	isHidden, err := r.timeline.IsHidden(ctx, watch.Path)
	if err != nil || isHidden {
		return nil, err
	}

	old, isKnown := r.outlineAt(ctx, watch.Path, watch.Known)
	if !isKnown {
		return nil, nil
	}
	current, err := outlineOf(watch.Path, now.Data)
	isTruncated := now.Exists() && len(now.Data) == 0 && time.Since(r.lastChange(watch.Path)) < time.Second
	if err != nil || isTruncated || current.IsBrokenSince(old) {
		return nil, errHalfWritten
	}

	changes := symbols.Changes(old, current)
	if len(changes) == 0 {
		return nil, nil
	}
	return r.followMoves(ctx, watch, r.attribute(ctx, watch.Path, old, edits, changes))
}

// outlineOf takes a missing or an empty file for one that defines nothing, even in Go.
func outlineOf(path string, data []byte) (symbols.Outline, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return symbols.Outline{}, nil
	}
	return symbols.OutlineOf(path, data)
}

// outlineAt parses an earlier version, unless it was not kept or is no source.
func (r *Reader) outlineAt(ctx context.Context, path string, v timeline.Version) (o symbols.Outline, isKnown bool) {
	data, err := r.timeline.Bytes(ctx, timeline.Change{Path: path}, v)
	if err != nil {
		return o, false
	}
	o, err = outlineOf(path, data)
	return o, err == nil
}

// unread leaves out the changes that the agent has read since they were made.
func (r *Reader) unread(ctx context.Context, c comparison) ([]change, error) {
	if len(c.changes) == 0 {
		return nil, nil
	}
	sights, err := r.timeline.Sights(ctx, r.agent, []string{c.Path})
	if err != nil || c.now.Exists() && sights[c.Path].Sum == c.now.SHA256 {
		return nil, err
	}
	glimpse, err := r.timeline.Glimpse(ctx, r.agent, c.Path)
	if err != nil || !c.now.Exists() || glimpse.Sum != c.now.SHA256 {
		return c.changes, err
	}

	old, _ := r.timeline.Copy(ctx, c.From) // without it, each removal is told
	from := lines.Align(lines.Split(old), lines.Split(c.now.Data))
	return slices.DeleteFunc(slices.Clone(c.changes), func(ch change) bool {
		if ch.New != nil && ch.movedTo == "" {
			return glimpse.Lines.Cover(ch.New.Line, ch.New.Line)
		}
		next := slices.IndexFunc(from, func(line int) bool { return line+1 >= ch.Old.Line }) + 1
		if next == 0 {
			next = len(from)
		}
		return len(old) > 0 && glimpse.Lines.Cover(max(next-1, 1), next) // the lines around its place
	}), nil
}
