package memory

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// ScopedTag marks a note whose paths say where it applies, rather than what code it is about. It is served only for
// those paths, and never goes stale.
const ScopedTag = "scoped"

// IsScoped reports whether a note is served only for its paths.
func IsScoped(note *record.Record) bool { return slices.Contains(note.List(record.Tags), ScopedTag) }
