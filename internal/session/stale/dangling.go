package stale

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Use is the agent's lines in one file that use a name which is gone.
type Use struct {
	symbols.Origin
	File  string
	Lines []int
}

// Describe words all but the first of its places.
func (u Use) Describe() string {
	said := fmt.Sprintf("uses `%s`, which %s no longer defines", u.Name, u.Path)
	var others []string
	for _, line := range u.Lines[1:] {
		others = append(others, fmt.Sprint("line ", line))
	}
	if len(others) > 0 {
		said += " (also " + text.Some(others, 5) + ")"
	}
	return said
}

// Dangling finds the agent's lines, committed or not, that use a name which another has removed and nothing defines.
func (r *Reader) Dangling(ctx context.Context) (dangling []Use, err error) {
	gone, err := r.allGone(ctx)
	if err != nil || len(gone) == 0 {
		return nil, err
	}
	var names []string
	for _, g := range gone {
		names = append(names, g.Name)
	}
	mentioning, err := r.timeline.Repo().Mentioning(ctx, names...)
	if err != nil {
		return nil, err
	}

	for _, path := range mentioning {
		uses, err := r.ownUses(ctx, path, gone)
		if err != nil {
			return nil, err
		}
		dangling = append(dangling, uses...)
	}

	isDefined := map[symbols.Origin]bool{}
	return slices.DeleteFunc(dangling, func(u Use) bool {
		if _, isKnown := isDefined[u.Origin]; !isKnown {
			isDefined[u.Origin] = slices.ContainsFunc(
				mentioning,
				func(path string) bool { return r.defines(path, u.Origin) },
			)
		}
		return isDefined[u.Origin]
	}), nil
}

// allGone lists the names that others have removed from files that the agent has read, and those that other agents'
// uncommitted work removes, which it may know from a search.
func (r *Reader) allGone(ctx context.Context) (gone []symbols.Origin, err error) {
	watches, err := r.timeline.Watches(ctx, r.agent)
	if err != nil {
		return nil, err
	}
	for _, watch := range watches {
		gone = append(gone, watch.Gone...)
	}

	others, err := r.timeline.OthersFiles(ctx, r.agent)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(f timeline.File) bool {
		return f.Part != "" || f.Untracked || !symbols.CanParse(symbols.Language(f.Path))
	})
	for _, f := range others[:min(len(others), mostFiles)] {
		watches = append(watches, r.asCommitted(ctx, f)...)
	}
	compared, err := r.compareAll(ctx, watches)
	if err != nil {
		return nil, err
	}
	for _, c := range compared {
		gone = append(gone, c.Gone...)
	}

	isListed := map[symbols.Origin]bool{}
	gone = slices.DeleteFunc(gone, func(g symbols.Origin) bool {
		isRepeat := isListed[g]
		isListed[g] = true
		return isRepeat
	})
	return gone[:min(len(gone), mostGone)], nil
}

// asCommitted returns the watch of someone who knows a file as it was before its uncommitted work, if it had any.
func (r *Reader) asCommitted(ctx context.Context, f timeline.File) []timeline.Watch {
	base := f.Base
	base.Sum = f.BaseCopy
	if !f.Compared { // no look has asked git yet
		head, _ := r.timeline.Repo().EntriesAt(ctx, "HEAD", []string{f.Path}) // there may be no commit
		base = timeline.Version{Git: head[f.Path].ID, Mode: tree.DefaultMode}
	}
	if base.Git == "" {
		return nil
	}
	data, err := r.timeline.Bytes(ctx, timeline.Change{Path: f.Path}, base)
	if err != nil {
		return nil
	}
	base.Sum = fsx.Sum(data)
	return []timeline.Watch{timeline.WatchOf(f.Path, base)}
}

// ownUses finds the uses of some names among the agent's lines in a file.
func (r *Reader) ownUses(ctx context.Context, path string, gone []symbols.Origin) (own []Use, err error) {
	if !symbols.CanParse(symbols.Language(path)) {
		return nil, nil
	}
	file, _ := r.observe(path)
	owners, err := r.timeline.Owners(ctx, path, file.Data)
	if err != nil {
		return nil, err
	}
	isOwn := func(l timeline.Line) bool { return l.Owner != nil && l.Owner.IsLedBy(r.agent) && !l.Owner.Cosmetic }
	if !slices.ContainsFunc(owners, isOwn) {
		return nil, nil
	}

	uses, _ := symbols.UsesOf(path, file.Data, gone) // what is no source uses nothing
	for _, origin := range gone {
		var lines []int
		for _, use := range uses[origin] {
			if use.Line <= len(owners) && isOwn(owners[use.Line-1]) {
				lines = append(lines, use.Line)
			}
		}
		if len(lines) > 0 {
			own = append(own, Use{Origin: origin, File: path, Lines: slices.Compact(lines)})
		}
	}
	return own, nil
}

// defines reports whether a file has a definition that could stand in for one that is gone.
func (r *Reader) defines(path string, gone symbols.Origin) bool {
	if !symbols.AreKin(path, gone.Path) {
		return false
	}
	file, _ := r.observe(path)
	return bytes.Contains(file.Data, []byte(gone.Name)) && r.outlineNow(path, file.Data).Defines(gone.Name)
}
