package action

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Caller is who runs an action.
type Caller struct {
	oplog.Actor
	Parent    string   // the id of the agent that started this one
	Ancestors []string // the ids of the agents under whose leases it may write
	Basis     string   // what the identity rests on, in words
	Hooked    bool     // its harness tells Belay of its edits
	Assigned  string   // the id of the assignment that it works on, if it was dispatched
	Role      string   // that it plays in a mission
	Skills    []string // of that role
}

// Under reports whether the caller is the agent or one of its subagents.
func (c Caller) Under(agent string) bool { return c.ID == agent || slices.Contains(c.Ancestors, agent) }

// Hook is the Action of a call that answers a harness's event.
const Hook = "hook"

// Call is one run of an action.
type Call struct {
	Ctx    context.Context
	Action string
	Caller Caller
	DryRun bool

	Input   schema.Object // as it was checked
	Project string        // the other one that the input names
	Abroad  bool          // the call has turned to that one
	Request string        // see store.Writer
	Remote  bool          // it came over HTTP, and so runs no command

	Dir   string                     // where the caller stands
	Reach func(path string) bool     // which files the caller may name; nil for all
	Ask   func(question string) bool // puts a question to the person at the terminal; nil without one
	// Emit shows part of a result at once. It is nil where the reply must be one object.
	Emit func(term.Printer)
	// Progress shows how far a long step has come. It is nil without a terminal.
	Progress func(step string, done, total int)

	Repo     git.Repo
	Clone    string // Repo's name among the project's clones
	Nested   string // the project's folder, unless that is the worktree's root
	Config   config.Config
	Home     store.Home
	Store    *store.Store
	Rules    func(*Call) []store.Rule
	Projects Projects
	Unready  error // why one of the above is missing

	WroteLease bool
	Warnings   []string
	Known      map[string]string // what the call has worked out of the worktree, to be used again
}

const maxWarnings = 50

// Warn adds a warning to the reply, once.
func (c *Call) Warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	if len(c.Warnings) >= maxWarnings {
		warning = "further warnings were left out"
	}
	if !slices.Contains(c.Warnings, warning) {
		c.Warnings = append(c.Warnings, warning)
	}
}

// View reads from one snapshot.
func (c *Call) View(fn func(*store.Tx) error) error { return c.Store.View(c.Ctx, fn) }

// Update writes in one transaction, which a dry run rolls back.
func (c *Call) Update(fn func(*store.Tx) error) error {
	return c.Store.Update(c.Ctx, c.Writer(), fn)
}

// Writer returns the terms on which the call writes.
func (c *Call) Writer() store.Writer {
	var rules []store.Rule
	if c.Rules != nil {
		rules = c.Rules(c)
	}
	return store.Writer{
		Actor: c.Caller.Actor, Action: c.Action, Rules: rules, DryRun: c.DryRun, Request: c.Request,
		Elsewhere: func(tx *store.Tx, name string, family record.Family) (string, error) {
			return c.Projects.Elsewhere(c, tx, name, family)
		},
	}
}

// Here names the caller's worktree among those of all clones.
func (c *Call) Here() string { return c.Repo.Worktree + "@" + c.Clone }

// MadeHere reports whether a lease or a change is of the caller's worktree.
func (c *Call) MadeHere(r *record.Record) bool {
	return r.Get(record.Worktree) == c.Repo.Worktree && r.Get(record.Clone) == c.Clone
}

// Where names a record's worktree for the caller: with its clone, if that is another.
func (c *Call) Where(r *record.Record) string {
	return c.Shorten(r.Get(record.Worktree) + "@" + r.Get(record.Clone))
}

// Shorten takes the caller's own clone off a name such as Here returns.
func (c *Call) Shorten(place string) string { return strings.TrimSuffix(place, "@"+c.Clone) }

// Advance reports progress, if anyone is watching.
func (c *Call) Advance(step string, done, total int) {
	if c.Progress != nil {
		c.Progress(step, done, total)
	}
}

// Reading makes an action's code of a function that needs just one snapshot.
func Reading[In, Out any](fn func(*Call, *store.Tx, In) (Out, error)) func(*Call, In) (Out, error) {
	return within((*Call).View, fn)
}

// Writing makes an action's code of a function that needs just one transaction.
func Writing[In, Out any](fn func(*Call, *store.Tx, In) (Out, error)) func(*Call, In) (Out, error) {
	return within((*Call).Update, fn)
}

func within[In, Out any](transact func(*Call, func(*store.Tx) error) error, fn func(*Call, *store.Tx, In) (Out, error)) func(*Call, In) (Out, error) {
	return func(c *Call, in In) (out Out, err error) {
		err = transact(c, func(tx *store.Tx) (err error) {
			out, err = fn(c, tx, in)
			return err
		})
		return out, err
	}
}

// Open opens a file that the caller named in the given field, which may be
// outside the worktree.
func (c *Call) Open(field, path string) (io.ReadCloser, error) {
	name, err := c.Locate(field, path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	switch {
	case fsx.Missing(err):
		return nil, fault.Issues{{Path: field, Message: "there is no file " + schema.Quote(path)}}.Err()
	case err == nil && (info.IsDir() || c.Reach != nil && !info.Mode().IsRegular()):
		return nil, fault.Issues{{Path: field, Message: schema.Quote(path) + " is not a file"}}.Err()
	}
	return os.Open(name)
}

// Locate returns the real name of a path that the caller gave, which need not exist.
func (c *Call) Locate(field, path string) (string, error) {
	name := fsx.Absolute(c.Dir, path)
	if resolved := fsx.Resolve(name); c.Reach != nil || !strings.HasPrefix(name, "/dev/") { // a pipe has no real name
		name = resolved
	}
	existing := name
	for _, err := os.Lstat(existing); fsx.Missing(err); _, err = os.Lstat(existing) {
		existing = filepath.Dir(existing)
	}
	if c.Remote {
		return "", fault.Issues{{Path: field, Message: "names a file, which is not offered over HTTP"}}.As(fault.Refused).WithHint("Run this on the server's machine.")
	} else if c.Reach != nil && !c.Reach(existing) {
		return "", OutOfReach(field, path)
	}
	return name, nil
}

// OutOfReach refuses a path outside a server's roots.
func OutOfReach(field, path string) error {
	return fault.Issues{{Path: field, Message: schema.Quote(path) + " is outside this server's roots"}}.As(fault.Refused).
		WithHint("A person can start `belay mcp` with another --root.")
}
