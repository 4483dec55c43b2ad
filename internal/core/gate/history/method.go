package history

import (
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Method is how a change reaches the log.
type Method string

// The methods.
const (
	Apply    Method = "apply"    // the gate wrote its files
	Seal     Method = "seal"     // the tree had its files already, and the gate only recorded them
	Reseal   Method = "reseal"   // a seal of a whole branch, whoever wrote its files
	Rollback Method = "rollback" // the gate took earlier work back
)

// MethodOf returns a change's method.
func MethodOf(change *record.Record) Method { return Method(change.Get(record.Method)) }

// Seals reports whether the change's files were in the tree already.
func (m Method) Seals() bool { return m == Seal || m == Reseal }

// Authored reports whether a change is its author's own work, and still stands.
func Authored(change *record.Record) bool {
	method := MethodOf(change)
	isOwnWork := method == Apply || method == Seal
	return isOwnWork && !record.Change.Finished(change.Standing())
}
