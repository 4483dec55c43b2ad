package report

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/term"
)

type boardInput struct {
	CountTo int `json:"count_to" is:"min=1 max=1000" doc:"Where a column stops counting. Default: tasks are all counted"`
	Limit   int `json:"limit" is:"min=1 max=1000 default=10" doc:"The most records in each column"`
}

// board is the reply of `belay board`.
type board struct {
	NeedsPerson []column              `json:"needs_person"`
	Columns     []column              `json:"columns"`
	Assignments []dispatch.Assignment `json:"assignments"`
}

func (b board) Print(p *term.Page) {
	for _, c := range b.NeedsPerson {
		c.Name = "For a person: " + c.Name
		c.Print(p)
	}
	term.Group(p, "Workers", b.Assignments)
	for _, c := range b.Columns {
		c.Print(p)
	}

	if p.String() == "" {
		p.Aside("There is no task yet. `belay task add` files one.")
	}
}

func showBoard(c *action.Call, tx *store.Tx, in boardInput) (board, error) {
	m := newModel(c.Workspace, tx)

	needsPerson, err := readColumns(tx, m.pendingDecisions(personAtHand), in)
	if err != nil {
		return board{}, err
	}
	byStatus, err := m.tasksByStatus()
	if err != nil {
		return board{}, err
	}
	columns, err := readColumns(tx, byStatus, in)
	if err != nil {
		return board{}, err
	}

	assignments, err := m.assignments()
	if err != nil {
		return board{}, err
	}
	for _, a := range assignments {
		a.WarnIfLost(c.Ctx, c.Workspace)
	}

	return board{NeedsPerson: needsPerson, Columns: columns, Assignments: firstFew(assignments, in.Limit)}, nil
}

type column struct {
	Name string `json:"name"`
	action.List[card]
}

func readColumns(tx *store.Tx, groups []group, in boardInput) ([]column, error) {
	show := func(r *record.Record) (card, error) { return cardOf(r, tx.Now), nil }

	columns := make([]column, len(groups))
	for i, g := range groups {
		g.query.Cap = cmp.Or(in.CountTo, g.query.Cap)
		cards, err := action.ListRecords(tx, g.query, action.Paging{Limit: in.Limit}, show)
		if err != nil {
			return nil, err
		}
		columns[i] = column{Name: g.name, List: cards}
	}
	return columns, nil
}

func (c column) Print(p *term.Page) {
	if c.Total == 0 {
		return
	}

	total := strconv.Itoa(c.Total)
	if c.TotalCapped {
		total += "+"
	}
	term.Group(p, fmt.Sprintf("%s (%s)", c.Name, total), c.Items)
}

// card is a record in a column.
type card struct {
	record.Item
	Priority int    `json:"priority"`
	Holder   string `json:"holder,omitempty"`
}

func cardOf(r *record.Record, now time.Time) card {
	c := card{Item: r.Item(now), Priority: r.Int(record.Priority)}
	if claim, isLive := r.LiveClaim(now); isLive {
		c.Holder = claim.Name
	}
	return c
}

func (c card) Print(p *term.Page) {
	if c.Holder != "" {
		c.Title += " (" + c.Holder + ")"
	}
	c.Item.Print(p)
}
