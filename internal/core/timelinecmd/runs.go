package timelinecmd

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/text"
)

// run is neighbouring lines of one origin.
type run struct {
	span
	origin
}

// origin is where a line comes from.
type origin struct {
	Owner       string             `json:"owner"` // empty if nobody is known to have written it
	Certainty   timeline.Certainty `json:"certainty,omitempty"`
	Step        string             `json:"step,omitempty"` // if it is still kept
	Commit      string             `json:"commit,omitempty"`
	CommitTitle string             `json:"commit_title,omitempty"`
}

// share is how many of a file's lines are one owner's.
type share struct {
	Owner string `json:"owner"`
	Lines int    `json:"lines"`
}

// addOwners says whose the page's lines are, and those of the whole file.
func (f *ownedFile) addOwners(ctx context.Context, t timeline.Timeline, data []byte) error {
	owned, err := t.Owners(ctx, f.Path, data)
	if err != nil {
		return err
	}
	f.Owners = sharesOf(owned)
	if len(f.Lines) == 0 {
		return nil
	}

	first, last := f.Offset+1, f.Offset+len(f.Lines)
	kept, err := keptSteps(ctx, t, owned[first-1:last])
	if err != nil {
		return err
	}
	commits := t.Repo().BlameLines(ctx, f.Path, first, last)

	for number := first; number <= last; number++ {
		line, commit := owned[number-1], commits[number]
		from := origin{Step: kept[line.Step], Commit: commit.ID, CommitTitle: text.Clip(commit.Subject, 200)}
		if line.Owner != nil {
			from.Owner, from.Certainty = line.Owner.Name(), line.Owner.Certainty
		}

		if end := len(f.Runs) - 1; end >= 0 && f.Runs[end].origin == from {
			f.Runs[end].Last = number
		} else {
			f.Runs = append(f.Runs, run{span{First: number, Last: number}, from})
		}
	}
	return nil
}

// keptSteps returns the ids of some lines' steps, or "" for one that was pruned.
func keptSteps(ctx context.Context, t timeline.Timeline, owned []timeline.Line) (map[timeline.Seq]string, error) {
	ids := map[timeline.Seq]string{0: ""}
	for _, line := range owned {
		if _, isKnown := ids[line.Step]; isKnown {
			continue
		}
		_, isKept, err := t.Step(ctx, line.Step)
		if err != nil {
			return nil, err
		}

		ids[line.Step] = ""
		if isKept {
			ids[line.Step] = line.Step.ID()
		}
	}
	return ids, nil
}

// sharesOf returns the known owners of some lines, by name.
func sharesOf(owned []timeline.Line) []share {
	counts := map[string]int{}
	for _, line := range owned {
		if line.Owner != nil {
			counts[line.Owner.Name()]++
		}
	}

	shares := []share{}
	for owner, count := range counts {
		shares = append(shares, share{Owner: owner, Lines: count})
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.Owner, b.Owner) })
	return shares
}
