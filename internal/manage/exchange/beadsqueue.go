package exchange

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// The types of dependency by which one issue waits for another.
const (
	beadsBlocks      = "blocks"
	beadsWaitsFor    = "waits_for"          // for the other's children
	beadsConditional = "conditional_blocks" // it is to be done only if the other fails
)

// beadsNonWork are the types of issue that Beads never offers as ready work.
var beadsNonWork = []string{"gate", "molecule", "merge-request", "message", "agent", "role", "rig"}

// beadsFailures are the words by which Beads takes a reason for closing to mean that the issue failed.
var beadsFailures = []string{
	"abandoned", "aborted", "blocked", "canceled", "cancelled", "error", "failed", "rejected", "timeout",
	"won't fix", "wontfix",
}

// beadsQueue keeps the issues that are not ready in Beads from being ready here.
type beadsQueue struct {
	nonWork []*incoming
	waits   []beadsWait
}

// beadsWait is a dependency between two issues, by their ids.
type beadsWait struct{ from, to, how string }

func (q *beadsQueue) noteIssue(b *builder) {
	if b.peekWord("is_template") == "true" {
		b.holdAs(record.Deferred, "it is a template")
	}
	if until := b.peekText("defer_until"); until != "" && b.deferral.until == "" {
		b.holdAs(record.Deferred, "it is put off until "+schema.Quote(until)+", which is no time")
	}

	isMarked := b.peekWord("pinned") == "true" || b.peekWord("ephemeral") == "true"
	if isMarked || slices.Contains(beadsNonWork, b.valueOf(record.TaskType)) {
		q.nonWork = append(q.nonWork, b.incoming)
	}
}

// takeDeferral reads until when an issue is put off. Its status must not be taken yet.
func takeDeferral(b *builder) {
	until, err := schema.Time.Clean(b.peekText("defer_until"))
	if err == nil && until != "" {
		b.deferral = deferral{until: until, replacesStatus: b.peekWord("status") == record.Deferred}
	}
}

// noteDependency takes one that the issue with an id lists.
func (q *beadsQueue) noteDependency(id string, dependency fields) {
	q.waits = append(q.waits, beadsWait{
		from: cmp.Or(dependency.peekText("issue_id"), id),
		to:   dependency.peekText("depends_on_id"),
		how:  dependency.peekWord("type"),
	})
}

// holdBack gives the records of a whole file the prerequisites and the holds that follow from each other.
func (q *beadsQueue) holdBack(records []*incoming) {
	byRef := map[string]*incoming{}
	parts := map[string][]*incoming{} // by their parent's ref
	for _, rec := range records {
		byRef[rec.ref] = cmp.Or(byRef[rec.ref], rec)
		if parent := rec.valueOf(record.Parent); parent != "" {
			parts[parent] = append(parts[parent], rec)
		}
	}

	// Unfinished parts keep their parent out of the queue already, and deferring it would hold them back too.
	isToDo := func(part *incoming) bool { return !part.isSkipped() && !part.isFinished() }
	for _, rec := range q.nonWork {
		if !slices.ContainsFunc(parts[rec.ref], isToDo) {
			rec.holdAs(record.Deferred, "Beads does not count it as work")
		}
	}

	for _, wait := range q.waits {
		waiter := byRef[wait.from]
		if waiter == nil || waiter.isSkipped() {
			continue
		}

		switch wait.how {
		case beadsWaitsFor:
			waitForAll(waiter, wait.to, parts[wait.to])
		case beadsConditional:
			waitForFailure(waiter, wait.to, byRef[wait.to])
		case beadsBlocks:
			if strings.HasPrefix(wait.to, "external:") {
				waiter.holdAs(record.Blocked, "it waits for "+schema.Quote(wait.to)+" in another project")
			}
		}
	}
}

// waitForAll puts a task after another and its parts. If it is one of those itself, it waits only for the others.
func waitForAll(waiter *incoming, ref string, parts []*incoming) {
	if waiter.valueOf(record.Parent) != ref {
		waiter.state(waiter.ref, record.After, ref)
	}
	for _, part := range parts {
		if part != waiter {
			waiter.state(waiter.ref, record.After, part.ref)
		}
	}
}

// waitForFailure puts a task after another, which may be missing. Belay has no link that only a failure lifts, so the
// task is also blocked unless that has happened.
func waitForFailure(waiter *incoming, ref string, other *incoming) {
	waiter.state(waiter.ref, record.After, ref)
	if other == nil || other.isLeftOut {
		return
	}

	reason := strings.ToLower(other.valueOf(record.Summary))
	hasFailed := slices.ContainsFunc(beadsFailures, func(word string) bool { return strings.Contains(reason, word) })
	if !other.isFinished() || !hasFailed {
		waiter.holdAs(record.Blocked, "it is to be done only if "+schema.Quote(ref)+" fails")
	}
}
