package brief

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Open returns the brief for a session that did not ask for one.
func Open(c *action.Call, tx *store.Tx, budget int) (string, error) {
	b, err := context(c, tx, contextInput{Budget: budget})
	return b.Brief, err
}

// For returns the brief for a task, which may be nil, whether or not the caller holds it.
func For(c *action.Call, tx *store.Tx, task *record.Record, budget int) (string, error) {
	b, err := compose(c, tx, task, nil, budget)
	return b.Brief, err
}

// Abandon finishes for a session that ended without doing so. It leaves a
// handoff if the session held a task, or had edited files that are not sealed.
func Abandon(c *action.Call, tx *store.Tx, unsealed []string) error {
	mine, err := task.Mine(c, tx)
	if err != nil || len(mine) > 0 && c.Caller.Assigned != "" { // its dispatcher does that
		return err
	}
	var in finishInput
	if len(mine)+len(unsealed) > 0 {
		in.Summary = c.Caller.Name + " ended its session without finishing."
	}
	if len(unsealed) > 0 {
		in.Summary += " Its edits are in the tree, and not sealed: " + text.Some(unsealed, 30) + "."
	}
	_, err = leave(c, tx, in)
	return err
}
