package replica

import (
	"maps"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
)

func TestSegmentsAreNamedByTheirBytesAndHoldNoPrivateOp(t *testing.T) {
	got := map[string]string{}
	w := newSegmentWriter(func(path string, data []byte) error {
		got[path] = string(data)
		return nil
	})
	lines := []store.Line{
		{ID: "1", Bytes: []byte("a")},
		{ID: "2", Bytes: []byte("mine"), Private: true},
		{ID: "3", Bytes: []byte("b"), Erasure: true},
		{}, // an op that the store lacks
	}
	for _, l := range lines {
		if err := w.write(l); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.finish(); err != nil {
		t.Fatal(err)
	}

	want := map[string]string{
		"ops/87/87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7.jsonl":      "a\n",
		"erasures/02/0263829989b6fd954f72baaf2fc64bc2e2f01d692d4de72986ea808f6e99813f.jsonl": "b\n",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestErasuresAreReadFirst(t *testing.T) {
	got := erasuresFirst([]git.Entry{{Path: "ops/1"}, {Path: "erasures/2"}, {Path: "ops/3"}})
	want := []git.Entry{{Path: "erasures/2"}, {Path: "ops/1"}, {Path: "ops/3"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTrackingRef(t *testing.T) {
	tests := map[string]string{
		"refs/belay/log":       "refs/belay/remotes/origin/log",
		"refs/heads/belay-log": "refs/belay/remotes/origin/heads/belay-log",
	}
	for ref, want := range tests {
		if got := (Remote{Name: "origin", Ref: ref}).trackingRef(); got != want {
			t.Errorf("%s: got %s, want %s", ref, got, want)
		}
	}
}
