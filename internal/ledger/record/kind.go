package record

import (
	"slices"

	"github.com/belay-dev/belay/internal/platform/schema"
)

// Family groups the kinds that behave alike.
type Family string

// The families.
const (
	Tasks    Family = "task"
	Notes    Family = "note"
	Handoffs Family = "handoff"
	Changes  Family = "change"
	Leases   Family = "lease"
	Mails    Family = "mail"

	Sequences   Family = "sequence"
	Reviews     Family = "review"
	Requests    Family = "request"
	Assignments Family = "assignment"
)

// Kind is a sort of record.
type Kind struct {
	Name   string
	Doc    string
	Family Family
	Fields []*Field
	// States runs from least to most finished. A record starts in the first,
	// and of two concurrent statuses the earlier is shown.
	States   []State
	Managed  bool // only its own actions write it
	Unlisted bool // left out of search, and of lists that do not ask for it
}

// State is a status and the statuses that may follow it.
type State struct {
	Name    string
	Next    []string
	Final   bool
	Claimed string // the status shown instead while a claim is live
}

// The statuses.
const (
	Open          = "open"
	InProgress    = "in_progress"
	Blocked       = "blocked"
	Deferred      = "deferred"
	InReview      = "in_review"
	InHumanReview = "in_human_review"
	Done          = "done"
	Dropped       = "dropped"

	Active   = "active"
	Proposed = "proposed"
	Pending  = "pending"
	Rejected = "rejected"
	Archived = "archived"

	Applied     = "applied"
	Interrupted = "interrupted"
	RolledBack  = "rolled_back"
	Failed      = "failed"

	Held     = "held"
	Lapsed   = "lapsed"
	Released = "released"
	Broken   = "broken"

	Unread       = "unread"
	Acknowledged = "acknowledged"

	// These follow from other facts, and are never written as a status.
	Expired        = "expired"
	Superseded     = "superseded"
	Gone           = "removed"
	Elsewhere      = "elsewhere"
	EndedElsewhere = "ended_elsewhere"
)

// The kinds that code refers to by name.
var (
	Task = &Kind{
		Name: "task", Family: Tasks, Doc: "A piece of work that one agent at a time can claim",
		Fields: common(TaskType, Priority, Severity, StatusName, Estimate, Steps, StepsDone, After, Parent, Duplicates, Summary, ClaimField,
			InSequence, Rank, LaneName, SoftAfter, NeedsReview, LastReview),
		States: []State{
			{Name: Open, Claimed: InProgress, Next: []string{InProgress, Blocked, Deferred, InReview, Done, Dropped}},
			{Name: InProgress, Next: []string{Open, Blocked, Deferred, InReview, Done, Dropped}},
			{Name: Blocked, Next: []string{Open, InProgress, Deferred, Done, Dropped}},
			{Name: Deferred, Next: []string{Open, InProgress, Blocked, Done, Dropped}},
			{Name: InReview, Next: []string{Open, InHumanReview, Done}},
			{Name: InHumanReview, Next: []string{Open, InReview, Done}},
			{Name: Done, Final: true, Next: []string{Open}},
			{Name: Dropped, Final: true, Next: []string{Open}},
		},
	}
	Constraint  = note("constraint", "A rule that the code must keep")
	Trap        = note("trap", "Something that goes wrong, and how to avoid it")
	Instruction = note("instruction", "How agents should work here", Audience)
	Handoff     = &Kind{
		Name: "handoff", Family: Handoffs, Doc: "What an agent left for whoever comes next",
		Fields: common(ForTask, To, Questions, Tests, Corrects), States: keepable,
	}
	Change = &Kind{
		Name: "change", Family: Changes, Doc: "One set of file writes that went through the gate", Managed: true,
		Fields: common(Digest, Files, Folders, Kept, ForTask, Worktree, Clone, Reverts, Spans, Method, Risk, Checks, Published),
		States: []State{
			{Name: Applied, Next: []string{Interrupted, RolledBack, Failed}},
			{Name: Interrupted, Next: []string{RolledBack, Failed}},
			{Name: RolledBack, Final: true, Next: []string{Applied}},
			{Name: Failed, Final: true},
		},
	}
	Lease = &Kind{
		Name: "lease", Family: Leases, Doc: "One agent's hold on a file, folder or glob", Managed: true, Unlisted: true,
		Fields: common(ClaimField, ForTask, Worktree, Clone, Scope),
		States: []State{
			{Name: Lapsed, Claimed: Held, Next: []string{Released, Broken}},
			{Name: Released, Final: true},
			{Name: Broken, Final: true},
		},
	}
	Mail = &Kind{
		Name: "mail", Family: Mails, Doc: "A message to one agent or person", Managed: true, Unlisted: true,
		Fields: common(To, Thread, ForTask), States: []State{{Name: Unread, Next: []string{Acknowledged}}, {Name: Acknowledged, Final: true}},
	}
)

