package dispatch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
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
func collisions(c *action.Call, tx *store.Tx) ([]collision, error) {
	found := []collision{}
	lanes, err := worktree.Find(c, tx, store.Of(record.Lane, record.Active))
	head, headErr := c.Repo.Commit(c.Ctx, "HEAD")
	if len(lanes) == 0 || err != nil || headErr != nil {
		return found, err
	}
	sides := []side{{branch: c.Repo.Branch(), commit: head}}
	for _, l := range lanes {
		s, err := sideOf(c, l, head)
		if err != nil {
			c.Warn("%s was not tried against the other lanes: %v", l.Branch, err)
			continue
		}
		for _, other := range sides {
			if len(s.files) == 0 || other.task != "" && !slices.ContainsFunc(s.files, func(file string) bool { return slices.Contains(other.files, file) }) {
				continue
			}
			_, places, err := merge(c, s, other)
			if found = append(found, places...); err != nil {
				return found, err
			}
		}
		sides = append(sides, s)
	}
	return found, nil
}

func sideOf(c *action.Call, l worktree.Lane, head string) (s side, err error) {
	looking := c.Copy(c.Ctx)
	looking.DryRun = true
	s = side{task: l.Task, branch: l.Branch}
	if s.commit, err = l.Tip(looking); err != nil {
		return s, err
	}
	fork, err := c.Repo.Fork(c.Ctx, head, s.commit)
	if err == nil {
		s.files, err = changed(c, fork, s.commit)
	}
	return s, err
}

func changed(c *action.Call, from, to string) (files []string, err error) {
	differences, err := c.Repo.Diff(c.Ctx, from, to)
	for _, d := range differences {
		files = append(files, d.To.Path)
	}
	return files, err
}

// merge returns the tree of two sides together, or else where they collide.
func merge(c *action.Call, ours, theirs side) (tree string, places []collision, err error) {
	tree, conflicts, err := c.Repo.Merge(c.Ctx, ours.commit, theirs.commit)
	objects := c.Repo.Objects(c.Ctx)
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
