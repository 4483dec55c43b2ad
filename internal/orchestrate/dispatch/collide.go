package dispatch

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// collision is a place that two branches have both changed, so that they do not merge.
type collision struct {
	Task   string `json:"task"`
	Other  string `json:"other_task,omitempty"` // without one, it is the caller's own branch
	Branch string `json:"branch"`
	With   string `json:"with"`
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty"` // about where, in the first branch's version
}

func (c collision) String() string {
	place := c.Path
	if c.Line > 0 {
		place += fmt.Sprint(":", c.Line)
	}
	return fmt.Sprintf("%s and %s both change %s", c.Branch, c.With, place)
}

func (c collision) Print(p *term.Page) { p.Row(record.Short(c.Task), "collides", c.String()) }

// side is a branch as it is now, with what is not committed yet.
type side struct {
	task, branch, commit string
	files                []string // that it changes
}

// collisions tries each lane that is yet to land against the caller's branch and against the other lanes.
func collisions(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) ([]collision, error) {
	found := []collision{}
	lanes, err := worktree.Find(ws, tx, store.Of(record.Lane, record.Active))
	head, headErr := ws.Repo.Commit(ctx, "HEAD")
	if len(lanes) == 0 || err != nil || headErr != nil {
		return found, err
	}
	sides := []side{{branch: ws.Repo.Branch(), commit: head}}
	for _, l := range lanes {
		s, err := sideOf(ctx, ws, l, head)
		if err != nil {
			ws.Warn("%s was not tried against the other lanes: %v", l.Branch, err)
			continue
		}
		for _, other := range sides {
			if len(s.files) == 0 || other.task != "" && !slices.ContainsFunc(s.files, func(file string) bool { return slices.Contains(other.files, file) }) {
				continue
			}
			_, places, err := merge(ctx, ws.Repo, s, other)
			if found = append(found, places...); err != nil {
				return found, err
			}
		}
		sides = append(sides, s)
	}
	return found, nil
}

func sideOf(ctx context.Context, ws *workspace.Workspace, l worktree.Lane, head string) (s side, err error) {
	looking := action.Shim(ctx, ws).Copy(ctx)
	looking.DryRun = true
	s = side{task: l.Task, branch: l.Branch}
	if s.commit, err = l.Tip(looking.Ctx, looking.Workspace); err != nil {
		return s, err
	}
	fork, err := ws.Repo.Fork(ctx, head, s.commit)
	if err == nil {
		s.files, err = changed(ctx, ws.Repo, fork, s.commit)
	}
	return s, err
}

func changed(ctx context.Context, repo git.Repo, from, to string) (files []string, err error) {
	differences, err := repo.Diff(ctx, from, to)
	for _, d := range differences {
		files = append(files, d.To.Path)
	}
	return files, err
}

// merge returns the tree of two sides together, or else where they collide.
func merge(ctx context.Context, repo git.Repo, ours, theirs side) (tree string, places []collision, err error) {
	tree, conflicts, err := repo.Merge(ctx, ours.commit, theirs.commit)
	objects := repo.Objects(ctx)
	defer objects.Close()
	for _, path := range conflicts[:min(len(conflicts), 20)] {
		places = append(places, collision{ours.task, theirs.task, ours.branch, theirs.branch, path, firstMarker(objects, tree, path)})
	}
	return tree, places, err
}

const conflictMarker = "<<<<<<< "

// firstMarker returns the line of a file's first conflict, or 0 if it has no lines to speak of.
func firstMarker(objects *git.Objects, tree, path string) int {
	if strings.Contains(path, "\n") {
		return 0
	}
	data, _ := objects.Read(tree+":"+path, 16*schema.MaxText) // one side may have deleted it
	if before, _, found := bytes.Cut(append([]byte("\n"), data...), []byte("\n"+conflictMarker)); found {
		return bytes.Count(before, []byte("\n")) + 1
	}
	return 0
}
