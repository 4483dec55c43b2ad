package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/term"
)

func statusOf(t *testing.T, ws *workspace.Workspace, in statusInput) (status, string) {
	t.Helper()
	in.Limit = usualLimit
	in.Since = "24h"
	s, err := showStatus(&action.Call{Ctx: t.Context(), Workspace: ws}, in)
	if err != nil {
		t.Fatal(err)
	}
	return s, printed(s)
}

func printed(s status) string {
	var p term.Page
	s.Print(&p)
	return p.String()
}

func checkFits(t *testing.T, text string, wanted ...string) {
	t.Helper()
	if strings.Count(text, "\n") > screenLines {
		t.Errorf("it has too many lines:\n%s", text)
	}
	for line := range strings.Lines(text) {
		if columnsOf(strings.TrimSuffix(line, "\n")) > screenColumns {
			t.Errorf("this line is too wide: %s", line)
		}
	}
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %q:\n%s", want, text)
		}
	}
}

func TestStatusFitsAScreenWhateverTheSize(t *testing.T) {
	for _, words := range []string{"x", "a long title ", "日本語", "\x1b[2J\n", "` "} {
		for _, n := range []int{1, 2, 50} {
			long := strings.Repeat(words, 200)
			item := record.Item{ID: store.NewID(), Title: long}
			s := status{Mail: n, Unsent: n, Spent: spending{Runs: n}, Needs: needs{Counts: map[needKind]int{}}}

			for range n {
				for _, kind := range needKinds {
					s.Needs.add(need{
						Kind: kind, ID: item.ID, Title: long, Why: long,
						Commands: []string{"belay " + landPassed}, HoldsBack: slices.Repeat([]record.Item{item}, n),
					})
				}
				s.Lost = append(
					s.Lost,
					lostWork{Said: "Work in " + long + " was lost. `belay restore 12` brings it back."},
				)
				s.Landed.Items = append(s.Landed.Items, landing{ID: item.ID, Title: long})
				s.Running.Items = append(s.Running.Items, run{ID: item.ID, Title: long, Worker: long, Agent: "w"})
				s.Items = append(s.Items, agentStatus{Tasks: []record.Item{item}, Leases: []string{long, long}})
			}
			s.LostTotal, s.Landed.Total, s.Running.Total, s.Total = n, n, n, n

			checkFits(t, printed(s), "LOST: ", "`belay restore 12`", "Needs a person", "Landed since", "Running",
				"Not shown: ", "`belay status --all`")
		}
	}
}

func TestManyNeedsOfOneKindHideNoOther(t *testing.T) {
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range 30 {
			mail.AskApproval(tx, fmt.Sprintf("Deploy %d?", i), "", "", time.Hour)
		}
		d := tx.Create(record.Task)
		d.Set(record.Title, "Pay")
		d.Set(record.Status, record.Blocked)
		d.Add(record.Comments, "Which card?")
		return nil
	})

	s, text := statusOf(t, ws, statusInput{})
	shown := strings.Count(text, "Deploy")
	checkFits(t, text, "Needs a person (31)", "Pay: Which card?", fmt.Sprintf("Not shown: %d request.", 30-shown))
	if len(s.Needs.Items) != usualLimit+1 {
		t.Errorf("%d needs were read", len(s.Needs.Items))
	}

	if _, text = statusOf(t, ws, statusInput{All: true}); strings.Count(text, "Deploy") != 30 {
		t.Errorf("all is not all:\n%s", text)
	}
}

func TestStatusExplainsWhatTheQueueHoldsAndWhoIsPaused(t *testing.T) {
	ws := wstest.New(t)
	hold := queue.Hold{Reason: "the guard test fails beside Parse", IsMendable: true}
	var later string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		held := tx.Create(record.Task)
		held.Set(record.Title, "Print")
		hold.Task = held.Base.ID

		dependant := tx.Create(record.Task)
		dependant.Set(record.Title, "Ship")
		dependant.Add(record.After, hold.Task)
		later = dependant.Base.ID

		lane := tx.Create(record.Lane)
		lane.Set(record.Title, "Print")
		lane.Set(record.ForTask, hold.Task)
		lane.Set(record.Clone, ws.Clone)
		lane.Set(record.Worktree, "print")
		hold.Lane = lane.Base.ID
		return nil
	})

	q := queue.Queue{Branch: ws.Repo.Branch(), Held: []queue.Hold{hold}}
	if err := q.Save(t.Context(), ws.Repo); err != nil {
		t.Fatal(err)
	}
	limit := pause.Limit{Kind: "claude", Began: time.Now(), Resets: time.Now().Add(time.Hour)}
	if err := pause.Begin(t.Context(), ws.Repo, limit); err != nil {
		t.Fatal(err)
	}

	_, text := statusOf(t, ws, statusInput{})
	checkFits(t, text, "Needs a person (1)", "Print (holds back "+record.Short(later)+")", hold.Reason,
		"claude is at its usage limit until")
}
