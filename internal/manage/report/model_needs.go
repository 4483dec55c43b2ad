package report

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// needKind says why something needs a person.
type needKind string

const (
	needTrust    needKind = "untrusted"
	needRestart  needKind = "stopped" // its dispatcher or its engine has died
	needAnswer   needKind = "request"
	needMending  needKind = "held" // by the merge queue
	needRetry    needKind = "failed"
	needRework   needKind = "sent_back"
	needUnblock  needKind = "blocked"
	needLanding  needKind = "passed"
	needReview   needKind = "review"
	needApproval needKind = "proposal"
	needSettling needKind = "conflict"
	needCuration needKind = "note"
)

// needKinds is their order: what keeps other work from going on comes first.
var needKinds = []needKind{
	needTrust, needRestart, needAnswer, needMending, needRetry, needRework, needUnblock,
	needLanding, needReview, needApproval, needSettling, needCuration,
}

const (
	maxWhy = 1000 // bytes

	// failureWindow is how long a failure is shown for after its lane has been cleaned up.
	failureWindow = 7 * 24 * time.Hour
)

// need is one thing that waits for a person.
type need struct {
	Kind  needKind `json:"kind"`
	ID    string   `json:"id,omitempty"` // a task's, wherever it is about a task's work
	Title string   `json:"title"`
	Why   string   `json:"why,omitempty"`

	Evidence string `json:"evidence,omitempty"` // such as a guard's output

	// Commands deal with it, or show more. They hold no text but ids and Belay's own words, so they are safe to paste.
	// A word in capitals stands for what only the person can say.
	Commands []string `json:"commands"`

	HoldsBack []record.Item `json:"holds_back,omitempty"` // the tasks that wait for it, also by way of others
}

// noNeed is what a record comes to that needs nobody after all.
var noNeed need

// needOf makes a record's need. In its commands, ID stands for the record's id.
func needOf(kind needKind, r *record.Record, why string, commands ...string) need {
	n := need{Kind: kind, ID: r.ID, Title: r.Get(record.Title), Why: text.Clip(text.Line(why), maxWhy)}
	for _, command := range commands {
		n.Commands = append(n.Commands, "belay "+strings.Replace(command, "ID", record.Short(r.ID), 1))
	}
	return n
}

// needs is all that waits for a person, but for lost work, which the timeline has.
type needs struct {
	Items       []need           `json:"items"` // in the order of needKinds
	Total       int              `json:"total"`
	TotalCapped bool             `json:"total_capped,omitempty"`
	Counts      map[needKind]int `json:"counts"`
}

func (ns *needs) add(n need) {
	if n.Kind == "" {
		return
	}
	ns.Items = append(ns.Items, n)
	ns.count(n.Kind, 1)
}

func (ns *needs) count(kind needKind, more int) {
	if more > 0 {
		ns.Total += more
		ns.Counts[kind] += more
	}
}

// needSource is some records that may need a person.
type needSource struct {
	query    store.Query
	describe func(context.Context, *record.Record) (need, error)

	// kind is what those beyond the limit count as. Without one, that cannot be told, and all are read.
	kind needKind
}

// needs reads at most limit records of each sort, and counts the others.
func (m *model) needs(ctx context.Context, limit int) (needs, error) {
	all := needs{Items: []need{}, Counts: map[needKind]int{}}

	all.add(m.untrustedCommands())

	runs, err := m.runs(ctx)
	if err != nil {
		return needs{}, err
	}
	for _, n := range runs.stopped {
		all.add(n)
	}

	if err := m.addHeld(ctx, &all); err != nil {
		return needs{}, err
	}
	for _, source := range m.needSources() {
		if err := m.readNeeds(ctx, source, limit, &all); err != nil {
			return needs{}, err
		}
	}

	slices.SortStableFunc(all.Items, func(a, b need) int {
		return slices.Index(needKinds, a.Kind) - slices.Index(needKinds, b.Kind)
	})
	return all, nil
}

func (m *model) needSources() []needSource {
	return []needSource{
		{mail.Undecided(m.tx), plainly(requestNeed), needAnswer},
		{openAndTried(m.tx.Now.Add(-failureWindow)), m.ofTask(m.openTaskNeed), ""},
		{store.ByUrgency(record.Blocked), m.ofTask(m.blockedTaskNeed), needUnblock},
		{store.ByUrgency(record.InHumanReview), m.ofTask(m.passedTaskNeed), needLanding},
		{doneAndNotLanded(), m.ofTask(m.passedTaskNeed), needLanding},
		{store.ByUrgency(record.InReview), m.ofTask(m.submittedTaskNeed), needReview},
		{store.Of(record.Proposal, record.Waiting), plainly(proposalNeed), needApproval},
		{conflictsButRequests(), plainly(conflictNeed), needSettling},
		{pendingNotesByAge(), plainly(noteNeed), needCuration},
		{memory.NotesWithChecks(m.tx), plainly(m.checkNeed), ""},
	}
}

