package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// linksOf returns a record's links. r may be nil. A record that is gone has none: it no longer holds anything up.
func linksOf(r *record.Record) pairs {
	if r == nil || r.IsRemoved() {
		return nil
	}

	// A stand-in keeps one kind of link: what a note superseded stays so when it moves to another project.
	isStandIn := r.IsAbsent()
	links := pairs{}
	for _, f := range r.Kind.Fields {
		if !f.Link || (isStandIn && f.Name != record.Supersedes.Name) {
			continue
		}
		for _, target := range r.List(f) {
			links.add(f.Name, target)
		}
	}
	return links
}

func (tx *Tx) insertLink(values ...any) error {
	return tx.Exec("INSERT INTO links (type, dst, src) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", values...)
}

// Targets lists the records that id links to through a field.
func (tx *Tx) Targets(id string, f *record.Field) ([]string, error) {
	return Column[string](tx, "SELECT dst FROM links WHERE src = ? AND type = ? ORDER BY dst", id, f.Name)
}

// Sources lists the records that link to id through a field.
func (tx *Tx) Sources(id string, f *record.Field) ([]string, error) {
	return Column[string](tx, "SELECT src FROM links WHERE dst = ? AND type = ? ORDER BY src", id, f.Name)
}

// sourcesOfAll is Sources for many records at once. It may list one several times.
func (tx *Tx) sourcesOfAll(ids []string, f *record.Field) ([]string, error) {
	var all []string
	for _, q := range Among("dst", ids) {
		q = q.And("type = ?", f.Name)
		some, err := Column[string](tx, "SELECT src FROM links WHERE "+q.Where, q.Args...)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// checkCycles runs once the draft's links are in the table.
func (tx *Tx) checkCycles(d *record.Draft) error {
	// A new record links only to older ones; an import checks its own.
	if d.IsNew() || d.Get(record.Removed) != "" {
		return nil
	}

	for _, f := range d.Base.Kind.Fields {
		if !f.Acyclic {
			continue
		}
		added := d.Written(f)
		if d.Base.IsRemoved() { // restoring it brings its links back
			added = d.List(f)
		}

		cycle, err := tx.Cycle(d.Base.ID, f, added)
		if err != nil {
			return err
		}
		if cycle != nil {
			return tx.refuseCycle(f, cycle)
		}
	}
	return tx.CheckCanStart(d)
}

func (tx *Tx) refuseCycle(f *record.Field, cycle []string) error {
	shown, err := tx.ShowCycle(cycle)
	if err != nil {
		return err
	}
	return fault.Issues{{Path: f.Name, Message: "would make a cycle: " + shown}}.As(fault.Invalid).
		WithHint("Nothing was changed. `belay record trace %s` shows the links as they are.", record.Short(cycle[0]))
}

// Cycle returns a shortest way along the field's links from id, through one
// of firstSteps, back to id. It returns nil if there is none.
func (tx *Tx) Cycle(id string, f *record.Field, firstSteps []string) ([]string, error) {
	cameFrom := map[string]string{}
	var queue []string
	reach := func(from string, targets []string) {
		for _, to := range targets {
			if cameFrom[to] == "" {
				cameFrom[to] = from
				queue = append(queue, to)
			}
		}
	}

	reach(id, firstSteps)
	for i := 0; i < len(queue) && cameFrom[id] == ""; i++ {
		targets, err := tx.Targets(queue[i], f)
		if err != nil {
			return nil, err
		}
		reach(queue[i], targets)
	}
	if cameFrom[id] == "" {
		return nil, nil
	}

	cycle := []string{id}
	for at := cameFrom[id]; at != id; at = cameFrom[at] {
		cycle = append(cycle, at)
	}
	cycle = append(cycle, id)
	slices.Reverse(cycle)
	return cycle, nil
}

// ShowCycle spells a cycle with its records' titles. Of a long one it gives the start and the end.
func (tx *Tx) ShowCycle(cycle []string) (string, error) {
	const shownAtStart = 20

	leftOut := max(len(cycle)-shownAtStart-1, 0)
	if leftOut > 0 {
		cycle = slices.Concat(cycle[:shownAtStart], cycle[len(cycle)-1:])
	}

	var steps []string
	for _, id := range cycle {
		title, err := One[string](tx, "SELECT title FROM records WHERE id = ?", id)
		if err != nil {
			return "", err
		}
		steps = append(steps, fmt.Sprintf("%s %q", record.Short(id), text.Clip(title, 60)))
	}

	if leftOut > 0 {
		steps = slices.Insert(steps, shownAtStart, fmt.Sprintf("%d more", leftOut))
	}
	return strings.Join(steps, " -> "), nil
}
