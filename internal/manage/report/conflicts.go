package report

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
)

// The writes against a lease that are listed.
const (
	breachWindow = 24 * time.Hour
	maxBreaches  = 100
)

// conflict is one way in which agents are in each other's way.
type conflict struct {
	Kind   string   `json:"kind"` // overlap, wait, circle or breach
	Agents []string `json:"agents"`
	Paths  []string `json:"paths"`
	Detail string   `json:"detail"`
}

func (c conflict) Print(p *term.Page) { p.Row(fmt.Sprintf("%-7s", c.Kind), c.Agents[0], c.Detail) }

func listConflicts(c *action.Call, tx *store.Tx, page action.Paging) (action.List[conflict], error) {
	waits, err := newModel(c.Workspace, tx).waits()
	if err != nil {
		return action.List[conflict]{}, err
	}
	leases, err := lease.Leases(c.Place(), tx, lease.All)
	if err != nil {
		return action.List[conflict]{}, err
	}
	breaches, err := newFilesModel(c.Workspace).breaches(c.Ctx, time.Now().Add(-breachWindow))
	if err != nil {
		return action.List[conflict]{}, err
	}

	found := waitConflicts(waits)
	found = appendOverlaps(found, leases, glob.Overlapper(os.DirFS(c.Repo.Root)))
	found = append(found, breachConflicts(breaches)...)

	list := action.PageOf(found, page)
	list.TotalCapped = len(found) > store.CountCap
	return list, nil
}

// waitConflicts lists who waits for whom. Circles come first, since they do not end by themselves.
func waitConflicts(waits []lease.Wait) []conflict {
	var found []conflict
	for _, w := range waits {
		circle := w.Circle(waits)
		if circle != "" {
			c := conflict{Kind: "circle", Agents: []string{w.Agent}, Paths: w.Paths, Detail: circle}
			found = slices.Insert(found, 0, c)
			continue
		}

		for _, l := range w.Leases {
			found = append(found, conflict{
				Kind:   "wait",
				Agents: []string{w.Agent, l.Agent},
				Paths:  w.Paths,
				Detail: fmt.Sprintf("waits for %s, which %s holds", l.Path, l.Agent),
			})
		}
	}
	return found
}

// appendOverlaps adds the pairs of two agents' leases that overlap. It stops once there are more conflicts than a list
// counts.
func appendOverlaps(found []conflict, leases []lease.Lease, overlap func(a, b string) bool) []conflict {
	for i, a := range leases {
		for _, b := range leases[i+1:] {
			if len(found) > store.CountCap {
				return found
			}
			if a.Agent == b.Agent {
				continue
			}
			if a.Path != b.Path && !overlap(a.Path, b.Path) {
				continue
			}

			const format = "holds %s in %s, and %s holds %s in %s"
			found = append(found, conflict{
				Kind:   "overlap",
				Agents: []string{a.Agent, b.Agent},
				Paths:  []string{a.Path, b.Path},
				Detail: fmt.Sprintf(format, a.Path, a.Worktree, b.Agent, b.Path, b.Worktree),
			})
		}
	}
	return found
}

// breachConflicts lists the first writes that went against a lease. An agent's repeated writes to a file count once.
func breachConflicts(breaches []timeline.Breach) []conflict {
	var found []conflict
	for _, b := range breaches {
		if len(found) == maxBreaches {
			break
		}
		writer, _ := b.By.One()
		name := cmp.Or(writer.Name, "someone")
		detail := fmt.Sprintf("wrote %s while %s leased it", b.Path, b.Holder.Name)

		isRepeat := slices.ContainsFunc(
			found,
			func(c conflict) bool { return c.Agents[0] == name && c.Detail == detail },
		)
		if isRepeat {
			continue
		}
		found = append(found, conflict{
			Kind:   "breach",
			Agents: []string{name, b.Holder.Name},
			Paths:  []string{b.Path},
			Detail: detail,
		})
	}
	return found
}
