package recordcmd

import (
	"cmp"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type idInput struct {
	ID string `json:"id" is:"required word" doc:"An id, a unique start of one, or a ref"`
}

func get(c *action.Call, tx *store.Tx, in idInput) (view, error) {
	r, err := tx.Get(in.ID, "")
	if err != nil {
		return view{}, err
	}
	return viewOf(c.Ctx, c.Workspace, tx, r)
}

type findInput struct {
	Kind       record.AnyKind    `json:"kind" doc:"Default: all but leases, mail and the records of reviews and dispatch"`
	Status     record.AnyStatus  `json:"status" doc:"Default: all but the removed, and those of other projects"`
	Tag        string            `json:"tag" is:"word" doc:"A tag that it has"`
	Author     string            `json:"author" is:"word" doc:"Who first wrote it"`
	Conflicted bool              `json:"conflicted" doc:"Only records with conflicts"`
	Provenance record.Provenance `json:"provenance" doc:"Who or what it came from"`
	Weak       bool              `json:"weak" doc:"Also automatic notes of low confidence"`
	action.Paging
}

func find(_ *action.Call, tx *store.Tx, in findInput) (action.List[record.Item], error) {
	q := store.Query{Order: "born DESC"}.WithLabel(store.LabelTag, in.Tag).WithLabel(store.LabelAuthor, in.Author)
	if in.Kind != "" {
		q = q.And("kind = ?", string(in.Kind))
	} else {
		unlisted, args := store.In(record.KindNames(func(k *record.Kind) bool { return k.Unlisted }))
		q = q.And("kind NOT IN "+unlisted, args...)
	}
	if in.Provenance == record.Automatic {
		q = q.And("provenance IN (?, ?)", record.Automatic, store.Weak)
	} else if in.Provenance != "" {
		q = q.And("provenance = ?", string(in.Provenance))
	}
	if !in.Weak && in.Status != record.Pending {
		q = q.And("provenance <> ?", store.Weak)
	}
	if in.Conflicted {
		q = q.And("conflicted = 1")
	}
	return action.ListItems(tx, tx.WithStatus(q, string(in.Status)), in.Paging)
}

type historyInput struct {
	idInput
	action.Paging
}

type event struct {
	Op      string    `json:"op"`
	At      time.Time `json:"at"`
	Action  string    `json:"action"`
	Author  string    `json:"author"`
	Person  bool      `json:"person"`
	Harness string    `json:"harness,omitempty"`
	Model   string    `json:"model,omitempty"`
	Writes  []write   `json:"writes"`
}

// write gives a field a value. An empty value cleared the field or removed members from it.
type write struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

func (e event) Print(p *term.Page) {
	var writes []string
	for _, w := range e.Writes {
		if f := record.Task.Field(w.Field); f != nil && f.JSON && w.Value != "" {
			w.Value = "…"
		}
		writes = append(writes, w.Field+"="+text.Clip(cmp.Or(w.Value, "(cleared)"), 40))
	}
	p.Row(e.At.Local().Format(time.DateTime), e.Author, e.Action+": "+strings.Join(writes, ", "))
}

func history(c *action.Call, tx *store.Tx, in historyInput) (list action.List[event], err error) {
	r, err := tx.Get(in.ID, "")
	if err != nil {
		return list, err
	}
	ops, total, err := tx.History(r.ID, in.Limit, in.Offset)
	list = action.List[event]{Items: []event{}, Total: total}
	budget := commentBudget
	for _, op := range ops {
		if budget < 0 {
			c.Warn("this page was cut at %s; go on from offset %d", text.Size(commentBudget), in.Offset+len(list.Items))
			break
		}
		by := op.Stamp()
		e := event{Op: op.ID, At: by.Time, Action: op.Header.Action, Author: by.Actor.Name, Person: by.Actor.Person, Harness: by.Actor.Harness, Model: by.Actor.Model}
		for _, change := range op.Header.Changes {
			for _, w := range change.Writes {
				if change.Record == r.ID {
					e.Writes, budget = append(e.Writes, write{w.Field, op.Value(w)}), budget-len(op.Value(w))
				}
			}
		}
		list.Items = append(list.Items, e)
	}
	return list, err
}
