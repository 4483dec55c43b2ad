package fault_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestFrom(t *testing.T) {
	tests := []struct {
		name      string
		err       error
		code      fault.Code
		exit      int
		retryable bool
	}{
		{name: "invalid input", err: fault.New(fault.Invalid, "no"), code: fault.Invalid, exit: 2},
		{name: "no repository", err: fault.New(fault.NoRepository, "no"), code: fault.NoRepository, exit: 3},
		{name: "a lease", err: fault.New(fault.Leased, "no"), code: fault.Leased, exit: 4, retryable: true},
		{name: "a stale version", err: fault.New(fault.Stale, "no"), code: fault.Stale, exit: 4},
		{name: "a credential", err: fault.New(fault.Secret, "no"), code: fault.Secret, exit: 5},
		{name: "a full disk", err: syscall.ENOSPC, code: fault.DiskFull, exit: 1, retryable: true},
		{name: "no permission", err: fs.ErrPermission, code: fault.ReadOnly, exit: 1},
		{name: "a deadline", err: context.DeadlineExceeded, code: fault.Cancelled, exit: 1},
		{name: "another system error", err: syscall.EIO, code: fault.IO, exit: 1},
		{name: "anything else", err: errors.New("odd"), code: fault.Internal, exit: 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := fault.From(fmt.Errorf("wrapped: %w", tt.err))
			if got.Code != tt.code || got.Code.Exit() != tt.exit || got.Retryable != tt.retryable {
				t.Errorf("got %+v with exit %d", got, got.Code.Exit())
			}
		})
	}
}

func TestIssuesHas(t *testing.T) {
	issues := fault.Issues{{Path: "checks[1].paths"}}
	tests := map[string]bool{
		"checks":          true,
		"checks[1]":       true,
		"checks[1].paths": true,
		"check":           false,
		"checks[0]":       false,
		"checks[1].path":  false,
	}
	for path, want := range tests {
		if got := issues.Has(path); got != want {
			t.Errorf("Has(%q) = %t", path, got)
		}
	}
}

func TestRefuseSumsUpManyFindings(t *testing.T) {
	findings := make([]fault.Finding, 600)
	for i := range findings {
		findings[i] = fault.Finding{Check: "c", Path: "f", Line: i, Message: "no"}
	}

	got := fault.Refuse(findings)

	const want = "f: no [c]; f:1: no [c]; f:2: no [c]; and 597 more"
	if got.Message != want {
		t.Errorf("got %q, want %q", got.Message, want)
	}
	if len(got.Issues) != 500 || len(got.Findings) != 500 {
		t.Errorf("it lists %d issues and %d findings, want 500", len(got.Issues), len(got.Findings))
	}
}

func TestSubject(t *testing.T) {
	issues := fault.Issues{{Path: "title", Message: "is empty"}}
	tests := map[string]string{
		"title: is empty":            "",
		"plan.yaml: title: is empty": "plan.yaml: ",
		"the plan is wrong":          "the plan is wrong: ",
	}
	for message, want := range tests {
		e := fault.Error{Message: message, Issues: issues}
		if got := e.Subject(); got != want {
			t.Errorf("the subject of %q is %q, want %q", message, got, want)
		}
	}
}
