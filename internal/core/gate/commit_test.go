package gate

import (
	"errors"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Any code but Uncertain tells the caller what became of the files, so it must be given only where that is known.
func TestCommitError(t *testing.T) {
	leased := fault.New(fault.Leased, "leased")
	lost := fault.New(fault.Uncertain, "the connection broke")
	full := fault.NoSpace(errors.New("no room"))
	applied := ending{status: record.Applied}

	cases := []struct {
		name        string
		commitErr   error
		end         ending
		completeErr error
		want        fault.Code // "" for no error
	}{
		{name: "all went well", end: applied},
		{name: "it landed though the commit reported failure", commitErr: lost, end: applied},
		{name: "the commit was refused", commitErr: leased, want: fault.Leased},
		{name: "the store cannot be asked", commitErr: lost, completeErr: full, want: fault.Uncertain},
		{name: "it is recorded but not written", completeErr: full, want: fault.Uncertain},
		{name: "another command took it over", want: fault.Uncertain},
		{name: "it was undone", end: ending{status: record.Failed, fault: full}, want: fault.DiskFull},
	}
	for _, c := range cases {
		var got fault.Code
		if err := commitError("0123456789abcdef", c.commitErr, c.end, c.completeErr); err != nil {
			got = fault.From(err).Code
		}

		if got != c.want {
			t.Errorf("%s: got the code %q, want %q", c.name, got, c.want)
		}
	}
}
