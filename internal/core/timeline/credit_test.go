package timeline

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

func TestTheOldestCreditsMakeRoom(t *testing.T) {
	now := time.Now()
	for _, tt := range []struct {
		since time.Duration
		room  int64
		want  []string
	}{
		{since: 9 * time.Hour, room: 1 << 20, want: []string{"a", "b", "c"}},
		{since: 90 * time.Minute, room: 1 << 20, want: []string{"a", "c"}},
		{since: 9 * time.Hour, room: 10_000, want: []string{"c"}},
	} {
		db := kv.DB(filepath.Join(t.TempDir(), "steps.db"))
		err := db.Update(t.Context(), func(tx *kv.Tx) error {
			for key, age := range map[string]time.Duration{"a": time.Hour, "b": 2 * time.Hour, "c": 0} {
				if err := credits.Put(tx, key, credit{At: now.Add(-age), Prints: make([]imprint, 1000)}); err != nil {
					return err
				}
			}

			err := forgetCredits(tx, now.Add(-tt.since), tt.room)
			if got := credits.Keys(tx, ""); !slices.Equal(got, tt.want) {
				t.Errorf("%+v leaves %v", tt, got)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
