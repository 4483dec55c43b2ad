package dispatch

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// maxCommitBody bounds the summary in a commit's message, in bytes.
const maxCommitBody = 4000

// candidate is a lane that may join the queue or land, and its task.
type candidate struct {
	worktree.Lane
	task         *record.Record
	predecessors []string // by way of epics too

	status    string   // of its task, as readers see it
	hasPassed bool     // it is done, or lacks only a person's word
	needs     []string // the tasks whose work it builds on, and that have not landed
	isMission bool

	wasDispatched bool // so it has a worker that can be asked again
}

func loadCandidate(ws *workspace.Workspace, tx *store.Tx, lane worktree.Lane, t *record.Record) (candidate, error) {
	predecessors, err := tx.Predecessors(t)
	if err != nil {
		return candidate{}, err
	}
	needs, err := unlandedPrerequisites(ws, tx, t, predecessors)
	if err != nil {
		return candidate{}, err
	}
	mission, err := missionOf(tx, t)
	if err != nil {
		return candidate{}, err
	}

	c := candidate{Lane: lane, task: t, predecessors: predecessors, needs: needs, isMission: mission != nil}
	c.status = t.StatusAt(tx.Now)
	c.wasDispatched, err = WasDispatched(tx, t.ID)
	if err != nil {
		return candidate{}, err
	}
	c.hasPassed, err = hasPassed(ws, tx, t, mission)
	return c, err
}

// hasPassed reports whether a task's work has had all the judging that was asked for, short of a person's.
func hasPassed(ws *workspace.Workspace, tx *store.Tx, t, mission *record.Record) (bool, error) {
	if t.Standing() != record.InReview {
		return t.Standing() == record.Done || t.Standing() == record.InHumanReview, nil
	}

	rounds, err := tx.Records(store.Belonging(t.ID, record.Review))
	if err != nil || len(rounds) == 0 {
		return false, err
	}
	if mission != nil && mission.Standing() == record.Completed && len(rounds) == 1 {
		return true, nil // each of its phases was judged
	}

	assignments, err := tx.Records(store.Belonging(t.ID, record.Assignment))
	if err != nil {
		return false, err
	}
	latest := slices.IndexFunc(assignments, func(r *record.Record) bool { return intentOf(r).isExclusive() })
	if latest < 0 {
		return false, nil
	}
	a := Of(ws, tx, assignments[latest])
	wantsNoReview := a.Intent == Assign && len(a.order.Reviewers) == 0
	return wantsNoReview && a.Status == record.Succeeded && rounds[0].First.Actor.ID == a.actor.ID, nil
}

// missionOf returns the mission that a task was filed for, or nil.
func missionOf(tx *store.Tx, t *record.Record) (*record.Record, error) {
	for _, id := range t.List(record.Related) {
		m, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		if m != nil && m.Kind == record.Mission && m.Get(record.ForTask) == t.ID {
			return m, nil
		}
	}
	return nil, nil
}

// unlandedPrerequisites returns the tasks that must land before one: those with a lane, and those to be begun anew.
func unlandedPrerequisites(
	ws *workspace.Workspace, tx *store.Tx, t *record.Record, predecessors []string,
) ([]string, error) {
	hard := t.List(record.After)
	all := slices.Concat(hard, predecessors)
	slices.Sort(all)

	var needs []string
	for _, id := range slices.Compact(all) {
		prerequisite, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		if prerequisite == nil || prerequisite.Standing() == record.Dropped {
			continue
		}
		if prerequisite.Standing() != record.Done && !slices.Contains(hard, id) {
			continue
		}

		lane, err := worktree.Of(ws, tx, id)
		if err != nil {
			return nil, err
		}
		last, err := review.Latest(tx, prerequisite)
		if err != nil {
			return nil, err
		}
		if lane != nil || last.Is(record.Rejected) {
			needs = append(needs, id)
		}
	}
	return needs, nil
}

