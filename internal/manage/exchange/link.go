package exchange

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// linker turns the names in links into ids.
type linker struct {
	tx     *store.Tx
	byName nameIndex

	// The links among the new records.
	linksTo    map[*record.Field]graph
	linkedFrom graph
}

// resolveLinks resolves every new record's links. One that leads nowhere, round a cycle, or to a skipped record is
// dropped from another tool's record, and makes any other record be skipped.
func resolveLinks(tx *store.Tx, records []*incoming, byName nameIndex) error {
	l := linker{tx: tx, byName: byName, linksTo: map[*record.Field]graph{}, linkedFrom: graph{}}

	for _, rec := range records {
		if !rec.isSkipped() {
			l.applyStatements(rec)
		}
	}

	if err := l.holdForSkipped(records); err != nil {
		return err
	}

	for _, rec := range records {
		if rec.isPresent && rec.isForeign && !rec.isSkipped() {
			l.findLateLinks(rec)
		}
		if err := l.resolveRecord(rec); err != nil {
			return err
		}
	}

	for f, links := range l.linksTo {
		if f.Acyclic {
			breakCycles(records, f, links)
		}
	}
	l.skipDependents(records)
	return nil
}

// applyStatements gives other records of the import the values that a record states for them, where they have room.
func (l linker) applyStatements(rec *incoming) {
	for _, s := range rec.statements {
		other := l.byName[s.about]
		if other == nil || other.isSkipped() {
			continue
		}

		hasField := other.kind.Field(s.field.Name) == s.field
		isFull := !s.field.Many && other.has(s.field)
		if hasField && !isFull {
			other.add(s.field, s.value)
		}
	}
}

// findLateLinks takes only the links to new records: any other was made before, and may have been removed since.
func (l linker) findLateLinks(rec *incoming) {
	for _, v := range rec.values {
		if !v.Field.Link {
			continue
		}
		for _, name := range v.Values {
			other := l.byName[name]
			if other == nil || !other.isNew() {
				continue
			}
			if whyUnfit(rec, v.Field, name, targetOf(other)) == "" {
				rec.lateLinks = append(rec.lateLinks, v.Field.Given(other.id))
			}
		}
	}
}

// resolveRecord resolves a record's links for as long as it is new, and so until one of them has it skipped.
func (l linker) resolveRecord(rec *incoming) error {
	for i, v := range rec.values {
		if !rec.isNew() {
			return nil
		}
		if !v.Field.Link {
			continue
		}

		ids, err := l.resolveField(rec, v.Field, v.Values)
		if err != nil {
			return err
		}
		rec.values[i].Values = ids
	}
	return nil
}

func (l linker) resolveField(rec *incoming, f *record.Field, names []string) ([]string, error) {
	var ids []string
	for _, name := range names {
		target, whyNot, err := l.findTarget(rec, f, name)
		if err != nil {
			return nil, err
		}
		if whyNot == "" {
			whyNot = whyUnfit(rec, f, name, target)
		}

		switch {
		case whyNot == "":
			ids = append(ids, target.id)
			l.noteLink(rec, f, l.byName[name])
		case rec.isForeign:
			rec.droppedLinks = append(rec.droppedLinks, f.Name+": "+whyNot)
		default:
			rec.skipReason = f.Name + ": " + whyNot
		}
	}
	return ids, nil
}

// linkTarget is a record of the import or of the store.
type linkTarget struct {
	id        string
	kind      *record.Kind
	isPrivate bool
}

func targetOf(rec *incoming) linkTarget {
	return linkTarget{id: rec.id, kind: rec.kind, isPrivate: rec.isPrivate()}
}

// findTarget returns the record that a name means, or why there is none.
func (l linker) findTarget(rec *incoming, f *record.Field, name string) (target linkTarget, whyNot string, err error) {
	if other, ok := l.byName[name]; ok {
		if other.isSkipped() && !other.isPresent {
			return linkTarget{}, fmt.Sprintf("%s (%s) was skipped", schema.Quote(name), other.position), nil
		}
		return targetOf(other), "", nil
	}

	r, err := l.tx.Get(name, f.Target)
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Invalid) {
		return linkTarget{}, err.Error(), nil
	}
	if err != nil {
		return linkTarget{}, "", err
	}

	// A missing ref such as 12 must not pass for the start of an id.
	mayBeID := !rec.isForeign && len(name) >= len(record.Short(r.ID))
	if r.Get(record.Ref) != name && !mayBeID {
		return linkTarget{}, "no record has the ref " + schema.Quote(name), nil
	}
	return linkTarget{id: r.ID, kind: r.Kind, isPrivate: r.Get(record.Private) != ""}, "", nil
}

// whyUnfit says why a record may not link to a target through a field, or returns "".
func whyUnfit(rec *incoming, f *record.Field, name string, target linkTarget) string {
	if f.Target != "" && target.kind.Family != f.Target {
		return fmt.Sprintf("%s is a %s, not a %s", schema.Quote(name), target.kind.Name, f.Target)
	}
	if target.isPrivate && !rec.isPrivate() {
		return schema.Quote(name) + " is private"
	}
	return ""
}

// noteLink remembers a link to a new record, since that may yet be skipped, or close a cycle.
func (l linker) noteLink(from *incoming, f *record.Field, to *incoming) {
	if to == nil || !to.isNew() {
		return
	}

	if l.linksTo[f] == nil {
		l.linksTo[f] = graph{}
	}
	l.linksTo[f][from] = append(l.linksTo[f][from], to)
	l.linkedFrom[to] = append(l.linkedFrom[to], from)
}

// skipDependents skips the records that link to one which was skipped after the link was resolved, and so on.
func (l linker) skipDependents(records []*incoming) {
	queue := slices.DeleteFunc(slices.Clone(records), func(rec *incoming) bool { return !rec.isSkipped() })
	for len(queue) > 0 {
		cause := queue[0]
		queue = queue[1:]

		for _, dependent := range l.linkedFrom[cause] {
			if !dependent.isSkipped() {
				dependent.skipReason = fmt.Sprintf("it links to line %d, which was skipped", cause.Line)
				queue = append(queue, dependent)
			}
		}
	}
}
