package stale

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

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
			if c.LosesName() && bytes.Contains(file.Data, []byte(c.Old.Name)) {
				found, isSame := r.outlineNow(home, file.Data).Find(c.Old)
				if isSame && path.Dir(home) == path.Dir(watch.Path) {
					continue
				}
				if found != nil {
					c.New, c.movedTo = found, home
				}
			}
			left = append(left, c)
		}
		changes = left
	}
	return changes, nil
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
