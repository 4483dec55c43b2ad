package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Query selects rows of the table records.
type Query struct {
	From   string // "records" unless the query joins
	Where  string
	Args   []any
	Order  string
	Limit  int // 0 for all
	Offset int
	Cap    int // where counting stops, unless at CountCap

	tally   *tally
	buckets *buckets
}

// And narrows the query.
func (q Query) And(where string, args ...any) Query {
	if q.Where != "" {
		where = q.Where + " AND " + where
	}
	q.Where = where
	q.Args = slices.Concat(q.Args, args)
	return q
}

// sql spells the query for some columns.
func (q Query) sql(columns string) string {
	s := "SELECT " + columns + " FROM " + cmp.Or(q.From, "records")
	if q.Where != "" {
		s += " WHERE " + q.Where
	}
	if q.Order != "" {
		s += " ORDER BY " + q.Order
	}
	if q.Limit > 0 {
		s += fmt.Sprintf(" LIMIT %d OFFSET %d", q.Limit, q.Offset)
	}
	return s
}

// Among returns queries that together select the rows whose column has one of
// some values. Asking for many at once saves the round trips to a server.
func Among(column string, values []string) []Query {
	const valuesPerQuery = 500

	var queries []Query
	for some := range slices.Chunk(values, valuesPerQuery) {
		list, args := In(some)
		queries = append(queries, Query{Where: column + " IN " + list, Args: args})
	}
	return queries
}

// Labelled selects the records with a label of one of some values, latest arrival first.
func Labelled(name string, values ...string) Query {
	among, args := In(values)
	for i, value := range values {
		args[i] = indexable(value)
	}
	q := Labels(name).And("value IN "+among, args...)
	q.Order = "labels.num DESC"
	return q
}

// WithLabel narrows a query to the records with a label, in any letter case. An empty value narrows nothing.
func (q Query) WithLabel(name, value string) Query {
	value = fsx.Fold(value)
	switch {
	case value == "":
		return q
	case q.From != "":
		return q.HavingLabel(name, value)
	case q.Where == "":
		return Labelled(name, value)
	default:
		return Labelled(name, value).And(q.Where, q.Args...) // so that the cost follows the label's records
	}
}

// HavingLabel is WithLabel for a query that selects few records, each of which is tested.
func (q Query) HavingLabel(name, value string) Query {
	if value == "" {
		return q
	}
	const hasLabel = "EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = ? AND l.num = records.num)"
	return q.And(hasLabel, name, indexable(fsx.Fold(value)))
}

// among narrows a query to the numbers that a statement gives in the column chosen, and costs no more than that does.
func (q Query) among(numbers string, args ...any) Query {
	if q.From != "" {
		return q.And("records.num IN ("+numbers+")", args...)
	}

	q = q.And("records.num = chosen")
	q.From = "(" + numbers + ") AS numbers CROSS JOIN records"
	q.Args = slices.Concat(args, q.Args)
	return q
}

// AmongNumbers narrows a query to the records with some numbers. They are passed as one argument, since there may be
// more of them than a statement can have arguments.
func (tx *Tx) AmongNumbers(q Query, nums []int) Query {
	spelt := make([]string, len(nums))
	for i, num := range nums {
		spelt[i] = strconv.Itoa(num)
	}

	list := strings.Join(spelt, ",")
	if !tx.store.isOnServer() {
		return q.among("SELECT j.value AS chosen FROM json_each(?) AS j", "["+list+"]")
	}

	q = q.And("records.num = ANY (CAST(? AS BIGINT[]))", "{"+list+"}")
	q.From = cmp.Or(q.From, "records") // so that a label does not lead the query instead
	return q
}

// Estimated selects the done tasks that have an estimate, or at least the latest limit of them to arrive.
func (tx *Tx) Estimated(limit int) Query {
	if tx.store.isUnmigrated {
		return Of(record.Task, record.Done)
	}
	const latest = "SELECT num AS chosen FROM labels WHERE name = ? AND value = '' ORDER BY num DESC LIMIT ?"
	return Query{}.among(latest, labelEstimated, limit)
}

// BornSince selects the shared records of some kinds that were made since a time and are still here, newest first.
func BornSince(since time.Time, kinds ...string) Query {
	among, args := In(kinds)
	q := Query{Where: "kind IN " + among, Args: args, Order: NewestFirst}.present()
	return q.And("born >= ? AND num NOT IN ("+privateNums+")", since.UnixMicro())
}

