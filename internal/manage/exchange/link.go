package exchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// linker turns the names in links into ids.
type linker struct {
	tx       *store.Tx
	byName   map[string]*source
	needs    map[*record.Field]map[*source][]*source // among the new sources
	neededBy map[*source][]*source
}

// link resolves every new source's links. One that leads nowhere, round a cycle, or to a
// skipped source is dropped from a loose source, and makes any other be skipped.
func link(tx *store.Tx, sources []*source, byName map[string]*source) error {
	l := linker{tx, byName, map[*record.Field]map[*source][]*source{}, map[*source][]*source{}}
	for _, s := range sources {
		for _, e := range s.others {
			if from := byName[e.from]; s.fault == "" && from != nil && from.fault == "" && from.kind.Field(e.field.Name) == e.field && (e.field.Many || len(from.valuesOf(e.field)) == 0) {
				from.add(e.field, e.to)
			}
		}
	}
	for _, s := range sources {
		if s.known && s.loose && s.fault == "" {
			l.findLate(s)
		}
		for i := 0; i < len(s.values) && s.isNew(); i++ {
			if err := l.resolve(s, &s.values[i]); err != nil {
				return err
			}
		}
	}
	for f, edges := range l.needs {
		if f.Acyclic {
			breakCycles(sources, f, edges)
		}
	}
	failed := slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return s.fault == "" })
	for i := 0; i < len(failed); i++ {
		for _, s := range l.neededBy[failed[i]] {
			if s.fault == "" {
				s.fault, failed = fmt.Sprintf("it links to line %d, which was skipped", failed[i].Line), append(failed, s)
			}
		}
	}
	return nil
}

// findLate takes only the links to new sources: any other was made before, and may have been removed since.
func (l linker) findLate(s *source) {
	for _, v := range s.values {
		for _, name := range v.Values {
			if other := l.byName[name]; v.Field.Link && other != nil && other.isNew() && (s.isPrivate() || !other.isPrivate()) &&
				(v.Field.Target == "" || v.Field.Target == other.kind.Family) {
				s.late = append(s.late, v.Field.Given(other.id))
			}
		}
	}
}

func (l linker) resolve(s *source, v *record.Value) error {
	if !v.Field.Link {
		return nil
	}
	names := v.Values
	v.Values = nil
	for _, name := range names {
		id, why, err := l.target(s, v.Field, name)
		switch {
		case err != nil:
			return err
		case why == "":
			v.Values = append(v.Values, id)
		case s.loose:
			s.dropped = append(s.dropped, v.Field.Name+": "+why)
		default:
			s.fault = v.Field.Name + ": " + why
		}
	}
	return nil
}

// target returns the id that a name means, or why the link cannot be made.
func (l linker) target(s *source, f *record.Field, name string) (id, why string, err error) {
	var (
		kind    *record.Kind
		private bool
	)
	switch other := l.byName[name]; {
	case other != nil && other.fault != "" && !other.known:
		return "", fmt.Sprintf("%s (%s) was skipped", schema.Quote(name), other.origin), nil
	case other != nil:
		id, kind, private = other.id, other.kind, other.isPrivate()
	default:
		r, err := l.tx.Get(name, f.Target)
		if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Invalid) {
			return "", err.Error(), nil
		} else if err != nil {
			return "", "", err
		}
		// A missing ref such as 12 must not pass for the start of an id.
		if r.Get(record.Ref) != name && (s.loose || len(name) < len(record.Short(r.ID))) {
			return "", "no record has the ref " + schema.Quote(name), nil
		}
		id, kind, private = r.ID, r.Kind, r.Get(record.Private) != ""
	}
	switch other := l.byName[name]; {
	case f.Target != "" && kind.Family != f.Target:
		why = fmt.Sprintf("%s is a %s, not a %s", schema.Quote(name), kind.Name, f.Target)
	case private && !s.isPrivate():
		why = schema.Quote(name) + " is private"
	case other != nil && other.isNew():
		if l.needs[f] == nil {
			l.needs[f] = map[*source][]*source{}
		}
		l.needs[f][s], l.neededBy[other] = append(l.needs[f][s], other), append(l.neededBy[other], s)
	}
	return id, why, nil
}

// breakCycles drops the link that closes a cycle of loose sources, and skips the members of any other.
func breakCycles(sources []*source, f *record.Field, edges map[*source][]*source) {
	var (
		trail   []*source
		onTrail = map[*source]int{} // its place in the trail, from 1; -1 once it is done
		visit   func(*source)
	)
	visit = func(s *source) {
		if at := onTrail[s]; at > 0 {
			breakCycle(f, trail[at-1:])
		}
		if onTrail[s] != 0 {
			return
		}
		trail = append(trail, s)
		onTrail[s] = len(trail)
		for _, next := range edges[s] {
			visit(next)
		}
		trail, onTrail[s] = trail[:len(trail)-1], -1
	}
	for _, s := range sources {
		visit(s)
	}
}

func breakCycle(f *record.Field, cycle []*source) {
	var refs []string
	for _, member := range append(slices.Clone(cycle), cycle[0]) {
		refs = append(refs, member.ref)
	}
	shown := f.Name + ": is part of the cycle " + text.Clip(strings.Join(refs, " -> "), 500)
	last := cycle[len(cycle)-1]
	if !last.loose {
		for _, member := range cycle {
			member.fault = shown
		}
		return
	}
	last.dropped = append(last.dropped, shown)
	for i, v := range last.values {
		if v.Field == f {
			last.values[i].Values = slices.DeleteFunc(v.Values, func(id string) bool { return id == cycle[0].id })
		}
	}
}
