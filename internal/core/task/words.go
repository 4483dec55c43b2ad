package task

import (
	"cmp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

type listWordsInput struct {
	Of       listName `json:"of" doc:"Which list. Default: all"`
	Archived bool     `json:"archived" doc:"Also the archived words"`
	Limit    int      `json:"limit" is:"min=1 max=1000 default=1000" doc:"The most items to return"`
	Offset   int      `json:"offset" is:"min=0" doc:"How many items to skip"`
}

func listWords(_ *action.Call, tx *store.Tx, in listWordsInput) (action.List[word], error) {
	names := []listName{typeList, severityList, statusList}
	if in.Of != "" {
		names = []listName{in.Of}
	}

	var words []word
	for _, name := range names {
		list, err := readWordList(tx, name)
		if err != nil {
			return action.List[word]{}, err
		}
		for _, w := range list.words {
			if in.Archived || !w.Archived {
				words = append(words, w)
			}
		}
	}
	return action.PageOf(words, action.Paging{Limit: in.Limit, Offset: in.Offset}), nil
}

// renamableStatus is input that names a status for which a project may have its own name. The statuses of review are
// not among them, since only a submission leads there.
type renamableStatus string

// Choices implements schema.Chooser.
func (renamableStatus) Choices() []string {
	return []string{record.Open, record.Blocked, record.Deferred, record.Done, record.Dropped}
}

type wordInput struct {
	Of   listName `json:"of" is:"required" doc:"Which list"`
	Name string   `json:"name" is:"required word" doc:"The word"`
}

type addWordInput struct {
	wordInput
	Means renamableStatus `json:"means" doc:"For a status name: the status that it stands for"`
	About string          `json:"about" is:"line" doc:"When to use it"`
}

// Check implements action.Checker.
func (in *addWordInput) Check(issues *fault.Issues) {
	isStatus := in.Of == statusList
	name := fsx.Fold(in.Name)
	if isStatus && (isBuiltInStatus(name) || name == anyStatus) {
		issues.Add("name", "is one of Belay's own statuses")
		return
	}

	if in.Of == "" || issues.Has("means") { // the fault has been reported
		return
	}
	hasMeaning := in.Means != ""
	if isStatus != hasMeaning {
		issues.Add("means", "is needed for a status name, and for nothing else")
	}
}

// addWord also brings back a word that is archived.
func addWord(_ *action.Call, tx *store.Tx, in addWordInput) (word, error) {
	list, err := readWordList(tx, in.Of)
	if err != nil {
		return word{}, err
	}
	w := list.findOrAdd(in.Name)
	if w.Means != "" && w.Means != string(in.Means) {
		return word{}, fault.New(fault.Conflict, "%s means %s already, and tasks may rely on that", w.Name, w.Means).
			WithHint("Choose another name.")
	}

	w.Means = string(in.Means)
	w.About = cmp.Or(in.About, w.About)
	w.Archived = false
	saveWord(tx, *w)
	return *w, nil
}

func archiveWord(_ *action.Call, tx *store.Tx, in wordInput) (word, error) {
	list, err := readWordList(tx, in.Of)
	if err != nil {
		return word{}, err
	}
	w := list.find(in.Name)
	if w == nil {
		return word{}, fault.New(fault.NotFound, "%v", list.refusal(in.Name)).
			WithHint("`belay vocabulary list` shows the words.")
	}
	if w.BuiltIn && (w.Of == statusList || w.Name == record.TaskType.Default) {
		return word{}, fault.New(fault.Refused, "Belay itself relies on %s", w.Name)
	}

	w.Archived = true
	saveWord(tx, *w)
	return *w, nil
}

// saveWord writes a word to each of its records, or to a new one.
func saveWord(tx *store.Tx, w word) {
	var drafts []*record.Draft
	for _, r := range w.records {
		drafts = append(drafts, tx.Edit(r))
	}
	if len(drafts) == 0 {
		drafts = append(drafts, tx.Create(record.Term))
	}

	status := record.Active
	if w.Archived {
		status = record.Archived
	}
	for _, d := range drafts {
		d.Set(record.Title, w.Name)
		d.Set(record.Sort, string(w.Of))
		d.Set(record.Means, w.Means)
		d.Set(record.Body, w.About)
		d.Set(record.Status, status)
	}
}
