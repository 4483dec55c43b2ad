package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// titled is a store of tasks, beside the titles that it should have. A task's number is its place plus one.
type titled struct {
	replica
	ids, titles []string
}

func (s *titled) add(tx *store.Tx, title string) {
	d := tx.Create(record.Task)
	d.Set(record.Title, title)
	s.ids = append(s.ids, d.Base.ID)
	s.titles = append(s.titles, title)
}

func (s *titled) rename(place int, title string) {
	s.edit(s.ids[place], func(d *record.Draft) { d.Set(record.Title, title) })
	s.titles[place] = title
}

// checkWord holds both readers of the index against the titles.
func (s *titled) checkWord(t *testing.T, word string) {
	t.Helper()
	var want []int
	for place, title := range slices.Backward(s.titles) {
		if strings.Contains(title, word) {
			want = append(want, place+1)
		}
	}

	check(t, s.View(t.Context(), func(tx *store.Tx) error {
		words, err := tx.Words(word, record.Task)
		check(t, err)
		latest, err := words.Latest(len(s.titles))
		check(t, err)
		ranking, err := tx.Rank(terms.Weigh(word, 1), nil, len(s.titles))
		check(t, err)

		var ranked []int
		for _, hit := range ranking.Top {
			ranked = append(ranked, hit.Num)
		}
		slices.Sort(ranked)
		slices.Reverse(ranked)
		if !slices.Equal(latest, want) || !slices.Equal(ranked, want) || ranking.Terms[0].Records != len(want) {
			t.Fatalf("%s: the list has %v, and search finds %v and counts %d; want %v",
				word, latest, ranked, ranking.Terms[0].Records, want)
		}
		return nil
	}))
}

func (s *titled) scores(t *testing.T, query string) (top []store.Scored) {
	check(t, s.View(t.Context(), func(tx *store.Tx) error {
		ranking, err := tx.Rank(terms.Weigh(query, 8), nil, len(s.titles))
		check(t, err)
		top = ranking.Top
		return nil
	}))
	return top
}

func TestAnswersDoNotDependOnTheBacklog(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		s := &titled{replica: on.replica(t, "a")}
		s.do(func(tx *store.Tx) error {
			for i := range 400 { // too many to put off, and three rows of one list
				s.add(tx, fmt.Sprint("Red fox number", i))
			}
			return nil
		})

		random := rand.New(rand.NewPCG(1, 2))
		titles := []string{"Red fox", "Red red owl", "Grey owl", "A fox"}
		places := []int{0, 1, 149, 150, 151, 300, 399} // at the ends of rows
		for range 70 {                                 // which fills the backlog once
			title := titles[random.IntN(len(titles))]
			if random.IntN(4) == 0 {
				s.do(func(tx *store.Tx) error { s.add(tx, title); return nil })
			} else {
				s.rename(places[random.IntN(len(places))], title)
			}
			s.checkWord(t, "fox")
			s.checkWord(t, "owl")
		}

		before := s.scores(t, "red fox owl")
		s.do(func(tx *store.Tx) error {
			waiting, err := store.One[int](tx, "SELECT COUNT(*) FROM backlog")
			check(t, err)
			isSame, err := tx.MatchesLog(t.Context())
			if waiting == 0 || waiting >= 64 || !isSame {
				t.Errorf("%d rows wait, and the index is a replay's: %t", waiting, isSame)
			}
			return err
		})
		s.do((*store.Tx).Rebuild)
		if after := s.scores(t, "red fox owl"); !slices.Equal(before, after) {
			t.Errorf("with a backlog the scores are %v, and without one %v", before, after)
		}
	})
}

func TestALargeWriteOverrulesTheBacklog(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		s := &titled{replica: on.replica(t, "a")}
		s.do(func(tx *store.Tx) error { s.add(tx, "An owl"); return nil })

		var long strings.Builder
		for i := range 1100 {
			fmt.Fprint(&long, " word", i)
		}
		s.edit(s.ids[0], func(d *record.Draft) {
			d.Set(record.Title, "A hawk")
			d.Set(record.Body, long.String())
		})
		s.titles[0] = "A hawk"

		s.checkWord(t, "owl")
		s.checkWord(t, "hawk")
	})
}

func TestADamagedBacklogIsReported(t *testing.T) {
	r := backend("").replica(t, "a")
	r.create(record.Task, "Red fox")
	r.do(func(tx *store.Tx) error { return tx.Exec("UPDATE backlog SET weights = ?", []byte{1}) })

	err := r.View(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Search("fox", nil, 1)
		return err
	})
	if !fault.Is(err, fault.Damaged) {
		t.Errorf("got %v", err)
	}
	r.do((*store.Tx).Rebuild)
}

func TestTheBacklogCountsWhenCommonTermsAreSkipped(t *testing.T) {
	s := &titled{replica: backend("").replica(t, "a")}
	s.do(func(tx *store.Tx) error {
		for i := range 1100 { // too many to put off
			s.add(tx, fmt.Sprint("word", i))
		}
		s.add(tx, "Hawk")
		return nil
	})
	s.rename(1100, "Owl")

	// These rows stand for a large store, in which a fox is too common to read beside any rarer word.
	s.do(func(tx *store.Tx) error {
		for start := 2000; start < 2800; start++ {
			list := []byte{0, 0, byte(start >> 8), byte(start), 1, 1}
			check(
				t,
				tx.Exec("INSERT INTO postings (term, kind, start, list) VALUES ('fox', 'task', ?, ?)", start, list),
			)
		}
		return tx.Exec("UPDATE project SET documents = 200000")
	})

	check(t, s.View(t.Context(), func(tx *store.Tx) error {
		for query, want := range map[string]bool{"owl fox": true, "hawk fox": false} {
			ranking, err := tx.Rank(terms.Weigh(query, 2), nil, 1)
			check(t, err)
			if got := slices.ContainsFunc(ranking.Terms, func(t store.Weighed) bool { return t.Skipped }); got != want {
				t.Errorf("%s: a term is skipped: %t", query, got)
			}
		}
		return nil
	}))
}

func TestMergingReadsNoRowBetweenAnOldRecordAndANewOne(t *testing.T) {
	workAmong := func(tasks int) (work int) {
		s := &titled{replica: backend("").replica(t, "a")}
		s.do(func(tx *store.Tx) error {
			for range tasks {
				s.add(tx, "Red fox")
			}
			return nil
		})
		s.rename(1, "Red owl")
		s.rename(tasks-1, "Red owl")

		s.do(func(tx *store.Tx) error {
			before, err := tx.Work()
			check(t, err)
			check(t, tx.MergeBacklog())
			after, err := tx.Work()
			work = after - before
			return err
		})
		s.checkWord(t, "owl")
		s.checkWord(t, "fox")
		return work
	}

	if few, many := workAmong(750), workAmong(3000); many > few {
		t.Errorf("it takes %d steps among few tasks, and %d among many", few, many)
	}
}
