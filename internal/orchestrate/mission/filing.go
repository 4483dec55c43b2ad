package mission

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxFiled bounds the tasks that one phase files.
const maxFiled = 200

// requestedTasks returns the titles of an answer's lines that start with TASK:. One in a block of code is only quoted.
func requestedTasks(answer string) []string {
	marker := regexp.MustCompile(`^\s*(?:[-*]\s+|\d+\.\s+)?(?:\[ \]\s+)?(?:\*\*)?TASK(?:\*\*)?:(?:\*\*)?\s*(\S.*)`)

	var titles []string
	isQuoted := false
	for line := range strings.Lines(answer) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			isQuoted = !isQuoted
			continue
		}

		match := marker.FindStringSubmatch(line)
		if match != nil && !isQuoted {
			titles = append(titles, match[1])
		}
	}
	return titles
}

func (a *attempt) fileRequested(tx *store.Tx) error {
	return a.fileTasks(tx, a.toFile, "Asked for", "")
}

// fileTasks gives each title a task, and notes that in the evidence. It may be repeated.
func (a *attempt) fileTasks(tx *store.Tx, titles []string, source, tag string) error {
	body := fmt.Sprintf("%s in the phase %s of mission %s.", source, a.step.Name, a.mission.Item)

	for _, title := range titles {
		if len(a.phase.Filed) == maxFiled {
			a.ws.Warn("the phase %s files only its first %d tasks", a.step.Name, maxFiled)
			return nil
		}

		id, err := fileTask(tx, a.mission.ID, title, body, tag)
		if err != nil {
			return err
		}
		if !slices.Contains(a.phase.Filed, id) {
			a.phase.Filed = append(a.phase.Filed, id)
		}
	}
	return nil
}

// fileTask makes a task, unless the mission has filed it already or it is still open from another.
func fileTask(tx *store.Tx, missionID, title, body, tag string) (id string, err error) {
	title = text.Clip(text.Line(worker.Clean(title)), record.TitleLength)

	ref := filedRef("", title)
	t, err := tx.First(withRef(ref))
	if err != nil {
		return "", err
	}

	// A finding that comes back after its task was finished gets a new one.
	if t != nil && record.Task.Finished(t.Standing()) && !slices.Contains(t.List(record.Related), missionID) {
		ref = filedRef(missionID, title)
		t, err = tx.First(withRef(ref))
		if err != nil {
			return "", err
		}
	}
	if t != nil {
		return t.ID, nil
	}

	d := tx.Create(record.Task)
	d.Set(record.Title, title)
	d.Set(record.Body, body)
	d.Set(record.Ref, ref)
	d.Add(record.Tags, tag)
	d.Add(record.Related, missionID)
	return d.Base.ID, tx.Seal() // so that a repeat finds it
}

// filedRef returns the ref by which a filed task is found again, in one mission or with "" in any.
func filedRef(missionID, title string) string {
	key := missionID + fsx.Fold(strings.TrimRight(title, "."))
	return "filed-" + fsx.Sum([]byte(key))[:12]
}
