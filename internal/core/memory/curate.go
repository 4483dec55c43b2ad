package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Proposal is a note on its way in. Every surface makes one, and only an import does not.
type Proposal struct {
	Kind   *record.Kind
	Values record.Values // whose links may be names
	Staged bool          // it waits, whatever the policy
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

	refusal error
}

// Print implements term.Printer.
func (o Outcome) Print(p *term.Page) {
	switch o.Outcome {
	case Duplicate:
		p.Line("Note %s already says this, and is now confirmed.", record.Short(o.ID))
	case Pending:
		p.Line("Note %s waits for a person: `belay memory promote %[1]s`.", record.Short(o.ID))
	case Dropped:
		o.Receipt.Print(p)
	default:
		p.Line("Stored note %s.", record.Short(o.ID))
	}
	for _, other := range o.Contradicts {
		p.Line("It may contradict %s. If that no longer holds: `belay record link %s %s --type supersedes`.", other, record.Short(o.ID), record.Short(other.ID))
	}
}

// Offer curates one proposal in a transaction of its own, and makes an error of a drop once its receipt is kept.
func Offer(ctx context.Context, ws *workspace.Workspace, p Proposal, then func(*store.Tx, Outcome) error) (out Outcome, err error) {
	err = ws.Update(ctx, func(tx *store.Tx) (err error) {
		if out, err = Curate(ws, tx, p); err != nil || out.refusal != nil || then == nil {
			return err
		}
		return then(tx, out)
	})
	return out, cmp.Or(err, out.refusal)
}

// Curate stores a proposal, stages it, or drops it with a receipt. A drop is no error, so that others can follow it.
func Curate(ws *workspace.Workspace, tx *store.Tx, p Proposal) (Outcome, error) {
	trial := record.Create("", p.Kind)
	if err := tx.Fill(trial, p.Values); err != nil {
		return Outcome{}, err
	}
	if cause, refusal := screen(ws.Config, trial); refusal != nil {
		receipt, err := leaveReceipt(ws.Caller, tx, trial, Receipt{Cause: cause, Detail: refusal.Message, Next: refusal.Hint})
		return Outcome{Outcome: Dropped, Receipt: receipt, refusal: refusal}, err
	}
	waits := p.Staged || !ws.Config.Memory.AutoPromote
	older := trial.Written(record.Supersedes)
	same, err := twin(tx, trial, older)
	if err != nil {
		return Outcome{}, err
	}
	if same != nil {
		return repeat(ws.Caller, ws.Console, tx, same, trial, waits)
	}
	out := Outcome{Outcome: Stored}
	rivals, err := contradicted(tx, trial, older)
	task, taskErr := tx.TaskInHand("", ws.Caller.ID)
	if err := cmp.Or(err, taskErr, checkCurrent(tx, older)); err != nil {
		return out, err
	}
	d := tx.Create(p.Kind)
	d.Set(record.ForTask, task)
	for _, v := range p.Values {
		if len(v.Values) > 0 {
			d.Replace(v.Field, v.Values...)
		}
	}
	for _, r := range rivals {
		out.Contradicts = append(out.Contradicts, r.Item(tx.Now))
		d.Add(record.Contradicts, r.ID)
	}
	if out.ID = d.Base.ID; waits && d.Get(record.Status) == record.Active {
		out.Outcome = Pending
		hold(d)
	}
	return out, nil
}

// screen says why a note cannot come in at all.
func screen(cfg config.Config, d *record.Draft) (cause string, refusal *fault.Error) {
	if err := d.Check(); fault.Is(err, fault.Secret) {
		return "secret", fault.From(err)
	} else if err != nil {
		return "invalid", fault.From(err).WithHint("`belay schema remember` describes a note.")
	}
	if isThin(d.Get(record.Title), d.Get(record.Body)) {
		return "too_thin", fault.New(fault.Refused, "the note is too thin to help a later agent").WithHint("Say in one whole sentence what is true, and of what.")
	}
	if refusal := barred(cfg.Memory, d.Written(record.Paths)); refusal != nil {
		return "barred", refusal
	}
	return "", nil
}

