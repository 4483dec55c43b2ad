package webhook

import (
	"bytes"
	"cmp"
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
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/projects"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	batchSize  = 100
	sendLimit  = 10 * time.Second
	maxBackoff = 5 * time.Minute
)

// Serve delivers until the call ends, to each receiver apart so that a slow one holds up no other.
func Serve(ctx context.Context, ws *workspace.Workspace, failed func(error)) {
	var (
		all  sync.WaitGroup
		busy sync.Map
	)
	defer all.Wait()
	for ctx.Err() == nil {
		for _, name := range names(ws.Repo) {
			if _, taken := busy.LoadOrStore(name, true); !taken {
				all.Go(func() {
					defer busy.Delete(name)
					own := action.Shim(ctx, ws).Copy(ctx)
					if err := drain(own.Ctx, own.Workspace, name, false); err != nil && ctx.Err() == nil && !fault.Is(err, fault.Locked) {
						failed(err)
					}
				})
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second / 2): // which is also how events come to be batched
		}
	}
}

func deliverNow(c *action.Call, in action.Paging) (action.List[standing], error) {
	var failure error
	for _, name := range names(c.Repo) {
		if !c.DryRun {
			failure = cmp.Or(failure, drain(c.Ctx, c.Workspace, name, true))
		}
	}
	out, err := action.Reading(list)(c, in)
	if err == nil && failure != nil {
		err = action.Partial{Done: out, Cause: failure}
	}
	return out, err
}

// drain moves a webhook on only once its receiver has said yes, so an event may come twice, but is never lost.
func drain(ctx context.Context, ws *workspace.Workspace, name string, now bool) (err error) {
	for more := true; more && err == nil; {
		err = alone(ctx, ws.Repo, name, map[bool]time.Duration{true: 2 * sendLimit}[now], func() error {
			w, err := read(ws.Repo, name)
			if more = false; err != nil || !now && time.Now().Before(w.RetryAt) {
				return err
			}
			next, events, err := w.next(ctx, ws)
			if more = next.After != w.After || next.Sent != w.Sent; !more || err != nil {
				return err
			} else if len(events) > 0 {
				err = w.send(ctx, ws, events)
			}
			if next.Failures, next.Fault, next.RetryAt = 0, "", (time.Time{}); err == nil {
				return next.save(ws.Repo)
			}
			w.Failures, w.Fault = w.Failures+1, text.Clip(text.Line(err.Error()), 300)
			w.RetryAt = time.Now().Add(min(time.Second<<min(w.Failures-1, 20), maxBackoff))
			return cmp.Or(w.save(ws.Repo), error(fault.New(fault.Unreachable, "the webhook %s was not delivered: %s", name, w.Fault).WithHint("Nothing is lost. It is tried again.")))
		})
	}
	return err
}

// next returns the next batch, and the webhook as it is once that has been sent.
func (w webhook) next(ctx context.Context, ws *workspace.Workspace) (_ webhook, batch []Event, err error) {
	room := map[bool]int{true: batchSize, false: 1}[w.Format == standard]
	err = ws.View(ctx, func(tx *store.Tx) error {
		ops, err := tx.OpsAfter(w.After, batchSize)
		for _, op := range ops {
			events, err := eventsOf(tx, ws.ProjectID(), op)
			if err != nil {
				return err
			}
			for ; w.Sent < len(events); w.Sent++ {
				if len(batch) == room {
					return nil
				} else if w.takes(events[w.Sent]) {
					batch = append(batch, events[w.Sent])
				}
			}
			w.After, w.Sent = op.ID, 0
		}
		return err
	})
	return w, batch, err
}

func mac(secret string, parts ...string) string {
	h := hmac.New(sha256.New, []byte(secret))
	for _, part := range parts {
		h.Write([]byte(part))
	}
	return hex.EncodeToString(h.Sum(nil))
}

type batch struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Events []Event `json:"events"`
	} `json:"data"`
}

type wakeCall struct {
	V       int               `json:"v"`
	EventID string            `json:"event_id"`
	Source  string            `json:"source"`
	Kind    string            `json:"kind"`
	Content string            `json:"content"`
	Meta    map[string]string `json:"meta"`
	Wake    bool              `json:"wake"`
}

func (w webhook) send(ctx context.Context, ws *workspace.Workspace, events []Event) error {
	e, last := events[0], events[len(events)-1]
	switch w.Format {
	case project:
		return w.wake(ctx, ws, e)
	case slack:
		return w.ask(ctx, e)
	case agentWake:
		kind := map[bool]string{true: "note-change", false: e.Type}[e.record.Kind.Family == record.Notes]
		body, _ := json.Marshal(wakeCall{0, e.ID, w.Name, kind, e.String(), map[string]string{"type": e.Type, "project": e.Project, "record": e.Record}, e.wakes()}) // it always encodes
		return w.post(ctx, body, "X-AgentWake-Source", w.Name, "X-AgentWake-Event-Id", e.ID, "X-AgentWake-Signature", "sha256="+mac(w.Secret, string(body)))
	}
	message := batch{Type: "belay.events", Timestamp: last.At}
	message.Data.Events = events
	body, _ := json.Marshal(message)
	id, now := "msg_"+fsx.Sum([]byte(e.ID + last.ID))[:32], time.Now()
	sign, err := webhooks.NewWebhook(w.Secret)
	if err != nil {
		return err
	}
	signature, err := sign.Sign(id, now, body)
	if err != nil {
		return err
	}
	return w.post(ctx, body, webhooks.HeaderWebhookID, id, webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10), webhooks.HeaderWebhookSignature, signature)
}

// post follows no redirect, and names no address in its error.
func (w webhook) post(ctx context.Context, body []byte, headers ...string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.To, bytes.NewReader(body))
	if err != nil {
		return errors.New("its address cannot be used")
	}
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	client := http.Client{Timeout: sendLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	} else if err != nil {
		return err
	}
	defer reply.Body.Close()
	if _, _ = io.CopyN(io.Discard, reply.Body, 1<<16); reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered with status %d", reply.StatusCode)
	}
	return nil
}

// wake mails whoever works in a linked project of a request, or of a task that one of theirs comes after. The mail's ref keeps it single.
func (w webhook) wake(ctx context.Context, ws *workspace.Workspace, e Event) error {
	if !e.wakes() {
		return nil
	}
	l, err := ws.FindLink(ctx, w.To)
	if err != nil {
		return err
	}
	return action.Shim(ctx, ws).VisitCall(l, func(other *action.Call) error {
		projects.Refresh(other.Ctx, other.Workspace)
		return other.Update(other.Ctx, func(tx *store.Tx) error {
			sent, err := tx.First(store.Query{Where: "ref = ?", Args: []any{e.ID}})
			waiting, waitingErr := tx.Sources(e.Record, record.After)
			if err := cmp.Or(err, waitingErr); err != nil || sent != nil || e.Type != requested && len(waiting) == 0 {
				return err
			}
			letter := mail.Letter{To: mail.Anyone, Body: "In the project " + other.NameOf(other.Ctx, e.Project) + ", " + e.String()}
			if len(waiting) > 0 {
				letter.Task, letter.Body = waiting[0], letter.Body+"\nTask "+record.Short(waiting[0])+" comes after it."
			}
			tx.Drafted(mail.Post(tx, letter).ID).Set(record.Ref, e.ID)
			return nil
		})
	})
}
