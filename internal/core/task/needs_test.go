package task

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// arrive writes a task with links that no rule has seen, as an import or a sync does. Its id follows from its title.
func arrive(tx *store.Tx, title, parent string, after ...string) *record.Draft {
	d := tx.Add(record.Create(idOf(title), record.Task))
	d.Set(record.Title, title)
	if parent != "" {
		d.Set(record.Parent, idOf(parent))
	}
	for _, earlier := range after {
		d.Add(record.After, idOf(earlier))
	}
	return d
}

func idOf(title string) string { return strings.Repeat(title, store.IDLength) }

func TestAPartThatItsEpicsPrerequisiteNeedsGoesFirst(t *testing.T) {
	ws := newWorkspace(t)
	for _, task := range [][]string{{"e", "", "c"}, {"a", "e"}, {"d", "e"}, {"c", "", "b"}, {"b", "", "a"}} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			arrive(tx, task[0], task[1], task[2:]...)
			return nil
		})
	}

	for _, next := range []string{"a", "b", "c", "d", "e"} {
		if got := readyTitles(t, ws); !slices.Equal(got, []string{next}) {
			t.Fatalf("%v are ready, want %s", got, next)
		}
		for _, item := range mustWrite(t, ws, ready, readyInput{Explain: true}).NotReady.Items {
			if strings.Contains(item.Why, "cycle") {
				t.Errorf("%s %s", item.Title, item.Why)
			}
		}
		mustWrite(t, ws, done, doneInput{ID: idOf(next)})
	}
}

func TestTheQueueFollowsFromAnyLinks(t *testing.T) {
	ws := newWorkspace(t)
	ws.DryRun = true
	titles := strings.Split("abcdef", "")

	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := func() string { return []string{"", titles[random.IntN(len(titles))]}[min(random.IntN(3), 1)] }

		wstest.Update(t, ws, func(tx *store.Tx) error {
			for _, title := range titles {
				arrive(tx, title, some(), strings.Fields(some())...)
				if err := checkQueue(t, tx, seed); err != nil {
					return err
				}
			}
			for _, i := range random.Perm(len(titles)) {
				task, err := tx.Load(idOf(titles[i]))
				if err != nil {
					return err
				}
				if random.IntN(2) == 0 {
					tx.Edit(task).Set(record.Status, record.Done)
				} else {
					tx.Edit(task).Replace([]*record.Field{record.After, record.Parent}[random.IntN(2)])
				}
				if err := checkQueue(t, tx, seed); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// checkQueue holds the stored queue against what each open task waits for.
func checkQueue(t *testing.T, tx *store.Tx, seed uint64) error {
	if err := tx.Seal(); err != nil {
		return err
	}
	open, err := tx.IDs(store.Of(record.Task, record.Open))
	if err != nil {
		return err
	}
	queued, err := tx.IDs(Ready(tx))
	if err != nil {
		return err
	}

	for _, id := range open {
		waits, err := tx.Waits(id)
		if err != nil {
			return err
		}
		isFree := len(waits.Prerequisites) == 0 && waits.Epic.ID == "" && !waits.HasParts
		if isFree != slices.Contains(queued, id) {
			t.Errorf("seed %d: the queue is wrong about %s, which waits for %+v", seed, id, waits)
		}
	}
	return nil
}
