package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// reply is an envelope, with the fields of data that tests read.
type reply struct {
	V        int
	OK       bool
	Error    fault.Error
	Warnings []string
	Data     struct {
		ID, Name, Status, Digest, Brief, Cursor, Body, SHA256, Title, Manifest string

		Person, Cut, Pgvector          bool
		Total, Created, Received, Sent int
		Conflicts                      json.RawMessage
		Claim                          struct{ Agent string }
		Task                           taskRef
		Items                          []item
		After                          []string
		Comments                       []struct{ Body string }
		Skipped                        []struct{ Reason string }
		StateDigest                    string `json:"state_digest"`
	}
	exit  int    // -1 if the process was killed
	raw   string // its start, for messages
	whole string
}

// taskRef is a task as a reply names it: by its id, or as an item.
type taskRef struct{ record.Item }

func (t *taskRef) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.ID)
	}
	return json.Unmarshal(data, &t.Item)
}

type item struct {
	record.Item
	Path, Agent string
	ExpiresAt   time.Time `json:"expires_at"`
}

func decode(t *testing.T, out []byte) (r reply) {
	t.Helper()
	err := json.Unmarshal(out, &r)
	if err != nil || r.V != 1 {
		t.Errorf("not one envelope (%v): %.2000s", err, out)
	}
	r.raw = fmt.Sprintf("%.2000s", out)
	r.whole = string(out)
	return r
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func dataOf[T any](t *testing.T, r reply) T {
	t.Helper()
	var envelope struct{ Data T }
	check(t, json.Unmarshal([]byte(r.whole), &envelope))
	return envelope.Data
}

type listOf[T any] struct{ Items []T }

type args = map[string]any
