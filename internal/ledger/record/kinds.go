package record

import "slices"

// kinds lists every kind, in the order in which help shows them.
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
	return &Kind{Name: name, Fields: common(), States: archivable, Managed: true}
}

// The kinds that code refers to by name.
var (
	Task = &Kind{
		Name:   "task",
		Family: Tasks,
		Doc:    "A piece of work that one agent at a time can claim",
		Fields: common(
			TaskType, Priority, Severity, StatusName, Estimate, Steps, StepsDone, After, Parent,
			Duplicates, Summary, ClaimField, InSequence, Rank, LaneName, SoftAfter, NeedsReview, LastReview,
			NotBefore, Conversation, Turn,
		),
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
		Name:   "handoff",
		Family: Handoffs,
		Doc:    "What an agent left for whoever comes next",
		Fields: common(ForTask, To, Questions, Tests, Corrects, Conversation, Turn),
		States: archivable,
	}
	Change = &Kind{
		Name:    "change",
		Family:  Changes,
		Doc:     "One set of file writes that Belay checked and recorded",
		Managed: true,
		Fields: common(
			Digest, Files, Folders, Kept, ForTask, Worktree, Clone, Reverts, Spans,
			Method, Risk, Checks, Published,
		),
		States: []State{
			{Name: Applied, Next: []string{Interrupted, RolledBack, Failed}},
			{Name: Interrupted, Next: []string{RolledBack, Failed}},
			{Name: RolledBack, Final: true, Next: []string{Applied}},
			{Name: Failed, Final: true},
		},
	}
	Lease = &Kind{
		Name:     "lease",
		Family:   Leases,
		Doc:      "One agent's hold on a file, folder or glob",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ClaimField, ForTask, Worktree, Clone, Scope),
		States: []State{
			{Name: Lapsed, Claimed: Held, Next: []string{Released, Broken}},
			{Name: Released, Final: true},
			{Name: Broken, Final: true},
		},
	}
	Mail = &Kind{
		Name:     "mail",
		Family:   Mails,
		Doc:      "A message to one agent or person",
		Managed:  true,
		Unlisted: true,
		Fields:   common(To, Thread, ForTask),
		States: []State{
			{Name: Unread, Next: []string{Acknowledged}},
			{Name: Acknowledged, Final: true},
		},
	}
)

// Only an active note reaches a brief. A proposed one can be searched for; a pending one waits to be let in.
var noteStates = []State{
	{Name: Active, Next: []string{Archived}},
	{Name: Proposed, Next: []string{Active, Archived}},
	{Name: Pending, Next: []string{Active, Rejected}},
	{Name: Rejected, Final: true, Next: []string{Active}},
	{Name: Archived, Final: true, Next: []string{Active}},
}

// note returns a kind of note, which may have fields of its own.
func note(name, doc string, own ...*Field) *Kind {
	shared := []*Field{
		Supersedes,
		Proposes,
		Contradicts,
		Anchors,
		Confirmed,
		Expires,
		Source,
		Confidence,
		Rule,
		ForTask,
		Conversation,
		Turn,
	}
	fields := slices.Concat(own, shared)
	return &Kind{Name: name, Family: Notes, Doc: doc, Fields: common(fields...), States: noteStates}
}
