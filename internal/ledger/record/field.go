// Package record defines the kinds of record, their fields and their state
// machines as data, and reads and edits records by them. It is pure.
package record

import "github.com/belay-dev/belay/internal/platform/schema"

// Field is a part of a record. Its Type describes one value.
type Field struct {
	Name string
	Doc  string
	schema.Type

	Many       bool // a set of values
	Repeats    bool // a set that keeps equal values apart
	Structural bool // never free text, so it stands in an op's header
	Managed    bool // written only by the actions that own it
	Internal   bool // not shown among the record's fields
	JSON       bool // its values are JSON documents
	Required   bool

	Link    bool   // its values are ids of records
	Target  Family // which a link points to; any if empty
	Acyclic bool
}

// TitleLength bounds a title that Belay makes from longer text.
const TitleLength = 200

// Ceiling is the most members that a local write may give a set.
const Ceiling = 10_000

var (
	word    = schema.Type{Kind: schema.String, Format: schema.Word}
	line    = schema.Type{Kind: schema.String, Format: schema.Line}
	prose   = schema.Type{Kind: schema.String}
	pattern = schema.Type{Kind: schema.String, Format: schema.Pattern}
	moment  = schema.Type{Kind: schema.String, Format: schema.Time}
	span    = schema.Type{Kind: schema.String, Format: schema.Duration}
	number  = schema.Type{Kind: schema.Integer, Min: new(0)}
	yes     = schema.Type{Kind: schema.Boolean}
	urgency = schema.Type{Kind: schema.Integer, Min: new(0), Max: new(4), Default: "2"}
)

// The fields that every kind has.
var (
	KindField = &Field{Name: "kind", Type: word, Structural: true, Managed: true, Internal: true}
	Status    = &Field{Name: "status", Type: word, Structural: true, Internal: true, Doc: "Where the record stands"}
	Removed   = &Field{Name: "removed", Type: word, Structural: true, Managed: true, Internal: true}
	Title     = &Field{Name: "title", Type: line, Required: true, Internal: true, Doc: "One line"}
	Body      = &Field{Name: "body", Type: prose, Internal: true, Doc: "The details"}
	Ref       = &Field{Name: "ref", Type: word, Internal: true, Doc: "Its id in another system, accepted wherever an id is"}
	Tags      = &Field{Name: "tags", Type: word, Many: true, Doc: "Labels to find it by"}
	Paths     = &Field{Name: "paths", Type: pattern, Many: true, Doc: "The files, folders or globs that it is about"}
	Comments  = &Field{Name: "comments", Type: prose, Many: true, Repeats: true, Managed: true, Internal: true}
	Related   = link("related", "Records that bear on it", Field{Many: true})

	Private = &Field{Name: "private", Type: yes, Structural: true, Managed: true, Doc: "It never leaves this machine"}

	// A stand-in holds the place of a record that another project has.
	Home  = &Field{Name: "home", Type: word, Structural: true, Managed: true, Doc: "The id of the project that has the record"}
	Ended = &Field{Name: "ended", Type: word, Structural: true, Managed: true, Internal: true} // it is finished there

	// An import keeps these from its source.
	Author   = &Field{Name: "author", Type: word, Managed: true, Internal: true, Doc: "Who first wrote it"}
	Created  = &Field{Name: "created_at", Type: moment, Structural: true, Managed: true, Internal: true, Doc: "When it was first written"}
	Updated  = &Field{Name: "updated_at", Type: moment, Structural: true, Managed: true, Internal: true, Doc: "When it was last changed"}
	Quotes   = &Field{Name: "quotes", Type: prose, JSON: true, Many: true, Repeats: true, Managed: true, Internal: true} // comments, with their authors and times
	Extra    = &Field{Name: "extra", Type: prose, JSON: true, Managed: true, Doc: "Imported fields that Belay does not know"}
	Imported = &Field{Name: "imported", Type: word, Managed: true, Internal: true}
)

