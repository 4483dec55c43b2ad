package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type whoInput struct {
	Paths []string `json:"paths" is:"pattern" doc:"Only those who hold, or have lately changed, these files, folders or globs"`
	action.Paging
}

type member struct {
	ID         string        `json:"id"`
	Name       string        `json:"name"`
	Person     bool          `json:"person"`
	Harness    string        `json:"harness,omitempty"`
	Model      string        `json:"model,omitempty"`
	Vendor     string        `json:"vendor,omitempty"`
	SeenAt     time.Time     `json:"seen_at"`
	Tasks      []record.Item `json:"tasks"`
	Leases     []string      `json:"leases"`
	WaitsFor   []string      `json:"waits_for,omitempty"`
	Changed    []string      `json:"changed,omitempty"`
	Assignment string        `json:"assignment,omitempty"`
}

func (m *member) Print(p *term.Page) {
	var does []string
	for _, task := range m.Tasks {
		does = append(does, "on "+task.String())
	}
	for _, part := range []struct {
		verb  string
		paths []string
	}{{"holds", m.Leases}, {"waits for", m.WaitsFor}, {"changed", m.Changed}} {
		if len(part.paths) > 0 {
			does = append(does, part.verb+" "+text.Some(part.paths, 5))
		}
	}
	role := cmp.Or(m.Model, m.Harness, "agent")
	if m.Person {
		role = "person"
	}
	p.Row(fmt.Sprintf("%-18s", m.Name), role, strings.Join(append(does, "seen "+m.SeenAt.Local().Format("Jan 2 15:04")), "; "))
}

// roll gathers members, each once.
type roll []*member

func (r *roll) of(a oplog.Actor, seen time.Time) *member {
	i := slices.IndexFunc(*r, func(m *member) bool { return m.ID == a.ID })
	if i < 0 {
		i, *r = len(*r), append(*r, &member{ID: a.ID, Name: a.Name, Tasks: []record.Item{}, Leases: []string{}})
	}
	m := (*r)[i]
	m.Person, m.Harness, m.Model = m.Person || a.Person, cmp.Or(m.Harness, a.Harness), cmp.Or(m.Model, a.Model)
	if m.Vendor = review.Vendor(m.Model); seen.After(m.SeenAt) {
		m.SeenAt = seen
	}
	return m
}

// holder returns the member that holds a record. The op that says so may be a dispatcher's.
func (r *roll) holder(held *record.Record) *member {
	claim, _ := held.Claim()
	by, _ := held.Shown(record.ClaimField)
	if by.Actor.ID == claim.Agent {
		return r.of(by.Actor, by.Time)
	}
	return r.of(oplog.Actor{ID: claim.Agent, Name: claim.Name}, by.Time)
}

func who(c *action.Call, tx *store.Tx, in whoInput) (list action.List[*member], err error) {
	var all roll
	overlaps := lease.Overlapping(c.Repo, in.Paths)
	bears := func(path string) bool { return len(in.Paths) == 0 || overlaps(path, "") }
	tasks, tasksErr := tx.Records(tx.Held(record.Task))
	for _, task := range tasks {
		if len(in.Paths) == 0 || slices.ContainsFunc(task.List(record.Paths), bears) {
			m := all.holder(task)
			m.Tasks = append(m.Tasks, task.Item(tx.Now))
		}
	}
	leases, leasesErr := tx.Records(tx.Held(record.Lease))
	for _, lease := range leases {
		if path := lease.Get(record.Title); bears(path) {
			if m := all.holder(lease); len(m.Leases) < 100 {
				m.Leases = append(m.Leases, path)
			}
		}
	}
	waits, waitsErr := lease.Waits(c.Workspace, tx)
	for _, w := range waits {
		if slices.ContainsFunc(w.Paths, bears) {
			m := all.of(w.Asker())
			m.WaitsFor = append(m.WaitsFor, w.Paths...)
		}
	}
	if len(in.Paths) > 0 {
		err = all.addWriters(tx, in.Paths)
	}
	present, presentErr := agent.Present(c.Config, c.Place(), tx)
	for _, a := range present {
		if len(in.Paths) == 0 || slices.ContainsFunc(all, func(m *member) bool { return m.ID == a.ID }) {
			all.of(oplog.Actor{ID: a.ID, Name: a.Name, Person: a.Person, Harness: a.Harness, Model: a.Model}, a.SeenAt)
		}
	}
	live, liveErr := dispatch.Live(c.Workspace, tx)
	for _, a := range live {
		if i := slices.IndexFunc(all, func(m *member) bool { return m.Name == a.Agent }); i >= 0 {
			all[i].Assignment = a.ID
		}
	}
	slices.SortStableFunc(all, func(a, b *member) int { return b.SeenAt.Compare(a.SeenAt) })
	return action.PageOf(all, in.Paging), cmp.Or(tasksErr, leasesErr, waitsErr, err, presentErr, liveErr)
}

// addWriters adds the authors of the latest changes to some paths.
func (r *roll) addWriters(tx *store.Tx, patterns []string) error {
	const latest = 20
	for _, pattern := range patterns {
		q := store.Labels(store.LabelFile).And("status = ?", record.Applied)
		if stem := glob.Stem(pattern); stem != "." {
			q = q.And("value >= ? AND value < ?", stem, stem+"0") // 0 follows /
		}
		q.Order, q.Limit = "labels.num DESC", latest
		changes, err := tx.Records(q)
		if err != nil {
			return err
		}
		for _, change := range changes {
			for _, f := range change.Files() {
				if !glob.Covers(pattern, f.Path) {
					continue
				}
				if m := r.of(change.First.Actor, change.CreatedAt()); len(m.Changed) < latest && !slices.Contains(m.Changed, f.Path) {
					m.Changed = append(m.Changed, f.Path)
				}
			}
		}
	}
	return nil
}
