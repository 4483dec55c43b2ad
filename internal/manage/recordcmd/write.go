package recordcmd

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// edit lets fn change a record, and returns the result.
func edit(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string, fn func(*record.Draft) error) (view, error) {
	r, err := tx.Get(name, "")
	if err != nil {
		return view{}, err
	}
	if r.Kind.Managed {
		return view{}, fault.New(fault.Refused, "a %s is written only by its own actions", r.Kind.Name).WithHint("`belay schema` lists the actions.")
	}
	return save(ctx, ws, tx, tx.Edit(r), fn)
}

func save(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, d *record.Draft, fn func(*record.Draft) error) (view, error) {
	if err := fn(d); err != nil {
		return view{}, err
	}
	if err := tx.Seal(); err != nil {
		return view{}, err
	}
	return get(action.Shim(ctx, ws), tx, idInput{d.Base.ID})
}

type createInput struct {
	Kind  record.OpenKind `json:"kind" is:"required" doc:"What sort of record"`
	Title string          `json:"title" is:"required line" doc:"One line"`
	Body  string          `json:"body" doc:"The details"`
	Tags  []string        `json:"tags" is:"word" doc:"Labels to find it by"`
	Paths []string        `json:"paths" is:"pattern" doc:"Files, folders or globs that it is about"`
	Set   schema.Object   `json:"set" doc:"Its other fields; belay schema KIND lists them"`

	others record.Values
}

// Check implements action.Checker.
func (in *createInput) Check(issues *fault.Issues) {
	if in.Kind != "" {
		in.others = record.KindOf(string(in.Kind)).Parse("set", in.Set, func(f *record.Field) bool {
			return record.Settable(f) && f != record.Status
		}, issues)
	}
}

func create(c *action.Call, in createInput) (out view, err error) {
	kind, values := record.KindOf(string(in.Kind)), append(record.Values{
		record.Title.Given(in.Title), record.Body.Given(in.Body), record.Tags.Given(in.Tags...), record.Paths.Given(in.Paths...),
	}, in.others...)
	show := func(tx *store.Tx, id string) (err error) {
		if err = tx.Seal(); err == nil {
			out, err = get(c, tx, idInput{id})
		}
		return err
	}
	if kind.Family == record.Notes {
		err = curate(c.Ctx, c.Workspace, kind, values, show)
	} else {
		err = c.Update(c.Ctx, func(tx *store.Tx) error {
			d := tx.Create(kind)
			if err := tx.Fill(d, values); err != nil {
				return err
			}
			return show(tx, d.Base.ID)
		})
	}
	return out, err
}

type updateInput struct {
	idInput
	Set       schema.Object `json:"set" doc:"Fields and their new values; null clears one. On the command line also NAME=VALUE"`
	Append    string        `json:"append" doc:"Text to add to the body, as a new paragraph"`
	IfVersion *int          `json:"if_version" is:"min=0" doc:"Write only if the record still has this version"`
}

// Check implements action.Checker.
func (in *updateInput) Check(issues *fault.Issues) {
	if len(in.Set) == 0 && in.Append == "" && !issues.Has("set") && !issues.Has("append") {
		issues.Add("set", "there is nothing to update: give set or append")
	}
}

func update(c *action.Call, tx *store.Tx, in updateInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		var issues fault.Issues
		values := d.Base.Kind.Parse("set", in.Set, record.Settable, &issues)
		if len(issues) > 0 {
			return issues.As(fault.Invalid).WithHint("`belay schema %s` lists the fields.", d.Base.Kind.Name)
		}
		if in.IfVersion != nil && *in.IfVersion != d.Base.Version {
			tips := d.Base.Tips()
			return fault.New(fault.Stale, "%s %s has version %d, not %d; %s wrote to it last",
				d.Base.Kind.Name, record.Short(d.Base.ID), d.Base.Version, *in.IfVersion, tips[len(tips)-1].Actor.Name).
				WithHint("Read it again with `belay record get %s`, and redo your edit.", record.Short(d.Base.ID))
		}
		if i := slices.IndexFunc(values, func(v record.Value) bool { return v.Field == record.Status }); i >= 0 {
			d.Move(strings.Join(values[i].Values, ""), tx.Now)
			values = slices.Delete(values, i, i+1)
		}
		if err := tx.Fill(d, values); err != nil {
			return err
		}
		if body := d.Get(record.Body); in.Append != "" && body != "" {
			d.Set(record.Body, strings.TrimRight(body, "\n")+"\n\n"+in.Append)
		} else if in.Append != "" {
			d.Set(record.Body, in.Append)
		}
		return nil
	})
}

type transitionInput struct {
	idInput
	Status string `json:"status" is:"required word" doc:"A status, or the project's name for one; a refusal lists where it can go"`
}

func transition(c *action.Call, tx *store.Tx, in transitionInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		status, name, err := task.Status(tx, in.Status)
		if err != nil {
			return err
		}
		if d.Base.Retired && status == record.Active {
			return fault.New(fault.Conflict, "note %s is superseded", record.Short(d.Base.ID)).
				WithHint("To go back to it, `belay remember` it again and supersede the newer note.")
		}
		if d.Move(status, tx.Now); d.Base.Kind == record.Task {
			d.Set(record.StatusName, name)
		}
		return d.Base.CheckPresent()
	})
}

func remove(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		d.Set(record.Removed, "true")
		return nil
	})
}

func restore(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		d.Set(record.Removed, "")
		return nil
	})
}

func curate(ctx context.Context, ws *workspace.Workspace, kind *record.Kind, values record.Values, then func(tx *store.Tx, id string) error) error {
	_, err := memory.Offer(ctx, ws, memory.Proposal{Kind: kind, Values: values}, func(tx *store.Tx, out memory.Outcome) error {
		if out.Outcome == memory.Duplicate {
			ws.Warn("this note was there already, and is now confirmed")
		}
		return then(tx, out.ID)
	})
	return err
}