// The fields of some kinds.
var (
	TaskType   = &Field{Name: "type", Type: schema.Type{Kind: schema.String, Format: schema.Word, Default: "task"}, Doc: "Such as task, bug, feature or chore"}
	Priority   = &Field{Name: "priority", Type: urgency, Structural: true, Doc: "0 to 4, 0 first"}
	Summary    = &Field{Name: "summary", Type: prose, Doc: "What was done"}
	After      = link("after", "The tasks that must finish first", Field{Many: true, Target: Tasks, Acyclic: true})
	Parent     = link("parent", "The task that it is part of", Field{Target: Tasks, Acyclic: true})
	Duplicates = link("duplicates", "The tasks that it repeats", Field{Many: true, Target: Tasks, Acyclic: true})
	ClaimField = &Field{Name: "claim", Type: prose, JSON: true, Managed: true, Internal: true}
	Severity   = &Field{Name: "severity", Type: word, Doc: "Such as low, medium, high or critical"}
	StatusName = &Field{Name: "status_name", Type: word, Managed: true, Doc: "The project's own name for its status"}
	Estimate   = &Field{Name: "estimate", Type: span, Structural: true, Doc: "How long it should take, like 2h"}
	Steps      = &Field{Name: "steps", Type: prose, Many: true, Doc: "Its checklist"}
	StepsDone  = &Field{Name: "steps_done", Type: prose, Many: true, Doc: "The steps that are ticked off"}

	Supersedes  = link("supersedes", "The notes that it replaces", Field{Many: true, Target: Notes, Acyclic: true})
	Proposes    = link("proposes", "The notes that it will replace once it is promoted", Field{Many: true, Target: Notes, Managed: true})
	Contradicts = link("contradicts", "The notes that it may contradict", Field{Many: true, Target: Notes})
	Confirmed   = &Field{Name: "confirmed", Type: word, Structural: true, Many: true, Repeats: true, Managed: true, Internal: true} // one for each confirmation
	Expires     = &Field{Name: "expires_at", Type: moment, Structural: true, Doc: "When it stops holding"}
	Source      = &Field{Name: "provenance", Type: word, Structural: true, Managed: true, Internal: true} // unless that is its author
	Confidence  = &Field{Name: "confidence", Type: schema.Type{Kind: schema.String, Choices: Certainty("").Choices()}, Structural: true, Doc: "How sure its writer was"}
	Rule        = &Field{Name: "check", Type: prose, JSON: true, Managed: true, Doc: "The check that a person's promotion writes into the policy"}
	Anchors     = &Field{Name: "anchors", Type: prose, Many: true, Managed: true, Internal: true}
	Audience    = &Field{Name: "for", Type: word, Doc: "The agent, worker, role or harness that it is for; all if empty"}

	ForTask  = link("task", "The task that it belongs to", Field{Target: Tasks})
	Worktree = &Field{Name: "worktree", Type: word, Managed: true, Doc: "Git's name for the worktree; .main is the first"}
	Clone    = &Field{Name: "clone", Type: word, Structural: true, Managed: true, Doc: "The clone that has that worktree"}
	Scope    = &Field{Name: "scope", Type: word, Structural: true, Managed: true, Doc: "worktree or project"}
	To       = &Field{Name: "to", Type: word, Managed: true, Doc: "The name of its recipient"}

	Digest    = &Field{Name: "digest", Type: word, Structural: true, Managed: true, Doc: "SHA-256 over the paths, modes and hashes"}
	Files     = &Field{Name: "files", Type: prose, JSON: true, Managed: true, Doc: "Each path with its image before and after"}
	Folders   = &Field{Name: "folders", Type: prose, JSON: true, Managed: true, Internal: true}
	Kept      = &Field{Name: "kept", Type: prose, JSON: true, Managed: true, Doc: "The files that an interrupted change left as someone else had edited them"}
	Reverts   = link("reverts", "The changes that it rolled back", Field{Many: true, Target: Changes, Managed: true})
	Spans     = link("spans", "The changes that lie inside a seal, between its versions before and after", Field{Many: true, Target: Changes, Managed: true})
	Method    = &Field{Name: "method", Type: word, Structural: true, Managed: true, Doc: "apply, seal, reseal or rollback"}
	Risk      = &Field{Name: "risk", Type: word, Structural: true, Managed: true, Doc: "low, medium or high"}
	Checks    = &Field{Name: "checks", Type: prose, JSON: true, Managed: true, Doc: "The checks that it passed"}
	Published = &Field{Name: "published", Type: word, Structural: true, Managed: true, Internal: true} // its manifest goes in the tree
)

func link(name, doc string, f Field) *Field {
	f.Name, f.Doc, f.Type, f.Link, f.Structural = name, doc, word, true, true
	return &f
}

func common(own ...*Field) []*Field {
	return append(own, KindField, Status, Removed, Title, Body, Ref, Tags, Paths, Related, Comments, Private, Home, Ended, Author, Created, Updated, Quotes, Extra, Imported)
}

// Schema describes the field as input.
func (f *Field) Schema() schema.Field {
	t := f.Type
	if f.Many {
		t = schema.Type{Kind: schema.Array, Elem: &f.Type}
	}
	return schema.Field{Name: f.Name, Doc: f.Doc, Type: t, Required: f.Required}
}
