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

// may refuses an agent what the policy leaves to people.
func may(caller workspace.Caller, cfg config.Config, what config.Privilege) error {
	if caller.Person || slices.Contains(cfg.Memory.AgentsMay, what) {
		return nil
	}
	return fault.New(fault.Refused, "%s is a person's to do, and you are the agent %s", what, caller.Name).WithHint("Ask a person. `belay memory policy` shows what agents may do.")
}

// NotesAreReviewed returns the rule that no action takes a note past the person who is to see it first.
func NotesAreReviewed(ws *workspace.Workspace, isUpkeep bool) store.Rule {
	return func(_ *store.Tx, d *record.Draft) error {
		switch elsewhere := d.Get(record.Home) != ""; {
		case d.Base.Kind.Family != record.Notes, elsewhere && (d.IsNew() || d.Base.Get(record.Home) != ""): // a stand-in is not served
			return nil
		case !elsewhere && (d.IsNew() || d.Touches(record.Home)):
			admit(ws, d)
			return nil
		}
		if refusal := barred(ws.Config.Memory, d.Written(record.Paths)); refusal != nil {
			return refusal
		}
		from, to := d.Base.Get(record.Status), d.Get(record.Status)
		waited := from == record.Pending || from == record.Rejected
		if waited && to == record.Active {
			d.Add(record.Supersedes, d.Base.List(record.Proposes)...)
			d.Replace(record.Proposes)
			return may(ws.Caller, ws.Config, "promote")
		}
		if waited && len(d.Written(record.Supersedes)) > 0 {
			return fault.New(fault.Refused, "note %s has not been let in, so it cannot supersede another", record.Short(d.Base.ID))
		}
		served := []*record.Field{record.Status, record.Title, record.Body, record.Supersedes, record.KindField, record.Paths, record.Expires, record.Removed, record.Audience, record.Home}
		changesMemory := (from == record.Active || to == record.Active) && slices.ContainsFunc(served, d.Touches)
		if ws.Config.Memory.AutoPromote || !changesMemory || isUpkeep || may(ws.Caller, ws.Config, "promote") == nil {
			return nil
		}
		return fault.New(fault.Refused, "notes wait for a person here, and so do changes to note %s", record.Short(d.Base.ID)).
			WithHint("Propose a new one with `belay remember`, and have it supersede this.")
	}
}

// admit keeps a note that an agent brings in without curation, as by an import or a move, from passing a person by.
// What it imports is not known to be a person's either.
func admit(ws *workspace.Workspace, d *record.Draft) {
	if ws.Caller.Person {
		return
	}
	if d.Touches(record.Imported) && d.Get(record.Source) == record.ByPerson {
		d.Set(record.Source, record.ByAgent)
	}
	if !ws.Config.Memory.AutoPromote && d.Get(record.Status) == record.Active && may(ws.Caller, ws.Config, "promote") != nil {
		hold(d)
		ws.Warn("the notes wait for a person: `belay memory pending`")
	}
}

// hold makes a new note wait, and what it supersedes with it.
func hold(d *record.Draft) {
	older := d.Written(record.Supersedes)
	d.Set(record.Status, record.Pending)
	d.Replace(record.Supersedes)
	d.Add(record.Proposes, older...)
}

type waiting struct {
	record.Item
	Author      string          `json:"author"`
	Provenance  string          `json:"provenance"`
	Proposes    []string        `json:"proposes,omitempty"`
	Contradicts []string        `json:"contradicts,omitempty"`
	Check       json.RawMessage `json:"check,omitempty"`
}

func (w waiting) Print(p *term.Page) {
	w.Title += " (by " + w.Author + ")"
	for _, id := range w.Proposes {
		w.Title += ", replacing " + record.Short(id)
	}
	if w.Check != nil {
		w.Title += ", with the check " + string(w.Check)
	}
	w.Item.Print(p)
}

