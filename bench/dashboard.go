package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"
)

const (
	pageGoal = 2
	pageRuns = 31

	pagesFile = "dashboard/src/shell/pages.ts"
)

// unmeasuredPages have no goal. The first two check the whole store, on request. A run is one record and a file's end.
var unmeasuredPages = []string{"doctor", "health", "run"}

// dashboard measures the reads of each page on a small store and a large one in turn.
func dashboard(b *bench, on backend) error {
	stores, err := b.stores(on, few, many)
	if err != nil {
		return err
	}

	var visits []visit
	var reads [2][][]string
	for i, p := range stores {
		visits, err = visitsTo(p)
		if err != nil {
			return err
		}
		url, stop, err := serve(p)
		if err != nil {
			return err
		}
		defer stop()

		var addresses []string
		for _, v := range visits {
			addresses = append(addresses, v.address)
		}
		reads[i], err = b.readsOf(url, addresses)
		if err != nil {
			return err
		}
	}

	out := newTable(fmt.Sprint("The dashboard's data on ", on, ", by the clock"), "page", "reads",
		fmt.Sprint("ms at ", few), fmt.Sprint("ms at ", many), "ratio",
		fmt.Sprint("bytes at ", few), fmt.Sprint("bytes at ", many), "ratio", "goal")
	var missed error
	for i, v := range visits {
		small, large, err := loadByTurns(reads[0][i], reads[1][i])
		if err != nil {
			missed = errors.Join(missed, err)
			continue
		}

		slower, larger := large.ms/small.ms, float64(large.bytes)/float64(small.bytes)
		fmt.Fprintf(out, "%s\t%d\t%.1f\t%.1f\t%.2f\t%d\t%d\t%.2f\t%d\t\n",
			v.name, len(reads[1][i]), small.ms, large.ms, slower, small.bytes, large.bytes, larger, pageGoal)
		if max(slower, larger) > pageGoal {
			missed = errors.Join(missed, fmt.Errorf("the page %s misses its goal on %s", v.name, on))
		}
	}
	return errors.Join(missed, out.Flush())
}

// visit is an address of the dashboard, under a name that is the same for each store.
type visit struct{ name, address string }

// visitsTo returns a visit to each page that the dashboard has. It gives those that show one thing something to show.
func visitsTo(p project) ([]visit, error) {
	examples, err := exampleVisits(p)
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(pagesFile)
	if err != nil {
		return nil, err
	}

	var visits []visit
	for _, match := range regexp.MustCompile(`(?m)^ +\["(\w+)",`).FindAllSubmatch(source, -1) {
		page := string(match[1])
		switch {
		case slices.Contains(unmeasuredPages, page):
		case examples[page] != nil:
			visits = append(visits, examples[page]...)
		default:
			visits = append(visits, visit{page, page})
		}
	}
	if len(visits) == 0 {
		return nil, errors.New(pagesFile + " names no page")
	}
	return visits, nil
}

// exampleVisits writes a change, a task in review and a mission. It returns visits with parameters, by their pages.
func exampleVisits(p project) (map[string][]visit, error) {
	var task, change, mission struct{ ID string }
	var steps struct{ Items []struct{ ID string } }

	if err := p.ask(&task, "task", "add", "Start"); err != nil {
		return nil, err
	}
	if err := succeed(p.belay("task", "claim", task.ID)); err != nil {
		return nil, err
	}
	err := p.ask(&change, "change", "apply", "--intent=Start", `--files={"path": "a.txt", "content": "a"}`)
	if err != nil {
		return nil, err
	}
	if err := succeed(p.belay("task", "submit", task.ID, "--summary=Started")); err != nil {
		return nil, err
	}
	if err := p.ask(&mission, "mission", "draft", "ideate", "Go on"); err != nil {
		return nil, err
	}
	if err := p.ask(&steps, "timeline"); err != nil {
		return nil, err
	}
	if len(steps.Items) == 0 {
		return nil, errors.New("the change made no step")
	}

	word := newProse(1).text(1)
	return map[string][]visit{
		"change":  {{"change", "change?id=" + change.ID}},
		"changes": {{"changes", "changes"}, {"changes, of a file", "changes?q=a.txt"}},
		"file":    {{"file", "file?path=a.txt"}},
		"memory":  {{"memory", "memory"}, {"memory, searched", "memory?q=" + word}},
		"mission": {{"mission", "mission?id=" + mission.ID}},
		"record":  {{"record, a task", "record?id=" + ref(500)}, {"record, a note", "record?id=" + ref(501)}},
		"review":  {{"review", "review?id=" + task.ID}},
		"step":    {{"step", "step?id=" + steps.Items[0].ID}},
		"tasks":   {{"tasks", "tasks"}, {"tasks, searched", "tasks?q=" + word}},
	}, nil
}

// ask runs a command, and decodes the data of its reply.
func (p project) ask(data any, args ...string) error {
	out, err := p.belay(append(args, "--json")...).Output()
	if err != nil {
		return fmt.Errorf("%v: %w: %s", args, err, out)
	}
	return json.Unmarshal(out, &struct{ Data any }{data})
}

// load is what a page's reads take together.
type load struct {
	ms    float64 // the median
	bytes int
}

// loadByTurns repeats a page's reads of two stores.
func loadByTurns(smallReads, largeReads []string) (small, large load, err error) {
	var times [2][]time.Duration
	var sizes [2]int
	for range pageRuns {
		for i, reads := range [][]string{smallReads, largeReads} {
			began := time.Now()
			sizes[i], err = fetchAll(reads)
			if err != nil {
				return load{}, load{}, err
			}
			times[i] = append(times[i], time.Since(began))
		}
	}
	return load{median(times[0]), sizes[0]}, load{median(times[1]), sizes[1]}, nil
}
