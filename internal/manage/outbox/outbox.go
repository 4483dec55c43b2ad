// Package outbox keeps requests on this machine while the store's server is down, and sends them once it is back.
//
// Only requests that add something wait here. A request's id commits together with its write, so it lands once,
// however often and by whomever it is sent.
package outbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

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

// The extensions of the outbox's files.
const (
	waiting = ".json"
	refused = ".refused"
)

// Request is a request that waits, as its file holds it.
type Request struct {
	ID     string          `json:"request"`
	Action string          `json:"action"`
	Actor  oplog.Actor     `json:"actor"`
	Input  json.RawMessage `json:"input"`
}

// Receipt is the reply to a request that was put in the outbox.
type Receipt struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
	Queued  bool   `json:"queued"`
}

// Print implements term.Printer.
func (Receipt) Print(p *term.Page) {
	p.Line("Queued on this machine. The next command that reaches the server sends it.")
}

// IsOutage reports whether an error means that the store's server cannot be reached.
func IsOutage(err error) bool {
	return fault.Is(err, fault.Unreachable) || fault.Is(err, fault.Uncertain)
}

// Put keeps the workspace's request, with its input, for a later Send.
func Put(ws *workspace.Workspace, input schema.Object) (Receipt, error) {
	if err := refuseSecrets(input); err != nil {
		return Receipt{}, err
	}

	receipt := Receipt{ID: ws.Terms.Request, Outcome: "queued", Queued: true}
	if id, named := input.Get("id"); named {
		receipt.ID = fmt.Sprint(id)
	}
	if ws.DryRun {
		return receipt, nil
	}

	encoded, err := schema.Marshal(input.Without("project"))
	if err != nil {
		return Receipt{}, err
	}
	data, err := schema.Marshal(Request{
		ID:     ws.Terms.Request,
		Action: ws.Terms.Action,
		Actor:  ws.Caller.Actor,
		Input:  encoded,
	})
	if err != nil {
		return Receipt{}, err
	}

	name := fmt.Sprintf("%019d-%s%s", time.Now().UnixNano(), ws.Terms.Request, waiting)
	if err := fsx.Save(filepath.Join(ws.Home.Queue(), name), data); err != nil {
		return Receipt{}, err
	}
	return receipt, nil
}

// refuseSecrets does for the outbox what the store does for every write.
func refuseSecrets(input schema.Object) error {
	var issues fault.Issues
	for _, member := range input {
		for _, found := range secret.Find(fmt.Sprint(member.Value)) {
			issues.Add(member.Name, "line %d looks like a credential (%s)", found.Line, found.Kind)
		}
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Secret).
		WithHint("Nothing was stored. Say where the credential is kept instead of its value.")
}

// ErrUnknown says that a file in the outbox holds no request that can wait there.
var ErrUnknown error = fault.New(fault.Invalid, "it is no request that this Belay queues")

// Send runs the requests that wait, oldest first. What goes wrong becomes a warning, so it never fails the call.
func Send(home store.Home, console *workspace.Console, run func(Request) error) {
	sent := 0
	for _, name := range files(home, waiting) {
		err := sendFile(name, run)
		if isTemporary(err) {
			console.Warn("the queued writes could not be sent yet: %v", err)
			break
		}

		switch {
		case err == nil:
			sent++
			remove(name)
		case errors.Is(err, store.ErrRepeat):
			remove(name)
		case fsx.Missing(err): // another command was first
		default:
			setAside(name, console, err)
		}
	}

	if sent > 0 {
		console.Warn("sent %s that had waited for the server", text.Count(sent, "write"))
	}
}

func sendFile(name string, run func(Request) error) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}

	var request Request
	if err := json.Unmarshal(data, &request); err != nil {
		return ErrUnknown
	}
	return run(request)
}

// isTemporary reports whether a request failed for a reason that is not its own, and so should wait on.
func isTemporary(err error) bool {
	if err == nil || fsx.Missing(err) || errors.Is(err, store.ErrRepeat) {
		return false
	}
	e := fault.From(err)
	return e.Retryable || e.Code.Exit() == fault.Internal.Exit()
}

func remove(name string) {
	_ = failpoint.Hit("resent")
	_ = os.Remove(name) // or else it is a repeat next time
}

// setAside keeps a request that the store has refused, so that a person can write it again.
func setAside(name string, console *workspace.Console, cause error) {
	kept := strings.TrimSuffix(name, waiting) + refused
	if err := os.Rename(name, kept); err == nil { // or else another command was first
		console.Warn("a queued write was refused, and is kept in %s: %v", kept, cause)
	}
}

// Waiting returns the files of the requests that wait, oldest first.
func Waiting(home store.Home) []string { return files(home, waiting) }

// Refused returns the files of the requests that the store has refused, oldest first.
func Refused(home store.Home) []string { return files(home, refused) }

func files(home store.Home, extension string) []string {
	entries, _ := os.ReadDir(home.Queue()) // usually there is none

	var names []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			names = append(names, filepath.Join(home.Queue(), entry.Name()))
		}
	}
	return names
}
