// Package merge joins two sets of changes to one file, also where git gives up.
//
// Git goes first. Its conflicts are then settled as text, boldly, in a few ways. Each result is held against what the
// two sides meant, as the file's parser sees it: a certain merge has exactly each side's imports, keys and
// declarations. A bold one may also combine two changes to the same thing, which only tests can vouch for.
package merge

import (
	"bytes"
	"context"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// Versions is a file as it was, and as each side has made it.
type Versions struct {
	Path               string // tells the language
	Base, Ours, Theirs []byte
}

// Daring says how far a merge may go, or has gone.
type Daring int

// The degrees, from the safest.
const (
	Plain   Daring = iota // the changes do not meet, so git merges them too
	Certain               // they meet, where their order has no meaning
	Bold                  // only tests can vouch for the result
)

func (d Daring) String() string { return [...]string{"plain", "certain", "bold"}[d] }

// Result is a merged file, or one with conflict markers.
type Result struct {
	Text     []byte
	Daring   Daring
	Conflict string // why there is no merge, as it follows the file's name; "" if there is one
	IsFlawed bool   // the changes do not meet, but the file would be broken
}

// Files merges two versions, and dares at most so much. The result parses if both sides do, and declares nothing twice.
func Files(ctx context.Context, v Versions, most Daring) (Result, error) {
	switch {
	case bytes.Equal(v.Base, v.Ours):
		return Result{Text: v.Theirs}, nil
	case bytes.Equal(v.Base, v.Theirs), bytes.Equal(v.Ours, v.Theirs):
		return Result{Text: v.Ours}, nil
	case lines.IsBinary(v.Base), lines.IsBinary(v.Ours), lines.IsBinary(v.Theirs):
		return Result{Text: v.Ours, Conflict: "is binary, and both sides changed it"}, nil
	}

	d, err := newDraft(ctx, v)
	if err != nil {
		return Result{}, err
	}
	j := newJudge(v.Path, d)
	if !d.hasConflicts() {
		return plain(v, d.version(ours), j), nil
	}

	best := Result{Text: d.marked(), Conflict: "was changed by both sides in the same lines"}
	for _, w := range ways {
		text, isSettled := d.settle(w, formatOf(v.Path))
		if !isSettled {
			continue
		}
		text = tidy(v, text)

		daring, passes := j.judge(text)
		switch {
		case !passes || daring > most:
		case daring == Certain:
			return Result{Text: text, Daring: Certain}, nil
		case best.Conflict != "" && !w.sharesEnds: // which would make one block of two that only end alike
			best = Result{Text: text, Daring: Bold}
		}
	}
	return best, nil
}

// plain returns git's merge, unless that is broken, as when both sides add the same function in different places.
func plain(v Versions, text []byte, j judge) Result {
	flaw := j.flaw(text)
	if flaw == "" {
		return Result{Text: text}
	}
	return Result{Text: wholeConflict(v).marked(), Conflict: flaw, IsFlawed: true}
}
