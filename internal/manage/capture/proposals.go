package capture

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxNotesTaken    = 5                 // from one session
	maxProposalsRead = 4 * maxNotesTaken // those that are not taken still get a receipt
)

// proposal is a note as the model is to write it.
type proposal struct {
	Kind       record.NoteKind  `json:"kind" is:"default=fact"`
	Title      string           `json:"title" is:"required line"`
	Body       string           `json:"body"`
	Paths      []string         `json:"paths" is:"pattern"`
	Confidence record.Certainty `json:"confidence" is:"default=low"`
	Supersedes []string         `json:"supersedes" is:"word"`
}

// notesIn finds the list in a model's answer, which may have words or a fence around its JSON.
func notesIn(answer []byte) ([]any, bool) {
	start := bytes.IndexByte(answer, '{')
	end := bytes.LastIndexByte(answer, '}')
	if start < 0 || end < start {
		return nil, false
	}

	object, err := schema.ParseObject(answer[start : end+1])
	if err != nil {
		return nil, false
	}
	value, _ := object.Get("notes")
	notes, ok := value.([]any)
	return notes, ok
}

// curateProposals curates what a model has proposed, in one transaction. A faulty proposal is dropped with a receipt,
// and does not stop the others.
func curateProposals(
	ctx context.Context, ws *workspace.Workspace, thread string, proposals []any, shown []*record.Record,
) ([]memory.Outcome, error) {
	var outcomes []memory.Outcome
	err := ws.Update(ctx, func(tx *store.Tx) error {
		for i, value := range proposals[:min(len(proposals), maxProposalsRead)] {
			outcome, err := curateProposal(ws, tx, thread, value, i, shown)
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome)
		}
		return nil
	})
	return outcomes, err
}

// curateProposal takes the value at an index of the model's list.
func curateProposal(
	ws *workspace.Workspace, tx *store.Tx, thread string, value any, index int, shown []*record.Record,
) (memory.Outcome, error) {
	var p proposal
	var issues fault.Issues
	proposalType := schema.For[proposal]()
	proposalType.Fill(&p, proposalType.Check("", value, &issues))
	if index >= maxNotesTaken {
		issues.Add("", "a session proposes %d notes at most", maxNotesTaken)
	}
	if len(issues) > 0 {
		return memory.Drop(ws.Caller, tx, secret.Redact(text.Clip(issues.String(), 300)))
	}

	outcome, err := memory.Curate(ws, tx, memory.Proposal{Kind: record.KindOf(string(p.Kind)), Values: record.Values{
		record.Title.Given(p.Title),
		record.Body.Given(p.Body),
		record.Paths.Given(p.Paths...),
		record.Supersedes.Given(p.maySupersede(shown)...),
		record.Conversation.Given(thread),
		record.Turn.Given(strconv.Itoa(index)),
		record.Source.Given(record.Automatic),
		record.Confidence.Given(string(p.Confidence)),
	}})
	if fault.Is(err, fault.Stale) {
		return memory.Drop(ws.Caller, tx, strings.TrimSpace(err.Error()))
	}
	if err != nil {
		return memory.Outcome{}, err
	}

	// The next proposal is compared with this one only once that is sealed.
	return outcome, tx.Seal()
}

// maySupersede returns the ids that the proposal is allowed to supersede. A guess supersedes nothing, and no proposal
// supersedes a note that the model was not shown.
func (p proposal) maySupersede(shown []*record.Record) []string {
	if p.Confidence == "low" {
		return nil
	}

	var ids []string
	for _, id := range p.Supersedes {
		if slices.ContainsFunc(shown, func(note *record.Record) bool { return note.ID == id }) {
			ids = append(ids, id)
		}
	}
	return ids
}
