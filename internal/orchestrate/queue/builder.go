package queue

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/merge"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The bounds of a conflict's description.
const (
	maxNamedConflicts = 5
	maxExcerpt        = 1500 // bytes of each file
)

// Work is a lane that has passed, and is to become one commit.
type Work struct {
	Task, Lane string
	Branch     string // the lane's
	Source     Source
	Message    string   // with its trailers
	Needs      []string // the tasks that must come before it
	IsApart    bool     // its guards may need a runner of their own, so it shares no batch
}

// Builder makes the commits of a line, and tests them. It moves no ref.
type Builder struct {
	ws     *workspace.Workspace
	target string // what the line is called in a conflict
	known  map[string]Entry

	guards    []config.Check
	policy    string
	committer string
}

// NewBuilder returns a builder that takes over what still holds of an earlier queue.
func NewBuilder(ctx context.Context, ws *workspace.Workspace, target string, earlier Queue) (*Builder, error) {
	checks, err := gate.Policy(ctx, ws)
	if err != nil {
		return nil, err
	}
	policy, err := json.Marshal(checks)
	if err != nil {
		return nil, err
	}

	b := &Builder{
		ws:        ws,
		target:    target,
		known:     map[string]Entry{},
		guards:    GuardsAmong(checks),
		policy:    fsx.Sum(policy),
		committer: ws.Repo.CommitterSettings(ctx),
	}
	for _, e := range earlier.Entries {
		b.known[e.Task] = e
	}
	if e := earlier.Landing; e != nil {
		b.known[e.Task] = *e
	}
	return b, nil
}

// GuardsAmong picks the checks that run a command.
func GuardsAmong(checks []config.Check) []config.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c config.Check) bool { return c.Kind != config.Guard })
}

// hasLanded reports whether a commit has an earlier entry of some work, as after a landing that was cut short.
func (b *Builder) hasLanded(ctx context.Context, head string, w Work) (bool, error) {
	e, isKnown := b.known[w.Task]
	if !isKnown || e.Source != w.Source || !b.ws.Repo.Has(ctx, []string{e.Commit}) {
		return false, nil
	}
	return b.ws.Repo.Contains(ctx, head, e.Commit)
}

// Place makes the commit of some work on top of a parent, and runs the checks that are data. It runs no guard.
func (b *Builder) Place(ctx context.Context, parent string, w Work) (Entry, error) {
	e, err := b.merge(ctx, parent, w)
	if err != nil {
		return Entry{}, err
	}
	if err := b.commit(ctx, &e, parent, w); err != nil {
		return Entry{}, err
	}

	if e.Policy != b.policy {
		e.Policy = b.policy
		e.Tested = ""
	}
	if e.IsProven() {
		return e, nil
	}

	passed, guards, err := gate.Vet(ctx, b.ws, e.Parent, e.Commit)
	if err != nil {
		return Entry{}, err
	}
	e.Checks = passed
	e.guards = guards
	if len(guards) == 0 {
		e.Tested = NoGuard
	}
	b.known[e.Task] = e
	return e, nil
}

// merge returns an entry with the files of some work on top of a parent. If those are an earlier entry's, it is that.
func (b *Builder) merge(ctx context.Context, parent string, w Work) (Entry, error) {
	repo := b.ws.Repo
	earlier, isKnown := b.known[w.Task]
	isSameWork := isKnown && earlier.Source == w.Source && earlier.Lane == w.Lane && earlier.Policy == b.policy
	if isSameWork && earlier.Parent == parent && repo.Has(ctx, []string{earlier.Commit}) {
		return earlier, nil
	}

	parentTree, err := repo.TreeOf(ctx, parent)
	if err != nil {
		return Entry{}, err
	}
	if isSameWork && earlier.ParentTree == parentTree && repo.Has(ctx, []string{earlier.Commit}) {
		return earlier, nil
	}

	e := Entry{Task: w.Task, Lane: w.Lane, Source: w.Source, ParentTree: parentTree, Tree: parentTree}
	hasLanded, err := b.hasLanded(ctx, parent, w)
	if err != nil || hasLanded {
		return e, err
	}

	c, err := combine(ctx, repo, parent, w.Source, b.daring)
	if err != nil {
		return Entry{}, err
	}
	if len(c.conflicts) > 0 {
		return Entry{}, b.conflictError(w, c.conflicts)
	}

	e.Tree = c.tree
	if c.isMerged {
		e.Tree, err = b.withManifest(ctx, parent, c.tree, w)
	}
	return e, err
}

