package app

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Spare keeps a store open for a moment between the requests of one server, which closes it at its end.
type Spare = store.Spare

// Request asks for one run of an action.
type Request struct {
	Action    *action.Action
	Input     schema.Object
	Faults    fault.Issues // that the surface found in the input
	InputHint string       // for input that is not valid, if the surface has a better one than the action
	Who       Identity

	Dir     string
	Roams   bool // Dir is only a default, for a caller whose hook does not say where it is
	Surface workspace.Surface
	Roots   workspace.Roots   // for MCP
	Spare   *Spare            // optional
	Watcher workspace.Watcher // optional
	Looks   bool              // it is the dashboard's own, and no sign of life
}

func (req Request) origin() workspace.Origin {
	if req.Who.Remote {
		return workspace.Origin{Surface: workspace.HTTP, Dir: req.Dir}
	}
	return workspace.Origin{Surface: req.Surface, Dir: req.Dir, Roots: req.Roots, Spare: req.Spare}
}

func (req Request) watcher() workspace.Watcher {
	if req.Watcher == nil {
		return workspace.Unwatched{}
	}
	return req.Watcher
}

func (req Request) withInputHint(invalid error) error {
	if req.InputHint == "" {
		return invalid
	}
	return fault.From(invalid).WithHint("%s", req.InputHint)
}

// isSignOfLife reports whether the request shows that its caller is at work.
func (req Request) isSignOfLife() bool {
	return !req.Action.Passive && !req.Looks && !req.Who.ReadOnly
}

// checkAllowed refuses a write by a caller that may only read, and what is not offered over HTTP.
func (req Request) checkAllowed(input schema.Object) error {
	if req.Looks {
		return nil
	}
	if req.Who.ReadOnly && req.Action.Effect != action.Reads {
		return fault.New(fault.Refused, "%s writes, and you may only read here", req.Action.Name).
			WithHint("Use the command line, or a server and a token that are not read-only.")
	}
	if !req.Who.Remote {
		return nil
	}

	if !req.Action.OverHTTP {
		return fault.New(fault.Refused, "%s is not offered over HTTP", req.Action.Name).
			WithHint("Run it on the server's machine.")
	}
	for _, member := range input {
		isSet := member.Value != false && member.Value != ""
		if isSet && req.Action.IsLocal(member.Name) {
			issues := fault.Issues{{Path: member.Name, Message: "is not offered over HTTP"}}
			return issues.As(fault.Refused).WithHint("Leave it out.")
		}
	}
	return nil
}
