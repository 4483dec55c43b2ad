package record

// The kinds of coordination.
var (
	Sequence = &Kind{
		Name:   "sequence",
		Family: Sequences,
		Doc:    "A plan: tasks as ranked lanes, which dispatch hands out",
		Fields: common(),
		States: archivable,
	}
	Review = &Kind{
		Name:     "review",
		Family:   Reviews,
		Doc:      "A submission, a verdict or a waiver, on exact bytes",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ForTask, Digest, Hashes, Authors, Reason, Worktree, Clone, Base, LineComments),
		States:   final(Submitted, Passed, ChangesRequested, Rejected, Accepted, Waived),
	}
	Request = &Kind{
		Name:    "request",
		Family:  Requests,
		Doc:     "A question that a person decides, once",
		Managed: true,
		Fields:  common(ForTask, Options, Answer, Expires, Used),
		States: []State{
			{Name: Waiting, Next: []string{Resolved, Withdrawn}},
			// One that two clones have settled differently can be settled once more.
			{Name: Resolved, Final: true, Next: []string{Withdrawn}},
			{Name: Withdrawn, Final: true, Next: []string{Resolved}},
		},
	}
	Ask = &Kind{
		Name:     "ask",
		Family:   "ask",
		Doc:      "One agent's wait for paths that another leases",
		Managed:  true,
		Unlisted: true,
		Fields:   common(Worktree, Clone),
		States:   until(Waiting, Resolved, Withdrawn),
	}
	Lane = &Kind{
		Name:     "lane",
		Family:   "lane",
		Doc:      "A task's own branch and worktree",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ForTask, Worktree, Clone, Branch, Onto, Base, Commit),
		States:   until(Active, Landed, Discarded),
	}
	Assignment = &Kind{
		Name:     "assignment",
		Family:   Assignments,
		Doc:      "One attempt by one worker",
		Managed:  true,
		Unlisted: true,
		Fields: common(
			ForTask, Intent, Attempt, Retries, Order, Worker, Worktree, Clone, Base,
			Digest, Worked, Cause, Summary, Usage,
		),
		States: append([]State{
			{Name: Offered, Next: []string{Running, Succeeded, Blocked, Failed, TimedOut, Cancelled}},
		}, until(Running, Succeeded, Blocked, Failed, TimedOut, Cancelled)...),
	}
	Term = &Kind{
		Name:     "term",
		Family:   "term",
		Doc:      "A word of the project's vocabulary",
		Managed:  true,
		Unlisted: true,
		Fields:   common(Sort, Means),
		States:   archivable,
	}
	Tool = &Kind{
		Name:    "tool",
		Family:  "tool",
		Doc:     "A tool or a capability of the project",
		Managed: true,
		Fields:  common(Sort, Command),
		States:  archivable,
	}
)
