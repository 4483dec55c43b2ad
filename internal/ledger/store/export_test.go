package store

import (
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// Work returns a count that rises with what the database does in this transaction: the steps of SQLite's statements, or
// the rows and index entries that PostgreSQL has read.
func (tx *Tx) Work() (int, error) {
	session, isFile := tx.session.(*sqliteSession)
	if !isFile {
		return One[int](tx, `SELECT CAST(SUM(pg_stat_get_xact_tuples_returned(oid)) AS BIGINT) FROM pg_class
			WHERE relnamespace = CAST(current_schema() AS regnamespace)`)
	}

	steps := 0
	err := session.conn.Raw(func(conn any) error {
		for statement := range conn.(driver.Conn).Raw().Stmts() {
			steps += statement.Status(sqlite3.STMTSTATUS_VM_STEP, false)
		}
		return nil
	})
	return steps, err
}

// MergeBacklog does what the write that fills the backlog does.
func (tx *Tx) MergeBacklog() error { return tx.mergeBacklog() }
