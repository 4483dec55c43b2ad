package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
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
	LabelHome    = "home"   // of a stand-in
	LabelAnchor  = "anchor" // the hash of each file that a note is anchored to
	LabelPrivate = "private"
	LabelCheck   = "check"  // of a note that carries one
	LabelDigest  = "digest" // of a change
)

// GistLabel returns the label that notes with this text have.
func GistLabel(title, body string) string {
	return fsx.Sum([]byte(record.Gist(title, body)))[:IDLength]
}

// append stores an op whose needs are met, and applies it.
func (tx *Tx) append(op *oplog.Op) error {
	seq, err := tx.next("ops", "seq")
	if err != nil {
		return err
	}
	if err := tx.Exec("INSERT INTO ops (seq, id, sort, line) VALUES (?, ?, ?, ?)", seq, op.ID, sortOf(op), op.Line); err != nil {
		return err
	}
	tx.lastOp = op.ID
	if err := failpoint.Hit("logged:" + op.Header.Action); err != nil {
		return err
	}
	return tx.apply(op, seq)
}

// next numbers a new row. There is one writer at a time, so numbers commit in order.
func (tx *Tx) next(table, column string) (int64, error) {
	return One[int64](tx, fmt.Sprintf("SELECT COALESCE(MAX(%s), 0) + 1 FROM %s", column, table))
}

// apply brings the query tables up to date with one op.
func (tx *Tx) apply(op *oplog.Op, seq int64) error {
	if err := tx.applyTerms(op); err != nil {
		return err
	}
	olds, awaited, err := tx.before(op)
	if err != nil {
		return err
	}
	var unsettled []string
	saved := map[string]row{}
	for place, change := range op.Header.Changes {
		old := olds[change.Record]
		next := row{seq: seq}
		var state oplog.State
		if old.Record != nil {
			next.num, state = old.num, old.State
			if op.Header.Action == oplog.Renewal {
				next.seq = old.seq
			}
		} else {
			if next.num = tx.lastNum + 1; tx.lastNum == 0 {
				next.num, err = tx.next("records", "num")
			}
			if tx.lastNum = next.num; err != nil {
				return err
			}
		}
		state.Apply(op, place)
		next.Record = record.New(change.Record, state)
		next.Retired = old.Record != nil && old.Retired
		if err := tx.save(old, next); err != nil {
			return err
		}
		if err := tx.Exec("INSERT INTO history (num, seq) VALUES (?, ?)", next.num, seq); err != nil {
			return err
		}
		affected, err := tx.affected(old.Record, next.Record, old.Record != nil || awaited[next.ID])
		if err != nil {
			return err
		}
		unsettled, saved[next.ID] = append(unsettled, affected...), next
	}
	slices.Sort(unsettled)
	return tx.settle(slices.Compact(unsettled), saved)
}

// before returns the rows that an op changes, and those of its new records that others link to already.
func (tx *Tx) before(op *oplog.Op) (olds map[string]row, awaited map[string]bool, err error) {
	olds, awaited = map[string]row{}, map[string]bool{}
	var ids []string
	for _, change := range op.Header.Changes {
		ids = append(ids, change.Record)
	}
	for _, q := range Among("id", ids) {
		rows, err := tx.rows(q)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range rows {
			olds[r.ID] = r
		}
	}
	for _, q := range Among("dst", slices.DeleteFunc(ids, func(id string) bool { return olds[id].Record != nil })) {
		targets, err := Column[string](tx, "SELECT dst FROM links WHERE "+q.Where, q.Args...)
		if err != nil {
			return nil, nil, err
		}
		for _, id := range targets {
			awaited[id] = true
		}
	}
	return olds, awaited, nil
}

func (tx *Tx) applyTerms(op *oplog.Op) (err error) {
	if h := op.Header; h.Adopts != "" {
		err = tx.Exec("INSERT INTO kin (project) VALUES (?), (?) ON CONFLICT DO NOTHING", h.Project, h.Adopts)
	}
	for _, e := range op.Header.Erases {
		err = cmp.Or(err, tx.Exec("INSERT INTO erased (op, body) VALUES (?, ?) ON CONFLICT DO NOTHING", e.Op, e.Body))
	}
	return err
}

