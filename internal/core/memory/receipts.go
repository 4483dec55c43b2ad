package memory

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const receiptsKept = 1000

// The causes that a receipt can give.
const (
	causeSecret    = "secret"
	causeInvalid   = "invalid"
	causeTooThin   = "too_thin"
	causeBarred    = "barred" // by the policy's paths
	causeDuplicate = "duplicate"
	causeRejected  = "rejected"
)

// Receipt says why a note was dropped, and what to do about it.
type Receipt struct {
	At       time.Time `json:"at"`
	By       string    `json:"by"`
	Title    string    `json:"title,omitempty"`
	Cause    string    `json:"cause"`
	Detail   string    `json:"detail"`
	Next     string    `json:"next"`
	Existing string    `json:"existing,omitempty"`
}

// Print implements term.Printer.
func (r Receipt) Print(p *term.Page) {
	title := cmp.Or(r.Title, "(not kept)")
	p.Row(r.At.Local().Format(time.DateTime), r.Cause, title+": "+r.Detail+". "+r.Next)
}

// leaveReceipt fills in a receipt's time, author and title, and stores it. It quotes no title that may hold a
// credential, or that was to stay private or unwritten.
func leaveReceipt(caller workspace.Caller, tx *store.Tx, note *record.Draft, receipt Receipt) (*Receipt, error) {
	receipt.At = tx.Now
	receipt.By = caller.Name
	mayQuote := receipt.Cause != causeSecret && receipt.Cause != causeBarred && !note.IsPrivate()
	if mayQuote {
		receipt.Title = text.Clip(note.Get(record.Title), record.TitleLength)
	}

	data, err := json.Marshal(receipt)
	if err != nil {
		return nil, err
	}
	if err := insertReceipt(tx, string(data)); err != nil {
		return nil, err
	}
	return &receipt, nil
}

// Drop leaves a receipt for a proposal that could not be curated, such as one that could not be read.
func Drop(caller workspace.Caller, tx *store.Tx, detail string) (Outcome, error) {
	untitled := record.Create("", record.Trap) // of any kind
	receipt, err := leaveReceipt(caller, tx, untitled, Receipt{
		Cause:  causeInvalid,
		Detail: detail,
		Next:   "If it matters, write it with `belay remember`.",
	})
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Outcome: Dropped, Receipt: receipt}, nil
}

func listReceipts(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[Receipt], error) {
	rows, err := storedReceipts(tx)
	if err != nil {
		return action.List[Receipt]{}, err
	}

	receipts := make([]Receipt, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row), &receipts[i]); err != nil {
			return action.List[Receipt]{}, err
		}
	}
	return action.PageOf(receipts, in), nil
}
