package recordcmd

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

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
	return action.ListItems(tx, recordsMatching(tx, in), in.Paging)
}
