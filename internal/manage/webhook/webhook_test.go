package webhook

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhichEventsAPatternTakes(t *testing.T) {
	tests := []struct {
		patterns []string
		want     bool
	}{
		{want: true},
		{patterns: []string{"task.done"}, want: true},
		{patterns: []string{"task"}, want: true},
		{patterns: []string{"mail", "*.done"}, want: true},
		{patterns: []string{"tas"}},
		{patterns: []string{"task.created"}},
		{patterns: []string{"["}},
	}
	for _, tt := range tests {
		if got := (webhook{Events: tt.patterns}).takes("task.done"); got != tt.want {
			t.Errorf("%q takes task.done: %t, want %t", tt.patterns, got, tt.want)
		}
	}
}

func TestWhichFieldOfANewWebhookIsFaulty(t *testing.T) {
	const address = "https://example.com/hook"
	tests := []struct {
		in   addInput
		want string
	}{
		{in: addInput{To: address, Events: []string{"Task.Done"}}},
		{in: addInput{To: "backend"}},
		{in: addInput{To: address, Format: formatSlack, Secret: "s", People: []string{"U1=ann"}}},
		{in: addInput{nameInput: nameInput{Name: "a/b"}, To: address}, want: "name"},
		{in: addInput{To: "ftp://example.com"}, want: "to"},
		{in: addInput{To: address, Secret: "not base64!"}, want: "secret"},
		{in: addInput{To: address, Format: formatSlack, People: []string{"U1=ann"}}, want: "secret"},
		{in: addInput{To: address, Format: formatSlack, Secret: "s"}, want: "people"},
		{in: addInput{To: address, Format: formatSlack, Secret: "s", People: []string{"ann"}}, want: "people"},
		{in: addInput{To: address, People: []string{"U1=ann"}}, want: "people"},
		{in: addInput{To: address, Events: []string{"task.finished"}}, want: "events"},
	}
	for _, tt := range tests {
		in := tt.in
		in.Name = cmp.Or(in.Name, "ci")
		var issues fault.Issues
		in.Check(&issues)

		var fields []string
		for _, issue := range issues {
			fields = append(fields, issue.Path)
		}
		if got := strings.Join(fields, " "); got != tt.want {
			t.Errorf("%+v: the faults are %v, want one in %q", tt.in, issues, tt.want)
		}
	}
}

func TestThePauseAfterAFailureDoublesUpToALimit(t *testing.T) {
	for failures, want := range map[int]time.Duration{
		1:    time.Second,
		2:    2 * time.Second,
		9:    256 * time.Second,
		10:   5 * time.Minute,
		1000: 5 * time.Minute,
	} {
		if got := backoff(failures); got != want {
			t.Errorf("after %d it is %s, want %s", failures, got, want)
		}
	}
}

// receiver keeps the titles of the events that it has said yes to.
type receiver struct {
	mu     sync.Mutex
	isDown bool
	titles []string
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()

	var message standardMessage
	err := json.NewDecoder(req.Body).Decode(&message)
	if err != nil || r.isDown {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	for _, e := range message.Data.Events {
		r.titles = append(r.titles, e.Title)
	}
}

func TestEachEventSinceAWebhookWasAddedArrivesOnce(t *testing.T) {
	ws := wstest.New(t)
	addTask := func(title string) {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			tx.Create(record.Task).Set(record.Title, title)
			return nil
		})
	}
	got := &receiver{}
	server := httptest.NewServer(got)
	defer server.Close()

	addTask("before")
	in := addInput{nameInput: nameInput{Name: "ci"}, To: server.URL, Format: formatStandard}
	if _, err := add(&action.Call{Ctx: t.Context(), Workspace: ws}, in); err != nil {
		t.Fatal(err)
	}
	addTask("first")
	addTask("second")

	steps := []struct {
		name   string
		isDown bool
		cause  trigger
		want   []string
	}{
		{name: "the receiver is down", isDown: true, cause: byServer},
		{name: "the server keeps the pause", cause: byServer},
		{name: "a delivery by hand does not", cause: byHand, want: []string{"first", "second"}},
		{name: "nothing is left", cause: byHand, want: []string{"first", "second"}},
	}
	for _, step := range steps {
		got.mu.Lock()
		got.isDown = step.isDown
		got.mu.Unlock()

		err := deliverAll(t.Context(), ws, "ci", step.cause)

		got.mu.Lock()
		if !slices.Equal(got.titles, step.want) || (err != nil) != step.isDown {
			t.Errorf("%s: %q have arrived, with the error %v; want %q", step.name, got.titles, err, step.want)
		}
		got.mu.Unlock()
	}
}

func TestAListingShowsNoSecretPartOfAnAddress(t *testing.T) {
	w := webhook{Format: formatSlack, To: "https://user:password@example.com/services/secret?key=secret"}

	if got := w.shownReceiver(); got != "https://example.com" {
		t.Errorf("it shows %s", got)
	}
}
