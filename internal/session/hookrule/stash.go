package hookrule

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
)

// stashLosses names the entries of the stash that the command would take from another. If there are any, the advice
// says which entry is the agent's own.
func (d *decision) stashLosses(ctx context.Context, atRisk threats) (issues fault.Issues, advice string, err error) {
	pushed := 0 // entries that the command itself makes first
	for _, e := range d.work.effects {
		if e.Stashes && slices.ContainsFunc(atRisk, func(f threatened) bool { return e.takes(f.File) }) {
			pushed = 1
		}
		if e.Op != shell.PopStash && e.Op != shell.DropStash {
			continue
		}

		entries, err := d.rec.Stashes(ctx, e.part)
		if err != nil {
			return nil, "", err
		}
		for i, entry := range entries {
			name := fmt.Sprintf("stash@{%d}", i)
			if advice == "" && entry.By.IsLedBy(d.agent) {
				advice = "Your own entry is " + name + ". "
			}
			if e.Source == "" || stashNumber(e.Source) == i+pushed {
				d.checkStash(&issues, e.Op, name, entry)
			}
		}
	}

	if len(issues) == 0 {
		return nil, "", nil
	}
	return issues, advice, nil
}

// checkStash adds an issue if to pop or drop an entry would take others' work.
func (d *decision) checkStash(issues *fault.Issues, op shell.Op, name string, entry timeline.Stash) {
	if !entry.By.IsLedBy(d.agent) {
		issues.Add(name, "was stashed by %s, whose work this command would take out of the stash", entry.By.Who())
		return
	}
	if op == shell.DropStash && len(entry.Taken) > 0 && !d.isApplied(entry) {
		issues.Add(name, "holds uncommitted work of %s in %s", timeline.Who(entry.Owners), text.Some(entry.Taken, 5))
	}
}

// isApplied reports whether the others' work in an entry of the stash seems to be back in the tree.
func (d *decision) isApplied(entry timeline.Stash) bool {
	return !slices.ContainsFunc(entry.Taken, func(path string) bool {
		f, _ := d.rec.File(path)
		return len(f.Others(d.agent)) == 0
	})
}

// stashNumber returns -1 for a name that cannot be told.
func stashNumber(name string) int {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, "stash@{"), "}"))
	if err != nil {
		return -1
	}
	return n
}
