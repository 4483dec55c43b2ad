package memory

import (
	"cmp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

type reclassifyInput struct {
	ID   string          `json:"id" is:"word" doc:"The note. Default: every fact that reads like another kind"`
	Kind record.NoteKind `json:"kind" doc:"Default: what its title reads like"`
}

// Check implements action.Checker.
func (in *reclassifyInput) Check(issues *fault.Issues) {
	if in.Kind != "" && in.ID == "" {
		issues.Add("id", "is needed with kind")
	}
}

type reclassified struct {
	record.Item
	Was string `json:"was"`
}

func (r reclassified) Print(p *term.Page) {
	p.Row(record.Short(r.ID), r.Kind, r.Title+" (was a "+r.Was+")")
}

func reclassify(_ *action.Call, tx *store.Tx, in reclassifyInput) (out action.List[reclassified], err error) {
	records := make([]*record.Record, 1)
	if in.ID != "" {
		records[0], err = tx.Get(in.ID, record.Notes)
	} else {
		records, err = tx.Records(liveNotes(tx).And("kind = 'fact'"))
	}
	if err != nil {
		return out, err
	}
	var all []reclassified
	for _, r := range records {
		kind := cmp.Or(string(in.Kind), Classify(r.Get(record.Title)).Name)
		if kind != r.Kind.Name && record.KindOf(kind).Family == record.Notes && (in.Kind != "" || kind != "fact") {
			item := r.Item(tx.Now)
			item.Kind = kind
			all = append(all, reclassified{item, r.Kind.Name})
			tx.Edit(r).Set(record.KindField, kind)
		}
	}
	return action.PageOf(all, action.Paging{Limit: store.CountCap}), nil
}
