package action

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Call is one run of an action. It stops at the action's handler, which passes on the parts that are needed.
type Call struct {
	Ctx context.Context
	*workspace.Workspace

	Spec      Spec          // of the action
	Catalogue Catalogue     // all actions
	Input     schema.Object // as it was checked
	Project   string        // the project that the input names, or that the caller has switched to
	InLinked  bool          // the workspace is that project's, and not the caller's own
	Unready   error         // why part of the workspace is missing; only an action that runs Anywhere meets one
}

// Reading makes a handler of a function that needs just one snapshot.
func Reading[In, Out any](fn func(*Call, *store.Tx, In) (Out, error)) func(*Call, In) (Out, error) {
	return func(c *Call, in In) (out Out, err error) {
		err = c.View(c.Ctx, func(tx *store.Tx) error {
			out, err = fn(c, tx, in)
			return err
		})
		return out, err
	}
}

// Writing makes a handler of a function that needs just one transaction.
func Writing[In, Out any](fn func(*Call, *store.Tx, In) (Out, error)) func(*Call, In) (Out, error) {
	return func(c *Call, in In) (out Out, err error) {
		err = c.Update(c.Ctx, func(tx *store.Tx) error {
			out, err = fn(c, tx, in)
			return err
		})
		return out, err
	}
}
