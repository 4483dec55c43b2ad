package lease

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestWhoseAnEditIs(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, "a.go", "package a\n")
	afterEdit := time.Now().Add(time.Hour)

	leasedBy := func(agent string) []Lease { return []Lease{{Path: "a.go", claim: record.Claim{Agent: agent}}} }
	type verdict struct{ mine, known bool }
	var (
		mine    = verdict{mine: true, known: true}
		theirs  = verdict{known: true}
		unknown = verdict{}
	)

	tests := []struct {
		name   string
		e      evidence
		writer string
		want   verdict
	}{
		{name: "alone", want: mine},
		{name: "under one's own lease", e: evidence{leases: leasedBy("id-red"), othersMayEdit: true}, want: mine},
		{name: "under another's lease", e: evidence{leases: leasedBy("id-blue")}, writer: "id-red", want: theirs},
		{
			name: "leased, but from before the start",
			e:    evidence{leases: leasedBy("id-red"), started: afterEdit},
			want: unknown,
		},
		{name: "a hook saw a subagent", e: evidence{othersMayEdit: true}, writer: "id-helper", want: mine},
		{name: "a hook saw another", writer: "id-blue", want: theirs},
		{name: "a hook saw one who has gone", e: evidence{sinceStart: true}, writer: "id-gone", want: unknown},
		{name: "others may have made it", e: evidence{othersMayEdit: true}, want: unknown},
		{name: "one who has left may have made it", e: evidence{aloneSince: afterEdit}, want: unknown},
	}
	for _, tt := range tests {
		e := tt.e
		e.caller = ws.Caller
		e.repo = ws.Repo
		e.family = []string{"id-red", "id-helper"}
		e.others = []string{"id-blue"}

		var got verdict
		got.mine, got.known = e.whose("a.go", tt.writer)
		if got != tt.want {
			t.Errorf("%s: %+v, want %+v", tt.name, got, tt.want)
		}
	}
}
