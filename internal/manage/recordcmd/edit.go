package recordcmd

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// editRecord starts a draft of the named record, unless only its kind's own actions may write it.
func editRecord(tx *store.Tx, name string) (*record.Draft, error) {
	r, err := tx.Get(name, "")
	if err != nil {
		return nil, err
	}
	if r.Kind.Managed {
		return nil, fault.New(fault.Refused, "a %s is written only by its own actions", r.Kind.Name).
			WithHint("`belay schema` lists the actions.")
	}
	return tx.Edit(r), nil
}

// sealAndView applies the transaction's drafts, and returns a record as it then is.
func sealAndView(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, id string) (view, error) {
	if err := tx.Seal(); err != nil {
		return view{}, err
	}
	return readView(ctx, ws, tx, id)
}

type updateInput struct {
	idInput
	Set    schema.Object `json:"set" doc:"Fields and their new values; null clears one. On the command line also NAME=VALUE"`
	Append string        `json:"append" doc:"Text to add to the body, as a new paragraph"`
	action.Seen
}

// Check implements action.Checker.
func (in *updateInput) Check(issues *fault.Issues) {
	isEmpty := len(in.Set) == 0 && in.Append == ""
	wasFaulty := issues.Has("set") || issues.Has("append") // a faulty field reads as empty
	if isEmpty && !wasFaulty {
		issues.Add("set", "there is nothing to update: give set or append")
	}
}

func update(c *action.Call, tx *store.Tx, in updateInput) (view, error) {
	d, err := editRecord(tx, in.ID)
	if err != nil {
		return view{}, err
	}

	var issues fault.Issues
	values := d.Base.Kind.Parse("set", in.Set, record.Settable, &issues)
	if len(issues) > 0 {
		return view{}, issues.As(fault.Invalid).WithHint("`belay schema %s` lists the fields.", d.Base.Kind.Name)
	}
	if err := in.CheckUnchanged(d.Base); err != nil {
		return view{}, err
	}

	if err := setFields(tx, d, values); err != nil {
		return view{}, err
	}
	if in.Append != "" {
		d.Set(record.Body, withParagraph(d.Get(record.Body), in.Append))
	}
	return sealAndView(c.Ctx, c.Workspace, tx, d.Base.ID)
}

// setFields writes the values. A status goes through Draft.Move, which also ends a claim.
func setFields(tx *store.Tx, d *record.Draft, values record.Values) error {
	var others record.Values
	for _, v := range values {
		if v.Field == record.Status {
			d.Move(strings.Join(v.Values, ""), tx.Now)
		} else {
			others = append(others, v)
		}
	}
	return tx.Fill(d, others)
}

func withParagraph(body, paragraph string) string {
	if body == "" {
		return paragraph
	}
	return strings.TrimRight(body, "\n") + "\n\n" + paragraph
}

type transitionInput struct {
	idInput
	Status string `json:"status" is:"required word" doc:"A status, or the project's name for one; a refusal lists where it can go"`
	action.Seen
}

func transition(c *action.Call, tx *store.Tx, in transitionInput) (view, error) {
	d, err := editRecord(tx, in.ID)
	if err != nil {
		return view{}, err
	}
	if err := in.CheckUnchanged(d.Base); err != nil {
		return view{}, err
	}
	status, projectName, err := task.Status(tx, in.Status)
	if err != nil {
		return view{}, err
	}

	if d.Base.Retired && status == record.Active {
		return view{}, fault.New(fault.Conflict, "note %s is superseded", record.Short(d.Base.ID)).
			WithHint("To go back to it, `belay remember` it again and supersede the newer note.")
	}
	if err := d.Base.CheckPresent(); err != nil {
		return view{}, err
	}

	d.Move(status, tx.Now)
	if d.Base.Kind == record.Task {
		d.Set(record.StatusName, projectName)
	}
	return sealAndView(c.Ctx, c.Workspace, tx, d.Base.ID)
}

func remove(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	d, err := editRecord(tx, in.ID)
	if err != nil {
		return view{}, err
	}

	d.Set(record.Removed, "true")
	return sealAndView(c.Ctx, c.Workspace, tx, d.Base.ID)
}

func restore(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	d, err := editRecord(tx, in.ID)
	if err != nil {
		return view{}, err
	}

	d.Set(record.Removed, "")
	return sealAndView(c.Ctx, c.Workspace, tx, d.Base.ID)
}
