package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/manage/event"
)

// receiver keeps the deliveries that it has accepted.
type receiver struct {
	*httptest.Server
	down    atomic.Bool
	refused atomic.Int32
	mu      sync.Mutex
	got     []delivery
}

type delivery struct {
	http.Header
	body []byte
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body) // a short one fails its signature
		if r.down.Load() {
			r.refused.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, delivery{req.Header, body})
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) all() []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func signatureOf(secret, message string) string {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(message))
	return hex.EncodeToString(h.Sum(nil))
}

func TestServeDeliversEveryEventToAReceiverThatWasDown(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	r := newReceiver(t)
	waker := newReceiver(t)
	p.ok("task", "add", "Before the webhook")
	added := p.ok("webhook", "add", "ci", r.URL+"/hidden")
	verifier, err := webhooks.NewWebhook(dataOf[struct{ Secret string }](t, added).Secret)
	check(t, err)
	wake := args{
		"name":   "wake",
		"to":     waker.URL,
		"format": "agent-wake",
		"secret": "shh",
		"events": []string{"request", "trap"},
	}

	p.want(0, p.call(wake, "webhook", "add"))

	r.down.Store(true)
	s := p.site()
	want := []string{"request.created May I?", "trap.created Tabs break the parser"}
	p.as("red").ok("request", "add", "May I?")
	p.ok("remember", "--kind", "trap", "Tabs break the parser")
	if database(t) == nil { // a server takes no private note
		p.ok("remember", "--private", "The staging host is flaky on Mondays")
	}

	eventually(t, "it was tried twice", func() bool { return r.refused.Load() >= 2 && len(waker.all()) == 2 })
	s.kill()
	var lines strings.Builder
	for i := range 150 {
		fmt.Fprintf(&lines, `{"kind": "task", "title": "Task %d"}`+"\n", i)
		want = append(want, fmt.Sprint("task.created Task ", i))
	}

	p.write("many.jsonl", lines.String())
	p.ok("import", "jsonl", "many.jsonl")
	said := p.want(1, p.run("webhook", "deliver")).whole
	if !strings.Contains(said, "status 503") || strings.Contains(said, "hidden") {
		t.Errorf("a failed delivery says %s", said)
	}

	r.down.Store(false)
	p.site()
	var got []string
	eventually(t, "all have arrived", func() bool {
		got = nil
		for _, d := range r.all() {
			var batch struct {
				Data struct{ Events []event.Event }
			}

			check(t, verifier.Verify(d.body, d.Header))
			check(t, json.Unmarshal(d.body, &batch))
			for _, e := range batch.Data.Events {
				got = append(got, e.Type+" "+e.Title)
			}
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) || len(r.all()) > 3 {
		t.Errorf("%d deliveries had %q", len(r.all()), got)
	}

	for i, d := range waker.all() {
		kind := []string{`"wake":true`, `"kind":"note-change"`}[i%2]
		contains(t, string(d.body),
			kind, `"event_id":"`+d.Get("X-AgentWake-Event-Id"), `"source":"`+d.Get("X-AgentWake-Source"))
		contains(t, d.Get("X-AgentWake-Signature"), "sha256="+signatureOf("shh", string(d.body)))
	}
}

func TestADeliveryByHandEndsAWebhooksBackoff(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	r := newReceiver(t)
	p.ok("webhook", "add", "ci", r.URL)
	p.ok("task", "add", "First")
	r.down.Store(true)

	for range 8 { // the next try is then two minutes away
		p.want(1, p.run("webhook", "deliver"))
	}

	r.down.Store(false)
	p.ok("webhook", "deliver")
	p.ok("task", "add", "Second")
	p.site()
	eventually(t, "the second has arrived", func() bool { return len(r.all()) == 2 })
}

func TestServeTakesSignedAnswersFromSlackOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	slack := newReceiver(t)
	hook := args{"name": "slack", "to": slack.URL, "format": "slack", "secret": "signing", "people": []string{"U1=Ann"}}
	p.want(0, p.call(hook, "webhook", "add"))

	id := p.as("red").ok("request", "add", "<!channel> Deploy?", "--options", "No", "--options", "no").Data.ID
	s := p.with("BELAY_TOKEN=sesame").site()
	eventually(t, "it was posted", func() bool { return len(slack.all()) == 1 })
	var message struct {
		Text   string
		Blocks []struct {
			Text     struct{ Type, Text string }
			Elements []struct{ Value string }
		}
	}

	check(t, json.Unmarshal(slack.all()[0].body, &message))
	if strings.Contains(message.Text, "channel") || message.Blocks[0].Text.Type != "plain_text" {
		t.Errorf("an agent's text is markup in %s", slack.all()[0].body)
	}

	updates := newReceiver(t)
	click := func(status int, member, secret string, off time.Duration) {
		t.Helper()
		const payload = `{"type": "block_actions", "user": {"id": %q}, "actions": [{"value": %q}], "response_url": %q}`
		button := message.Blocks[1].Elements[1].Value
		body := "payload=" + url.QueryEscape(fmt.Sprintf(payload, member, button, updates.URL))
		at := fmt.Sprint(time.Now().Add(off).Unix())
		signature := "v0=" + signatureOf(secret, "v0:"+at+":"+body)
		s.gives(status, "POST /slack", body, "X-Slack-Request-Timestamp", at, "X-Slack-Signature", signature)
	}

	click(401, "U1", "guessed", 0)
	click(401, "U1", "signing", -6*time.Minute)
	click(401, "U1", "signing", 6*time.Minute)
	click(403, "U2", "signing", 0)

	// Slack has its answer while the store is busy, and the outcome afterwards.
	resume := p.pausedAt("commit:remember", "remember", "A slow write")
	click(200, "U1", "signing", 0)
	resume(false)
	eventually(t, "the message was updated", func() bool { return len(updates.all()) == 1 })
	contains(t, string(updates.all()[0].body), `"replace_original":true`, "Ann answered: no")

	click(409, "U1", "signing", 0)
	eventually(t, "the second click was refused", func() bool { return len(updates.all()) == 2 })
	contains(t, string(updates.all()[1].body), `"replace_original":false`, "not taken")
	contains(t, p.ok("request", "list", "--all").whole, id, `"answer":"no","resolved_by":"Ann"`)
}

func TestServeFollowsARecoveredStore(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	r := newReceiver(t)
	p.ok("webhook", "add", "ci", r.URL)
	s := p.site()
	p.ok("task", "add", "Before")
	eventually(t, "the first event has arrived", func() bool { return len(r.all()) == 1 })

	p.ok("export", "backup", "../backup.jsonl")
	p.sh("rm .git/belay/belay.db*")
	p.ok("recover", "../backup.jsonl")
	p.ok("task", "add", "After")
	eventually(t, "the second event has arrived", func() bool { return len(r.all()) == 2 })

	pulse := s.gives(200, "GET /pulse", "")
	eventually(t, "a write changes the pulse", func() bool {
		p.ok("task", "add", "Another")
		return s.gives(200, "GET /pulse", "") != pulse
	})
}
