package webhook

import (
	"encoding/json"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func clickBy(member, value string) []byte {
	payload, _ := json.Marshal(map[string]any{
		"type":    "block_actions",
		"user":    map[string]string{"id": member},
		"actions": []map[string]string{{"value": value}},
	})
	return []byte(url.Values{"payload": {string(payload)}}.Encode())
}

func TestWhichClicksAreTaken(t *testing.T) {
	ws := wstest.New(t)
	in := addInput{
		nameInput: nameInput{Name: "chat"},
		To:        "https://example.com/hook",
		Format:    formatSlack,
		Secret:    "right",
		People:    []string{"U1=ann"},
	}
	if _, err := add(&action.Call{Ctx: t.Context(), Workspace: ws}, in); err != nil {
		t.Fatal(err)
	}
	click := clickBy("U1", "abc123 Go ahead")

	tests := []struct {
		name   string
		secret string
		age    time.Duration
		body   []byte
		want   Answer
		code   fault.Code
	}{
		{
			name:   "a good one",
			secret: "right",
			body:   click,
			want:   Answer{Person: "ann", Request: "abc123", Option: "Go ahead"},
		},
		{name: "another secret", secret: "wrong", body: click, code: fault.Unauthorized},
		{name: "too old", secret: "right", age: 6 * time.Minute, body: click, code: fault.Unauthorized},
		{name: "from the future", secret: "right", age: -6 * time.Minute, body: click, code: fault.Unauthorized},
		{name: "another member", secret: "right", body: clickBy("U2", "abc123 Go ahead"), code: fault.Refused},
		{name: "no click", secret: "right", body: []byte("payload={}"), code: fault.Invalid},
	}
	for _, tt := range tests {
		timestamp := strconv.FormatInt(time.Now().Add(-tt.age).Unix(), 10)

		got, err := ReadAnswer(ws.Repo, timestamp, slackSignature(tt.secret, timestamp, tt.body), tt.body)
		if got != tt.want || (err != nil && !fault.Is(err, tt.code)) {
			t.Errorf("%s: %+v with the error %v, want %+v with the code %q", tt.name, got, err, tt.want, tt.code)
		}
	}
}

func FuzzAClickReadsAsItWasSent(f *testing.F) {
	f.Add(clickBy("U1", "abc123 a&b=c"))
	f.Add([]byte(`payload={"type":"block_actions","actions":[]}`))
	f.Add([]byte("%"))

	f.Fuzz(func(t *testing.T, body []byte) {
		first, ok := parseClick(body)
		if !ok {
			return
		}

		second, ok := parseClick(clickBy(first.member, first.value))
		if !ok || second.member != first.member || second.value != first.value {
			t.Errorf("%+v reads back as %+v", first, second)
		}
	})
}
