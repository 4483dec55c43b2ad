package record

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/schema"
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
// that work is never hidden, and a removal wins over a restore.
func (r *Record) Shown(f *Field) (oplog.Head, bool) {
	heads := r.Heads(f.Name)
	if len(heads) == 0 {
		return oplog.Head{}, false
	}
	slices.Reverse(heads)
	return slices.MinFunc(heads, func(a, b oplog.Head) int {
		switch f {
		case Status:
			return r.Kind.rank(a.Value) - r.Kind.rank(b.Value)
		case Removed:
			return len(b.Value) - len(a.Value)
		default:
			return 0
		}
	}), true
}

// Get returns a single-valued field, or its default.
func (r *Record) Get(f *Field) string {
	head, _ := r.Shown(f)
	if f == Status {
		return cmp.Or(head.Value, r.Kind.States[0].Name)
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
	values := []string{}
	if !f.Many {
		if value := r.Get(f); value != "" {
			values = append(values, value)
		}
		return values
	}
	listed := map[string]bool{"": true}
	for _, head := range r.Heads(f.Name) {
		if !listed[head.Value] {
			values, listed[head.Value] = append(values, head.Value), !f.Repeats
		}
	}
	return values
}

// IsRemoved reports whether the record was removed.
func (r *Record) IsRemoved() bool { return r.Get(Removed) != "" }

// IsAbsent reports whether the record was removed, or is only a stand-in.
func (r *Record) IsAbsent() bool { return r.IsRemoved() || r.Get(Home) != "" }

// Standing returns the status apart from any claim, which does not depend on the time.
func (r *Record) Standing() string {
	status := r.Get(Status)
	switch {
	case r.IsRemoved():
		return Gone
	case r.Get(Home) != "" && r.Get(Ended) != "":
		return EndedElsewhere
	case r.Get(Home) != "":
		return Elsewhere
	case r.Retired:
		return Superseded
	default:
		return status
	}
}

// StatusAt returns the status as a reader sees it at the given time.
func (r *Record) StatusAt(now time.Time) string {
	if at := r.ExpiresAt(); !at.IsZero() && !at.After(now) && r.Standing() == Active {
		return Expired
	}
	_, claimed := r.LiveClaim(now)
	return r.Kind.Show(r.Standing(), claimed)
}

// Show returns the status that a standing reads as.
func (k *Kind) Show(standing string, claimed bool) string {
	if claimed {
		return cmp.Or(k.State(standing).Claimed, standing)
	}
	return standing
}

// Finished reports whether a standing ends the waiting of those that come after.
func (k *Kind) Finished(standing string) bool {
	return standing == Gone || standing == EndedElsewhere || k.State(standing).Final
}

// AuthorName returns who first wrote the record.
func (r *Record) AuthorName() string { return cmp.Or(r.Get(Author), r.First.Actor.Name) }

// CreatedAt returns when the record was first written.
func (r *Record) CreatedAt() time.Time {
	if t, err := time.Parse(time.RFC3339Nano, r.Get(Created)); err == nil {
		return t
	}
	return r.First.Time
}

// UpdatedAt returns when the record was last changed.
func (r *Record) UpdatedAt() time.Time {
	if t, err := time.Parse(time.RFC3339Nano, cmp.Or(r.Get(Updated), r.Get(Created))); err == nil && r.Version == 1 {
		return t
	}
	return r.Updated
}

// Comment is one remark on a record.
type Comment struct {
	Author string    `json:"author"`
	At     time.Time `json:"at"`
	Body   string    `json:"body"`
}

// Quote spells a comment as a value of the field Quotes.
func (c Comment) Quote() string {
	data, _ := schema.Marshal(c) // its time was parsed or read from a clock
	return string(data)
}

// Comments returns those that came with the record, and then those written here, oldest first.
func (r *Record) Comments() []Comment {
	comments := []Comment{}
	for _, head := range r.Heads(Quotes.Name) {
		c := Comment{head.Actor.Name, head.Time, head.Value}
		_ = json.Unmarshal([]byte(head.Value), &c) // it may have been erased
		// Two clones may each have imported it.
		if head.Value != "" && (head.Op == r.First.Op || !slices.Contains(comments, c)) {
			comments = append(comments, c)
		}
	}
	quoted := len(comments)
	for _, head := range r.Heads(Comments.Name) {
		// A record that moved, between two projects that were then joined, also has it as a quote.
		if c := (Comment{head.Actor.Name, head.Time, head.Value}); head.Value != "" && !slices.Contains(comments[:quoted], c) {
			comments = append(comments, c)
		}
	}
	return comments
}

// Searchable returns the text, apart from the title, by which search finds the record.
func (r *Record) Searchable() (texts []string) {
	for _, f := range []*Field{Body, Summary, Comments, Tags, Paths, Ref, Steps, Questions} {
		if f != Comments {
			texts = append(texts, r.List(f)...)
			continue
		}
		for _, c := range r.Comments() {
			texts = append(texts, c.Body)
		}
	}
	return texts
}
