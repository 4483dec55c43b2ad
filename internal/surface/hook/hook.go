// Package hook answers one event of a harness, in that harness's dialect.
package hook

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// A hook ends itself before its harness would, so that it leaves no process and can log why.
const (
	workTime  = 7 * time.Second
	graceTime = time.Second
)

// Hook is one run of belay hook.
type Hook struct {
	App     *app.App
	Harness *harness.Harness
	Dir     string // unless the event names one
	Label   string // the agent's name, if it was given one
	Getenv  func(string) string
}

// Answer reads an event and returns the reply, which is empty if Belay has no part in it. It never fails.
func (h Hook) Answer(ctx context.Context, in io.Reader) []byte {
	ctx, cancel := context.WithTimeout(ctx, workTime)
	defer cancel()
	done := make(chan []byte, 1)
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				app.HookFailed(h.Dir, h.Harness.Name, fmt.Errorf("a fault of Belay's own: %v", cause))
			}
		}()
		done <- h.answer(ctx, in)
	}()
	select {
	case reply := <-done:
		return reply
	case <-time.After(workTime + graceTime):
		app.HookFailed(h.Dir, h.Harness.Name, fmt.Errorf("it gave up after %s", workTime+graceTime))
		return nil
	}
}

func (h Hook) answer(ctx context.Context, in io.Reader) []byte {
	e, isWhole, err := h.read(in)
	if err != nil {
		app.HookFailed(h.Dir, h.Harness.Name, err)
		return nil
	}
	tooLarge := fmt.Errorf("the event is larger than the limit of %s", text.Size(harness.MaxEvent))
	if !isWhole {
		app.HookFailed(h.Dir, h.Harness.Name, tooLarge)
	}
	if e.Moment == harness.Unknown || h.Getenv(harness.Asked) != "" {
		return nil
	}
	e.Dir = fsx.Absolute(h.Dir, e.Dir)
	answer, heard := h.App.Hook(ctx, e, h.Label)
	if !heard {
		return nil
	}
	if !isWhole && e.Moment == harness.BeforeTool {
		answer.Context += fmt.Sprintf("\nBelay: %v, so this call goes ahead unchecked. What it changes is still recorded.", tooLarge)
	}
	return e.Encode(answer)
}

// read takes in an event. Of one past the limit it parses only the start.
func (h Hook) read(in io.Reader) (e harness.Event, isWhole bool, err error) {
	data, err := io.ReadAll(io.LimitReader(in, harness.MaxEvent+1))
	if err != nil {
		return e, false, err
	}
	if len(data) <= harness.MaxEvent {
		e, err = h.Harness.Parse(data, h.Getenv)
		return e, true, err
	}
	if _, err := io.Copy(io.Discard, in); err != nil { // or else the harness would meet a broken pipe
		return e, false, err
	}
	e, err = h.Harness.ParseStart(data, h.Getenv)
	return e, false, err
}
