// Package hook answers one event of a harness, in that harness's dialect.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A hook ends itself before its harness would, so that it leaves no process and can log why.
const (
	workTime  = 7 * time.Second
	graceTime = time.Second // for work that has been cancelled to return
)

// Hook is one run of belay hook.
type Hook struct {
	Harness *harness.Harness
	Dir     string // unless the event names one
	Label   string // the agent's name, if it was given one
	Getenv  func(string) string
}

// Answer reads an event and returns the reply, which is empty if Belay has no part in it. It never fails, since that
// could block the harness; it logs what went wrong for `belay doctor`.
func (h Hook) Answer(ctx context.Context, in io.Reader) []byte {
	ctx, cancel := context.WithTimeout(ctx, workTime)
	defer cancel()

	heard := make(chan harness.Event, 1)
	replies := make(chan []byte, 1)
	go func() {
		defer close(replies)
		defer h.logPanic()
		replies <- h.answer(ctx, in, heard)
	}()

	select {
	case reply, isAnswered := <-replies:
		if isAnswered {
			return reply
		}
	case <-time.After(workTime + graceTime):
		h.logFailure(fmt.Errorf("it gave up after %s", workTime+graceTime))
	}
	return admitFailure(heard)
}

// admitFailure is the reply of a hook that has none of its own, if it came as far as an event.
func admitFailure(heard <-chan harness.Event) []byte {
	const notice = "Belay's hook has failed, so this call goes ahead unchecked. `belay doctor` says why."

	select {
	case event := <-heard:
		if event.Moment == harness.BeforeTool {
			return event.Encode(harness.Answer{Context: notice})
		}
	default:
	}
	return nil
}

// answer sends the event to heard before it sets to work.
func (h Hook) answer(ctx context.Context, in io.Reader, heard chan<- harness.Event) []byte {
	event, isWhole, err := h.readEvent(in)
	if err != nil {
		h.logFailure(err)
		return nil
	}
	if !isWhole {
		h.logFailure(tooLarge())
	}

	isBelaysOwnHarness := h.Getenv(harness.Asked) != "" // which Belay has started to ask a question
	if event.Moment == harness.Unknown || isBelaysOwnHarness || h.isSecondDelivery(event) {
		return nil
	}
	if tool, arguments, ok := event.ServerlessCall(); ok && app.IsOwnTool(tool, arguments) {
		event.Tool = harness.Tool{Kind: harness.Belay, Name: event.Tool.Name, Call: event.Tool.Call}
	}

	event.Dir = fsx.Absolute(h.Dir, event.Dir)
	heard <- event

	answer, concernsBelay := app.Hook(ctx, event, h.Label, h.Getenv(app.AssignmentVariable))
	if !concernsBelay {
		return nil
	}

	if !isWhole && event.Moment == harness.BeforeTool {
		answer.Context += fmt.Sprintf(
			"\nBelay: %v, so this call goes ahead unchecked. What it changes is still recorded.", tooLarge())
	}
	return event.Encode(answer)
}

// isSecondDelivery reports whether a harness that runs another's hooks also sends the event to its own, which answers.
func (h Hook) isSecondDelivery(event harness.Event) bool {
	if event.Session.Harness == h.Harness.Name {
		return false
	}

	// Its settings are where the session began, wherever the agent is now.
	repo, err := git.Find(cmp.Or(h.Getenv("CLAUDE_PROJECT_DIR"), h.Dir))
	return err == nil && event.HasOwnHook(repo.Root)
}

// readEvent parses only the start of an event that is past the limit.
func (h Hook) readEvent(in io.Reader) (event harness.Event, isWhole bool, err error) {
	data, err := io.ReadAll(io.LimitReader(in, harness.MaxEvent+1))
	if err != nil {
		return harness.Event{}, false, err
	}
	if len(data) <= harness.MaxEvent {
		event, err = h.Harness.Parse(data, h.Getenv)
		return event, true, err
	}

	if _, err := io.Copy(io.Discard, in); err != nil { // or else the harness would meet a broken pipe
		return harness.Event{}, false, err
	}
	event, err = h.Harness.ParseStart(data, h.Getenv)
	return event, false, err
}

func tooLarge() error {
	return fmt.Errorf("the event is larger than the limit of %s", text.Size(harness.MaxEvent))
}

func (h Hook) logFailure(cause error) { app.HookFailed(h.Dir, h.Harness.Name, cause) }

// logPanic must be deferred.
func (h Hook) logPanic() {
	if cause := recover(); cause != nil {
		h.logFailure(fmt.Errorf("a fault of Belay's own: %v", cause))
	}
}
