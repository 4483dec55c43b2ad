package oplog_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// The states are made by reflection, so a field that Encode does not know fails this too.
func TestEncodeSpellsAStateAsMarshalDoes(t *testing.T) {
	times := rapid.Custom(func(t *rapid.T) time.Time {
		zone := time.FixedZone("", 900*rapid.IntRange(-4, 4).Draw(t, "zone"))
		return time.UnixMicro(rapid.Int64Range(0, 1<<58).Draw(t, "micros")).In(zone)
	})
	states := rapid.MakeCustom[oplog.State](rapid.MakeConfig{
		Types: map[reflect.Type]*rapid.Generator[any]{reflect.TypeFor[time.Time](): times.AsAny()},
	})

	rapid.Check(t, func(t *rapid.T) {
		state := states.Draw(t, "state")
		want, wantErr := json.Marshal(state)
		got, err := state.Encode()
		if (err == nil) != (wantErr == nil) || (err == nil && !bytes.Equal(got, want)) {
			t.Fatalf("got  %s, %v\nwant %s, %v", got, err, want, wantErr)
		}
	})
}
