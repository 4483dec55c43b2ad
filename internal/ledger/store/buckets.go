package store

// An index has the records of one kind and status in order, but a list often spans several. To sort them all would
// cost as much as there are. So a page is picked from the first few of each bucket, and the tallies say which exist.

// NewestFirst orders records by their birth.
const NewestFirst = "born DESC"

// buckets says where all the records of a query are. It stays true when that query is narrowed.
type buckets struct {
	Query        // which tests only the columns kind and status
	tag   string // if they are read from the table tagged
	split bool   // they are read one by one even without a tag
}

// Within says that a query on the table records alone selects nothing that fails a test of the columns kind and status.
// Without a tag, that test must pass no unlisted kind.
func (q Query) Within(test Query) Query {
	q.buckets = &buckets{Query: Query{Where: test.Where, Args: test.Args}, split: true}
	return q
}

// part is a query's records in one bucket.
type part struct {
	Query
	priority int
}

// isSplit reports whether a query is read a bucket at a time.
func (tx *Tx) isSplit(q Query) bool {
	return q.buckets != nil && !tx.store.isUnmigrated && (q.buckets.tag != "" || q.buckets.split && q.From == "")
}

// partsOf returns the parts of a query that may have records, the most urgent first. Each has the newest first.
// Orders end in the number, so that records that were born at once are each on one page.
func (tx *Tx) partsOf(q Query) ([]part, error) {
	tallies := q.buckets.And("n > 0")
	columns := "DISTINCT kind, status, 0"
	tallies.From = "tallies"
	if q.buckets.tag != "" {
		tallies = tallies.And("tag = ?", q.buckets.tag)
		columns = "kind, status, priority"
		tallies.From, tallies.Order = "tag_tallies", "priority"
	}

	var parts []part
	var kind, status string
	var priority int
	err := tx.Each(tallies.sql(columns), tallies.Args, []any{&kind, &status, &priority}, func() error {
		p := Query{From: q.From, Where: q.Where, Args: q.Args}
		if q.buckets.tag == "" {
			p = p.And("kind = ? AND status = ?", kind, status)
			p.Order = "born DESC, records.num DESC"
		} else {
			p = p.And("of_kind = ? AND of_status = ? AND of_priority = ?", kind, status, priority)
			p.Order = "of_born DESC, tagged.num DESC"
		}
		parts = append(parts, part{Query: p, priority: priority})
		return nil
	})
	return parts, err
}

// paged returns a query that gives the same page, and reads only the first records of each bucket.
func (tx *Tx) paged(q Query) (Query, error) {
	if !tx.isSplit(q) || q.Limit == 0 {
		return q, nil
	}
	isByUrgency := q.Order == Urgency && q.buckets.tag != ""
	if !isByUrgency && q.Order != NewestFirst {
		return q, nil
	}

	parts, err := tx.partsOf(q)
	if err != nil {
		return Query{}, err
	}

	wanted := q.Offset + q.Limit
	var nums []int
	for i, p := range parts {
		if isByUrgency && len(nums) >= wanted && p.priority > parts[i-1].priority {
			break
		}
		if isByUrgency {
			p.Order = "of_born, tagged.num"
		}
		p.Limit = wanted
		first, err := Column[int](tx, p.sql("records.num"), p.Args...)
		if err != nil {
			return Query{}, err
		}
		nums = append(nums, first...)
	}

	page := Query{Order: NewestFirst + ", records.num DESC", Limit: q.Limit, Offset: q.Offset}
	if isByUrgency {
		page.Order = Urgency + ", records.num"
	}
	return tx.AmongNumbers(page, nums), nil
}

// countUpTo counts a query's records, and stops at most.
func (tx *Tx) countUpTo(q Query, most int) (int, error) {
	parts := []part{{Query: Query{From: q.From, Where: q.Where, Args: q.Args}}}
	if tx.isSplit(q) {
		var err error
		parts, err = tx.partsOf(q)
		if err != nil {
			return 0, err
		}
	}

	total := 0
	for _, p := range parts {
		p.Limit = most - total // without its order, PostgreSQL would gather the whole bucket first
		n, err := One[int](tx, "SELECT COUNT(*) FROM ("+p.sql("1")+") AS page", p.Args...)
		total += n
		if err != nil || total == most {
			return total, err
		}
	}
	return total, nil
}