// checkOf returns a note's check as the policy would have it, or nil if it has none or the policy has it already.
func checkOf(cfg config.Config, r *record.Record) (id string, check json.RawMessage) {
	fields, err := schema.ParseObject([]byte(r.Get(record.Rule)))
	if err != nil {
		return "", nil
	}
	given, _ := fields.Get("id")
	id, _ = given.(string)
	id = cmp.Or(id, "note-"+record.Short(r.ID))
	if _, has := fields.Get("message"); !has {
		fields = fields.With("message", r.Get(record.Title))
	}
	check, _ = schema.Marshal(append(schema.Object{{Name: "id", Value: id}}, fields.Without("id")...)) // it was parsed
	file, _ := config.WithCheck(nil, "", check)
	if alone, err := config.Parse(file); err == nil && len(alone.Checks) == 1 && slices.ContainsFunc(cfg.Checks, alone.Checks[0].Equal) {
		return id, nil
	}
	return id, check
}

func pending(c *action.Call, tx *store.Tx, in action.Paging) (action.List[waiting], error) {
	staged, stagedErr := tx.Records(store.Query{Where: "status = 'pending'", Order: "born"})
	checked, err := tx.Records(tx.Current(store.Labelled(store.LabelCheck, "")))
	var all []waiting
	for _, r := range append(staged, checked...) {
		if _, check := checkOf(c.Config, r); check != nil || r.Standing() == record.Pending {
			all = append(all, waiting{r.Item(tx.Now), r.AuthorName(), r.Provenance(), r.List(record.Proposes), r.List(record.Contradicts), check})
		}
	}
	return action.PageOf(all, in), cmp.Or(stagedErr, err)
}

type noteInput struct {
	ID string `json:"id" is:"required word" doc:"The note"`
}

type reviewed struct {
	record.Item
	Check string `json:"check,omitempty"` // the id of the one that was written
}

func (r reviewed) Print(p *term.Page) {
	if p.Line("Note %s is %s.", r.Item, r.Status); r.Check != "" {
		p.Line("Its check is now %s in %s. Commit that file, so that `belay verify` enforces it too.", r.Check, config.Path)
	}
}

func promote(c *action.Call, tx *store.Tx, in noteInput) (reviewed, error) {
	r, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return reviewed{}, err
	}
	id, check := checkOf(c.Config, r)
	out := reviewed{Item: r.Item(tx.Now)}
	switch err = cmp.Or(may(c.Caller, c.Config, "promote"), r.CheckPresent(), checkCurrent(tx, r.List(record.Proposes))); {
	case err != nil:
		return out, err
	case check != nil && !c.Caller.Person:
		return out, fault.New(fault.Refused, "note %s carries a check, which only a person can put into the policy", record.Short(r.ID)).WithHint("Ask a person.")
	case r.Retired:
		return out, fault.New(fault.Conflict, "note %s is superseded", record.Short(r.ID))
	case check != nil && slices.ContainsFunc(c.Config.Checks, func(other config.Check) bool { return other.ID == id }):
		return out, fault.New(fault.Conflict, "the policy has another check called %s", id).WithHint("Rename or remove that one in %s.", config.Path)
	}
	d := tx.Edit(r)
	if d.Set(record.Status, record.Active); r.IsWeak() {
		d.Set(record.Confidence, "medium")
	}
	if out.Status = record.Active; check == nil {
		return out, nil
	}
	if err := tx.Seal(); err != nil {
		return out, err
	}
	out.Check = id
	return out, editPolicy(c.Workspace, func(file []byte) ([]byte, error) {
		return config.WithCheck(file, "From Belay's note "+record.Short(r.ID)+".", check)
	})
}

type rejectInput struct {
	noteInput
	Reason string `json:"reason" is:"line" doc:"Why; its author can read that"`
}

func reject(c *action.Call, tx *store.Tx, in rejectInput) (reviewed, error) {
	r, err := tx.Get(in.ID, record.Notes)
	if err != nil {
		return reviewed{}, err
	}
	out := reviewed{Item: r.Item(tx.Now)}
	if out.Status = record.Rejected; r.Standing() == record.Rejected {
		return out, nil
	} else if r.Standing() != record.Pending {
		return out, fault.New(fault.Conflict, "note %s is %s, not pending", r.Item(tx.Now), r.Standing()).WithHint("`belay memory pending` lists those that wait.")
	}
	d, why := tx.Edit(r), "rejected by "+c.Caller.Name+": "+cmp.Or(in.Reason, "no reason given")
	d.Set(record.Status, record.Rejected)
	d.Add(record.Comments, why)
	_, err = leaveReceipt(c.Caller, tx, d, Receipt{Cause: record.Rejected, Detail: why, Existing: r.ID, Next: "A person can still promote it."})
	return out, err
}