var kinds = []*Kind{
	Task,
	note("fact", "Something true of the project"),
	note("decision", "A choice that was made, and why"),
	Constraint,
	Trap,
	Instruction,
	note("reflection", "A lesson from finished work"),
	note("person", "Who someone is and what they look after"),
	Handoff,
	Change,
	Lease,
	Mail,
	Sequence,
	Review,
	Request,
	Ask,
	Lane,
	Assignment,
	Term,
	Tool,
	Mission,
	Phase,
	Skill,
	Role,
	Proposal,
}

var keepable = []State{{Name: Active, Next: []string{Archived}}, {Name: Archived, Final: true, Next: []string{Active}}}

// Only an active note reaches a brief. A proposed one can be searched for; a pending one waits to be let in.
var noteStates = []State{
	{Name: Active, Next: []string{Archived}},
	{Name: Proposed, Next: []string{Active, Archived}},
	{Name: Pending, Next: []string{Active, Rejected}},
	{Name: Rejected, Final: true, Next: []string{Active}},
	{Name: Archived, Final: true, Next: []string{Active}},
}

func note(name, doc string, own ...*Field) *Kind {
	return &Kind{Name: name, Family: Notes, Doc: doc, Fields: common(append(own, Supersedes, Proposes, Contradicts, Anchors, Confirmed, Expires, Source, Confidence, Rule, ForTask)...), States: noteStates}
}

// Kinds returns every kind.
func Kinds() []*Kind { return slices.Clone(kinds) }

// KindNames lists the kinds that pass the test.
func KindNames(test func(*Kind) bool) []string {
	var names []string
	for _, k := range kinds {
		if test(k) {
			names = append(names, k.Name)
		}
	}
	return names
}

// KindOf returns the named kind. One from a later release reads as a plain,
// read-only record.
func KindOf(name string) *Kind {
	for _, k := range kinds {
		if k.Name == name {
			return k
		}
	}
	return &Kind{Name: name, Fields: common(), States: keepable, Managed: true}
}

// Field returns the kind's field with the given name, or nil.
func (k *Kind) Field(name string) *Field {
	for _, f := range k.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// State returns the named state. One that the kind lacks leads nowhere.
func (k *Kind) State(name string) State {
	if i := k.rank(name); i >= 0 {
		return k.States[i]
	}
	return State{Name: name}
}

func (k *Kind) rank(status string) int {
	return slices.IndexFunc(k.States, func(s State) bool { return s.Name == status })
}

// Schema describes the fields that pass the test as one object.
func (k *Kind) Schema(test func(*Field) bool) schema.Type {
	t := schema.Type{Kind: schema.Map}
	for _, f := range k.Fields {
		if test(f) {
			t.Fields = append(t.Fields, k.describe(f))
		}
	}
	return t
}

func (k *Kind) describe(f *Field) schema.Field {
	described := f.Schema()
	if f == Status {
		for _, s := range k.States {
			described.Choices = append(described.Choices, s.Name)
		}
	}
	return described
}

// AnyKind is input that names a kind.
type AnyKind string

// Choices implements schema.Chooser.
func (AnyKind) Choices() []string { return KindNames(func(*Kind) bool { return true }) }

// OpenKind is input that names a kind which callers may create.
type OpenKind string

// Choices implements schema.Chooser.
func (OpenKind) Choices() []string { return KindNames(func(k *Kind) bool { return !k.Managed }) }

// NoteKind is input that names a kind of note.
type NoteKind string

// Choices implements schema.Chooser.
func (NoteKind) Choices() []string { return KindNames(func(k *Kind) bool { return k.Family == Notes }) }

// AnyStatus is input that names a status.
type AnyStatus string

// Choices implements schema.Chooser.
func (AnyStatus) Choices() []string {
	var names []string
	for _, k := range kinds {
		for _, s := range k.States {
			for _, name := range []string{s.Name, s.Claimed} {
				if name != "" && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return append(names, Expired, Superseded, Gone, Elsewhere, EndedElsewhere)
}

// LinkType is input that names a link which callers may make.
type LinkType string

// Choices implements schema.Chooser.
func (LinkType) Choices() []string {
	var names []string
	for _, k := range kinds {
		for _, f := range k.Fields {
			if f.Link && !f.Managed && !slices.Contains(names, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	return names
}
