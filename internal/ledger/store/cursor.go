package store

import (
	"fmt"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// Cursor is a place in the order in which records last changed in this store.
type Cursor struct{ seq, num int64 }

func (c Cursor) String() string { return fmt.Sprintf("%d.%d", c.seq, c.num) }

// ParseCursor reads what String wrote.
func ParseCursor(s string) (c Cursor, ok bool) {
	_, err := fmt.Sscanf(s, "%d.%d", &c.seq, &c.num)
	return c, err == nil && c.String() == s
}

// Latest returns the cursor that nothing follows yet.
func (tx *Tx) Latest() (c Cursor, err error) {
	err = tx.Each("SELECT seq, num FROM records ORDER BY seq DESC, num DESC LIMIT 1", nil, []any{&c.seq, &c.num}, func() error { return nil })
	return c, err
}

// Changed is a record's last change.
type Changed struct {
	Cursor
	ID string
}

// After lists the records that changed after a cursor, oldest first.
func (tx *Tx) After(since Cursor, limit int) (all []Changed, err error) {
	var c Changed
	err = tx.Each("SELECT seq, num, id FROM records WHERE seq >= ? AND (seq > ? OR num > ?) ORDER BY seq, num LIMIT ?",
		[]any{since.seq, since.seq, since.num, limit}, []any{&c.seq, &c.num, &c.ID}, func() error {
			all = append(all, c)
			return nil
		})
	if last, _ := tx.Seq(); err == nil && len(all) == 0 && since.seq > last {
		err = fault.Issues{{Path: "since", Message: "is past the end of this store's log, so it is of another store"}}.As(fault.Invalid).WithHint("Begin again without it.")
	}
	return all, err
}