func barred(policy config.Memory, paths []string) *fault.Error {
	for _, path := range paths {
		covers := func(pattern string) bool {
			return glob.Covers(pattern, record.FileOf(path)) || pattern == path || pattern == path+"/**"
		}
		if slices.ContainsFunc(policy.CaptureNever, covers) || len(policy.CaptureOnly) > 0 && !slices.ContainsFunc(policy.CaptureOnly, covers) {
			return fault.New(fault.Refused, "the policy keeps no notes on %s", schema.Quote(path)).WithHint("`belay memory policy` shows where it does. Ask a person if this note matters.")
		}
	}
	return nil
}

// twin returns the live note that says the same, or nil. A private one cannot stand for a shared one.
func twin(tx *store.Tx, d *record.Draft, older []string) (*record.Record, error) {
	same, err := tx.Records(store.Labelled(store.LabelGist, store.GistLabel(d.Get(record.Title), d.Get(record.Body))).
		And("status IN ('active', 'pending', ?) AND expires > ? AND kind = ?", d.Get(record.Status), tx.Micros(), d.Base.Kind.Name))
	same = slices.DeleteFunc(same, func(r *record.Record) bool {
		bringsCheck := d.Get(record.Rule) != "" && d.Get(record.Rule) != r.Get(record.Rule)
		return slices.Contains(older, r.ID) || r.Get(record.Private) != "" && !d.IsPrivate() || bringsCheck ||
			fsx.Fold(r.Get(record.Audience)) != fsx.Fold(d.Get(record.Audience))
	})
	return append(same, nil)[0], err
}

// repeat counts a duplicate as a confirmation. What else it brings is kept, unless that would pass by a person or leave the machine.
func repeat(caller workspace.Caller, console *workspace.Console, tx *store.Tx, same *record.Record, trial *record.Draft, waits bool) (Outcome, error) {
	const plenty = 1000
	d := tx.Edit(same)
	isOwn := trial.IsPrivate() == d.IsPrivate()
	if trial.Get(record.Source) != record.Automatic && isOwn && same.Confirmations() < plenty {
		d.Add(record.Confirmed, "true")
	}
	link, older := record.Supersedes, trial.Written(record.Supersedes)
	if same.Standing() == record.Pending {
		link, waits = record.Proposes, false
	}
	if !waits && isOwn {
		d.Add(record.Tags, trial.Written(record.Tags)...)
		d.Add(record.Paths, trial.Written(record.Paths)...)
		d.Add(link, older...)
		if until := trial.Get(record.Expires); same.Get(record.Expires) != "" && trial.Get(record.Source) != record.Automatic {
			d.Set(record.Expires, until)
		}
	} else if len(older)+len(trial.Written(record.Paths))+len(trial.Written(record.Tags)) > 0 {
		console.Warn("its tags, paths and supersessions were not added to note %s", record.Short(same.ID))
	}
	receipt, err := leaveReceipt(caller, tx, trial, Receipt{
		Cause: Duplicate, Detail: "note " + record.Short(same.ID) + " says the same", Existing: same.ID,
		Next: "If it is wrong, remember what is right and supersede it.",
	})
	return Outcome{ID: same.ID, Outcome: Duplicate, Receipt: receipt}, cmp.Or(err, checkCurrent(tx, d.Written(record.Supersedes)))
}

// contradicted returns the live notes that a new one may contradict.
func contradicted(tx *store.Tx, d *record.Draft, older []string) ([]*record.Record, error) {
	const candidates, most = 6, 3
	near, err := tx.Search(d.Get(record.Title), record.NoteKind("").Choices(), candidates)
	near = slices.DeleteFunc(near, func(r *record.Record) bool {
		return r.StatusAt(tx.Now) != record.Active || slices.Contains(older, r.ID) || r.Get(record.Private) != "" && !d.IsPrivate() ||
			!mayContradict(d.Get(record.Title), d.Get(record.Body), r.Get(record.Title), r.Get(record.Body))
	})
	return near[:min(len(near), most)], err
}

// checkCurrent refuses to supersede a note that was superseded already: the
// caller has not seen its successor, and the two would be rivals.
func checkCurrent(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		newer, err := tx.Items(store.Linking(id, record.Supersedes).And("status <> 'archived' AND EXISTS (SELECT 1 FROM records old WHERE old.id = dst AND old.status = 'superseded')"))
		if err != nil {
			return err
		}
		if len(newer) > 0 {
			return fault.New(fault.Stale, "note %s was already superseded by %s", record.Short(id), newer[0]).
				WithHint("Read it with `belay record get %s`, and supersede that one if it is wrong.", record.Short(newer[0].ID))
		}
	}
	return nil
}
