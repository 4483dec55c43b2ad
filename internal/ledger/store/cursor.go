package store

import (
	"fmt"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Cursor is a place in the order in which records last changed in this store.
type Cursor struct{ seq, num int64 }

func (c Cursor) String() string { return fmt.Sprintf("%d.%d", c.seq, c.num) }

// ParseCursor reads what String wrote.
func ParseCursor(s string) (Cursor, bool) {
	var c Cursor
	_, err := fmt.Sscanf(s, "%d.%d", &c.seq, &c.num)
	return c, err == nil && c.String() == s
}

// Latest returns the cursor that nothing follows yet.
func (tx *Tx) Latest() (Cursor, error) {
	var c Cursor
	err := tx.Scan("SELECT seq, num FROM records ORDER BY seq DESC, num DESC LIMIT 1", nil, &c.seq, &c.num)
	return c, err
}

// Changed is a record's last change.
type Changed struct {
	Cursor
	ID string
}

// After lists the records that changed after a cursor, oldest first.
func (tx *Tx) After(since Cursor, limit int) ([]Changed, error) {
	const query = "SELECT seq, num, id FROM records WHERE seq >= ? AND (seq > ? OR num > ?) ORDER BY seq, num LIMIT ?"

	var all []Changed
	var c Changed
	err := tx.Each(query, []any{since.seq, since.seq, since.num, limit}, []any{&c.seq, &c.num, &c.ID}, func() error {
		all = append(all, c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, tx.checkCursor(since)
	}
	return all, nil
}

func (tx *Tx) checkCursor(c Cursor) error {
	last, err := tx.Seq()
	if err != nil {
		return err
	}
	if c.seq > last {
		issues := fault.Issues{
			{Path: "since", Message: "is past the end of this store's log, so it is of another store"},
		}
		return issues.As(fault.Invalid).WithHint("Begin again without it.")
	}
	return nil
}
