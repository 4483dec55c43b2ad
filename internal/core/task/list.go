package task

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// anyStatus is what task.list takes for tasks of every status, so no project may call a status that.
const anyStatus = "all"

type listInput struct {
	Status string `json:"status" is:"word" doc:"A status, the project's name for one, or all. Default: the unfinished"`
	Parent string `json:"parent" is:"word" doc:"Only the parts of this task"`
	Tag    string `json:"tag" is:"word" doc:"A tag that it has"`
	action.Paging
}

func list(_ *action.Call, tx *store.Tx, in listInput) (action.List[record.Item], error) {
	q, statusName, err := selectByStatus(tx, in.Status)
	if err != nil {
		return action.List[record.Item]{}, err
	}
	if in.Parent != "" {
		parent, err := tx.Get(in.Parent, record.Tasks)
		if err != nil {
			return action.List[record.Item]{}, err
		}
		q = partsAmong(q, parent.ID)
	}

	q = q.WithLabel(store.LabelStatus, statusName).WithLabel(store.LabelTag, in.Tag)
	q.Order = store.Urgency
	return action.ListItems(tx, q, in.Paging)
}

// selectByStatus selects the tasks in the status that was asked for. If that was by the project's own name for it, the
// name is returned too.
func selectByStatus(tx *store.Tx, asked string) (q store.Query, name string, err error) {
	switch asked {
	case "":
		return Unfinished(), "", nil
	case anyStatus:
		return allTasks(), "", nil
	}

	status, name, err := Status(tx, asked)
	if err != nil {
		return store.Query{}, "", err
	}
	return inStatus(tx, status), name, nil
}
