package lease

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type breakInput struct {
	Paths  []string `json:"paths" is:"required pattern" doc:"Every lease that overlaps one of these ends"`
	Reason string   `json:"reason" is:"line" doc:"Why; kept with each lease"`
}

type broken struct {
	Broken []Lease `json:"broken"`
}

func (b broken) Print(p *term.Page) {
	for _, l := range b.Broken {
		p.Line("Broke %s's lease on %s.", l.Agent, l.Path)
	}
}

func breakLeases(c *action.Call, tx *store.Tx, in breakInput) (broken, error) {
	leases, err := Leases(c.Place(), tx, overlapping(c.Repo, in.Paths))
	if err != nil {
		return broken{}, err
	}
	if len(leases) == 0 {
		return broken{}, fault.New(fault.NotFound, "no lease overlaps %s", text.Some(in.Paths, 5)).
			WithHint("`belay lease list` shows all leases.")
	}

	end(tx, record.Broken, leases)
	for _, l := range leases {
		tx.Edit(l.record).Set(record.Body, in.Reason)
	}
	return broken{Broken: leases}, nil
}
