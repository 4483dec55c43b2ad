package hookrule

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestMailThatWasToldHidesNoOther(t *testing.T) {
	const count = 60
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range count {
			mail.Post(tx, mail.Letter{To: "red", Body: fmt.Sprint("letter ", i)})
		}
		return nil
	})

	told := 0
	for range 3 {
		h := &hook{ws: ws, timeline: timeline.Of(ws.Repo, ws.Config), agent: timeline.AgentOf(ws.Caller)}
		if err := h.deliver(t.Context()); err != nil {
			t.Fatal(err)
		}
		told += strings.Count(strings.Join(h.lines, "\n"), "letter ")
	}
	if told != count {
		t.Errorf("%d of %d were told", told, count)
	}
}
