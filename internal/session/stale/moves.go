package stale

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// followMoves leaves out the definitions that have only moved within their package, and finds those that were changed
// on the way or have gone to another folder with their file.
func (r *Reader) followMoves(ctx context.Context, watch timeline.Watch, changes []change) ([]change, error) {
	if !slices.ContainsFunc(changes, change.LosesName) {
		return changes, nil
	}
	homes := r.siblings(watch)
	renamed, err := r.timeline.MovedTo(ctx, watch.Path)
	if err != nil {
		return nil, err
	}
	if path.Dir(renamed) != path.Dir(watch.Path) {
		homes = append(homes, renamed)
	}

	for _, home := range homes {
		file, _ := r.observe(home)
		var left []change
		for _, c := range changes {
			found, isSame := r.arrived(ctx, watch, home, file.Data, c)
			if isSame && path.Dir(home) == path.Dir(watch.Path) {
				continue
			}
			if found != nil {
				c.New, c.movedTo = found, home
			}
			left = append(left, c)
		}
		changes = left
	}
	return withoutMembers(changes), nil
}

// arrived returns the definition that another file has gained in place of one that is gone, if there is one.
func (r *Reader) arrived(
	ctx context.Context, watch timeline.Watch, home string, data []byte, c change,
) (found *symbols.Definition, isSame bool) {
	if !c.LosesName() || !bytes.Contains(data, []byte(c.Old.Name)) {
		return nil, false
	}
	found, isSame = r.outlineNow(home, data).Find(c.Old)
	if found == nil || symbols.SharesNames(home) {
		return found, isSame
	}
	if namesake, _ := r.outlineThen(ctx, home, watch.First).Find(c.Old); namesake != nil {
		return nil, false
	}
	return found, isSame
}

// outlineThen parses a file as it was before the steps since a time. It is empty if no such version is known.
func (r *Reader) outlineThen(ctx context.Context, path string, at time.Time) symbols.Outline {
	key := at.String() + "\x00" + path
	if _, isParsed := r.outlines[key]; isParsed {
		return r.outlines[key]
	}

	var then timeline.Version
	touches, _ := r.timeline.Touches(ctx, path, history.LookBack)
	for _, touch := range touches {
		if touch.Step.Time().After(at) {
			then = versionOf(touch.Before)
		}
	}
	r.outlines[key], _ = r.outlineAt(ctx, path, then)
	return r.outlines[key]
}

// withoutMembers leaves out the members of a type or a module whose own fate is told.
func withoutMembers(changes []change) []change {
	isTold := map[string]bool{}
	for _, c := range changes {
		isTold[c.Old.Full()] = true
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.WentAlong && isTold[c.Old.In] })
}

// siblings lists the files beside one to which its definitions may have moved. Where each file is a scope of its own,
// one that has not changed only happens to use the same name.
func (r *Reader) siblings(watch timeline.Watch) (paths []string) {
	folder := path.Dir(watch.Path)
	entries, _ := os.ReadDir(r.disk.Name(folder)) // it may be gone too
	for _, entry := range entries {
		sibling := path.Join(folder, entry.Name())
		if sibling == watch.Path || !symbols.AreKin(sibling, watch.Path) {
			continue
		}
		isInScope := symbols.SharesNames(sibling) && !strings.HasSuffix(sibling, "_test.go")
		if isInScope || r.lastChange(sibling).Add(fsx.ClockLag).After(watch.First) {
			paths = append(paths, sibling)
		}
	}
	return paths
}

func (r *Reader) lastChange(path string) time.Time { return fsx.LastChange(r.disk.Name(path)) }

// outlineNow parses a file of the tree once. One that is no source defines nothing.
func (r *Reader) outlineNow(path string, data []byte) symbols.Outline {
	if _, isParsed := r.outlines[path]; !isParsed {
		r.outlines[path], _ = outlineOf(path, data)
	}
	return r.outlines[path]
}
