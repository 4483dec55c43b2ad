package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A large change is begun, gets its files in pieces, and is then applied or aborted. Until then it is kept on disk, and
// the tree is not touched.

// The statuses of a begun change.
const (
	statusOpen    = "open"
	statusAborted = "aborted"
)

type begunInput struct {
	ID string `json:"id" is:"required word" doc:"The id that change.begin returned"`
}

type addInput struct {
	begunInput
	piece
	Drop []string `json:"drop" is:"pattern" doc:"Paths to take out of the change first"`
}

// Check implements action.Checker.
func (in *addInput) Check(issues *fault.Issues) {
	in.validate(issues)
	if in.isEmpty() && len(in.Drop) == 0 && len(*issues) == 0 {
		issues.Add("files", "is required, unless patch or drop is given")
	}
}

// begunChange is a change that is being built.
type begunChange struct {
	ID     string        `json:"id"`
	Intent string        `json:"intent"`
	Agent  string        `json:"agent"`
	Status string        `json:"status"`
	Total  int           `json:"file_count"`
	Files  []writtenFile `json:"files,omitempty"` // of the last piece
}

func describeBegun(begun *unapplied.Change, status string) begunChange {
	return begunChange{
		ID:     begun.Name,
		Intent: begun.Intent,
		Agent:  begun.AuthorName,
		Status: status,
		Total:  len(begun.Files),
	}
}

// Print implements term.Printer.
func (b begunChange) Print(p *term.Page) {
	about := fmt.Sprintf("%s (%s, %s)", text.Clip(b.Intent, 200), b.Agent, text.Count(b.Total, "file"))
	p.Row(fmt.Sprintf("%.12s", b.ID), b.Status, strings.TrimSpace(about))
}

func handleBegin(c *action.Call, in purpose) (begunChange, error) {
	ch := newChange(history.Apply, in)
	err := c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		ch.task, err = tx.CurrentTask(in.Task, c.Caller.ID)
		return err
	})
	if err != nil {
		return begunChange{}, err
	}

	id := store.NewID()
	if !c.DryRun {
		if err := saveUnapplied(unapplied.Begun(c.Repo), id, c.Caller, ch); err != nil { // a new id needs no lock
			return begunChange{}, err
		}
	}
	return begunChange{ID: id, Intent: in.Intent, Agent: c.Caller.Name, Status: statusOpen}, nil
}

func handleAdd(c *action.Call, in addInput) (begunChange, error) {
	var out begunChange
	err := WithWorktreeLock(c.Ctx, c.Workspace, func() error {
		begun, err := findBegun(c.Repo, c.Caller, in.ID)
		if err != nil {
			return err
		}
		defer begun.Close()

		dropFiles(c.Console, begun, in.Drop)
		return withPlan(c.Ctx, c.Workspace, func(p *plan) error {
			out, err = p.extendBegun(c.Ctx, begun, in.piece)
			return err
		})
	})
	return out, err
}

// dropFiles takes files out of a begun change. Its next Put saves that.
func dropFiles(console *workspace.Console, begun *unapplied.Change, patterns []string) {
	for _, pattern := range patterns {
		had := len(begun.Files)
		begun.Files = slices.DeleteFunc(
			begun.Files,
			func(f unapplied.File) bool { return glob.Covers(pattern, f.Path) },
		)
		if len(begun.Files) == had {
			console.Warn("the change has no file %s to drop", pattern)
		}
	}
}

// extendBegun plans a piece on top of a begun change's files, and saves it with them.
func (p *plan) extendBegun(ctx context.Context, begun *unapplied.Change, in piece) (begunChange, error) {
	p.begun = begun
	p.earlier = map[string]unapplied.File{}
	for _, f := range begun.Files {
		p.earlier[f.Path] = f
		_ = p.names.Add(f.Path) // it fitted when it was added
	}

	if err := p.addPiece(ctx, in); err != nil {
		return begunChange{}, err
	}
	if err := p.checkLeases(); err != nil {
		return begunChange{}, err
	}
	changed, err := p.result()
	if err != nil {
		return begunChange{}, err
	}

	if !p.ws.DryRun {
		// The steps that change nothing go too, since they take their paths out.
		if err := begun.Put(unappliedSteps(p.steps)); err != nil {
			return begunChange{}, err
		}
	}

	out := describeBegun(begun, statusOpen)
	out.Files = writtenFiles(changed)
	out.Total = len(changed) + len(p.earlier)
	return out, nil
}

// handleCheck is a dry run of applying a begun change.
func handleCheck(c *action.Call, in begunInput) (outcome, error) {
	c.DryRun = true
	return apply(c.Ctx, c.Workspace, applyInput{ID: in.ID})
}

func handleAbort(c *action.Call, in begunInput) (begunChange, error) {
	var out begunChange
	err := WithWorktreeLock(c.Ctx, c.Workspace, func() error {
		begun, err := findBegun(c.Repo, c.Caller, in.ID)
		if err != nil {
			return err
		}

		out = describeBegun(begun, statusAborted)
		if c.DryRun {
			return nil
		}
		return begun.Remove()
	})
	return out, err
}

// addBegun plans all the pieces of a begun change.
func (p *plan) addBegun(ctx context.Context, ch *change, id string) error {
	begun, err := findBegun(p.ws.Repo, p.ws.Caller, id)
	if err != nil {
		return err
	}
	if len(begun.Files) == 0 {
		return fault.New(fault.Invalid, "change %.12s has no files yet", begun.Name).
			WithHint("Send them with `belay change add`.")
	}

	ch.begun = begun
	return p.addUnapplied(ctx, ch, begun, mergeIfChanged)
}

// findBegun returns a begun change that is the caller's, or that a person asks for.
func findBegun(repo git.Repo, caller workspace.Caller, id string) (*unapplied.Change, error) {
	begun, err := unapplied.Begun(repo).Find(strings.ToLower(id))
	if errors.Is(err, unapplied.ErrNotFound) {
		return nil, fault.New(fault.NotFound, "no begun change in this worktree has the id %s", schema.Quote(id)).
			WithHint("`belay change status` lists them. " +
				"A preview is applied with --digest, and a file with --input or --patch.")
	}
	if err != nil {
		return nil, err
	}

	if !caller.Under(begun.Author) && !caller.Person {
		return nil, fault.New(fault.Conflict, "change %.12s was begun by %s", begun.Name, begun.AuthorName).
			WithHint("Begin your own with `belay change begin`.")
	}
	return begun, nil
}

// listBegun describes a worktree's first begun changes. One that cannot be read becomes a warning.
func listBegun(repo git.Repo, console *workspace.Console, limit int) ([]begunChange, error) {
	folder := unapplied.Begun(repo)
	names, err := folder.Names("")
	if err != nil {
		return nil, err
	}
	if len(names) > limit {
		names = names[:limit]
	}

	all := []begunChange{}
	for _, name := range names {
		begun, err := folder.Find(name)
		if errors.Is(err, unapplied.ErrNotFound) { // it has ended meanwhile
			continue
		}
		if err != nil {
			console.Warn("%v", err)
			continue
		}
		all = append(all, describeBegun(begun, statusOpen))
	}
	return all, nil
}
