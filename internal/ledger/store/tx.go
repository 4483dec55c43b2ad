package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Tx is one transaction. It is not safe for concurrent use.
type Tx struct {
	Now time.Time

	store   *Store
	ctx     context.Context // checked between statements
	session session
	writer  *Writer // nil in a View
	hidden  []int   // the numbers of the private records, if the store hides them

	drafts  []*record.Draft          // that are not sealed yet
	draftOf map[string]*record.Draft // the same, by id
	nextID  string                   // for the next new record, unless it is empty

	lastOp  string // the id of the last op that it has appended
	lastSeq int64  // and its number
	lastNum int64  // the number of the last record that it has made
	index   indexBuffer
	erased  map[string][]string // the digests of purged bodies by op, read on first use

	unsaved    unsaved
	unpurged   unpurged
	recounted  map[bucket]int    // what the tallies lack
	retagged   map[tagBucket]int // what the tags' tallies lack
	isBatching bool              // a run of ops is being applied
	isAwaited  map[string]bool   // for each op that is arriving, whether one that is set aside waits for it
	ringFree   map[string]bool   // what isRingFree has found since a row was last saved

	afterCommit []func()
	onOpRead    func(done, total int)
}

// OnOpRead has fn told how far a pass over the whole log has come.
func (tx *Tx) OnOpRead(fn func(done, total int)) { tx.onOpRead = fn }

// AfterCommit has fn run once the transaction has been committed, and has given up its connection.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }

// Actor returns who is writing.
func (tx *Tx) Actor() oplog.Actor { return tx.writer.Actor }

// Micros returns the transaction's time as the tables hold it.
func (tx *Tx) Micros() int64 { return tx.Now.UnixMicro() }

// Exec runs a statement. Outside this package it is for local tables only:
// records change through drafts.
func (tx *Tx) Exec(query string, args ...any) error {
	if err := tx.beforeStatement(); err != nil {
		return err
	}
	return tx.session.exec(query, args)
}

// beforeStatement makes sure that a statement is still wanted, and finds the tables up to date.
func (tx *Tx) beforeStatement() error {
	if err := tx.ctx.Err(); err != nil {
		return err
	}
	if tx.isBatching {
		return nil
	}
	return tx.endRun()
}

// endRun does what a run of ops has put off.
func (tx *Tx) endRun() error {
	if err := tx.finishErasures(); err != nil {
		return err
	}
	return tx.saveFolded()
}

// Each scans every row of a query into dest and then calls visit, which must not run the same query.
func (tx *Tx) Each(query string, args []any, dest []any, visit func() error) error {
	if err := tx.beforeStatement(); err != nil {
		return err
	}
	return tx.session.each(tx.hiding(query), args, dest, visit)
}

// errEnough stops Each on behalf of Until.
var errEnough = errors.New("enough rows")

// Until is Each for a visit that says when it has had enough.
func (tx *Tx) Until(query string, args, dest []any, enough func() bool) error {
	err := tx.Each(query, args, dest, func() error {
		if enough() {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// Scan reads the first row of a query into dest. It leaves dest alone if there is none.
func (tx *Tx) Scan(query string, args []any, dest ...any) error {
	return tx.Until(query, args, dest, func() bool { return true })
}

// One returns the first value of a query with one column, or the zero value
// if there is none.
func One[T any](tx *Tx, query string, args ...any) (T, error) {
	var value T
	err := tx.Scan(query, args, &value)
	return value, err
}

// Column returns the values of a query with one column.
func Column[T any](tx *Tx, query string, args ...any) ([]T, error) {
	var values []T
	var value T
	err := tx.Each(query, args, []any{&value}, func() error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// In returns "(?, ?, …)" and its arguments. values must not be empty.
func In[T any](values []T) (string, []any) {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return "(?" + strings.Repeat(", ?", len(values)-1) + ")", args
}

// storable returns text as every engine can hold it.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// indexable returns text as every engine can index it. Long text ends in its hash, so it still differs from all other.
func indexable(s string) string {
	const maxBytes = 1000
	if len(s) > maxBytes {
		s = text.Clip(s, maxBytes-IDLength) + shortSum(s)
	}
	return storable(s)
}
