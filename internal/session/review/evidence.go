package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxOutputShown = 16 << 10 // bytes, from the end

// Evidence is what speaks for a task's work.
type Evidence struct {
	Guards []GuardRun `json:"guards"` // the last run of each
	Tests  []string   `json:"tests"`  // what the last handoff names, which Belay has not run
}

// GuardRun is a guard's result on one of a task's changes.
type GuardRun struct {
	check.Result
	IsCut    bool      `json:"output_cut,omitempty"` // the output lacks its start
	Change   string    `json:"change"`
	At       time.Time `json:"at"`
	Untested []string  `json:"untested"` // the task's files that it is not known to have run on as they are now
}

func (e *Evidence) print(p *term.Page) {
	for _, run := range e.Guards {
		about := fmt.Sprintf("%s passed on change %s", run.ID, record.Short(run.Change))
		if len(run.Untested) > 0 {
			about += ", but not on the present " + text.Some(run.Untested, 5)
		}
		p.Field("guard", about)
	}
	for _, test := range e.Tests {
		p.Field("test, not run", test)
	}
}

func (s *submission) evidence(ctx context.Context, tx *store.Tx, d *differ) (*Evidence, error) {
	e := &Evidence{Guards: []GuardRun{}, Tests: []string{}}
	handoff, err := tx.First(store.Belonging(s.task.ID, record.Handoff))
	if err != nil {
		return nil, err
	}
	if handoff != nil {
		e.Tests = append(e.Tests, handoff.List(record.Tests)...)
	}

	changes, err := tx.Records(changesThatWrote(s.task.ID))
	if err != nil {
		return nil, err
	}
	for i, change := range changes { // the newest comes first
		var results []check.Result
		_ = change.Decode(record.Checks, &results) // a purge may have erased them

		for _, result := range results {
			isListed := slices.ContainsFunc(e.Guards, func(run GuardRun) bool { return run.ID == result.ID })
			if result.Exit == nil || isListed {
				continue
			}

			run := GuardRun{Result: result, Change: change.ID, At: change.CreatedAt()}
			output, _ := guard.Output(s.repo, result.OutputSHA256) // it may have been pruned
			run.Output, run.IsCut = endOf(secret.Redact(output))
			run.Untested, err = s.untestedAfter(ctx, d, changes[i:])
			if err != nil {
				return nil, err
			}
			e.Guards = append(e.Guards, run)
		}
	}
	return e, nil
}

// untestedAfter lists the files that are not as some changes left them. The newest change comes first.
func (s *submission) untestedAfter(ctx context.Context, d *differ, changes []*record.Record) ([]string, error) {
	left := map[string]string{}
	for _, change := range slices.Backward(changes) {
		for _, f := range change.Files() {
			left[f.Path] = f.After.SHA256
		}
	}

	untested := []string{}
	for _, f := range s.files {
		sum, wasWritten := left[f.Path]
		differs := sum != f.SHA256
		if !wasWritten {
			isTouched, err := d.touches(ctx, f.Path)
			if err != nil {
				return nil, err
			}
			differs = isTouched
		}
		if differs {
			untested = append(untested, f.Path)
		}
	}
	return untested, nil
}

func endOf(output string) (end string, isCut bool) {
	start := max(len(output)-maxOutputShown, 0)
	return strings.ToValidUTF8(output[start:], ""), start > 0
}
