package dispatch

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// progress is input that says how far a worker came.
type progress string

// Choices implements schema.Chooser.
func (progress) Choices() []string {
	return []string{record.Done, record.Blocked, record.Failed, limited}
}

// result is what a worker writes to its result file.
type result struct {
	Assignment string         `json:"assignment" is:"word"`
	Status     progress       `json:"status" is:"default=done"`
	Summary    string         `json:"summary"`
	Resets     string         `json:"resets"`
	Verdict    review.Ruling  `json:"verdict"`
	Questions  []string       `json:"questions"`
	Tests      []string       `json:"tests"`
	Usage      *harness.Usage `json:"usage"`
}

// readResult reads the worker's result file. It need not have written one.
func (a Assignment) readResult(console *workspace.Console) (r result, found bool, err error) {
	if a.Worktree == "" {
		return result{}, false, nil
	}

	name := a.resultFile()
	info, err := os.Lstat(name)
	if fsx.Missing(err) {
		return result{}, false, nil
	}
	if err != nil {
		return result{}, false, err
	}
	if !info.Mode().IsRegular() || info.Size() > schema.MaxText {
		limit := text.Size(schema.MaxText)
		return result{}, false, fault.New(fault.Invalid, "its result is not a plain file of at most %s", limit)
	}

	data, err := os.ReadFile(name)
	if err != nil {
		return result{}, false, err
	}
	r, err = parseResult(console, name, data, a.ID)
	if err != nil {
		return result{}, false, fault.New(fault.Invalid, "its result cannot be read: %v", err).
			WithHint("Correct %s.", name)
	}
	return r, true, nil
}

func parseResult(console *workspace.Console, name string, data []byte, assignmentID string) (result, error) {
	object, err := schema.Read(bytes.NewReader(data), name)
	if err != nil {
		return result{}, err
	}

	// Finished work must not fail for saying more. A field that is nearly a known one stays, and is refused, since a
	// misspelt status may hide that the work is not finished.
	resultType := schema.For[result]()
	for _, m := range object {
		_, isKnown := resultType.Field(m.Name)
		if !isKnown && text.Suggest(m.Name, resultType.Names()) == "" {
			console.Warn("the field %s of its result means nothing to Belay", schema.Quote(m.Name))
			object = object.Without(m.Name)
		}
	}

	var r result
	var issues fault.Issues
	resultType.Fill(&r, resultType.Check("", object, &issues))
	if r.Assignment != "" && !strings.HasPrefix(assignmentID, r.Assignment) {
		issues.Add("assignment", "is %s, so this is the result of another attempt", schema.Quote(r.Assignment))
	}
	return r, issues.Err()
}

// leaveHandoff keeps a result's questions and tests, however far its worker came.
func (r result) leaveHandoff(tx *store.Tx, a Assignment) {
	if len(r.Questions) == 0 && len(r.Tests) == 0 {
		return
	}

	h := mail.Handoff{Summary: cmp.Or(worker.Clean(r.Summary), a.Title), Task: a.Task}
	for _, question := range r.Questions {
		h.Questions = append(h.Questions, worker.Clean(question))
	}
	for _, test := range r.Tests {
		h.Tests = append(h.Tests, worker.Clean(test))
	}
	h.Leave(tx)
}
