package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// While a server is down, a request that only adds waits in a file. Its id commits
// with its write, so it lands once, however often and by whomever it is sent.

type waiting struct {
	Request string          `json:"request"`
	Action  string          `json:"action"`
	Actor   oplog.Actor     `json:"actor"`
	Input   json.RawMessage `json:"input"`
}

type queued struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
	Queued  bool   `json:"queued"`
}

func (queued) Print(p *term.Page) {
	p.Line("Queued on this machine. The next command that reaches the server sends it.")
}

// queueFiles lists the requests that wait, or that the store has refused, oldest first.
func queueFiles(c *action.Call, extension string) (names []string) {
	dir := c.Home.Queue()
	entries, _ := os.ReadDir(dir) // usually there is none
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

const (
	waits   = ".json"
	refused = ".refused"
)

func isOutage(err error) bool {
	return fault.Is(err, fault.Unreachable) || fault.Is(err, fault.Uncertain)
}

func enqueue(c *action.Call, cause error) (term.Printer, error) {
	var secrets fault.Issues
	for _, m := range c.Input {
		for _, found := range secret.Find(fmt.Sprint(m.Value)) {
			secrets.Add(m.Name, "line %d looks like a credential (%s)", found.Line, found.Kind)
		}
	}
	if len(secrets) > 0 {
		return nil, secrets.As(fault.Secret).WithHint("Nothing was stored. Say where the credential is kept instead of its value.")
	}
	input, err := schema.Marshal(c.Input.Without("project"))
	if err != nil {
		return nil, err
	}
	data, err := schema.Marshal(waiting{c.Terms.Request, c.Terms.Action, c.Caller.Actor, input})
	if err == nil && !c.DryRun {
		err = fsx.Save(filepath.Join(c.Home.Queue(), fmt.Sprintf("%019d-%s%s", time.Now().UnixNano(), c.Terms.Request, waits)), data)
	}
	out := queued{c.Terms.Request, "queued", true}
	if id, named := c.Input.Get("id"); named {
		out.ID = fmt.Sprint(id)
	}
	c.Warn("this is queued locally, and nobody else sees it yet: %v", cause)
	return out, err
}

// drain sends the requests that wait. It never fails the call.
func (a *App) drain(c *action.Call) {
	sent := 0
	for _, name := range queueFiles(c, waits) {
		err := a.resend(c, name)
		if fsx.Missing(err) { // another command was first
			continue
		}
		if err == nil {
			sent++
		}
		if err == nil || errors.Is(err, store.ErrRepeat) {
			_ = failpoint.Hit("resent")
			_ = os.Remove(name) // or else it is a repeat next time
			continue
		}
		if e := fault.From(err); e.Retryable || e.Code.Exit() == 1 {
			c.Warn("the queued writes could not be sent yet: %v", err)
			break
		}
		kept := strings.TrimSuffix(name, waits) + refused
		if os.Rename(name, kept) == nil {
			c.Warn("a queued write was refused, and is kept in %s: %v", kept, err)
		}
	}
	if sent > 0 {
		c.Warn("sent %s that had waited for the server", text.Count(sent, "write"))
	}
}

func (a *App) resend(c *action.Call, name string) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var w waiting
	if json.Unmarshal(data, &w) != nil || a.Actions.Find(w.Action) == nil || !a.Actions.Find(w.Action).Queues {
		return fault.New(fault.Invalid, "it is no request that this Belay queues")
	}
	input, err := schema.ParseObject(w.Input)
	if err != nil {
		return err
	}
	again := c.Copy(c.Ctx)
	again.Spec = a.Actions.Find(w.Action).Spec
	again.Terms = termsOf(again.Spec)
	again.Terms.Request, again.Caller = w.Request, workspace.Caller{Actor: w.Actor}
	act, err := a.Actions.Find(w.Action).Bind(again, input, nil)
	if err == nil {
		_, err = act()
	}
	return err
}

func checkQueue(c *action.Call) (string, error) {
	if names := queueFiles(c, refused); len(names) > 0 {
		return "", fault.New(fault.Conflict, "the store refused %s that had been queued: %s", text.Count(len(names), "write"), text.Some(names, 3)).
			WithHint("Each file holds what was to be written. Write it again, and then delete the file.")
	}
	if names := queueFiles(c, waits); len(names) > 0 {
		return "", fault.New(fault.Unreachable, "%s queued on this machine alone", text.Count(len(names), "write")).WithHint("The next command that reaches the server sends them.")
	}
	return "no write waits for the server", nil
}
