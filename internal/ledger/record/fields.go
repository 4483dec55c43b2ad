package record

import (
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// The fields that every kind has.
var (
	KindField = &Field{
		Name:       "kind",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}
	Status = &Field{
		Name:       "status",
		Type:       word,
		Structural: true,
		Internal:   true,
		Doc:        "Where the record stands",
	}
	Removed = &Field{
		Name:       "removed",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}
	Title = &Field{
		Name:     "title",
		Type:     line,
		Required: true,
		Internal: true,
		Doc:      "One line",
	}
	Body = &Field{
		Name:     "body",
		Type:     prose,
		Internal: true,
		Doc:      "The details",
	}
	Ref = &Field{
		Name:     "ref",
		Type:     word,
		Internal: true,
		Doc:      "Its id in another system, accepted wherever an id is",
	}
	Tags = &Field{
		Name: "tags",
		Type: word,
		Many: true,
		Doc:  "Labels to find it by",
	}
	Paths = &Field{
		Name: "paths",
		Type: pattern,
		Many: true,
		Doc:  "The files, folders or globs that it is about",
	}
	Comments = &Field{
		Name:     "comments",
		Type:     prose,
		Many:     true,
		Repeats:  true,
		Managed:  true,
		Internal: true,
	}
	Related = link(Field{
		Name: "related",
		Many: true,
		Doc:  "Records that bear on it",
	})

	Private = &Field{
		Name:       "private",
		Type:       boolean,
		Structural: true,
		Managed:    true,
		Doc:        "It never leaves this machine",
	}

	// A stand-in holds the place of a record that another project has.
	Home = &Field{
		Name:       oplog.HomeField,
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "The id of the project that has the record",
	}
	// Ended says that the record is finished in the project that has it.
	Ended = &Field{
		Name:       "ended",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}

	// An import keeps these from its source.
	Author = &Field{
		Name:     "author",
		Type:     word,
		Managed:  true,
		Internal: true,
		Doc:      "Who first wrote it",
	}
	Created = &Field{
		Name:       "created_at",
		Type:       timestamp,
		Structural: true,
		Managed:    true,
		Internal:   true,
		Doc:        "When it was first written",
	}
	Updated = &Field{
		Name:       "updated_at",
		Type:       timestamp,
		Structural: true,
		Managed:    true,
		Internal:   true,
		Doc:        "When it was last changed",
	}
	// Quotes holds comments, with their authors and times.
	Quotes = &Field{
		Name:     "quotes",
		Type:     prose,
		JSON:     true,
		Many:     true,
		Repeats:  true,
		Managed:  true,
		Internal: true,
	}
	Extra = &Field{
		Name:    "extra",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "Imported fields that Belay does not know",
	}
	Imported = &Field{
		Name:     "imported",
		Type:     word,
		Managed:  true,
		Internal: true,
	}
)

// common returns a kind's own fields, followed by those that every kind has.
func common(own ...*Field) []*Field {
	return append(own,
		KindField, Status, Removed, Title, Body, Ref, Tags, Paths, Related, Comments, Private, Home, Ended,
		Author, Created, Updated, Quotes, Extra, Imported,
	)
}

// The fields of tasks.
var (
	TaskType = &Field{
		Name: "type",
		Type: schema.Type{Kind: schema.String, Format: schema.Word, Default: "task"},
		Doc:  "Such as task, bug, feature or chore",
	}
	Priority = &Field{
		Name:       "priority",
		Type:       priority,
		Structural: true,
		Doc:        "0 to 4, 0 first",
	}
	Summary = &Field{
		Name: "summary",
		Type: prose,
		Doc:  "What was done",
	}
	After = link(Field{
		Name:    "after",
		Many:    true,
		Target:  Tasks,
		Acyclic: true,
		Doc:     "The tasks that must finish first",
	})
	Parent = link(Field{
		Name:    "parent",
		Target:  Tasks,
		Acyclic: true,
		Doc:     "The task that it is part of",
	})
	Duplicates = link(Field{
		Name:    "duplicates",
		Many:    true,
		Target:  Tasks,
		Acyclic: true,
		Doc:     "The tasks that it repeats",
	})
	ClaimField = &Field{
		Name:     "claim",
		Type:     prose,
		JSON:     true,
		Managed:  true,
		Internal: true,
	}
	Severity = &Field{
		Name: "severity",
		Type: word,
		Doc:  "Such as low, medium, high or critical",
	}
	StatusName = &Field{
		Name:    "status_name",
		Type:    word,
		Managed: true,
		Doc:     "The project's own name for its status",
	}
	Estimate = &Field{
		Name:       "estimate",
		Type:       duration,
		Structural: true,
		Doc:        "How long it should take, like 2h",
	}
	NotBefore = &Field{
		Name:       "not_before",
		Type:       timestamp,
		Structural: true,
		Doc:        "Until when neither it nor its parts are ready",
	}
	Steps = &Field{
		Name: "steps",
		Type: prose,
		Many: true,
		Doc:  "Its checklist",
	}
	StepsDone = &Field{
		Name: "steps_done",
		Type: prose,
		Many: true,
		Doc:  "The steps that are ticked off",
	}
)

// The fields of notes.
var (
	Supersedes = link(Field{
		Name:    "supersedes",
		Many:    true,
		Target:  Notes,
		Acyclic: true,
		Doc:     "The notes that it replaces",
	})
	Proposes = link(Field{
		Name:    "proposes",
		Many:    true,
		Target:  Notes,
		Managed: true,
		Doc:     "The notes that it will replace once it is promoted",
	})
	Contradicts = link(Field{
		Name:   "contradicts",
		Many:   true,
		Target: Notes,
		Doc:    "The notes that it may contradict",
	})
	// Confirmed has one value for each confirmation.
	Confirmed = &Field{
		Name:       "confirmed",
		Type:       word,
		Structural: true,
		Many:       true,
		Repeats:    true,
		Managed:    true,
		Internal:   true,
	}
	Expires = &Field{
		Name:       "expires_at",
		Type:       timestamp,
		Structural: true,
		Doc:        "When it stops holding",
	}
	// Source is a record's provenance, unless that is its author.
	Source = &Field{
		Name:       "provenance",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}
	Confidence = &Field{
		Name:       "confidence",
		Type:       schema.Type{Kind: schema.String, Choices: Certainty("").Choices()},
		Structural: true,
		Doc:        "How sure its writer was",
	}
	Rule = &Field{
		Name:    "check",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The check that a person's promotion writes into the policy",
	}
	Anchors = &Field{
		Name:     "anchors",
		Type:     prose,
		Many:     true,
		Managed:  true,
		Internal: true,
	}
	Audience = &Field{
		Name: "for",
		Type: word,
		Doc:  "The agent, worker, role or harness that it is for; all if empty",
	}
)

// The fields that say where a record belongs.
var (
	ForTask = link(Field{
		Name:   "task",
		Target: Tasks,
		Doc:    "The task that it belongs to",
	})
	Worktree = &Field{
		Name:    "worktree",
		Type:    word,
		Managed: true,
		Doc:     "Git's name for the worktree; .main is the first",
	}
	Clone = &Field{
		Name:       "clone",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "The clone that has that worktree",
	}
	// Conversation is for the kinds that are not mail, whose Thread is a link.
	Conversation = &Field{
		Name: "thread",
		Type: line,
		Doc:  "Any text that the records of one conversation share",
	}
	// Turn orders the records of a conversation that have the same time.
	Turn = &Field{
		Name:       "turn",
		Type:       number,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}
	Scope = &Field{
		Name:       "scope",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "worktree or project",
	}
	To = &Field{
		Name:    "to",
		Type:    word,
		Managed: true,
		Doc:     "The name of its recipient",
	}
)

// The fields of changes.
var (
	Digest = &Field{
		Name:       "digest",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "SHA-256 over the paths, modes and hashes",
	}
	Files = &Field{
		Name:    "files",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "Each path with its image before and after",
	}
	Folders = &Field{
		Name:     "folders",
		Type:     prose,
		JSON:     true,
		Managed:  true,
		Internal: true,
	}
	Kept = &Field{
		Name:    "kept",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The files that an interrupted change left as someone else had edited them",
	}
	Reverts = link(Field{
		Name:    "reverts",
		Many:    true,
		Target:  Changes,
		Managed: true,
		Doc:     "The changes that it rolled back",
	})
	Spans = link(Field{
		Name:    "spans",
		Many:    true,
		Target:  Changes,
		Managed: true,
		Doc:     "The changes that lie between the versions before and after a recorded set of edits",
	})
	Method = &Field{
		Name:       "method",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "How it was made: apply, rollback, or seal or reseal for edits that were already in the tree",
	}
	Risk = &Field{
		Name:       "risk",
		Type:       word,
		Structural: true,
		Managed:    true,
		Doc:        "low, medium or high",
	}
	Checks = &Field{
		Name:    "checks",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "The checks that it passed",
	}
	// Published says that a change's manifest goes in the tree.
	Published = &Field{
		Name:       "published",
		Type:       word,
		Structural: true,
		Managed:    true,
		Internal:   true,
	}
)
