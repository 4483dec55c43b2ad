package exchange

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// statusTable holds the statuses of Belay's that another tool has, each with that tool's other words for it.
type statusTable map[string][]string

// translate returns Belay's status for a word, which may be that status itself.
func (t statusTable) translate(word string) (string, bool) {
	if _, ok := t[word]; ok {
		return word, true
	}
	for status, words := range t {
		if slices.Contains(words, word) {
			return status, true
		}
	}
	return "", false
}

// These serve several formats.
var (
	noteStatuses = statusTable{
		record.Active:   {"accepted", "approved", "stale", "amended"},
		record.Proposed: {"draft", "pending", "deferred", "on_hold"},
		// A superseded note is archived too, in case its successor is not there.
		record.Archived: {"superseded", "deprecated", "rejected", "resolved", "expired", "obsolete", "withdrawn"},
	}
	taskStatuses = statusTable{
		record.Open:       {"planned", "todo"},
		record.InProgress: nil,
		record.Blocked:    nil,
		record.Done:       nil,
		record.Dropped:    nil,
	}
)

func priorityOf(word string) (string, bool) {
	switch word {
	case "0", "critical", "urgent":
		return "0", true
	case "1", "high":
		return "1", true
	case "2", "medium", "normal":
		return "2", true
	case "3", "low":
		return "3", true
	case "4", "backlog", "trivial":
		return "4", true
	default:
		return "", false
	}
}
