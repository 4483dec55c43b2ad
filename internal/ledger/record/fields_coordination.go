package record

// The fields by which a task is planned and reviewed.
var (
	InSequence = link(Field{
		Name:   "sequence",
		Target: Sequences,
		Doc:    "The sequence that it is a lane of",
	})
	Rank = &Field{
		Name:       "rank",
		Type:       number,
		Structural: true,
		Doc:        "Its place in its sequence, 1 first",
	}
	LaneName = &Field{
		Name: "lane",
		Type: word,
		Doc:  "Its name in its sequence",
	}
	SoftAfter = link(Field{
		Name:    "soft_after",
		Many:    true,
		Target:  Tasks,
		Acyclic: true,
		Doc:     "The tasks that had better come first",
	})
	NeedsReview = &Field{
		Name:       "needs_review",
		Type:       boolean,
		Structural: true,
		Managed:    true,
		Doc:        "Only a verdict or a waiver closes it",
	}
	LastReview = &Field{
		Name:       "last_review",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}

	Hashes = &Field{
		Name:    "hashes",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The task's files as they were judged",
	}
	LineComments = &Field{
		Name:    "line_comments",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "What the reviewer said of single lines",
	}
	Authors = &Field{
		Name:    "authors",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "Who did the work",
	}
	Reason = &Field{
		Name:    "reason",
		Type:    prose,
		Managed: true,
		Doc:     "Why a rule was waived",
	}
)

// The fields of what agents say to each other.
var (
	Thread = link(Field{
		Name:    "thread",
		Target:  Mails,
		Managed: true,
		Doc:     "The first message of its thread",
	})
	Questions = &Field{
		Name: "questions",
		Type: prose,
		Many: true,
		Doc:  "What is still open",
	}
	Tests = &Field{
		Name: "tests",
		Type: prose,
		Many: true,
		Doc:  "The tests to run",
	}
	Corrects = link(Field{
		Name:    "supersedes",
		Many:    true,
		Target:  Handoffs,
		Acyclic: true,
		Doc:     "The handoffs that it corrects",
	})
	Options = &Field{
		Name:    "options",
		Type:    prose,
		Many:    true,
		Managed: true,
		Doc:     "The answers to choose from",
	}
	Answer = &Field{
		Name:    "answer",
		Type:    prose,
		Managed: true,
		Doc:     "What was decided",
	}
)

// The fields of dispatched work.
var (
	Branch = &Field{
		Name:    "branch",
		Type:    word,
		Managed: true,
		Doc:     "Its git branch",
	}
	Onto = &Field{
		Name:    "onto",
		Type:    word,
		Managed: true,
		Doc:     "The branch that it was made for",
	}
	Base = &Field{
		Name:       "base",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "The commit that its own work starts from",
	}
	Commit = &Field{
		Name:       "commit",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "The commit that landed it",
	}

	Intent = &Field{
		Name:       "intent",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "assign, consult, review, summarize or phase",
	}
	Attempt = &Field{
		Name:       "attempt",
		Type:       number,
		Structural: true,
		Managed:    true,
		Doc:        "1 for the first try",
	}
	Retries = link(Field{
		Name:    "retries",
		Target:  Assignments,
		Managed: true,
		Doc:     "The attempt before it",
	})
	Order = &Field{
		Name:    "order",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "Who was to do it, and on what terms",
	}
	Worker = &Field{
		Name:    "worker",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The agent that ran it",
	}
	Worked = &Field{
		Name:       "worked",
		Type:       boolean,
		Structural: true,
		Managed:    true,
		Doc:        "It changed files",
	}
	Cause = &Field{
		Name:       "cause",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "Why it was cut short: usage_limit, silence or budget",
	}
	Usage = &Field{
		Name:    "usage",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The tokens that it used",
	}
)

// The fields of a project's own lists.
var (
	Sort = &Field{
		Name:       "of",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "Which list it is in",
	}
	Means = &Field{
		Name:       "means",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "The status that it stands for",
	}
	Command = &Field{
		Name:    "command",
		Type:    prose,
		Managed: true,
		Doc:     "How to run it; Belay never does",
	}
)
