package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/glob"
)

const (
	changesPerPath  = 20 // the latest changes that are read for each path that is asked about
	maxChangedShown = 20 // files, for each member
)

// member is an agent or a person with all that it does. It may work in another clone, and be known here only by what
// it has written.
type member struct {
	ID          string        `json:"id"`
	Name        string        `json:"name"`
	Person      bool          `json:"person"`
	Harness     string        `json:"harness,omitempty"`
	Model       string        `json:"model,omitempty"`
	Vendor      string        `json:"vendor,omitempty"`
	SeenAt      time.Time     `json:"seen_at"`
	Tasks       []record.Item `json:"tasks"`
	Leases      []string      `json:"leases"`
	WaitsFor    []string      `json:"waits_for,omitempty"`
	Changed     []string      `json:"changed,omitempty"`
	Uncommitted []string      `json:"uncommitted,omitempty"` // files of the caller's worktree with its lines
	Assignment  string        `json:"assignment,omitempty"`
}

// members returns everyone who is at work in any clone, the latest seen first. Given paths, it returns those who hold,
// wait for or have lately changed them.
//
// It decodes each claim and lease, since only their ops tell of a holder in another clone. A view that needs only this
// store's agents has the cheaper agentsAtWork and holdingsOf.
func (m *model) members(paths []string, work fileWork) ([]*member, error) {
	l := memberList{model: m, paths: paths, work: work, overlaps: lease.Overlaps(m.ws.Repo, paths)}

	steps := []func() error{
		l.addClaims, l.addLeases, l.addWaits, l.addChanges, l.addFileWork, l.addPresence, l.addAssignments,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}

	slices.SortStableFunc(l.members, func(a, b *member) int { return b.SeenAt.Compare(a.SeenAt) })
	return l.members, nil
}

// memberList gathers members, each once.
type memberList struct {
	model    *model
	paths    []string // none for everyone
	overlaps func(path string) bool
	work     fileWork
	members  []*member
}

// concerns reports whether something on some paths belongs in the list.
func (l *memberList) concerns(paths ...string) bool {
	return len(l.paths) == 0 || slices.ContainsFunc(paths, l.overlaps)
}

func (l *memberList) find(id string) (*member, bool) {
	for _, m := range l.members {
		if m.ID == id {
			return m, true
		}
	}
	return nil, false
}

// add returns an actor's member, having filled in what this sight of the actor tells about it.
func (l *memberList) add(a oplog.Actor, seenAt time.Time) *member {
	m, isListed := l.find(a.ID)
	if !isListed {
		m = &member{ID: a.ID, Name: a.Name, Tasks: []record.Item{}, Leases: []string{}}
		l.members = append(l.members, m)
	}

	m.Person = m.Person || a.Person
	m.Harness = cmp.Or(m.Harness, a.Harness)
	m.Model = cmp.Or(m.Model, a.Model)
	if seenAt.After(m.SeenAt) {
		m.SeenAt = seenAt
	}
	return m
}

// addHolder is add for the holder of a task or a lease.
func (l *memberList) addHolder(held *record.Record) *member {
	claim, _ := held.Claim()
	write, _ := held.Shown(record.ClaimField)
	if write.Actor.ID == claim.Agent {
		return l.add(write.Actor, write.Time)
	}

	// Someone else wrote the claim, such as a dispatcher, so the op says nothing of the holder's model.
	return l.add(oplog.Actor{ID: claim.Agent, Name: claim.Name}, write.Time)
}

func (l *memberList) addClaims() error {
	tasks, err := l.model.claimedTasks()
	if err != nil {
		return err
	}

	for _, task := range tasks {
		if l.concerns(task.List(record.Paths)...) {
			m := l.addHolder(task)
			m.Tasks = append(m.Tasks, task.Item(l.model.tx.Now))
		}
	}
	return nil
}

func (l *memberList) addLeases() error {
	leases, err := l.model.leaseRecords()
	if err != nil {
		return err
	}

	for _, r := range leases {
		path := r.Get(record.Title)
		if !l.concerns(path) {
			continue
		}
		m := l.addHolder(r)
		if len(m.Leases) < maxLeasesShown {
			m.Leases = append(m.Leases, path)
		}
	}
	return nil
}

func (l *memberList) addWaits() error {
	waits, err := l.model.waits()
	if err != nil {
		return err
	}

	for _, wait := range waits {
		if l.concerns(wait.Paths...) {
			m := l.add(wait.Asker())
			m.WaitsFor = append(m.WaitsFor, wait.Paths...)
		}
	}
	return nil
}

// addChanges adds the authors of the latest changes to the paths that are asked about.
func (l *memberList) addChanges() error {
	for _, pattern := range l.paths {
		ids, err := latestChangesTo(l.model.tx, pattern, changesPerPath)
		if err != nil {
			return err
		}

		load := l.model.tx.Loader(ids)
		for _, id := range ids {
			change, err := load(id)
			if err != nil {
				return err
			}
			l.addChange(change, pattern)
		}
	}
	return nil
}

func (l *memberList) addChange(change *record.Record, pattern string) {
	for _, f := range change.Files() {
		if !glob.Covers(pattern, f.Path) {
			continue
		}
		m := l.add(change.First.Actor, change.CreatedAt())
		m.Changed = withFile(m.Changed, f.Path)
	}
}

// addFileWork adds those whose work only the timeline knows of. One that has left stays while it has uncommitted lines.
func (l *memberList) addFileWork() error {
	for _, e := range l.work.edits {
		if agent, isKnown := e.Author.One(); isKnown && !e.Author.MayBePerson() {
			m := l.add(actorOf(agent), e.At)
			m.Changed = withFile(m.Changed, e.Path)
		}
	}
	for _, h := range l.work.held {
		if agent, isKnown := h.Owner.One(); isKnown && !h.Owner.MayBePerson() {
			m := l.add(actorOf(agent), h.At)
			m.Uncommitted = withFile(m.Uncommitted, h.Path)
		}
	}
	return nil
}

func actorOf(a timeline.Agent) oplog.Actor {
	return oplog.Actor{ID: a.ID, Name: a.Name, Person: a.Person, Harness: a.Harness, Model: a.Model}
}

// withFile adds a file to a member's list, if it is new there and there is room.
func withFile(paths []string, path string) []string {
	if len(paths) == maxChangedShown || slices.Contains(paths, path) {
		return paths
	}
	return append(paths, path)
}

// addPresence adds those who have lately called. If paths are asked about, it only updates those who are listed.
func (l *memberList) addPresence() error {
	agents, err := l.model.agents()
	if err != nil {
		return err
	}

	for _, a := range agents {
		_, isListed := l.find(a.ID)
		if isListed || len(l.paths) == 0 {
			l.add(oplog.Actor{ID: a.ID, Name: a.Name, Person: a.Person, Harness: a.Harness, Model: a.Model}, a.SeenAt)
		}
	}
	return nil
}

// addAssignments marks the members that are dispatched workers.
func (l *memberList) addAssignments() error {
	assignments, err := l.model.assignments()
	if err != nil {
		return err
	}

	for _, a := range assignments {
		i := slices.IndexFunc(l.members, func(m *member) bool { return m.Name == a.Agent })
		if i >= 0 {
			l.members[i].Assignment = a.ID
		}
	}
	return nil
}
