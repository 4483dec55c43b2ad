package dispatch

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

const (
	conflictMarker = "<<<<<<< "

	// maxCollisions bounds the files that are named for one pair of branches.
	maxCollisions = 20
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
		place += ":" + strconv.Itoa(c.Line)
	}
	return fmt.Sprintf("%s and %s both change %s", c.Branch, c.With, place)
}

func (c collision) Print(p *term.Page) { p.Row(record.Short(c.Task), "collides", c.String()) }

// side is one side of a merge: a branch as it is now, with what is not committed yet.
type side struct {
	task   string // empty for the caller's own branch
	branch string
	commit string
	files  []string // that a lane changes
}

// mayCollideWith reports whether merging a lane with another side is worth trying.
func (s side) mayCollideWith(other side) bool {
	if other.task == "" {
		return len(s.files) > 0
	}
	return slices.ContainsFunc(s.files, func(file string) bool { return slices.Contains(other.files, file) })
}

// findCollisions tries each lane that is yet to land against the caller's branch and against the other lanes.
func findCollisions(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) ([]collision, error) {
	lanes, err := worktree.Lanes(ws, tx, record.Active)
	if err != nil {
		return nil, err
	}

	found := []collision{}
	if len(lanes) == 0 {
		return found, nil
	}
	head, err := ws.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return found, nil // the caller's branch has no commit yet
	}

	q, err := queue.Current(ws, tx)
	if err != nil {
		return nil, err
	}

	sides := []side{{branch: ws.Repo.Branch(), commit: head}}
	for _, l := range lanes {
		s, err := sideOf(ctx, ws, l, head)
		if err != nil {
			ws.Warn("%s was not tried against the other lanes: %v", l.Branch, err)
			continue
		}

		entry, isQueued := q.Entry(l.Task)
		for _, other := range sides {
			_, isOtherQueued := q.Entry(other.task)
			isOnHead := other.task == "" && isQueued && q.Entries[0].Parent == head
			isMergedAlready := isQueued && entry.Source.Tip == s.commit && (isOtherQueued || isOnHead)
			if isMergedAlready || !s.mayCollideWith(other) {
				continue
			}
			collisions, err := collide(ctx, ws.Repo, s, other)
			if err != nil {
				return nil, err
			}
			found = append(found, collisions...)
		}
		sides = append(sides, s)
	}
	return found, nil
}

func sideOf(ctx context.Context, ws *workspace.Workspace, l worktree.Lane, head string) (side, error) {
	readOnly := ws.Fork()
	readOnly.DryRun = true // so that the lane's branch stays where it is
	tip, err := l.Tip(ctx, readOnly)
	if err != nil {
		return side{}, err
	}

	if _, err := ws.Repo.Fork(ctx, head, tip); err != nil {
		return side{}, err // git merges only what shares some history
	}
	files, err := changedFiles(ctx, ws.Repo, l.Start(ctx, ws.Repo), tip)
	if err != nil {
		return side{}, err
	}
	return side{task: l.Task, branch: l.Branch, commit: tip, files: files}, nil
}

func changedFiles(ctx context.Context, repo git.Repo, from, to string) ([]string, error) {
	differences, err := repo.Diff(ctx, from, to)
	if err != nil {
		return nil, err
	}

	var files []string
	for _, d := range differences {
		files = append(files, d.To.Path)
	}
	return files, nil
}

// collide returns where a lane's own work does not merge with another side.
func collide(ctx context.Context, repo git.Repo, ours, theirs side) ([]collision, error) {
	tree, conflicts, err := repo.Merge(ctx, ours.commit, theirs.commit)
	if err != nil {
		return nil, err
	}

	// The rest is in what the lane started from.
	conflicts = slices.DeleteFunc(conflicts, func(path string) bool { return !slices.Contains(ours.files, path) })

	objects := repo.Objects(ctx)
	defer objects.Close()

	var collisions []collision
	for _, path := range firstOf(conflicts, maxCollisions) {
		collisions = append(collisions, collision{
			Task:   ours.task,
			Other:  theirs.task,
			Branch: ours.branch,
			With:   theirs.branch,
			Path:   path,
			Line:   conflictLine(objects, tree, path),
		})
	}
	return collisions, nil
}

// conflictLine returns about where a file's first conflict is, or 0 if it has no markers.
func conflictLine(objects *git.Objects, tree, path string) int {
	if strings.Contains(path, "\n") {
		return 0 // git cannot be asked for it
	}

	data, _ := objects.Read(tree+":"+path, 16*schema.MaxText) // one side may have deleted it
	before, found := beforeConflict(data)
	if !found {
		return 0
	}
	return bytes.Count(before, []byte("\n")) + 1
}

// beforeConflict returns the lines of a file that come before its first conflict marker, if it has one.
func beforeConflict(data []byte) (before []byte, found bool) {
	if bytes.HasPrefix(data, []byte(conflictMarker)) {
		return nil, true
	}

	i := bytes.Index(data, []byte("\n"+conflictMarker))
	if i < 0 {
		return nil, false
	}
	return data[:i+1], true
}
