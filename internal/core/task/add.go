package task

import (
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
)

const (
	maxSimilar    = 5  // tasks in a reply
	maxTitleTerms = 32 // that are compared
)

type addInput struct {
	Title    string   `json:"title" is:"required line" doc:"What to do, in one line"`
	Body     string   `json:"body" doc:"The details"`
	Type     string   `json:"type" is:"word" doc:"Such as task, bug, feature or chore"`
	Priority int      `json:"priority" is:"min=0 max=4 default=2" doc:"0 comes first"`
	After    []string `json:"after" is:"word" doc:"Ids of the tasks that must finish first"`
	Parent   string   `json:"parent" is:"word" doc:"Id of the task that this is part of"`
	Paths    []string `json:"paths" is:"pattern" doc:"Files, folders or globs that it will touch"`
	Tags     []string `json:"tags" is:"word" doc:"Labels to find it by"`

	Severity string        `json:"severity" is:"word rare" doc:"Such as low, medium, high or critical"`
	Estimate time.Duration `json:"estimate" is:"rare" doc:"How long it should take, like 2h"`
	Steps    []string      `json:"steps" is:"rare" doc:"Its checklist; repeat the flag for each step"`
}

type added struct {
	ID      string        `json:"id"`
	Similar []record.Item `json:"similar"`
}

func (a added) Print(p *term.Page) {
	p.Line("Added task %s.", record.Short(a.ID))
	term.Group(p, "Similar tasks", a.Similar)
}

func add(_ *action.Call, tx *store.Tx, in addInput) (added, error) {
	similar, err := findSimilar(tx, in.Title)
	if err != nil {
		return added{}, err
	}

	d := tx.Create(record.Task)
	err = tx.Fill(d, record.Values{
		record.Title.Given(in.Title),
		record.Body.Given(in.Body),
		record.TaskType.Given(in.Type),
		record.Priority.Given(strconv.Itoa(in.Priority)),
		record.After.Given(in.After...),
		record.Parent.Given(in.Parent),
		record.Paths.Given(in.Paths...),
		record.Tags.Given(in.Tags...),
		record.Severity.Given(in.Severity),
		record.Estimate.Given(formatEstimate(in.Estimate)),
		record.Steps.Given(in.Steps...),
	})
	if err != nil {
		return added{}, err
	}

	// Only the task that it is part of can wait for a new one.
	if in.Parent != "" && len(in.After) > 0 {
		if err := tx.Seal(); err != nil {
			return added{}, err
		}
		if err := tx.CheckCanStart(d); err != nil {
			return added{}, err
		}
	}
	return added{ID: d.Base.ID, Similar: similar}, nil
}

// formatEstimate returns an estimate as it is stored, or "" if none was given.
func formatEstimate(estimate time.Duration) string {
	if estimate == 0 {
		return ""
	}
	return estimate.String()
}

// findSimilar finds the tasks whose titles have many of their words in common with this one.
func findSimilar(tx *store.Tx, title string) ([]record.Item, error) {
	hits, err := tx.Search(title, []string{record.Task.Name}, maxSimilar)
	if err != nil {
		return nil, err
	}

	wanted := terms.Query(title, maxTitleTerms)
	similar := []record.Item{}
	for _, hit := range hits {
		if shareHalf(wanted, terms.Query(hit.Get(record.Title), maxTitleTerms)) {
			similar = append(similar, hit.Item(tx.Now))
		}
	}
	return similar, nil
}

// shareHalf reports whether at least half of all the words in two lists are in both.
func shareHalf(a, b []string) bool {
	inBoth := 0
	for _, word := range b {
		if slices.Contains(a, word) {
			inBoth += 2 // once in each list
		}
	}
	return 2*inBoth >= len(a)+len(b)
}
