package supervisor

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// MayStart refuses a caller that was itself dispatched.
func MayStart(caller workspace.Caller) error {
	if caller.Assigned != "" {
		return fault.New(fault.Refused, "a dispatched worker cannot start others").
			WithHint("File what is left with `belay task add`.")
	}
	return nil
}

// Command is an action with its input.
type Command struct {
	Action string // dotted: mission.resume
	Input  schema.Object
}

// Detach runs the command for the caller in a process of its own, which outlives this one.
func (c Command) Detach(caller workspace.Caller, repo git.Repo) error {
	input, err := schema.Marshal(c.Input)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	inputFile := statedir.Of(repo).DetachedInput(store.NewID())
	if err := fsx.Save(inputFile, input); err != nil {
		return err
	}

	args := slices.Concat([]string{self}, strings.Split(c.Action, "."), []string{"--input", inputFile})
	if !caller.Person {
		args = append(args, "--agent="+caller.Name)
	}
	return proc.Detach(repo.Root, args...)
}

// Notify mails the caller how its work has ended, even after an interrupt. The task may be empty.
func Notify(ctx context.Context, ws *workspace.Workspace, task, outcome string) error {
	return ws.Fork().Update(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		mail.Post(tx, mail.Letter{To: ws.Caller.Name, Task: task, Body: worker.Clean(outcome)})
		return nil
	})
}
