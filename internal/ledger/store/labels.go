package store

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// The names of labels: the values by which records are looked up.
const (
	LabelTag     = "tag"
	LabelAuthor  = "author"
	LabelStem    = "stem"   // the plain start of each of a note's paths
	LabelGist    = "gist"   // see GistLabel
	LabelFile    = "file"   // each path of a change
	LabelTo      = "to"     // of mail, and of a handoff
	LabelFor     = "for"    // of an instruction
	LabelStatus  = "status" // the project's own name for a task's
	LabelType    = "type"   // of a task
	LabelHome    = "home"   // of a stand-in
	LabelAnchor  = "anchor" // the hash of each file that a note is anchored to
	LabelPrivate = "private"
	LabelCheck   = "check"  // of a note that carries one
	LabelDigest  = "digest" // of a change

	labelEstimated = "estimated" // of a done task that has an estimate
)

// GistLabel returns the label that notes with this text have.
func GistLabel(title, body string) string { return shortSum(record.Gist(title, body)) }

// labelsOf returns a record's labels. r may be nil.
func labelsOf(r *record.Record) pairs {
	if r == nil {
		return nil
	}

	labels := pairs{}
	labels.add(LabelAuthor, fsx.Fold(r.AuthorName()))
	labels.addFolded(LabelTo, r.Get(record.To))
	labels.addFolded(LabelFor, r.Get(record.Audience))
	labels.addFolded(LabelStatus, r.Get(record.StatusName))
	if at := notBeforeOf(r); at != "" {
		labels.add(labelNotBefore, at)
	}
	for _, tag := range r.List(record.Tags) {
		labels.addFolded(LabelTag, tag)
	}
	for _, home := range r.Heads(record.Home.Name) {
		if home.Value != "" {
			labels.add(LabelHome, home.Value)
		}
	}
	for _, file := range r.Files() {
		labels.add(LabelFile, file.Path)
	}

	if r.Get(record.Private) != "" {
		labels.add(LabelPrivate, "")
	}
	if turn := turnOf(r); turn != "" {
		labels.add(labelTurn, turn)
		labels.add(labelThreaded, "")
	}
	if r.Kind == record.Task {
		labels.addFolded(LabelType, r.Get(record.TaskType))
	}
	if r.Kind == record.Task && r.Get(record.Estimate) != "" && r.Standing() == record.Done {
		labels.add(labelEstimated, "")
	}
	if r.Kind == record.Change {
		labels.add(LabelDigest, r.Get(record.Digest))
	}
	if r.Kind.Family == record.Notes {
		addNoteLabels(labels, r)
	}
	return labels
}

func addNoteLabels(labels pairs, note *record.Record) {
	labels.add(LabelGist, GistLabel(note.Get(record.Title), note.Get(record.Body)))
	if note.Get(record.Rule) != "" {
		labels.add(LabelCheck, "")
	}
	for _, anchor := range note.Anchors() {
		labels.add(LabelAnchor, anchor.File)
	}
	for _, pattern := range note.List(record.Paths) {
		labels.add(LabelStem, glob.Stem(record.FileOf(pattern)))
	}
}

// pair is a name and a value that a record has in the table labels or links.
type pair struct{ name, value string }

type pairs map[pair]bool

func (ps pairs) add(name, value string) { ps[pair{name, value}] = true }

// addFolded adds a value that is looked up in any letter case, unless it is empty.
func (ps pairs) addFolded(name, value string) {
	if value != "" {
		ps.add(name, fsx.Fold(value))
	}
}

// pairTable is a table of pairs. Its statement takes a name, a value and the record that has them.
type pairTable struct{ remove string }

var (
	labelsTable = pairTable{remove: "DELETE FROM labels WHERE (name, value, num) = (?, ?, ?)"}
	linksTable  = pairTable{remove: "DELETE FROM links WHERE (type, dst, src) = (?, ?, ?)"}
)

// replace writes the difference between the pairs that a record had and those that it has.
func (t pairTable) replace(tx *Tx, insert func(values ...any) error, owner any, had, has pairs) error {
	for p := range had {
		if has[p] {
			continue
		}
		if err := tx.Exec(t.remove, p.name, indexable(p.value), owner); err != nil {
			return err
		}
	}

	for p := range has {
		if had[p] {
			continue
		}
		if err := insert(p.name, indexable(p.value), owner); err != nil {
			return err
		}
	}
	return nil
}
