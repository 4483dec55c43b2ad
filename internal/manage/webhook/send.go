package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// maxReplyRead is how much of a receiver's reply is read, which lets its connection be used again.
const maxReplyRead = 64 << 10

// send gives a batch to the receiver, in its format. Only a standard batch has more than one event.
func (w webhook) send(ctx context.Context, ws *workspace.Workspace, events []event.Event) error {
	if len(events) == 0 {
		return nil
	}

	switch w.Format {
	case formatProject:
		return mailProject(ctx, ws, w.To, events[0])
	case formatSlack:
		return w.sendToSlack(ctx, events[0])
	case formatAgentWake:
		return w.sendAgentWake(ctx, events[0])
	default:
		return w.sendStandard(ctx, events)
	}
}

// standardMessage is a body as the Standard Webhooks specification has it.
type standardMessage struct {
	Type      string       `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      standardData `json:"data"`
}

type standardData struct {
	Events []event.Event `json:"events"`
}

func (w webhook) sendStandard(ctx context.Context, events []event.Event) error {
	first := events[0]
	last := events[len(events)-1]
	message := standardMessage{Type: "belay.events", Timestamp: last.At, Data: standardData{Events: events}}
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}

	signer, err := webhooks.NewWebhook(w.Secret)
	if err != nil {
		return err
	}
	id := "msg_" + fsx.Sum([]byte(first.ID + last.ID))[:32] // the same if this batch is sent again
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}

	header := http.Header{}
	header.Set(webhooks.HeaderWebhookID, id)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, signature)
	return post(ctx, w.To, header, body)
}

// agentWakeMessage is a body in version 0 of the agent-wake format.
type agentWakeMessage struct {
	V       int               `json:"v"`
	EventID string            `json:"event_id"`
	Source  string            `json:"source"`
	Kind    string            `json:"kind"`
	Content string            `json:"content"`
	Meta    map[string]string `json:"meta"`
	Wake    bool              `json:"wake"`
}

func (w webhook) sendAgentWake(ctx context.Context, e event.Event) error {
	kind := e.Type
	if e.Subject.Kind.Family == record.Notes {
		kind = "note-change"
	}

	body, err := json.Marshal(agentWakeMessage{
		EventID: e.ID,
		Source:  w.Name,
		Kind:    kind,
		Content: e.String(),
		Meta:    map[string]string{"type": e.Type, "project": e.Project, "record": e.Record},
		Wake:    e.IsAwaited(),
	})
	if err != nil {
		return err
	}

	header := http.Header{}
	header.Set("X-AgentWake-Source", w.Name)
	header.Set("X-AgentWake-Event-Id", e.ID)
	header.Set("X-AgentWake-Signature", "sha256="+hexHMAC(w.Secret, string(body)))
	return post(ctx, w.To, header, body)
}

func hexHMAC(secret, message string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

// post sends JSON. It follows no redirect, and its errors do not name the address, which may hold a secret.
func post(ctx context.Context, address string, header http.Header, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("its address cannot be used")
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")

	client := http.Client{
		Timeout:       sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	reply, err := client.Do(req)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return withAddress.Err
	}
	if err != nil {
		return err
	}
	defer reply.Body.Close()

	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyRead) // its content does not count
	if reply.StatusCode < 200 || reply.StatusCode > 299 {
		return statusError{status: reply.StatusCode, wait: retryAfter(reply.Header.Get("Retry-After"), time.Now())}
	}
	return nil
}

// statusError is a receiver's answer other than yes.
type statusError struct {
	status int
	wait   time.Duration // as it has asked, or 0
}

func (e statusError) Error() string {
	message := fmt.Sprintf("it answered with status %d", e.status)
	switch {
	case e.status == http.StatusGone:
		return message + ", so nothing more is sent to it"
	case e.wait > 0:
		return message + ", and asked for a pause of " + e.wait.Round(time.Second).String()
	default:
		return message
	}
}

// maxAskedPause bounds what a receiver can ask for, since one that sends a timestamp would ask for decades.
const maxAskedPause = 24 * time.Hour

// retryAfter reads a Retry-After header, which holds seconds or a date. Anything else is 0.
func retryAfter(header string, now time.Time) time.Duration {
	seconds, err := strconv.ParseUint(header, 10, 32)
	if err == nil {
		return min(time.Duration(seconds)*time.Second, maxAskedPause)
	}

	at, err := http.ParseTime(header)
	if err != nil {
		return 0
	}
	return min(max(at.Sub(now), 0), maxAskedPause)
}
