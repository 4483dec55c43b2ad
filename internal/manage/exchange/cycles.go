package exchange

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/text"
)

// graph holds the records at the other end of each record's links.
type graph map[*incoming][]*incoming

// cycleBreaker follows one field's links, depth first.
type cycleBreaker struct {
	field  *record.Field
	links  graph
	path   []*incoming
	onPath map[*incoming]int // the index in path
	isDone map[*incoming]bool
}

// breakCycles drops the link that closes a cycle of another tool's records, and skips the members of any other cycle.
func breakCycles(records []*incoming, f *record.Field, links graph) {
	b := cycleBreaker{field: f, links: links, onPath: map[*incoming]int{}, isDone: map[*incoming]bool{}}
	for _, rec := range records {
		if len(links[rec]) > 0 {
			b.visit(rec)
		}
	}
}

func (b *cycleBreaker) visit(rec *incoming) {
	if b.isDone[rec] {
		return
	}
	if start, ok := b.onPath[rec]; ok {
		breakCycle(b.field, b.path[start:])
		return
	}

	b.onPath[rec] = len(b.path)
	b.path = append(b.path, rec)
	for _, next := range b.links[rec] {
		b.visit(next)
	}
	b.path = b.path[:len(b.path)-1]
	delete(b.onPath, rec)
	b.isDone[rec] = true
}

func breakCycle(f *record.Field, cycle []*incoming) {
	first := cycle[0]
	last := cycle[len(cycle)-1]

	var refs []string
	for _, member := range cycle {
		refs = append(refs, member.ref)
	}
	refs = append(refs, first.ref)
	reason := f.Name + ": is part of the cycle " + text.Clip(strings.Join(refs, " -> "), 500)

	if !last.isForeign {
		for _, member := range cycle {
			member.skipReason = reason
		}
		return
	}

	last.droppedLinks = append(last.droppedLinks, reason)
	if f == record.After && !first.isFinished() {
		last.holdAs(record.Blocked, "its prerequisites form a cycle")
	}
	link := &last.values[last.indexOf(f)]
	link.Values = slices.DeleteFunc(link.Values, func(id string) bool { return id == first.id })
}
