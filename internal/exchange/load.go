package exchange

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// recordsPerOp keeps ops small enough to read one record's history quickly.
// All of an import's ops still commit together.
const recordsPerOp = 100

// source is one record of a file.
type source struct {
	line     int
	kind     *record.Kind
	ref      string
	values   record.Values
	readable bool

	id, sum string
	known   bool   // an earlier import brought it
	fault   string // why it is skipped
}

func (s *source) isNew() bool { return s.fault == "" && !s.known }

func (s *source) valuesOf(f *record.Field) []string {
	if i := slices.IndexFunc(s.values, func(v record.Value) bool { return v.Field == f }); i >= 0 {
		return s.values[i].Values
	}
	return nil
}

// fingerprint sums up what the source says, apart from the order of its fields.
func (s *source) fingerprint() string {
	parts := []string{s.kind.Name}
	for _, v := range s.values {
		if len(v.Values) > 0 {
			parts = append(parts, v.Field.Name+"\x00"+strings.Join(v.Values, "\x00"))
		}
	}
	slices.Sort(parts)
	return shortSum(parts...)
}

func shortSum(parts ...string) string {
	return fsx.Sum([]byte(strings.Join(parts, "\x00\x00")))[:store.IDLength]
}

func (s *source) draft() *record.Draft {
	d := record.Create(s.id, s.kind)
	for _, v := range s.values {
		d.Replace(v.Field, v.Values...)
	}
	d.Set(record.Imported, s.sum)
	return d
}

// load creates the sources that are new and sound, and marks the others.
func load(c *action.Call, tx *store.Tx, sources []*source) error {
	byRef, err := identify(tx, c.Store.Project, sources)
	if err != nil {
		return err
	}
	if err := link(tx, sources, byRef); err != nil {
		return err
	}
	created := 0
	for _, s := range sources {
		if !s.isNew() {
			continue
		}
		tx.Add(s.draft())
		s.values = nil
		if created++; created%recordsPerOp == 0 {
			if err := cmp.Or(c.Ctx.Err(), tx.Seal()); err != nil {
				return err
			}
		}
	}
	return nil
}

// identify gives each source an id that follows from its ref, or else from
// its content. So a repeated import finds its records, and two clones that
// import one file make the same ones.
func identify(tx *store.Tx, project string, sources []*source) (byRef map[string]*source, err error) {
	byRef = map[string]*source{}
	repeats := map[string]int{}
	for _, s := range sources {
		first := byRef[s.ref]
		if s.ref != "" && first == nil {
			byRef[s.ref] = s
		}
		if s.fault != "" {
			continue
		}
		s.sum = s.fingerprint()
		s.id = shortSum(project, "ref", s.ref)
		if s.ref == "" {
			repeats[s.sum]++
			s.id = shortSum(project, s.sum, fmt.Sprint(repeats[s.sum]))
		}
		existing, err := tx.Records(store.Query{Where: "id = ? OR ref = ?", Args: []any{s.id, s.ref}})
		switch {
		case err != nil:
			return nil, err
		case len(existing) > 0 && existing[0].Get(record.Imported) == s.sum:
			s.id, s.known = existing[0].ID, true
		case len(existing) > 0:
			s.id, s.known = existing[0].ID, true
			s.fault = fmt.Sprintf("record %s has this ref and other content; an import never overwrites", record.Short(s.id))
		case first != nil && first.isNew() && first.sum == s.sum:
			s.known = true
		case first != nil:
			s.fault = fmt.Sprintf("line %d has the same ref", first.line)
		default:
			if err := s.draft().Check(); err != nil {
				s.fault = err.Error()
			}
		}
	}
	return byRef, nil
}

// link turns the names in links into ids. It skips a source whose link leads
// nowhere, round a cycle, or to a skipped source.
func link(tx *store.Tx, sources []*source, byRef map[string]*source) error {
	needs := map[*record.Field]map[*source][]*source{}
	neededBy := map[*source][]*source{}
	for _, s := range sources {
		for _, v := range s.values {
			for i := 0; v.Field.Link && s.isNew() && i < len(v.Values); i++ {
				name := v.Values[i]
				if target := byRef[name]; target != nil && !target.known {
					if needs[v.Field] == nil {
						needs[v.Field] = map[*source][]*source{}
					}
					v.Values[i] = target.id
					needs[v.Field][s], neededBy[target] = append(needs[v.Field][s], target), append(neededBy[target], s)
					if v.Field.Target != "" && target.kind.Family != v.Field.Target {
						s.fault = fmt.Sprintf("%s: %s is a %s, not a %s", v.Field.Name, schema.Quote(name), target.kind.Name, v.Field.Target)
					}
					continue
				}
				switch target, err := tx.Get(name, v.Field.Target); {
				case fault.Is(err, fault.NotFound), fault.Is(err, fault.Invalid):
					s.fault = v.Field.Name + ": " + err.Error()
				case err != nil:
					return err
				case target.Get(record.Ref) != name && len(name) < len(record.Short(target.ID)):
					// A missing ref such as 12 must not pass for the start of an id.
					s.fault = fmt.Sprintf("%s: no record has the ref %s", v.Field.Name, schema.Quote(name))
				default:
					v.Values[i] = target.ID
				}
			}
		}
	}
	for f, edges := range needs {
		if f.Acyclic {
			skipCycles(sources, f, edges)
		}
	}
	failed := slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return s.fault == "" })
	for i := 0; i < len(failed); i++ {
		for _, s := range neededBy[failed[i]] {
			if s.fault == "" {
				s.fault, failed = fmt.Sprintf("it links to line %d, which was skipped", failed[i].line), append(failed, s)
			}
		}
	}
	return nil
}

func skipCycles(sources []*source, f *record.Field, edges map[*source][]*source) {
	var (
		trail   []*source
		onTrail = map[*source]int{} // its place in the trail, from 1; -1 once it is done
		visit   func(*source)
	)
	visit = func(s *source) {
		if at := onTrail[s]; at > 0 {
			var refs []string
			for _, member := range append(slices.Clone(trail[at-1:]), s) {
				refs = append(refs, member.ref)
			}
			shown := f.Name + ": is part of the cycle " + text.Clip(strings.Join(refs, " -> "), 500)
			for _, member := range trail[at-1:] {
				member.fault = shown
			}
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