// daring allows a bold merge only of a file on whose change a guard runs.
func (b *Builder) daring(path string) merge.Daring {
	covers := func(pattern string) bool { return glob.Covers(pattern, path) }
	for _, g := range b.guards {
		if (g.When == "" || covers(g.When)) && !slices.ContainsFunc(g.Except, covers) {
			return merge.Bold
		}
	}
	return merge.Certain
}

func (b *Builder) conflictError(w Work, conflicts []conflict) error {
	var places []string
	var excerpts strings.Builder
	for i, c := range conflicts {
		places = append(places, c.place())
		if start := c.start(); start >= 0 && i < maxNamedConflicts {
			excerpts.WriteString(c.place() + "\n" + text.Clip(string(c.marked[start:]), maxExcerpt) + "\n")
		}
	}

	where := text.Some(places, maxNamedConflicts)
	return conflictError{
		error:    fault.New(fault.Conflict, "%s and %s both change %s", w.Branch, b.target, where),
		excerpts: excerpts.String(),
	}
}

// conflictError says that some work does not merge.
type conflictError struct {
	error
	excerpts string
}

func (e conflictError) Unwrap() error { return e.error }

// withManifest adds one for the files that were merged, if the lane has manifests. Its own lead to other bytes.
func (b *Builder) withManifest(ctx context.Context, parent, tree string, w Work) (string, error) {
	merged := gate.Merged{Task: w.Task, Start: w.Source.Start, Tip: w.Source.Tip, Onto: parent, Result: tree}
	path, data, err := gate.ManifestOfMerge(ctx, b.ws.Repo, merged)
	if err != nil || data == nil {
		return tree, err
	}

	id, err := b.ws.Repo.Store(ctx, data)
	if err != nil {
		return "", err
	}
	return withEntries(ctx, b.ws.Repo, tree, []git.Entry{{Path: path, Mode: git.Regular, ID: id}})
}

// commit gives an entry the user's commit of its files, unless it has that. A dry run asks for no key.
func (b *Builder) commit(ctx context.Context, e *Entry, parent string, w Work) error {
	identity := fsx.Sum([]byte(b.committer + "\x00" + w.Message))
	if e.Parent == parent && e.Identity == identity {
		return nil
	}
	e.Parent = parent
	e.Identity = identity

	var err error
	switch {
	case e.Tree == e.ParentTree:
		e.Commit = parent
	case b.ws.DryRun:
		e.Commit, err = b.ws.Repo.CommitTree(ctx, e.Tree, b.ws.Caller.Name, w.Message, parent)
	default:
		e.Commit, err = b.ws.Repo.CommitTreeAsUser(ctx, e.Tree, b.ws.Caller.Name, w.Message, parent)
	}
	return err
}

// Test runs the guards of some entries that follow each other, once, on the last one's commit.
func (b *Builder) Test(ctx context.Context, entries []Entry) error {
	var guards []config.Check
	for _, e := range entries {
		guards = gate.WithChecks(guards, e.guards)
	}
	if len(guards) == 0 {
		return nil
	}

	last := &entries[len(entries)-1]
	passed, err := gate.RunGuards(ctx, b.ws, last.Task, last.Commit, guards)
	if err != nil {
		return err
	}

	for i := range entries {
		if entries[i].Tested == "" {
			entries[i].Tested = InBatch
		}
	}
	last.Tested = Alone
	last.Checks = slices.Concat(last.Checks, passed)
	for _, e := range entries {
		b.known[e.Task] = e
	}
	return nil
}

// isTheWorksFault tells a conflict and a failed check from what no worker can mend, such as a guard without trust.
func (b *Builder) isTheWorksFault(err error) bool {
	if fault.Is(err, fault.Conflict) {
		return true
	}
	return len(fault.From(err).Findings) > 0 && len(guard.Untrusted(b.ws.Repo, b.guards)) == 0
}
