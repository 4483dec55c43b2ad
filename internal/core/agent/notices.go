package agent

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Notify leaves a notice for an agent's next call, if that agent uses this store. The notice must quote no record's
// text, since a purge does not look here.
func Notify(tx *store.Tx, agent, format string, args ...any) error {
	notice := text.Line(fmt.Sprintf(format, args...))
	return appendNotice(tx, agent, notice+"\n")
}

// Notices returns the notices that were left for the caller, and deletes them.
func Notices(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	lines, err := noticesOf(tx, caller.ID)
	if err != nil || lines == "" {
		return nil, err
	}

	if err := clearNotices(tx, caller.ID); err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSpace(lines), "\n"), nil
}
