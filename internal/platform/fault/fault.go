// Package fault defines the coded errors that every surface reports.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"
)

// Code is the stable name of a kind of failure.
type Code string

// The codes, grouped by exit status. Their comments go into docs/reference.md.
const (
	Internal  Code = "internal"       // A fault of Belay's own
	IO        Code = "io"             // The system failed a call, or lacks a program such as git
	DiskFull  Code = "disk_full"      // The disk or the quota is full
	ReadOnly  Code = "read_only"      // This process may not write the store or the tree, or may not read a file
	Damaged   Code = "damaged"        // Stored data does not pass its checks
	TooNew    Code = "upgrade_needed" // The data has a later format than this Belay knows
	Cancelled Code = "cancelled"      // It was stopped, or ran out of time, before it finished
	Failed    Code = "work_failed"    // A worker, a mission or another program did not succeed
	Blocked   Code = "blocked"        // A mission or a dispatch waits for an approval, a larger budget or a person

	Unreachable Code = "unreachable"     // A remote, a database server or a service cannot be reached
	Uncertain   Code = "outcome_unknown" // The write may or may not have landed, as when the connection breaks during a commit

	Invalid Code = "invalid_input" // The input is wrong, or past a limit

	NotFound       Code = "not_found"        // No record, file or name matches, or nothing is ready
	NoRepository   Code = "not_a_repository" // The folder is not inside a git repository
	NotInitialised Code = "not_initialised"  // `belay init` has not set this project up

	Conflict    Code = "conflict"    // The present state does not allow it, or it would overwrite unseen work
	Claimed     Code = "claimed"     // Another agent holds the task
	Leased      Code = "leased"      // Another agent holds a lease on the path
	Stale       Code = "stale"       // It has changed since the version, base or digest that the caller had
	Locked      Code = "locked"      // Another process has kept a lock for too long
	Interrupted Code = "interrupted" // An unfinished change must be settled first

	Refused      Code = "refused"      // A check, a policy or the caller's role forbids it
	Secret       Code = "secret_found" // The text or the file holds a credential
	Unauthorized Code = "unauthorized" // The server got no token or signature that it accepts
)

// Exit returns the process exit status for the code.
func (c Code) Exit() int {
	switch c {
	case Invalid:
		return 2
	case NotFound, NoRepository, NotInitialised:
		return 3
	case Conflict, Claimed, Leased, Stale, Locked, Interrupted:
		return 4
	case Refused, Secret, Unauthorized:
		return 5
	default:
		return 1
	}
}

// isTemporary reports whether the same call may well succeed later.
func (c Code) isTemporary() bool {
	return c == Locked || c == Leased || c == Claimed || c == Unreachable
}

// Error is a failure as the caller sees it.
type Error struct {
	Code      Code      `json:"code"`
	Message   string    `json:"message"`
	Hint      string    `json:"hint"`
	Retryable bool      `json:"retryable"`
	Issues    Issues    `json:"issues,omitempty"`
	Holder    *Holder   `json:"holder,omitempty"`
	Diff      string    `json:"diff,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
}

// Finding is one objection of a check to a change.
type Finding struct {
	Check   string `json:"check"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Output  string `json:"output,omitempty"` // the end of what a guard printed
}

// Holder is the other party of a conflict over a claim or a lease.
type Holder struct {
	Agent     string    `json:"agent"`
	Task      string    `json:"task,omitempty"`
	ExpiresAt time.Time `json:"expires_at"`
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{
		Code:      code,
		Message:   fmt.Sprintf(format, args...),
		Retryable: code.isTemporary(),
	}
}

func (e *Error) Error() string { return e.Message }

// WithHint names the next step. Agents run what a hint suggests, so it must
// never be destructive.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}

// From returns the Error in err's chain. Any other error gets a code, and a hint where the cause is the machine's.
func From(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}

	var errno syscall.Errno
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return NoSpace(err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return NoAccess(err)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return New(Cancelled, "stopped before it finished: %v", err)
	case errors.As(err, &errno):
		return New(IO, "%v", err).WithHint("Run `belay doctor`.")
	default:
		return New(Internal, "%v", err).WithHint("Run `belay doctor`.")
	}
}

// NoSpace reports a full disk.
func NoSpace(cause error) *Error {
	e := New(DiskFull, "the disk is full: %v", cause).WithHint("Free some space, then run the command again.")
	e.Retryable = true
	return e
}

// NoAccess reports a store or tree that this process may not write.
func NoAccess(cause error) *Error {
	return New(ReadOnly, "read-only or not permitted: %v", cause).
		WithHint("Check the permissions. In a sandbox, call Belay's MCP tool instead: it runs outside the sandbox.")
}
