package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// listName is input that names one of the vocabulary's lists. Each is called after the field that takes its words.
type listName string

const (
	typeList     listName = "type"
	severityList listName = "severity"
	statusList   listName = "status"
)

// Choices implements schema.Chooser.
func (listName) Choices() []string {
	return []string{string(typeList), string(severityList), string(statusList)}
}

// builtIn returns the words that the list has in every project.
func (l listName) builtIn() []string {
	switch l {
	case typeList:
		return []string{"task", "bug", "feature", "chore", "epic"}
	case severityList:
		return []string{"low", "medium", "high", "critical"}
	default:
		var statuses []string
		for _, state := range record.Task.States {
			statuses = append(statuses, state.Name)
		}
		return statuses
	}
}

// word is one entry of the vocabulary.
type word struct {
	Of       listName `json:"of"`
	Name     string   `json:"name"`
	Means    string   `json:"means,omitempty"`
	About    string   `json:"about,omitempty"`
	BuiltIn  bool     `json:"built_in"`
	Archived bool     `json:"archived"`

	// records is empty for a built-in word that the project has left alone. There are several if two clones each
	// added the word.
	records []*record.Record
}

func (w word) Print(p *term.Page) {
	var remarks []string
	if w.Means != "" {
		remarks = append(remarks, "means "+w.Means)
	}
	if w.Archived {
		remarks = append(remarks, "archived")
	}
	if w.About != "" {
		remarks = append(remarks, w.About)
	}
	p.Row(fmt.Sprintf("%-8s", w.Of), w.Name, strings.Join(remarks, "; "))
}

// wordList is one list of the vocabulary.
type wordList struct {
	name  listName
	words []word
}

// readWordList returns the built-in words, and then the project's own. Of a word's records, the latest counts.
func readWordList(tx *store.Tx, name listName) (wordList, error) {
	records, err := tx.Records(store.Of(record.Term))
	if err != nil {
		return wordList{}, err
	}

	list := wordList{name: name}
	for _, builtIn := range name.builtIn() {
		list.words = append(list.words, word{Of: name, Name: builtIn, BuiltIn: true})
	}
	for _, r := range records {
		if listName(r.Get(record.Sort)) != name {
			continue
		}

		w := list.findOrAdd(r.Get(record.Title))
		w.Means = r.Get(record.Means)
		w.About = r.Get(record.Body)
		w.Archived = r.Standing() == record.Archived
		w.records = append(w.records, r)
	}
	return list, nil
}

// find returns the word with a name in any letter case, or nil.
func (l *wordList) find(name string) *word {
	for i, w := range l.words {
		if fsx.Fold(w.Name) == fsx.Fold(name) {
			return &l.words[i]
		}
	}
	return nil
}

func (l *wordList) findOrAdd(name string) *word {
	if w := l.find(name); w != nil {
		return w
	}

	l.words = append(l.words, word{Of: l.name, Name: name})
	return &l.words[len(l.words)-1]
}

// isEdited reports whether the project has added a word to the list, or archived one.
func (l *wordList) isEdited() bool {
	return slices.ContainsFunc(l.words, func(w word) bool { return len(w.records) > 0 })
}

// refusal says that a name is archived or unknown, and which ones can be used.
func (l *wordList) refusal(name string) error {
	var usable []string
	for _, w := range l.words {
		if !w.Archived {
			usable = append(usable, w.Name)
		}
	}

	why := "is archived"
	if l.find(name) == nil {
		why = "is not in the project's vocabulary" + text.Suggest(name, usable)
	}
	issues := fault.Issues{{Path: string(l.name), Message: schema.Quote(name) + " " + why}}
	return issues.As(fault.Invalid).WithHint("Use one of: %s.", text.Some(usable, 30))
}

// WordsAreKnown returns the rule that a task's type and severity come from the vocabulary, once the project has edited
// that list. It also clears the project's name for a task's status when the status changes.
func WordsAreKnown() store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task {
			return nil
		}

		if d.Touches(record.Status) && !d.Touches(record.StatusName) {
			d.Set(record.StatusName, "")
		}
		if err := checkWord(tx, d, record.TaskType, typeList); err != nil {
			return err
		}
		return checkWord(tx, d, record.Severity, severityList)
	}
}

// checkWord checks what a draft writes to a field against a list, and gives it the list's spelling.
func checkWord(tx *store.Tx, d *record.Draft, field *record.Field, name listName) error {
	given := d.Get(field)
	if !d.Touches(field) || given == "" {
		return nil
	}
	list, err := readWordList(tx, name)
	if err != nil {
		return err
	}

	if w := list.find(given); w != nil && !w.Archived {
		d.Set(field, w.Name)
		return nil
	}
	if list.isEdited() {
		return list.refusal(given)
	}
	return nil
}

// Status returns the status that a word means. If the word is the project's own name for that, it also returns the
// name as the vocabulary spells it.
func Status(tx *store.Tx, given string) (status, name string, err error) {
	status = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(given))
	if isBuiltInStatus(status) {
		return status, "", nil
	}

	list, err := readWordList(tx, statusList)
	if err != nil {
		return "", "", err
	}
	w := list.find(given)
	if w == nil || w.Archived {
		return "", "", list.refusal(given)
	}
	return w.Means, w.Name, nil
}

// isBuiltInStatus reports whether some kind of record has this status.
func isBuiltInStatus(name string) bool {
	return slices.Contains(record.AnyStatus("").Choices(), name)
}
