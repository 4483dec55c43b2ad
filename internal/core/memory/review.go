package memory

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// pendingNote is a note that waits for a person, or whose check does.
type pendingNote struct {
	record.Item
	Author      string          `json:"author"`
	Provenance  string          `json:"provenance"`
	Proposes    []string        `json:"proposes,omitempty"`
	Contradicts []string        `json:"contradicts,omitempty"`
	Check       json.RawMessage `json:"check,omitempty"`
}

func (n pendingNote) Print(p *term.Page) {
	n.Title += " (by " + n.Author + ")"
	for _, id := range n.Proposes {
		n.Title += ", replacing " + record.Short(id)
	}
	if n.Check != nil {
		n.Title += ", with the check " + string(n.Check)
	}
	n.Item.Print(p)
}

func listPending(c *action.Call, tx *store.Tx, in action.Paging) (action.List[pendingNote], error) {
	waiting, err := tx.Records(pendingNotes())
	if err != nil {
		return action.List[pendingNote]{}, err
	}
	withChecks, err := tx.Records(NotesWithChecks(tx))
	if err != nil {
		return action.List[pendingNote]{}, err
	}

	var all []pendingNote
	for _, note := range append(waiting, withChecks...) {
		check, hasCheck := pendingCheck(c.Config.Checks, note)
		if !hasCheck && note.Standing() != record.Pending {
			continue
		}

		all = append(all, pendingNote{
			Item:        note.Item(tx.Now),
			Author:      note.AuthorName(),
			Provenance:  note.Provenance(),
			Proposes:    note.List(record.Proposes),
			Contradicts: note.List(record.Contradicts),
			Check:       check.definition,
		})
	}
	return action.PageOf(all, in), nil
}

// noteCheck is a note's check, as the policy would have it.
type noteCheck struct {
	id         string
	definition json.RawMessage
}

// pendingCheck returns the check that a note carries, unless the policy has it already. The note gives the check an
// id and a message if it lacks them.
func pendingCheck(inPolicy []config.Check, note *record.Record) (noteCheck, bool) {
	fields, err := schema.ParseObject([]byte(note.Get(record.Rule)))
	if err != nil {
		return noteCheck{}, false // it carries none
	}

	given, _ := fields.Get("id")
	id, _ := given.(string)
	if id == "" {
		id = "note-" + record.Short(note.ID)
	}
	if _, ok := fields.Get("message"); !ok {
		fields = fields.With("message", note.Get(record.Title))
	}

	idFirst := append(schema.Object{{Name: "id", Value: id}}, fields.Without("id")...)
	definition, _ := schema.Marshal(idFirst) // what was parsed encodes
	if hasEqualCheck(inPolicy, definition) {
		return noteCheck{}, false
	}
	return noteCheck{id: id, definition: definition}, true
}

// PendingCheck returns the check that promoting a note would write into the policy, or nil.
func PendingCheck(inPolicy []config.Check, note *record.Record) json.RawMessage {
	check, _ := pendingCheck(inPolicy, note)
	return check.definition
}

// hasEqualCheck compares checks as the policy reads them, so it writes the definition into an empty settings file and
// reads that back.
func hasEqualCheck(checks []config.Check, definition json.RawMessage) bool {
	file, err := config.WithCheck(nil, "", definition)
	if err != nil {
		return false
	}
	alone, err := config.Parse(file)
	if err != nil || len(alone.Checks) != 1 {
		return false
	}
	return slices.ContainsFunc(checks, alone.Checks[0].Equal)
}

type noteInput struct {
	ID string `json:"id" is:"required word" doc:"The note"`
	action.Seen
}

type reviewed struct {
	record.Item
	Check string `json:"check,omitempty"` // the id of the check that was written into the policy
}

func (r reviewed) Print(p *term.Page) {
	p.Line("Note %s is %s.", r.Item, r.Status)
	if r.Check != "" {
		p.Line("Its check is now %s in %s. Commit that file, so that `belay verify` enforces it too.",
			r.Check, config.Path)
	}
}

func promote(c *action.Call, tx *store.Tx, in noteInput) (reviewed, error) {
	note, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return reviewed{}, err
	}
	if err := in.CheckUnchanged(note); err != nil {
		return reviewed{}, err
	}
	check, hasCheck := pendingCheck(c.Config.Checks, note)
	if err := checkPromotable(c.Caller, c.Config.Memory, tx, note, hasCheck); err != nil {
		return reviewed{}, err
	}
	hasSameID := func(other config.Check) bool { return other.ID == check.id }
	if hasCheck && slices.ContainsFunc(c.Config.Checks, hasSameID) {
		return reviewed{}, fault.New(fault.Conflict, "the policy has another check called %s", check.id).
			WithHint("Rename or remove that one in %s.", config.Path)
	}

	d := tx.Edit(note)
	d.Set(record.Status, record.Active)
	if note.IsWeak() {
		d.Set(record.Confidence, "medium")
	}

	out := reviewed{Item: note.Item(tx.Now), Check: check.id}
	out.Status = record.Active
	if !hasCheck {
		return out, nil
	}

	// The rules must accept the note before the file is changed, since a rollback would not undo that.
	if err := tx.Seal(); err != nil {
		return reviewed{}, err
	}
	return out, editConfig(c.Workspace, func(file []byte) ([]byte, error) {
		return config.WithCheck(file, "From Belay's note "+record.Short(note.ID)+".", check.definition)
	})
}

func checkPromotable(
	caller workspace.Caller, policy config.Memory, tx *store.Tx, note *record.Record, hasCheck bool,
) error {
	if err := checkPrivilege(caller, policy, mayPromote); err != nil {
		return err
	}
	if err := note.CheckPresent(); err != nil {
		return err
	}
	if err := checkNotSuperseded(tx, note.List(record.Proposes)); err != nil {
		return err
	}

	id := record.Short(note.ID)
	if hasCheck && !caller.Person {
		return fault.New(fault.Refused, "note %s carries a check, which only a person can put into the policy", id).
			WithHint("Ask a person.")
	}
	if note.Retired {
		return fault.New(fault.Conflict, "note %s is superseded", id)
	}
	return nil
}

type rejectInput struct {
	noteInput
	Reason string `json:"reason" is:"line" doc:"Why; its author can read that"`
}

func reject(c *action.Call, tx *store.Tx, in rejectInput) (reviewed, error) {
	note, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return reviewed{}, err
	}
	if err := in.CheckUnchanged(note); err != nil {
		return reviewed{}, err
	}
	out := reviewed{Item: note.Item(tx.Now)}
	out.Status = record.Rejected

	status := note.Standing()
	if status == record.Rejected {
		return out, nil
	}
	if status != record.Pending {
		return reviewed{}, fault.New(fault.Conflict, "note %s is %s, not pending", note.Item(tx.Now), status).
			WithHint("`belay memory pending` lists those that wait.")
	}

	why := "rejected by " + c.Caller.Name + ": " + cmp.Or(in.Reason, "no reason given")
	d := tx.Edit(note)
	d.Set(record.Status, record.Rejected)
	d.Add(record.Comments, why)

	_, err = leaveReceipt(c.Caller, tx, d, Receipt{
		Cause:    causeRejected,
		Detail:   why,
		Existing: note.ID,
		Next:     "A person can still promote it.",
	})
	return out, err
}
