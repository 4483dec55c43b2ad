package task

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// anyStatus is what task.list takes for tasks of every status, so no project may call a status that.
const anyStatus = "all"

// readiness is input that picks one of the two sorts of open task.
type readiness string

const (
	onlyReady   readiness = "ready"
	onlyWaiting readiness = "waiting"
)

// Choices implements schema.Chooser.
func (readiness) Choices() []string { return []string{string(onlyReady), string(onlyWaiting)} }

type listInput struct {
	Status   string    `json:"status" is:"word" doc:"A status, the project's name for one, or all. Default: the unfinished"`
	Parent   string    `json:"parent" is:"word" doc:"Only the parts of this task"`
	Tag      string    `json:"tag" is:"word" doc:"A tag that it has"`
	Type     string    `json:"type" is:"word" doc:"Such as bug"`
	Priority *int      `json:"priority" is:"min=0 max=4" doc:"0 to 4"`
	Holder   string    `json:"holder" is:"word" doc:"Who has claimed it"`
	Query    string    `json:"query" is:"content" doc:"Words that it has"`
	Only     readiness `json:"only" doc:"One sort of open task"`
	Details  bool      `json:"details" doc:"In JSON, also these fields and a count by status"`
	action.Paging
}

type taskList struct {
	action.List[listed]
	Counts []statusCount `json:"counts,omitempty"`
}

