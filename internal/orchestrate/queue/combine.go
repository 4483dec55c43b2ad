package queue

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/core/merge"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// maxMergedFile bounds the files that are parsed. Git's word on a larger one stands.
const maxMergedFile = 16 << 20

// combination is a lane's own work on top of another commit.
type combination struct {
	tree      string
	settled   []git.Entry // the files in which git left a conflict, and that could be merged all the same
	conflicts []conflict
	isMerged  bool // the other commit is not what the lane started from
}

// conflict is a file that could not be merged.
type conflict struct {
	path   string
	marked []byte // with markers, if it is text
	flaw   string // what is wrong although the two changes do not meet
}

// place names the file, and about where its first conflict is.
func (c conflict) place() string {
	if c.flaw != "" {
		return c.path + ", which " + c.flaw
	}
	start := c.start()
	if start < 0 {
		return c.path
	}
	return c.path + ":" + strconv.Itoa(bytes.Count(c.marked[:start], []byte("\n"))+1)
}

// start returns the offset of the first marker, or -1.
func (c conflict) start() int {
	return bytes.Index(slices.Concat([]byte("\n"), c.marked), []byte("\n<<<<<<< "))
}

// combine merges a lane's own work into a commit, whatever history the two share. So work that the lane only started
// from never comes along. daring says how far the merge of a file may go.
func combine(
	ctx context.Context, repo git.Repo, onto string, s Source, daring func(path string) merge.Daring,
) (combination, error) {
	theirs, err := repo.Diff(ctx, s.Start, onto)
	if err != nil {
		return combination{}, err
	}
	if len(theirs) == 0 {
		tree, err := repo.TreeOf(ctx, s.Tip)
		return combination{tree: tree}, err
	}
	own, err := repo.Diff(ctx, s.Start, s.Tip)
	if err != nil {
		return combination{}, err
	}
	tree, left, err := repo.MergeFrom(ctx, s.Start, onto, s.Tip)
	if err != nil {
		return combination{}, err
	}

	objects := repo.Objects(ctx)
	defer objects.Close()

	c := combination{tree: tree, isMerged: true}
	var seenTo []string
	both := changedByBoth(theirs, own)
	for _, f := range both {
		path := f.base.Path
		gitGaveUp := slices.Contains(left, path)
		merged, err := f.merge(ctx, objects, daring(path))
		if fault.Is(err, fault.Invalid) { // too large
			continue
		}
		if err != nil {
			return combination{}, err
		}

		switch {
		case merged.IsFlawed:
			c.conflicts = append(c.conflicts, conflict{path: path, flaw: merged.Conflict})
		case !gitGaveUp:
			continue
		case merged.Conflict != "":
			c.conflicts = append(c.conflicts, conflict{path: path, marked: merged.Text})
		case merged.Daring == merge.Plain: // git had another reason than the lines, such as an attribute
			continue
		default:
			id, err := repo.Store(ctx, merged.Text)
			if err != nil {
				return combination{}, err
			}
			c.settled = append(c.settled, git.Entry{Path: path, Mode: f.mode(), ID: id})
		}
		seenTo = append(seenTo, path)
	}

	for _, path := range left {
		if !slices.Contains(seenTo, path) {
			c.conflicts = append(c.conflicts, conflict{path: path})
		}
	}
	c.tree, err = withEntries(ctx, repo, tree, c.settled)
	return c, err
}

// versions is a file that two sides have changed. Its base has no mode if both have added it.
type versions struct{ base, ours, theirs git.Entry }

// changedByBoth returns the plain files that two sides have changed in different ways.
func changedByBoth(ours, theirs []git.Difference) []versions {
	oursByPath := map[string]git.Entry{}
	for _, d := range ours {
		oursByPath[d.To.Path] = d.To
	}

	var both []versions
	for _, d := range theirs {
		v := versions{base: d.From, ours: oursByPath[d.To.Path], theirs: d.To}
		hasBase := isPlain(v.base) || v.base.Mode == "" && v.ours.Mode == v.theirs.Mode
		if hasBase && isPlain(v.ours) && isPlain(v.theirs) && v.ours.ID != v.theirs.ID {
			both = append(both, v)
		}
	}
	return both
}

func isPlain(e git.Entry) bool { return e.Mode == git.Regular || e.Mode == git.Executable }

// mode returns that of the side which has changed it.
func (v versions) mode() string {
	if v.ours.Mode == v.base.Mode {
		return v.theirs.Mode
	}
	return v.ours.Mode
}

func (v versions) merge(ctx context.Context, objects *git.Objects, most merge.Daring) (merge.Result, error) {
	var texts [3][]byte
	for i, e := range []git.Entry{v.base, v.ours, v.theirs} {
		if e.Mode == "" {
			continue
		}
		text, err := objects.Read(e.ID, maxMergedFile)
		if err != nil {
			return merge.Result{}, err
		}
		texts[i] = text
	}
	return merge.Files(ctx, merge.Versions{Path: v.base.Path, Base: texts[0], Ours: texts[1], Theirs: texts[2]}, most)
}

// withEntries returns a tree in which some files are replaced or added.
func withEntries(ctx context.Context, repo git.Repo, tree string, entries []git.Entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	draft, err := repo.NewDraft(ctx, tree)
	if err != nil {
		return "", err
	}
	defer draft.Close()

	if err := draft.Put(ctx, entries); err != nil {
		return "", err
	}
	return draft.Tree(ctx)
}
