package report

import (
	"cmp"
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/term"
)

type boardInput struct {
	CountTo int `json:"count_to" is:"min=1 max=1000" doc:"Where a column stops counting. Default: 1000"`
	Limit   int `json:"limit" is:"min=1 max=1000 default=10" doc:"The most records in each column"`
}

type card struct {
	record.Item
	Priority int    `json:"priority"`
	Holder   string `json:"holder,omitempty"`
}

func (c card) Print(p *term.Page) {
	if c.Holder != "" {
		c.Title += " (" + c.Holder + ")"
	}
	c.Item.Print(p)
}

type column struct {
	Name string `json:"name"`
	action.List[card]
}

func (c column) Print(p *term.Page) {
	if c.Total == 0 {
		return
	}
	total := fmt.Sprint(c.Total)
	if c.TotalCapped {
		total += "+"
	}
	term.Group(p, fmt.Sprintf("%s (%s)", c.Name, total), c.Items)
}

type wall struct {
	NeedsPerson []column              `json:"needs_person"`
	Columns     []column              `json:"columns"`
	Assignments []dispatch.Assignment `json:"assignments"`
}

func (w wall) Print(p *term.Page) {
	for _, c := range w.NeedsPerson {
		c.Name = "For a person: " + c.Name
		c.Print(p)
	}
	term.Group(p, "Workers", w.Assignments)
	for _, c := range w.Columns {
		c.Print(p)
	}
	if p.String() == "" {
		p.Aside("There is no task yet. `belay task add` files one.")
	}
}

func board(c *action.Call, tx *store.Tx, in boardInput) (w wall, err error) {
	fill := func(name string, q store.Query) column {
		q.Cap = in.CountTo
		list, listErr := action.ListRecords(tx, q, action.Paging{Limit: in.Limit}, func(r *record.Record) (card, error) {
			held, live := r.LiveClaim(tx.Now)
			if !live {
				held.Name = ""
			}
			return card{r.Item(tx.Now), r.Int(record.Priority), held.Name}, nil
		})
		err = cmp.Or(err, listErr)
		return column{name, list}
	}
	having := func(status string) store.Query { return store.Of(record.Task, status) }
	done := having(record.Done)
	done.Order = "born DESC"
	w.NeedsPerson = []column{
		fill("requests", mail.Undecided(tx)),
		fill("proposals", store.Of(record.Proposal, record.Waiting)),
		fill("reviews", having(record.InHumanReview)),
		fill("notes", store.Query{Where: "status = ?", Args: []any{record.Pending}, Order: "born"}),
		fill("conflicts", store.InConflict()),
	}
	w.Columns = []column{
		fill("ready", task.Ready(tx)),
		fill(record.InProgress, task.InProgress(tx)),
		fill(record.InReview, having(record.InReview)),
		fill("waiting", tx.WithStatus(having(record.Open), record.Open).And("queue IS NULL")),
		fill(record.Blocked, having(record.Blocked)),
		fill(record.Deferred, having(record.Deferred)),
		fill(record.Done, done),
	}
	live, liveErr := dispatch.Live(c.Workspace, tx)
	for _, a := range live {
		a.WarnIfLost(c.Ctx, c.Workspace)
	}
	w.Assignments = append([]dispatch.Assignment{}, live[:min(len(live), in.Limit)]...)
	return w, cmp.Or(err, liveErr)
}