// listed is a task in a list. All but its item is there only on request, since agents pay for every word.
type listed struct {
	record.Item
	Priority *int     `json:"priority,omitempty"`
	Type     string   `json:"type,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Holder   string   `json:"holder,omitempty"`
}

// statusCount says how many tasks the list would have with another status. The empty one stands for the unfinished.
type statusCount struct {
	Status string `json:"status"`
	Total  *int   `json:"total,omitempty"` // nil if too many tasks have the query's words to count them
}

func list(_ *action.Call, tx *store.Tx, in listInput) (taskList, error) {
	only, err := filterOf(tx, in)
	if err != nil {
		return taskList{}, err
	}
	if in.Query == "" {
		return listFiltered(tx, in, only)
	}
	return listWithWords(tx, in, only)
}

// mostSorted is how many tasks with a query's words are looked up, sorted and counted.
const mostSorted = 1000

// listWithWords looks up the tasks that have some words. If they are too many, it goes through the list instead until
// the page is full, and counts only among the latest.
func listWithWords(tx *store.Tx, in listInput, only filter) (taskList, error) {
	words, err := tx.Words(in.Query, record.Task)
	if err != nil {
		return taskList{}, err
	}

	latest, err := words.Latest(mostSorted + 1)
	if err != nil {
		return taskList{}, err
	}
	if len(latest) <= mostSorted {
		return listFiltered(tx, in, only.among(latest))
	}

	q, err := selectTasks(tx, in, only)
	if err != nil {
		return taskList{}, err
	}
	wanted := in.Offset + in.Limit + 1 // to see whether there are more
	first, err := words.FirstOf(q, wanted)
	if err != nil {
		return taskList{}, err
	}

	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(first, latest))))
	out, err := listPage(tx, in, only.among(known))
	if err != nil {
		return taskList{}, err
	}

	if len(first) == wanted {
		out.Total, out.TotalCapped = out.Total-1, true
	}
	if in.Details {
		out.Counts = uncounted()
	}
	return out, nil
}

func selectTasks(tx *store.Tx, in listInput, only filter) (store.Query, error) {
	q, err := selectByStatus(tx, in.Status, only)
	if err != nil {
		return store.Query{}, err
	}
	return narrowToReadiness(tx, q, in.Only)
}

func listFiltered(tx *store.Tx, in listInput, only filter) (taskList, error) {
	out, err := listPage(tx, in, only)
	if err != nil || !in.Details {
		return out, err
	}

	out.Counts, err = countByStatus(tx, only)
	return out, err
}

func listPage(tx *store.Tx, in listInput, only filter) (taskList, error) {
	q, err := selectTasks(tx, in, only)
	if err != nil {
		return taskList{}, err
	}

	if !in.Details {
		return listBriefly(tx, q, in.Paging)
	}
	page, err := action.ListRecords(tx, q, in.Paging, func(task *record.Record) (listed, error) {
		return inDetail(tx, task), nil
	})
	return taskList{List: page}, err
}

// listBriefly decodes no record.
func listBriefly(tx *store.Tx, q store.Query, paging action.Paging) (taskList, error) {
	page, err := action.ListItems(tx, q, paging)
	if err != nil {
		return taskList{}, err
	}

	items := make([]listed, len(page.Items))
	for i, item := range page.Items {
		items[i].Item = item
	}
	return taskList{List: action.List[listed]{Items: items, Total: page.Total}}, nil
}

func inDetail(tx *store.Tx, task *record.Record) listed {
	priority := task.Int(record.Priority)
	out := listed{
		Item:     task.Item(tx.Now),
		Priority: &priority,
		Type:     task.Get(record.TaskType),
		Tags:     task.List(record.Tags),
	}
	if claim, isLive := task.LiveClaim(tx.Now); isLive {
		out.Holder = claim.Name
	}
	return out
}

func countByStatus(tx *store.Tx, only filter) ([]statusCount, error) {
	totals := map[string]int{}
	for _, state := range record.Task.States {
		total, _, err := tx.Count(only.narrow(tx, inStatus(tx, state.Name)))
		if err != nil {
			return nil, err
		}

		totals[state.Name] = total
		totals[anyStatus] += total
		if !state.Final {
			totals[""] += total
		}
	}

	counts := uncounted()
	for i := range counts {
		counts[i].Total = new(totals[counts[i].Status])
	}
	return counts, nil
}

// uncounted lists the statuses that a list can have, without their totals.
func uncounted() []statusCount {
	counts := []statusCount{{Status: ""}, {Status: anyStatus}}
	for _, state := range record.Task.States {
		counts = append(counts, statusCount{Status: state.Name})
	}
	return counts
}

// filter is what a list asks of its tasks, apart from their status.
type filter struct {
	parent, tag, taskType string
	priority              *int
	held                  *store.Query // the tasks of one holder
	numbers               *[]int       // of the tasks with some words
}

func (f filter) among(numbers []int) filter {
	f.numbers = &numbers
	return f
}

func filterOf(tx *store.Tx, in listInput) (filter, error) {
	f := filter{tag: in.Tag, taskType: in.Type, priority: in.Priority}
	if in.Parent != "" {
		parent, err := tx.Get(in.Parent, record.Tasks)
		if err != nil {
			return filter{}, err
		}
		f.parent = parent.ID
	}

	if in.Holder != "" {
		agents, err := holdersCalled(tx, in.Holder)
		if err != nil {
			return filter{}, err
		}
		held := heldByAny(tx, agents)
		f.held = &held
	}
	return f, nil
}

// holdersCalled returns the ids of the agents of a name that hold a task.
func holdersCalled(tx *store.Tx, name string) ([]string, error) {
	held, err := tx.Records(tx.Held(record.Task))
	if err != nil {
		return nil, err
	}

	var agents []string
	for _, task := range held {
		if claim, _ := task.Claim(); strings.EqualFold(claim.Name, name) {
			agents = append(agents, claim.Agent)
		}
	}
	return agents, nil
}

// narrow applies the filter to a query on the table records alone. The result is counted in full.
func (f filter) narrow(tx *store.Tx, q store.Query) store.Query {
	if f.parent != "" {
		q = partsAmong(q, f.parent)
	}
	if f.priority != nil {
		q = q.And("priority = ?", *f.priority)
	}
	if f.held != nil {
		q = q.And(f.held.Where, f.held.Args...)
	}
	if f.numbers != nil {
		q = tx.AmongNumbers(q, *f.numbers)
	}

	if f.held != nil { // which are few
		q = q.HavingLabel(store.LabelTag, f.tag).HavingLabel(store.LabelType, f.taskType)
	} else {
		q = tx.WithTag(q, f.tag).WithLabel(store.LabelType, f.taskType)
	}
	q.Order = store.Urgency
	q.Cap = store.NoCap
	return q
}

// selectByStatus selects the tasks in the status that was asked for, perhaps by the project's own name for it.
func selectByStatus(tx *store.Tx, asked string, only filter) (store.Query, error) {
	switch asked {
	case "":
		return only.narrow(tx, Unfinished()), nil
	case anyStatus:
		return only.narrow(tx, allTasks()), nil
	}

	status, name, err := Status(tx, asked)
	if err != nil {
		return store.Query{}, err
	}
	q := only.narrow(tx, inStatus(tx, status)).WithLabel(store.LabelStatus, name)
	q.Order = store.Urgency
	q.Cap = store.NoCap
	return q, nil
}

func narrowToReadiness(tx *store.Tx, q store.Query, only readiness) (store.Query, error) {
	switch only {
	case onlyReady:
		ready := tx.ReadyTasks()
		return q.And(ready.Where, ready.Args...), nil
	case onlyWaiting:
		waiting, err := tx.WaitingTasks()
		return q.And(waiting.Where, waiting.Args...), err
	default:
		return q, nil
	}
}
