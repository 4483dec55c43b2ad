package report

import (
	"fmt"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
)

func TestPagesOfNeedsHoldEachOnce(t *testing.T) {
	const requests, blocked = minNeedsRead + 5, 3
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range blocked {
			d := tx.Create(record.Task)
			d.Set(record.Title, fmt.Sprint("Task ", i))
			d.Set(record.Status, record.Blocked)
		}
		for i := range requests {
			d := tx.Create(record.Request)
			d.Set(record.Title, fmt.Sprint("Question ", i))
		}
		return nil
	})
	c := &action.Call{Ctx: t.Context(), Workspace: ws}

	for kind, want := range map[needKind]int{"": requests + blocked, needUnblock: blocked, needReview: 0} {
		isListed := map[string]bool{}
		for offset := 0; offset <= want; offset += 20 {
			in := needsInput{Kind: kind, Paging: action.Paging{Limit: 20, Offset: offset}}
			page, err := action.Reading(listNeeds)(c, in)
			if err != nil || page.Total != want {
				t.Fatalf("%+v counts %d, %v; want %d", in, page.Total, err, want)
			}
			for _, n := range page.Items {
				isListed[n.ID] = true
			}
		}
		if len(isListed) != want {
			t.Errorf("the pages of the kind %q have %d needs, want %d", kind, len(isListed), want)
		}
	}
}

func TestNeedsAreCountedAlikeWithAnyLimit(t *testing.T) {
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for priority, clone := range []string{ws.Clone, "another", ws.Clone, "another"} {
			done := tx.Create(record.Task)
			done.Set(record.Title, "Print")
			done.Set(record.Status, record.Done)
			done.Set(record.Priority, fmt.Sprint(priority))

			lane := tx.Create(record.Lane)
			lane.Set(record.Title, "Print")
			lane.Set(record.ForTask, done.Base.ID)
			lane.Set(record.Clone, clone)
			lane.Set(record.Worktree, fmt.Sprint("print-", priority))
		}
		return nil
	})

	for _, limit := range []int{1, 2, 10} {
		err := ws.View(t.Context(), func(tx *store.Tx) error {
			got, err := newModel(ws, tx).needs(t.Context(), limit)
			if got.Total != 2 || got.Counts[needLanding] != 2 {
				t.Errorf("with the limit %d, the counts are %v; want the 2 tasks of this clone", limit, got.Counts)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestStatusListsTheMergeQueue(t *testing.T) {
	ws := wstest.New(t)
	entry := queue.Entry{Tested: queue.Alone}
	wstest.Update(t, ws, func(tx *store.Tx) error {
		done := tx.Create(record.Task)
		done.Set(record.Title, "Print")
		done.Set(record.Status, record.Done)
		entry.Task = done.Base.ID

		lane := tx.Create(record.Lane)
		lane.Set(record.Title, "Print")
		lane.Set(record.ForTask, entry.Task)
		lane.Set(record.Clone, ws.Clone)
		lane.Set(record.Worktree, "print")
		entry.Lane = lane.Base.ID
		return nil
	})

	wstest.Git(t, ws, "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "--allow-empty", "-m", "One")
	head, err := ws.Repo.Commit(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	entry.Commit = head
	q := queue.Queue{Branch: ws.Repo.Branch(), Entries: []queue.Entry{entry}}
	if err := q.Save(t.Context(), ws.Repo); err != nil {
		t.Fatal(err)
	}

	s, _ := statusOf(t, ws, statusInput{})
	if s.Queue.Total != 1 {
		t.Fatalf("the queue is %+v", s.Queue)
	}
	if got := s.Queue.Items[0]; got.Title != "Print" || got.Commit != head || got.Tested != queue.Alone {
		t.Errorf("got %+v", got)
	}
}
