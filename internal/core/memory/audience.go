package memory

import (
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// isFor reports whether an audience, in folded case, means the agent: by its name, its harness, its role, or the
// worker that it is a run of.
func isFor(agent workspace.Caller, audience string) bool {
	name := fsx.Fold(agent.Name)
	if audience == name || audience == agent.Harness || audience == agent.Role {
		return true
	}
	if agent.Assigned == "" {
		return false
	}

	// A run is named after its worker, with a dash and a suffix.
	dash := strings.LastIndexByte(name, '-')
	return dash >= 0 && audience == name[:dash]
}

// sameAudience reports whether two notes are for the same agents, so that one can stand for the other.
func sameAudience(a, b *record.Record) bool {
	return fsx.Fold(a.Get(record.Audience)) == fsx.Fold(b.Get(record.Audience))
}

// forAudienceOf addresses a proposal to the same agents as an older note. Only an instruction can have an audience.
func (p Proposal) forAudienceOf(older *record.Record) Proposal {
	if p.Kind == record.Instruction {
		p.Values = append(p.Values, record.Audience.Given(older.Get(record.Audience)))
	}
	return p
}

// Addressed returns the ids of the live instructions that are for the agent in particular, and of those that are for
// other agents.
func Addressed(tx *store.Tx, agent workspace.Caller) (mine, others []string, err error) {
	err = eachAddressed(tx, func(id, audience string) {
		if isFor(agent, audience) {
			mine = append(mine, id)
		} else {
			others = append(others, id)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return mine, others, nil
}
