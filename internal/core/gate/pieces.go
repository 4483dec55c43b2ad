package gate

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

func shelve(caller workspace.Caller, on shelf.Shelf, name string, ch change) (*shelf.Change, error) {
	shelved, err := on.New(name)
	if err != nil {
		return nil, err
	}
	shelved.Intent, shelved.Task, shelved.Risk, shelved.Checks = ch.intent, ch.task, string(ch.risk), ch.checks
	shelved.Author, shelved.AuthorName = caller.ID, caller.Name
	return shelved, shelved.Put(plainSteps(ch.steps))
}

func plainSteps(steps []*step) []shelf.Step {
	plain := make([]shelf.Step, len(steps))
	for i, s := range steps {
		plain[i] = s.Step
	}
	return plain
}

type begunInput struct {
	ID string `json:"id" is:"required word" doc:"The id that change.begin returned"`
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

func describeBegun(shelved *shelf.Change, status string) begunChange {
	return begunChange{ID: shelved.Name, Intent: shelved.Intent, Agent: shelved.AuthorName, Status: status, Total: len(shelved.Files)}
}

func (b begunChange) Print(p *term.Page) {
	p.Row(b.ID[:min(len(b.ID), 12)], b.Status, strings.TrimSpace(text.Clip(b.Intent, 200)+" ("+b.Agent+", "+text.Count(b.Total, "file")+")"))
}

func begin(c *action.Call, in purpose) (out begunChange, err error) {
	ch := change{intent: in.Intent, risk: in.Risk, checks: in.Checks}
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		ch.task, err = tx.TaskInHand(in.Task, c.Caller.ID)
		return err
	})
	out = begunChange{ID: store.NewID(), Intent: in.Intent, Agent: c.Caller.Name, Status: "open"}
	if err == nil && !c.DryRun {
		_, err = shelve(c.Caller, shelf.Begun(c.Repo), out.ID, ch) // a new id needs no lock
	}
	return out, err
}

// findBegun returns a begun change that is the caller's, or that a person asks for.
func findBegun(caller workspace.Caller, repo git.Repo, id string) (*shelf.Change, error) {
	shelved, err := shelf.Begun(repo).Find(strings.ToLower(id))
	switch {
	case err != nil:
		return nil, err
	case shelved == nil:
		return nil, fault.New(fault.NotFound, "no begun change in this worktree has the id %s", schema.Quote(id)).
			WithHint("`belay change status` lists them. A preview is applied with --digest, and a file with --input or --patch.")
	case !caller.Under(shelved.Author) && !caller.Person:
		return nil, fault.New(fault.Conflict, "change %.12s was begun by %s", shelved.Name, shelved.AuthorName).WithHint("Begin your own with `belay change begin`.")
	}
	return shelved, nil
}

func (p *plan) begun(ch *change, id string) (err error) {
	if ch.shelved, err = findBegun(p.c.Caller, p.c.Repo, id); err != nil {
		return err
	}
	if len(ch.shelved.Files) == 0 {
		return fault.New(fault.Invalid, "change %.12s has no files yet", ch.shelved.Name).WithHint("Send them with `belay change add`.")
	}
	return p.unshelve(ch, ch.shelved, false)
}

type addInput struct {
	begunInput
	piece
	Drop []string `json:"drop" is:"pattern" doc:"Paths to take out of the change first"`
}

// Check implements action.Checker.
func (in *addInput) Check(issues *fault.Issues) {
	if in.check(issues); in.isEmpty() && len(in.Drop) == 0 && len(*issues) == 0 {
		issues.Add("files", "is required, unless patch or drop is given")
	}
}

func add(c *action.Call, in addInput) (out begunChange, err error) {
	err = Alone(c.Ctx, c.Workspace, func() error {
		shelved, err := findBegun(c.Caller, c.Repo, in.ID)
		if err != nil {
			return err
		}
		defer shelved.Close()
		for _, pattern := range in.Drop {
			had := len(shelved.Files)
			if shelved.Files = slices.DeleteFunc(shelved.Files, func(f shelf.File) bool { return glob.Covers(pattern, f.Path) }); len(shelved.Files) == had {
				c.Warn("the change has no file %s to drop", pattern)
			}
		}
		return planning(c.Ctx, c.Workspace, func(p *plan) error {
			p.buildOn(shelved)
			if err := p.piece(in.piece); err != nil {
				return err
			}
			if err := lease.MayWrite(c.Workspace, p.past.Tx, pathsOf(p.steps)); err != nil {
				return err
			}
			changed, err := p.settled()
			if err == nil && !c.DryRun {
				err = shelved.Put(plainSteps(p.steps))
			}
			out = describeBegun(shelved, "open")
			out.Files, out.Total = written(changed), len(changed)+len(p.earlier)
			return err
		})
	})
	return out, err
}

// buildOn makes a plan start from a shelved change's files instead of the tree's.
func (p *plan) buildOn(shelved *shelf.Change) {
	p.shelved, p.earlier, p.names = shelved, map[string]shelf.File{}, tree.Names{}
	for _, f := range shelved.Files {
		p.earlier[f.Path] = f
		_ = p.names.Add(f.Path) // it fitted when it was added
	}
}

func checkPieces(c *action.Call, in begunInput) (outcome, error) {
	c.DryRun = true
	return apply(c, applyInput{ID: in.ID})
}

func abort(c *action.Call, in begunInput) (out begunChange, err error) {
	err = Alone(c.Ctx, c.Workspace, func() error {
		shelved, err := findBegun(c.Caller, c.Repo, in.ID)
		if err != nil {
			return err
		}
		if out = describeBegun(shelved, "aborted"); c.DryRun {
			return nil
		}
		return shelved.Remove()
	})
	return out, err
}