// work returns what the lane's commit is made from, unless its verdict has lapsed. If an entry was made under the same
// verdict, the lane is not read again.
func (c candidate) work(ctx context.Context, ws *workspace.Workspace, earlier queue.Entry) (queue.Work, error) {
	var last review.Round
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		last, err = review.Latest(tx, c.task)
		return err
	})
	if err != nil {
		return queue.Work{}, err
	}

	digest := ""
	if last.Record != nil {
		digest = last.Get(record.Digest)
	}
	source := earlier.Source
	if digest == "" || earlier.Lane != c.ID || source.Digest != digest {
		source, err = c.readSource(ctx, ws)
		if err != nil {
			return queue.Work{}, err
		}
		source.Digest = digest
	}

	message, err := commitMessage(ctx, ws.Repo, c.task, last)
	if err != nil {
		return queue.Work{}, err
	}
	return queue.Work{
		Task:    c.Task,
		Lane:    c.ID,
		Branch:  c.Branch,
		Source:  source,
		Message: message,
		Needs:   c.needs,
		IsApart: c.isMission,
	}, nil
}

// openTip is Tip, and gives a shelved lane its folder again, since its verdict is of files.
func (c candidate) openTip(ctx context.Context, ws *workspace.Workspace) (string, error) {
	if !c.Exists() {
		if _, err := worktree.Open(ctx, ws, c.task); err != nil {
			return "", err
		}
	}
	return c.Tip(ctx, ws)
}

// readSource finds the lane's own work. The verdict is checked after the commit is taken, so that no edit slips between.
func (c candidate) readSource(ctx context.Context, ws *workspace.Workspace) (queue.Source, error) {
	tip, err := c.openTip(ctx, ws)
	if err != nil {
		return queue.Source{}, err
	}

	var judgedFrom string
	err = ws.View(ctx, func(tx *store.Tx) error {
		var err error
		judgedFrom, err = checkVerdict(ctx, ws, tx, c.Lane)
		return err
	})
	if err != nil {
		return queue.Source{}, err
	}

	if judgedFrom == "" {
		return queue.Source{Start: c.Start(ctx, ws.Repo), Tip: tip}, nil
	}
	start, err := ws.Repo.Fork(ctx, judgedFrom, tip)
	return queue.Source{Start: start, Tip: tip}, err
}

// commitMessage has a task's title and summary, and trailers for it and for the agents that worked on it.
func commitMessage(ctx context.Context, repo git.Repo, t *record.Record, last review.Round) (string, error) {
	var agents []string
	for _, author := range last.Authors {
		if !author.Person {
			agents = append(agents, text.Line(author.Name))
		}
	}

	message := text.Line(t.Get(record.Title))
	summary := strings.TrimSpace(text.Safe(text.Clip(t.Get(record.Summary), maxCommitBody)))
	if summary != "" && summary != message {
		message += "\n\n" + summary
	}
	return repo.WithTrailers(ctx, message, agents, []string{t.ID})
}

// inQueueOrder puts the lanes that are in the queue first, as they stand there, so that their tests still count.
func inQueueOrder(q queue.Queue, candidates []candidate) []candidate {
	places := map[string]int{}
	for i, e := range q.Entries {
		places[e.Lane] = i - len(q.Entries) // the others have 0
	}

	ordered := inLandingOrder(candidates)
	slices.SortStableFunc(ordered, func(a, b candidate) int { return places[a.ID] - places[b.ID] })
	return prerequisitesFirst(ordered, func(c candidate) []string { return c.needs })
}

// inLandingOrder sorts lanes by their tasks' rank, but puts each after its prerequisites.
func inLandingOrder(candidates []candidate) []candidate {
	byRank := slices.Clone(candidates)
	slices.SortStableFunc(byRank, func(a, b candidate) int { return a.task.Int(record.Rank) - b.task.Int(record.Rank) })

	return prerequisitesFirst(byRank, func(c candidate) []string {
		return slices.Concat(c.task.List(record.After), c.task.List(record.SoftAfter), c.predecessors)
	})
}

// prerequisitesFirst keeps an order as far as it can. It uses the list up.
func prerequisitesFirst(left []candidate, prerequisitesOf func(candidate) []string) []candidate {
	isFree := func(c candidate) bool {
		prerequisites := prerequisitesOf(c)
		return !slices.ContainsFunc(
			left,
			func(other candidate) bool { return slices.Contains(prerequisites, other.Task) },
		)
	}

	var ordered []candidate
	for len(left) > 0 {
		next := max(slices.IndexFunc(left, isFree), 0) // if none is, they form a circle
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered
}
