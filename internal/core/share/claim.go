package share

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// Claim says whose work a share has.
type Claim struct {
	Agent timeline.Agent   // with its subagents; a person also has what no agent is known to have written
	With  []timeline.Agent // whose work goes along
	Tasks []string         // ids; work that was done for these goes along, as when a task is taken over

	// Paths are files, folders or globs. If there are any, only they count, and their lines of unknown owner count too.
	Paths []string
	// Unknown takes the lines of unknown owner in all files, as for an agent of whose edits no hook hears.
	Unknown bool
}

// ClaimOf returns a caller's claim: its own work, and what earlier holders did for the tasks that it holds, or
// has just completed.
func ClaimOf(caller workspace.Caller, tx *store.Tx) (Claim, error) {
	claim := Claim{Agent: timeline.AgentOf(caller)}
	held, err := tx.HeldBy(record.Task, caller.ID, store.CountCap)
	if err != nil {
		return Claim{}, err
	}

	for _, task := range held {
		claim.Tasks = append(claim.Tasks, task.ID)
	}

	completed, err := lastCompletedBy(tx, caller.ID)
	if err != nil {
		return Claim{}, err
	}
	if completed != "" {
		claim.Tasks = append(claim.Tasks, completed)
	}
	return claim, nil
}

// lastCompletedBy returns the task that an agent claimed last, if that was closed or handed in while it held it.
// Agents often commit only after they finish.
func lastCompletedBy(tx *store.Tx, agent string) (string, error) {
	id, err := lastClaimedBy(tx, agent)
	if err != nil || id == "" {
		return "", err
	}
	task, err := tx.Load(id)
	if err != nil || task == nil {
		return "", err
	}
	if task.Standing() != record.Done && !task.IsInReview() {
		return "", nil
	}

	claims, err := tx.ClaimPeriods(id)
	if err != nil || len(claims) == 0 || claims[len(claims)-1].Agent != agent {
		return "", err
	}
	return id, nil
}

// inherits reports whether an owner worked for the claim's tasks. If it also held others, the work may be for those,
// and only a path claims it.
func (c Claim) inherits(owner timeline.Author, isCovered bool) bool {
	isClaimed := func(task string) bool { return slices.Contains(c.Tasks, task) }
	isOther := func(task string) bool { return !isClaimed(task) }
	if owner.MayBePerson() || !slices.ContainsFunc(owner.Tasks, isClaimed) {
		return false
	}
	return isCovered || !slices.ContainsFunc(owner.Tasks, isOther)
}

// takes reports whether an owner's work in a file is claimed.
func (c Claim) takes(f timeline.File, owner timeline.Author) bool {
	isCovered := slices.ContainsFunc(c.Paths, func(pattern string) bool { return glob.Covers(pattern, f.Path) })
	if len(c.Paths) > 0 && !isCovered {
		return false
	}
	if !slices.Contains(c.Paths, f.Path) && isByProduct(f, owner) {
		return false
	}

	return c.Has(owner) || c.inherits(owner, isCovered) || isCovered && c.MayHave(owner)
}

func (c Claim) team() []timeline.Agent { return append([]timeline.Agent{c.Agent}, c.With...) }

// Has reports whether an owner's work is claimed, whatever the paths say.
func (c Claim) Has(owner timeline.Author) bool {
	team := c.team()
	hasPerson := slices.ContainsFunc(team, func(a timeline.Agent) bool { return a.Person })
	if owner.IsAmong(team) || hasPerson && owner.MayBePerson() {
		return true
	}
	return c.inherits(owner, false) || c.Unknown && c.MayHave(owner)
}

// MayHave reports whether the claimant could be an owner that is not known.
func (c Claim) MayHave(owner timeline.Author) bool {
	return owner.MayBePerson() || slices.ContainsFunc(c.team(), owner.Concerns)
}

// isByProduct recognises a new file that nobody means to commit, though git does not ignore it: a cache, a program
// that was built, or a copy of a local file. It takes its exact name to claim one.
func isByProduct(f timeline.File, owner timeline.Author) bool {
	if f.Base.Exists() {
		return false
	}
	return f.IsSecret || !owner.Cosmetic && !f.IsWork(owner) || f.IsBuilt(owner)
}
