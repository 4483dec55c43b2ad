package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// PostgreSQL's error codes, and the classes that they start with.
const (
	classConnection    = "08"
	classAuthorisation = "28"
	classShutdown      = "57P"

	codeReadOnly           = "25006"
	codeIdleTooLong        = "25P03"
	codeNoSuchDatabase     = "3D000"
	codeNoPrivilege        = "42501"
	codeDiskFull           = "53100"
	codeTooManyConnections = "53300"
	codeLockTimeout        = "55P03"
)

// classify gives a code to an error that came from the server, or from the way to it.
//
// If ctx cut the call short, the error says so instead. A commit runs under a context that never ends, so the loss of
// its answer is always fault.Unreachable, upon which the store asks whether the write landed.
func (p *postgres) classify(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return err
	}

	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return p.faultOf(answer.Code, answer.Message)
	}
	failed, isDial := errors.AsType[*pgconn.ConnectError](err)
	if !isDial {
		return p.faultOf(classConnection, err.Error())
	}
	firstAttempt, _, _ := strings.Cut(failed.Unwrap().Error(), "\n")
	return p.faultOf(classConnection, firstAttempt)
}

func (p *postgres) faultOf(code, message string) error {
	cause := fmt.Errorf("PostgreSQL at %s: %s", p.address, message)
	switch {
	case strings.HasPrefix(code, classConnection), strings.HasPrefix(code, classShutdown),
		code == codeTooManyConnections, code == codeIdleTooLong:
		return fault.New(fault.Unreachable, "no answer from %v", cause).WithHint("Try again once the server is back.")
	case code == codeLockTimeout:
		return lockTimedOut()
	case code == codeDiskFull:
		return fault.NoSpace(cause)
	case code == codeReadOnly, code == codeNoPrivilege:
		return fault.New(fault.ReadOnly, "%v", cause).
			WithHint("Belay needs a primary server, and the right to create a schema in its database.")
	case strings.HasPrefix(code, classAuthorisation), code == codeNoSuchDatabase:
		return fault.New(fault.IO, "%v", cause).WithHint("Check %s.", URLVariable)
	default:
		return fault.New(fault.IO, "%v", cause).WithHint("Run `belay doctor`.")
	}
}
