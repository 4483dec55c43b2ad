package cli

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// route finds the command and carries it out. A line that begins with a command's whole name, as nearly all do, needs
// no tree of commands, which would cost a third of an empty program.
func (r *run) route(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return r.routeByTree(ctx, args)
	}

	switch args[0] {
	case hookSpec.Name:
		return r.carryOut(ctx, hookSpec, schema.For[hookInput](), args[1:], r.hook)
	case "version":
		r.parseGroup(args) // for the global flags
		r.printVersion()
		return nil
	}

	a, rest := leadingAction(r.app().Actions, args)
	if a == nil {
		return r.routeByTree(ctx, args)
	}
	return r.carryOut(ctx, a.Spec, a.Input(), rest, r.handlerOf(a))
}

func (r *run) routeByTree(ctx context.Context, args []string) error {
	root := r.commands()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	return root.ExecuteContext(ctx)
}

// leadingAction returns the action that the first words name, and the words after them. It returns nil if a later word
// could name another, as in `dispatch --json land`.
func leadingAction(actions action.Catalogue, args []string) (found *action.Action, rest []string) {
	var isGroup bool
	for _, a := range actions {
		first, second, hasTwoWords := strings.Cut(a.Name, ".")
		switch {
		case first != args[0]:
		case !hasTwoWords:
			found = a
		case len(args) > 1 && second == args[1]:
			return a, args[2:]
		default:
			isGroup = true
		}
	}

	if isGroup && len(args) > 1 {
		return nil, nil
	}
	return found, args[1:]
}
