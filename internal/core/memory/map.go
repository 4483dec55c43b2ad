package memory

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// latestPerTopic is how many notes a topic shows.
const latestPerTopic = 2

// topic is a kind, a tag or a folder, with its notes.
type topic struct {
	Name   string        `json:"name"`
	Notes  int           `json:"notes"`
	Latest []record.Item `json:"latest"`
}

func (t topic) Print(p *term.Page) {
	var titles []string
	for _, item := range t.Latest {
		titles = append(titles, text.Clip(item.Title, 50))
	}
	p.Row(fmt.Sprintf("%5d", t.Notes), t.Name, strings.Join(titles, " · "))
}

type topicMap struct {
	Kinds   action.List[topic] `json:"kinds"`
	Tags    action.List[topic] `json:"tags"`
	Folders action.List[topic] `json:"folders"`
}

func (m topicMap) Print(p *term.Page) {
	p.Heading("Kinds")
	m.Kinds.Print(p)
	printUnlessEmpty(p, "Tags", m.Tags)
	printUnlessEmpty(p, "Folders", m.Folders)
}

func mapTopics(c *action.Call, tx *store.Tx, in surveyInput) (topicMap, error) {
	kinds := topicsByName{}
	tags := topicsByName{}
	folders := topicsByName{}

	err := eachActiveNote(c.Console, tx, in.Latest, func(note *record.Record) error {
		if note.StatusAt(tx.Now) != record.Active { // it has expired
			return nil
		}

		item := note.Item(tx.Now)
		kinds.add(item, note.Kind.Name)
		tags.add(item, note.List(record.Tags)...)
		folders.add(item, foldersOf(note.List(record.Paths))...)
		return nil
	})
	if err != nil {
		return topicMap{}, err
	}
	return topicMap{Kinds: kinds.page(in.Paging), Tags: tags.page(in.Paging), Folders: folders.page(in.Paging)}, nil
}

// foldersOf returns the distinct folders that paths name or lie in. A name with an extension is taken for a file.
func foldersOf(paths []string) []string {
	var folders []string
	for _, pattern := range paths {
		folder := glob.Stem(record.FileOf(pattern))
		if path.Ext(folder) != "" {
			folder = path.Dir(folder)
		}
		folders = append(folders, folder)
	}
	return distinct(folders)
}

type topicsByName map[string]topic

// add counts a note under each of the names. Notes must come newest first.
func (topics topicsByName) add(note record.Item, names ...string) {
	for _, name := range names {
		t := topics[name]
		t.Name = name
		t.Notes++
		if len(t.Latest) < latestPerTopic {
			t.Latest = append(t.Latest, note)
		}
		topics[name] = t
	}
}

// page lists the topics with the most notes first.
func (topics topicsByName) page(paging action.Paging) action.List[topic] {
	sorted := slices.SortedFunc(maps.Values(topics), func(a, b topic) int {
		return cmp.Or(b.Notes-a.Notes, strings.Compare(a.Name, b.Name))
	})
	return action.PageOf(sorted, paging)
}
