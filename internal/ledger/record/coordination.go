package record

// The fields by which a task is planned and reviewed.
var (
	InSequence  = link("sequence", "The sequence that it is a lane of", Field{Target: Sequences})
	Rank        = &Field{Name: "rank", Type: number, Structural: true, Doc: "Its place in its sequence, 1 first"}
	LaneName    = &Field{Name: "lane", Type: word, Doc: "Its name in its sequence"}
	SoftAfter   = link("soft_after", "The tasks that had better come first", Field{Many: true, Target: Tasks, Acyclic: true})
	NeedsReview = &Field{Name: "needs_review", Type: yes, Structural: true, Managed: true, Doc: "Only a verdict or a waiver closes it"}
	LastReview  = &Field{Name: "last_review", Type: word, Structural: true, Managed: true, Internal: true}

	Hashes  = &Field{Name: "hashes", Type: prose, JSON: true, Managed: true, Doc: "The task's files as they were judged"}
	Authors = &Field{Name: "authors", Type: prose, JSON: true, Managed: true, Doc: "Who did the work"}
	Reason  = &Field{Name: "reason", Type: prose, Managed: true, Doc: "Why a rule was waived"}
)

// The fields of what agents say to each other.
var (
	Thread    = link("thread", "The first message of its thread", Field{Target: Mails, Managed: true})
	Questions = &Field{Name: "questions", Type: prose, Many: true, Doc: "What is still open"}
	Tests     = &Field{Name: "tests", Type: prose, Many: true, Doc: "The tests to run"}
	Corrects  = link("supersedes", "The handoffs that it corrects", Field{Many: true, Target: Handoffs, Acyclic: true})
	Options   = &Field{Name: "options", Type: prose, Many: true, Managed: true, Doc: "The answers to choose from"}
	Answer    = &Field{Name: "answer", Type: prose, Managed: true, Doc: "What was decided"}
)

// The fields of dispatched work.
var (
	Branch = &Field{Name: "branch", Type: word, Managed: true, Doc: "Its git branch"}
	Onto   = &Field{Name: "onto", Type: word, Managed: true, Doc: "The branch that it was made for"}
	Base   = &Field{Name: "base", Type: word, Structural: true, Managed: true, Doc: "The commit that its own work starts from"}
	Commit = &Field{Name: "commit", Type: word, Structural: true, Managed: true, Doc: "The commit that landed it"}

	Intent  = &Field{Name: "intent", Type: word, Structural: true, Managed: true, Doc: "assign, consult, review, summarize or phase"}
	Attempt = &Field{Name: "attempt", Type: number, Structural: true, Managed: true, Doc: "1 for the first try"}
	Retries = link("retries", "The attempt before it", Field{Target: Assignments, Managed: true})
	Order   = &Field{Name: "order", Type: prose, JSON: true, Managed: true, Doc: "Who was to do it, and on what terms"}
	Worker  = &Field{Name: "worker", Type: prose, JSON: true, Managed: true, Doc: "The agent that ran it"}
	Worked  = &Field{Name: "worked", Type: yes, Structural: true, Managed: true, Doc: "It changed files"}
	Usage   = &Field{Name: "usage", Type: prose, JSON: true, Managed: true, Doc: "The tokens that it used"}
)

// The fields of a project's own lists.
var (
	Sort    = &Field{Name: "of", Type: word, Structural: true, Managed: true, Doc: "Which list it is in"}
	Means   = &Field{Name: "means", Type: word, Structural: true, Managed: true, Doc: "The status that it stands for"}
	Command = &Field{Name: "command", Type: prose, Managed: true, Doc: "How to run it; Belay never does"}
)

// The statuses of coordination.
const (
	Submitted        = "submitted"
	Passed           = "passed"
	ChangesRequested = "changes_requested"
	Accepted         = "accepted"
	Waived           = "waived"

	Waiting   = "waiting"
	Resolved  = "resolved"
	Withdrawn = "withdrawn"

	Landed    = "landed"
	Discarded = "discarded"

	Offered   = "offered"
	Running   = "running"
	Succeeded = "succeeded"
	TimedOut  = "timed_out"
	Cancelled = "cancelled"
)

// The kinds of coordination.
var (
	Sequence = &Kind{
		Name: "sequence", Family: Sequences, Doc: "A plan: tasks as ranked lanes, which dispatch hands out",
		Fields: common(), States: keepable,
	}
	Review = &Kind{
		Name: "review", Family: Reviews, Doc: "A submission, a verdict or a waiver, on exact bytes", Managed: true, Unlisted: true,
		Fields: common(ForTask, Digest, Hashes, Authors, Reason, Worktree, Clone, Base),
		States: final(Submitted, Passed, ChangesRequested, Rejected, Accepted, Waived),
	}
	Request = &Kind{
		Name: "request", Family: Requests, Doc: "A question that a person decides, once", Managed: true,
		Fields: common(ForTask, Options, Answer, Expires, Used), States: until(Waiting, Resolved, Withdrawn),
	}
	Ask = &Kind{
		Name: "ask", Family: "ask", Doc: "One agent's wait for paths that another leases", Managed: true, Unlisted: true,
		Fields: common(Worktree, Clone), States: until(Waiting, Resolved, Withdrawn),
	}
	Lane = &Kind{
		Name: "lane", Family: "lane", Doc: "A task's own branch and worktree", Managed: true, Unlisted: true,
		Fields: common(ForTask, Worktree, Clone, Branch, Onto, Base, Commit), States: until(Active, Landed, Discarded),
	}
	Assignment = &Kind{
		Name: "assignment", Family: Assignments, Doc: "One attempt by one worker", Managed: true, Unlisted: true,
		Fields: common(ForTask, Intent, Attempt, Retries, Order, Worker, Worktree, Clone, Base, Digest, Worked, Summary, Usage),
		States: append([]State{
			{Name: Offered, Next: []string{Running, Succeeded, Blocked, Failed, TimedOut, Cancelled}},
		}, until(Running, Succeeded, Blocked, Failed, TimedOut, Cancelled)...),
	}
	Term = &Kind{
		Name: "term", Family: "term", Doc: "A word of the project's vocabulary", Managed: true, Unlisted: true,
		Fields: common(Sort, Means), States: keepable,
	}
	Tool = &Kind{
		Name: "tool", Family: "tool", Doc: "A tool or a capability of the project", Managed: true,
		Fields: common(Sort, Command), States: keepable,
	}
)

func final(names ...string) []State {
	states := make([]State, len(names))
	for i, name := range names {
		states[i] = State{Name: name, Final: true}
	}
	return states
}

// until returns the machine of a record that has one live state, and leaves it once.
func until(live string, ends ...string) []State {
	return append([]State{{Name: live, Next: ends}}, final(ends...)...)
}

// IsInReview reports whether a task waits for a verdict.
func (r *Record) IsInReview() bool {
	return r.Get(Status) == InReview || r.Get(Status) == InHumanReview
}

// NeedsReview reports whether only a verdict or a waiver closes a task.
func (r *Record) NeedsReview() bool { return r.Get(NeedsReview) == "true" || r.IsInReview() }