// present leaves out the removed records, and the stand-ins.
func (q Query) present() Query {
	return q.And("status NOT IN (?, ?, ?)", record.Gone, record.Elsewhere, record.EndedElsewhere)
}

// Labels selects a record for each label of a name that it has, whose value the query can test.
func Labels(name string) Query {
	return Query{From: "labels CROSS JOIN records", Where: "records.num = labels.num AND name = ?", Args: []any{name}}
}

// Current narrows a query to what an agent is told unasked: the active notes and handoffs, but for the expired and
// the weak.
func (tx *Tx) Current(q Query) Query {
	return q.And("status = 'active' AND expires > ? AND provenance <> 'weak'", tx.Micros())
}

// Of selects the records of a kind that have one of some statuses, or any but removed, oldest first.
func Of(kind *record.Kind, statuses ...string) Query {
	q := Query{Where: "kind = ?", Args: []any{kind.Name}, Order: "born"}
	if len(statuses) == 0 {
		q = q.present()
	} else {
		among, args := In(statuses)
		q = q.And("status IN "+among, args...)
	}

	if kind.Unlisted {
		return q
	}
	return q.Tallied()
}

// Urgency orders tasks.
const Urgency = "priority, born"

// ByUrgency selects the tasks of some statuses, the most urgent first. SQLite uses their index only if the kind is
// spelt out.
func ByUrgency(statuses ...string) Query {
	among, args := In(statuses)
	return Query{Where: "kind = 'task' AND status IN " + among, Args: args, Order: Urgency}.Tallied()
}

// Belonging selects a task's records of a kind, newest first.
func Belonging(task string, kind *record.Kind) Query {
	return Linking(task, record.ForTask).And("kind = ?", kind.Name)
}

// WithStatus narrows a query to a status as readers see it, claims included.
func (tx *Tx) WithStatus(q Query, status string) Query {
	switch status {
	case "":
		return q.present()
	case record.Active:
		return q.And("status = ? AND expires > ?", status, tx.Micros())
	case record.Expired:
		// The first test names the index, and the || keeps them from being looked for among all active records.
		const expired = "SELECT num AS chosen FROM records WHERE expires < 9223372036854775807 AND expires <= ?"
		return q.And("status || '' = ?", record.Active).among(expired, tx.Micros())
	}

	// The table has a status apart from any claim. An open task that is claimed reads as in progress, and not as open.
	for _, kind := range record.Kinds() {
		for _, state := range kind.States {
			switch {
			case state.Claimed == status:
				const isOrReadsAs = "(status = ? OR kind = ? AND held_until > ? AND status = ?)"
				return q.And(isOrReadsAs, status, kind.Name, tx.Micros(), state.Name)
			case state.Name == status && state.Claimed != "":
				return q.And("status = ? AND COALESCE(held_until, 0) <= ?", status, tx.Micros())
			}
		}
	}
	return q.And("status = ?", status)
}

// StoredAs returns the test of the column status that all records pass which read as having a status. It reports false
// if they are better found otherwise, by their claims or their expiry.
func StoredAs(status string) (Query, bool) {
	if status == "" {
		return Query{}.present(), true
	}
	for _, kind := range record.Kinds() {
		if slices.ContainsFunc(kind.States, func(s record.State) bool { return s.Claimed == status }) {
			return Query{}, false
		}
	}
	return Query{Where: "status = ?", Args: []any{status}}, status != record.Expired
}

// InConflict selects the records whose writers disagree.
func InConflict() Query { return Query{Where: "conflicted = 1 AND kind <> 'lease'"} }

// Held selects the records of a kind whose claim is live.
func (tx *Tx) Held(kind *record.Kind) Query {
	return Query{Where: "kind = ? AND held_until > ?", Args: []any{kind.Name, tx.Micros()}, Order: "held_until"}
}

// Linking selects the records that link to id through a field, newest first.
func Linking(id string, f *record.Field) Query {
	return Query{
		From:  "links CROSS JOIN records",
		Where: "dst = ? AND type = ? AND id = src",
		Args:  []any{id, f.Name},
		Order: "born DESC",
	}
}

// Digested selects the changes whose digests start with a prefix.
func Digested(prefix string) Query {
	return Labels(LabelDigest).And("value >= ? AND value < ?", prefix, prefix+"~")
}
