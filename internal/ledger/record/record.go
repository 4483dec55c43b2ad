// Package record defines the kinds of record, their fields and their state machines as data, and reads and edits
// records by them. It is pure: it reads no clock, file or network.
//
// A Record is read, and a Draft collects the writes to one. The kinds are listed in kinds.go. They are defined there
// and in kinds_*.go, with their fields in fields.go and fields_*.go.
package record

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// Record is the state of one record, read by its kind's rules.
type Record struct {
	ID   string
	Kind *Kind
	oplog.State
	// Retired says that another note supersedes it. The store knows this; the
	// record's own ops do not.
	Retired bool
	// Conflicted says that it has a conflict, among its own ops or with a rival.
	Conflicted bool
}

// New returns the record with the given state.
func New(id string, state oplog.State) *Record {
	r := &Record{ID: id, State: state}
	r.Kind = KindOf(r.Get(KindField))
	return r
}

// Short returns the start of an id, as people see it.
func Short(id string) string { return id[:min(len(id), 8)] }

// Shown returns the head that stands for a single-valued field. In a conflict
// it is provisional: the latest, except that the least finished status wins so
// that work is never hidden, a removal wins over a restore, and a claim over one that ends sooner.
func (r *Record) Shown(f *Field) (oplog.Head, bool) {
	var shown oplog.Head
	for head := range r.EachHead(f.Name) {
		if shown.Stamp == nil || !r.outranks(f, shown.Value, head.Value) {
			shown = head
		}
	}
	return shown, shown.Stamp != nil
}

// outranks reports whether an earlier value of a field is shown rather than a later one.
func (r *Record) outranks(f *Field, earlier, later string) bool {
	switch f {
	case Status:
		return r.Kind.rank(earlier) < r.Kind.rank(later)
	case Removed:
		return len(earlier) > len(later) // a restore writes the empty value
	case ClaimField:
		return r.claimOutranks(earlier, later)
	default:
		return false
	}
}

// Get returns a single-valued field, or its default.
func (r *Record) Get(f *Field) string {
	head, _ := r.Shown(f)
	if f == Status {
		return cmp.Or(head.Value, r.Kind.firstStatus())
	}
	return cmp.Or(head.Value, f.Default)
}

// Int returns a numeric field.
func (r *Record) Int(f *Field) int {
	n, _ := strconv.Atoi(r.Get(f)) // a foreign op's nonsense reads as zero
	return n
}

// Text returns what Draft.SetText was given.
func (r *Record) Text() string { return cmp.Or(r.Get(Body), r.Get(Title)) }

// Duration returns a field that holds one, or 0.
func (r *Record) Duration(f *Field) time.Duration {
	d, _ := time.ParseDuration(r.Get(f)) // it may be empty
	return d
}

// List returns a field's values, oldest first.
func (r *Record) List(f *Field) []string {
	if !f.Many {
		value := r.Get(f)
		if value == "" {
			return []string{}
		}
		return []string{value}
	}

	values := []string{}
	listed := map[string]bool{}
	for head := range r.EachHead(f.Name) {
		if head.Value == "" || listed[head.Value] {
			continue
		}
		values = append(values, head.Value)
		if !f.Repeats {
			listed[head.Value] = true
		}
	}
	return values
}

// Decode reads a JSON field into v, and leaves v alone if the field is empty.
func (r *Record) Decode(f *Field, v any) error {
	value := r.Get(f)
	if value == "" {
		return nil
	}
	return json.Unmarshal([]byte(value), v)
}

// IsRemoved reports whether the record was removed.
func (r *Record) IsRemoved() bool { return r.Get(Removed) != "" }

// IsAbsent reports whether the record was removed, or is only a stand-in.
func (r *Record) IsAbsent() bool { return r.IsRemoved() || r.Get(Home) != "" }

// Standing returns the status apart from any claim, which does not depend on the time.
func (r *Record) Standing() string {
	isStandIn := r.Get(Home) != ""
	switch {
	case r.IsRemoved():
		return Gone
	case isStandIn && r.Get(Ended) != "":
		return EndedElsewhere
	case isStandIn:
		return Elsewhere
	case r.Retired:
		return Superseded
	default:
		return r.Get(Status)
	}
}

// StatusAt returns the status as a reader sees it at the given time.
func (r *Record) StatusAt(now time.Time) string {
	standing := r.Standing()
	expiresAt := r.ExpiresAt()
	hasExpired := !expiresAt.IsZero() && !expiresAt.After(now)
	if standing == Active && hasExpired {
		return Expired
	}

	_, claimed := r.LiveClaim(now)
	return r.Kind.Show(standing, claimed)
}

// AuthorName returns who first wrote the record.
func (r *Record) AuthorName() string { return cmp.Or(r.Get(Author), r.First.Actor.Name) }

// CreatedAt returns when the record was first written.
func (r *Record) CreatedAt() time.Time {
	imported, err := time.Parse(time.RFC3339Nano, r.Get(Created))
	if err != nil {
		return r.First.Time
	}
	return imported
}

// UpdatedAt returns when the record was last changed.
func (r *Record) UpdatedAt() time.Time {
	if r.Version != 1 {
		return r.Updated
	}

	// An imported record keeps its source's time until it is changed here.
	imported, err := time.Parse(time.RFC3339Nano, cmp.Or(r.Get(Updated), r.Get(Created)))
	if err != nil {
		return r.Updated
	}
	return imported
}

// Searchable returns the text, apart from the title, by which search finds the record.
func (r *Record) Searchable() []string {
	var texts []string
	texts = append(texts, r.List(Body)...)
	texts = append(texts, r.List(Summary)...)
	for _, c := range r.Comments() {
		texts = append(texts, c.Body)
	}
	for _, f := range []*Field{Tags, Paths, Ref, Steps, Questions} {
		texts = append(texts, r.List(f)...)
	}
	return texts
}
