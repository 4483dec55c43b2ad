package memory

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Proposal is a note on its way in. Every new note starts as one, except those that are imported.
type Proposal struct {
	Kind   *record.Kind
	Values record.Values // its links may be names in place of ids
	Staged bool          // it waits for a person, whatever the policy says
}

// The outcomes of curation.
const (
	Stored    = "stored"
	Pending   = "pending"
	Duplicate = "duplicate"
	Dropped   = "dropped"
)

// Outcome is what became of a proposal.
type Outcome struct {
	ID          string        `json:"id,omitempty"`
	Outcome     string        `json:"outcome"`
	Contradicts []record.Item `json:"contradicts,omitempty"`
	Receipt     *Receipt      `json:"receipt,omitempty"`

	refusal error // why Curate dropped it
}

// Print implements term.Printer.
func (o Outcome) Print(p *term.Page) {
	id := record.Short(o.ID)
	switch o.Outcome {
	case Duplicate:
		p.Line("Note %s already says this, and is now confirmed.", id)
	case Pending:
		p.Line("Note %s waits for a person: `belay memory promote %[1]s`.", id)
	case Dropped:
		o.Receipt.Print(p)
	default:
		p.Line("Stored note %s.", id)
	}

	for _, other := range o.Contradicts {
		p.Line("It may contradict %s. If that no longer holds: `belay record link %s %s --type supersedes`.",
			other, id, record.Short(other.ID))
	}
}

// Offer curates one proposal in a transaction of its own. If the proposal is dropped, Offer commits the receipt and
// then returns the reason as an error.
func Offer(ctx context.Context, ws *workspace.Workspace, p Proposal) (Outcome, error) {
	return OfferThen(ctx, ws, p, func(*store.Tx, Outcome) error { return nil })
}

// OfferThen is Offer with a further step in the same transaction, which runs unless the proposal is dropped.
func OfferThen(
	ctx context.Context, ws *workspace.Workspace, p Proposal, then func(*store.Tx, Outcome) error,
) (Outcome, error) {
	var out Outcome
	err := ws.Update(ctx, func(tx *store.Tx) error {
		var err error
		out, err = Curate(ws, tx, p)
		if err != nil {
			return err
		}
		if out.Outcome == Dropped {
			return nil
		}
		return then(tx, out)
	})
	if err != nil {
		return Outcome{}, err
	}
	return out, out.refusal
}

// Curate stores a proposal, has it wait for a person, counts it towards a note that says the same, or drops it with a
// receipt. A drop is no error, so that other proposals can follow in the same transaction.
//
// A proposal that supersedes a superseded note is refused with fault.Stale. Nothing has been written by then, so the
// transaction can go on.
func Curate(ws *workspace.Workspace, tx *store.Tx, p Proposal) (Outcome, error) {
	// This draft stays outside the transaction. Filling it also turns the names in p.Values into ids.
	proposed := record.Create("", p.Kind)
	if err := tx.Fill(proposed, p.Values); err != nil {
		return Outcome{}, err
	}

	cause, refusal := screen(ws.Config.Memory, proposed)
	if refusal != nil {
		why := Receipt{Cause: cause, Detail: refusal.Message, Next: refusal.Hint}
		receipt, err := leaveReceipt(ws.Caller, tx, proposed, why)
		if err != nil {
			return Outcome{}, err
		}
		return Outcome{Outcome: Dropped, Receipt: receipt, refusal: refusal}, nil
	}

	existing, err := findDuplicate(tx, proposed)
	if err != nil {
		return Outcome{}, err
	}

	mustWait := p.Staged || !ws.Config.Memory.AutoPromote
	if existing != nil {
		return confirmDuplicate(ws.Caller, ws.Console, tx, existing, proposed, mustWait)
	}
	return createNote(ws.Caller, tx, proposed, p.Values, mustWait)
}

// createNote writes the values as a new note, for the caller's task, with links to the notes that it may contradict.
func createNote(
	caller workspace.Caller, tx *store.Tx, proposed *record.Draft, values record.Values, mustWait bool,
) (Outcome, error) {
	contradicted, err := findContradicted(tx, proposed)
	if err != nil {
		return Outcome{}, err
	}
	task, err := tx.CurrentTask("", caller.ID)
	if err != nil {
		return Outcome{}, err
	}
	if err := checkNotSuperseded(tx, proposed.Written(record.Supersedes)); err != nil {
		return Outcome{}, err
	}

	d := tx.Create(proposed.Base.Kind)
	d.Set(record.ForTask, task)
	for _, v := range values {
		if len(v.Values) > 0 {
			d.Replace(v.Field, v.Values...)
		}
	}

	out := Outcome{ID: d.Base.ID, Outcome: Stored}
	for _, other := range contradicted {
		d.Add(record.Contradicts, other.ID)
		out.Contradicts = append(out.Contradicts, other.Item(tx.Now))
	}
	if mustWait && d.Get(record.Status) == record.Active {
		makePending(d)
		out.Outcome = Pending
	}
	return out, nil
}

// findContradicted returns the live notes that a new one may contradict.
func findContradicted(tx *store.Tx, proposed *record.Draft) ([]*record.Record, error) {
	const (
		maxCandidates = 6
		maxReported   = 3
	)

	title := proposed.Get(record.Title)
	body := proposed.Get(record.Body)
	candidates, err := tx.SearchWhere(title, noteKinds(), maxCandidates, func(note *record.Record) bool {
		return note.StatusAt(tx.Now) == record.Active && isComparable(proposed, note)
	})
	if err != nil {
		return nil, err
	}

	var contradicted []*record.Record
	for _, note := range candidates {
		if mayContradict(title, body, note.Get(record.Title), note.Get(record.Body)) {
			contradicted = append(contradicted, note)
		}
	}
	return firstN(contradicted, maxReported), nil
}

// isComparable reports whether a note counts as one that a proposal could repeat or contradict. One that the proposal
// supersedes does not, and neither does a private one if the proposal is shared.
func isComparable(proposed *record.Draft, note *record.Record) bool {
	isReplaced := slices.Contains(proposed.Written(record.Supersedes), note.ID)
	isHidden := note.Get(record.Private) != "" && !proposed.IsPrivate()
	return !isReplaced && !isHidden
}

// checkNotSuperseded refuses to supersede a note that was superseded already. The caller has not seen its successor,
// and the two would be rivals.
func checkNotSuperseded(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		successors, err := tx.Items(successorsOf(id))
		if err != nil {
			return err
		}
		if len(successors) == 0 {
			continue
		}

		newer := successors[0]
		return fault.New(fault.Stale, "note %s was already superseded by %s", record.Short(id), newer).WithHint(
			"Read it with `belay record get %s`, and supersede that one if it is wrong.", record.Short(newer.ID))
	}
	return nil
}
