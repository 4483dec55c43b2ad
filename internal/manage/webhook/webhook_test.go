package webhook

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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

func TestAReceiverSaysWhenToTryAgain(t *testing.T) {
	ws := wstest.New(t)
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	tests := []struct {
		name, retryAfter string
		status           int
		wantPause        time.Duration // to the minute
		wantRequests     int32         // after a second delivery, by hand
	}{
		{name: "seconds", status: 429, retryAfter: "3600", wantPause: time.Hour, wantRequests: 1},
		{name: "date", status: 503, retryAfter: inAnHour, wantPause: time.Hour, wantRequests: 1},
		{name: "nonsense", status: 429, retryAfter: "-1", wantRequests: 2},
		{name: "gone", status: 410, wantRequests: 1},
	}
	for _, tt := range tests {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Retry-After", tt.retryAfter)
			w.WriteHeader(tt.status)
		}))
		t.Cleanup(server.Close)

		in := addInput{nameInput: nameInput{Name: tt.name}, To: server.URL, Format: formatStandard}
		if _, err := add(&action.Call{Ctx: t.Context(), Workspace: ws}, in); err != nil {
			t.Fatal(err)
		}
		wstest.Update(t, ws, func(tx *store.Tx) error {
			tx.Create(record.Task).Set(record.Title, "One")
			return nil
		})

		for _, cause := range []trigger{byServer, byHand} {
			if err := deliverAll(t.Context(), ws, tt.name, cause); !fault.Is(err, fault.Unreachable) {
				t.Errorf("%s: error = %v", tt.name, err)
			}
		}
		w, err := read(ws.Repo, tt.name)
		pause := time.Until(w.RetryAt).Round(time.Minute)
		if err != nil || pause != tt.wantPause || requests.Load() != tt.wantRequests {
			t.Errorf("%s: a pause of %s after %d requests; %v", tt.name, pause, requests.Load(), err)
		}
	}
}
