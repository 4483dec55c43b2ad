package report

import (
	"bytes"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// mayTake rules most ops out by their bytes, since parsing and hashing them is nearly all that an audit costs. It
// passes every line that takes would.
func (f auditFilter) mayTake(line []byte) bool {
	if isSurelyBefore(line, f.since) {
		return false
	}
	if bytes.Contains(line, []byte(`\u`)) { // any letter may be spelled so
		return true
	}
	if !bytes.Contains(line, []byte(f.action)) {
		return false
	}
	if f.onlyOverrides && !mayOverride(line) {
		return false
	}
	return f.author == "" || mayName(line, f.author)
}

// isSurelyBefore reads the header's time. No text can pass for that, since its quotes are escaped.
func isSurelyBefore(line []byte, since time.Time) bool {
	_, rest, _ := bytes.Cut(line, []byte(`"time":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))

	var at time.Time
	return at.UnmarshalText(value) == nil && at.Before(since)
}

func mayOverride(line []byte) bool {
	for _, sign := range []string{`"` + record.Reason.Name + `"`, `.break"`, `"erases"`} {
		if bytes.Contains(line, []byte(sign)) {
			return true
		}
	}
	return false
}

// mayName takes a folded name. One that JSON may escape, or that stands for an erased one, is not looked for.
func mayName(line []byte, name string) bool {
	return strings.ContainsAny(name, `"\/[`) || strings.Contains(fsx.Fold(string(line)), name)
}