// readNeeds reads on past the records that need nobody, since the rest are counted as if each did.
func (m *model) readNeeds(ctx context.Context, source needSource, limit int, into *needs) error {
	if source.kind == "" {
		limit = store.CountCap
	}

	q := source.query
	isRead := map[string]bool{}
	wanted := len(into.Items) + limit
	for len(into.Items) < wanted && q.Offset < max(limit, store.CountCap) {
		q.Limit = wanted - len(into.Items)
		records, err := m.tx.Records(q)
		if err != nil {
			return err
		}

		for _, r := range records {
			n, err := source.describe(ctx, r)
			if err != nil {
				return err
			}
			into.add(n)
			isRead[r.ID] = true
		}
		if len(records) < q.Limit {
			return nil
		}
		q.Offset += len(records)
	}

	return m.countUnread(ctx, source, isRead, into)
}

// countUnread counts the rest of a source. A task that has been given to a worker may need nobody, or something other
// than its status says, so those are looked at one by one.
func (m *model) countUnread(ctx context.Context, source needSource, isRead map[string]bool, into *needs) error {
	total, isCapped, err := m.tx.Count(source.query)
	if err != nil {
		return err
	}
	into.TotalCapped = into.TotalCapped || isCapped
	unread := total - len(isRead)
	if source.kind == "" || unread <= 0 {
		return nil
	}

	ids, err := m.tasksWithWorkers(ctx)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return isRead[id] })
	for _, some := range store.Among("id", ids) {
		q := source.query.And(some.Where, some.Args...)
		q.Order = ""
		tasks, err := m.tx.Records(q)
		if err != nil {
			return err
		}

		for _, t := range tasks {
			n, err := source.describe(ctx, t)
			if err != nil {
				return err
			}
			if n.Kind != "" {
				into.count(n.Kind, 1)
			}
		}
		unread -= len(tasks)
	}

	into.count(source.kind, unread)
	return nil
}

// plainly adapts a description that reads nothing but its record.
func plainly(describe func(*record.Record) need) func(context.Context, *record.Record) (need, error) {
	return func(_ context.Context, r *record.Record) (need, error) { return describe(r), nil }
}

func requestNeed(r *record.Record) need {
	options := r.List(record.Options)
	why := "asked by " + r.AuthorName()
	if len(options) == 0 {
		return needOf(needAnswer, r, why, "request resolve ID ANSWER", "record get ID")
	}

	// An option is an agent's text, so a command has only its number.
	var numbered, commands []string
	for i, option := range options {
		number := strconv.Itoa(i + 1)
		numbered = append(numbered, number+": "+option)
		commands = append(commands, "request resolve ID "+number)
	}
	if slices.ContainsFunc(options, isNumber) { // a number would be taken for the option that it spells
		return needOf(needAnswer, r, strings.Join(options, " | "), "request resolve ID ANSWER", "record get ID")
	}
	return needOf(needAnswer, r, strings.Join(numbered, ", "), append(commands, "record get ID")...)
}

func isNumber(s string) bool {
	_, err := strconv.Atoi(s)
	return err == nil
}

func proposalNeed(r *record.Record) need {
	return needOf(needApproval, r, "by "+r.AuthorName(), "proposal show ID", "proposal approve ID")
}

func conflictNeed(r *record.Record) need {
	var fields []string
	for _, c := range r.Conflicts() {
		fields = append(fields, c.Field)
	}
	why := "its writers disagree on " + cmp.Or(text.Some(fields, 3), "what replaces it")
	return needOf(needSettling, r, why, "record get ID")
}

func noteNeed(r *record.Record) need {
	return needOf(needCuration, r, "by "+r.AuthorName(), "memory promote ID", "memory reject ID")
}

// checkNeed is that of a note which is in force, but whose check is not in the policy yet.
func (m *model) checkNeed(r *record.Record) need {
	if memory.PendingCheck(m.ws.Config.Checks, r) == nil {
		return noNeed
	}
	return needOf(needCuration, r, "its check is not in the policy", "record get ID", "memory promote ID")
}

// untrustedCommands is one need for all that the config names and nobody has approved. A recipe's commands hold
// nothing up until it is run, which then says so.
func (m *model) untrustedCommands() need {
	var names []string
	for _, p := range m.ws.Config.Programs() {
		if !guard.Trusted(m.ws.Repo, p) {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return noNeed
	}
	title := text.Count(len(names), "command") + " may not run yet"
	return need{Kind: needTrust, Title: title, Why: text.Some(names, 5), Commands: []string{"belay trust"}}
}
