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
	p.Row(r.At.Local().Format(time.DateTime), r.Cause, cmp.Or(r.Title, "(not kept)")+": "+r.Detail+". "+r.Next)
}

// leaveReceipt quotes no title that may hold a credential, or that was to stay private or unwritten.
func leaveReceipt(caller workspace.Caller, tx *store.Tx, d *record.Draft, r Receipt) (*Receipt, error) {
	if r.At, r.By = tx.Now, caller.Name; r.Cause != "secret" && r.Cause != "barred" && !d.IsPrivate() {
		r.Title = text.Clip(d.Get(record.Title), record.TitleLength)
	}
	data, _ := json.Marshal(r) // text and a clock's time always encode
	return &r, cmp.Or(
		tx.Exec("INSERT INTO receipts (num, at, receipt) VALUES ((SELECT COALESCE(MAX(num), 0) + 1 FROM receipts), ?, ?)", tx.Micros(), string(data)),
		tx.Exec("DELETE FROM receipts WHERE num <= (SELECT MAX(num) FROM receipts) - ?", receiptsKept))
}

// Drop leaves a receipt for a proposal that could not even be read.
func Drop(caller workspace.Caller, tx *store.Tx, detail string) (Outcome, error) {
	receipt, err := leaveReceipt(caller, tx, record.Create("", record.Trap), Receipt{Cause: "invalid", Detail: detail, Next: "If it matters, write it with `belay remember`."})
	return Outcome{Outcome: Dropped, Receipt: receipt}, err
}

func receipts(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[Receipt], error) {
	rows, err := store.Column[string](tx, "SELECT receipt FROM receipts ORDER BY num DESC")
	all := make([]Receipt, len(rows))
	for i, row := range rows {
		err = cmp.Or(err, json.Unmarshal([]byte(row), &all[i]))
	}
	return action.PageOf(all, in), err
}