// save writes what follows from a record's own state. old is zero for a new record.
func (tx *Tx) save(old, r row) error {
	state, err := json.Marshal(r.State)
	if err != nil {
		return err
	}
	var ref, holder, heldUntil, renewAt any
	if value := r.Get(record.Ref); value != "" {
		ref = key(value)
	}
	if claim, ok := r.Claim(); ok {
		holder, heldUntil, renewAt = key(claim.Agent), claim.ExpiresAt.UnixMicro(), claim.RenewAt().UnixMicro()
	}
	// Records of one op share a time, so their place in it keeps their order.
	born := r.CreatedAt().UnixMicro() + int64(r.Place)
	args := []any{
		key(r.Kind.Name), key(r.Standing()), ref, storable(r.AuthorName()), born, r.seq, r.Int(record.Priority), queueOf(r.Record),
		holder, heldUntil, renewAt, flag(len(r.Conflicts()) > 0), expiryOf(r.Record), provenanceOf(r.Record), storable(r.Get(record.Title)), state, r.ID, r.num,
	}
	const columns = "(kind, status, ref, author, born, seq, priority, queue, holder, held_until, renew_at, conflicted, expires, provenance, title, state"
	query := "UPDATE records SET " + columns + ") = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ? AND num = ?"
	if old.Record == nil {
		query = "INSERT INTO records " + columns + ", id, num) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
	}
	if err := tx.Exec(query, args...); err != nil {
		return err
	}
	if err := tx.replacePairs("links (type, dst, src)", r.ID, linksOf(old.Record), linksOf(r.Record)); err != nil {
		return err
	}
	if err := tx.replacePairs("labels (name, value, num)", r.num, labelsOf(old.Record), labelsOf(r.Record)); err != nil {
		return err
	}
	return tx.index.replace(tx, r.num, documentOf(old.Record), documentOf(r.Record))
}

func expiryOf(r *record.Record) int64 {
	if at := r.ExpiresAt(); !at.IsZero() {
		return at.UnixMicro()
	}
	return math.MaxInt64
}

// Weak stands for an automatic record's provenance in its row, if its confidence is low.
const Weak = "weak"

func provenanceOf(r *record.Record) string {
	if r.IsWeak() {
		return Weak
	}
	return key(r.Provenance())
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// pair is a name and a value that a record has in the table links or labels.
type pair struct{ name, value string }

func (tx *Tx) replacePairs(table string, owner any, old, now map[pair]bool) error {
	name, columns, _ := strings.Cut(table, " ")
	for p := range old {
		if !now[p] {
			if err := tx.Exec("DELETE FROM "+name+" WHERE "+columns+" = (?, ?, ?)", p.name, key(p.value), owner); err != nil {
				return err
			}
		}
	}
	for p := range now {
		if !old[p] {
			if err := tx.Exec("INSERT INTO "+table+" VALUES (?, ?, ?) ON CONFLICT DO NOTHING", p.name, key(p.value), owner); err != nil {
				return err
			}
		}
	}
	return nil
}

// linksOf leaves out the links of a record that is gone: they no longer hold anything up.
// What a note superseded stays so when it moves to another project.
func linksOf(r *record.Record) map[pair]bool {
	if r == nil || r.IsRemoved() {
		return nil
	}
	links := map[pair]bool{}
	for _, f := range r.Kind.Fields {
		if f.Link && (f.Name == record.Supersedes.Name || !r.IsAbsent()) {
			for _, target := range r.List(f) {
				links[pair{f.Name, target}] = true
			}
		}
	}
	return links
}

func labelsOf(r *record.Record) map[pair]bool {
	if r == nil {
		return nil
	}
	labels := map[pair]bool{{LabelAuthor, fsx.Fold(r.AuthorName())}: true}
	if r.Get(record.Private) != "" {
		labels[pair{LabelPrivate, ""}] = true
	}
	for name, f := range map[string]*record.Field{LabelTo: record.To, LabelFor: record.Audience, LabelStatus: record.StatusName} {
		if value := r.Get(f); value != "" {
			labels[pair{name, fsx.Fold(value)}] = true
		}
	}
	for _, tag := range r.List(record.Tags) {
		labels[pair{LabelTag, fsx.Fold(tag)}] = true
	}
	for _, home := range r.Heads(record.Home.Name) {
		if home.Value != "" {
			labels[pair{LabelHome, home.Value}] = true
		}
	}
	if r.Kind.Family == record.Notes {
		labels[pair{LabelGist, GistLabel(r.Get(record.Title), r.Get(record.Body))}] = true
		if r.Get(record.Rule) != "" {
			labels[pair{LabelCheck, ""}] = true
		}
		for _, anchor := range r.Anchors() {
			labels[pair{LabelAnchor, anchor.File}] = true
		}
		for _, pattern := range r.List(record.Paths) {
			labels[pair{LabelStem, glob.Stem(record.FileOf(pattern))}] = true
		}
	}
	if r.Kind == record.Change {
		labels[pair{LabelDigest, r.Get(record.Digest)}] = true
	}
	for _, file := range r.Files() {
		labels[pair{LabelFile, file.Path}] = true
	}
	return labels
}
