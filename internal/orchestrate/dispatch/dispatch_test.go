package dispatch

import (
	"errors"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestParseResult(t *testing.T) {
	for _, tt := range []struct {
		data         string
		wantStatus   progress
		wantError    string
		wantWarnings int
	}{
		{data: `{}`, wantStatus: "done"},
		{data: `{"status": "blocked", "assignment": "abc"}`, wantStatus: "blocked"},
		{data: `{"confidence": 0.9}`, wantStatus: "done", wantWarnings: 1},
		{data: `{"staus": "failed"}`, wantError: "staus"},
		{data: `{"status": "maybe"}`, wantError: "status"},
		{data: `{"assignment": "xyz"}`, wantError: "another attempt"},
	} {
		console := workspace.NewConsole(workspace.Unwatched{})
		got, err := parseResult(console, "result.json", []byte(tt.data), "abcdef")

		if tt.wantError != "" {
			if err == nil || !strings.Contains(err.Error(), tt.wantError) {
				t.Errorf("%s: the error is %v, want one with %q", tt.data, err, tt.wantError)
			}
			continue
		}
		if err != nil || got.Status != tt.wantStatus || len(console.Warnings()) != tt.wantWarnings {
			t.Errorf("%s: got %+v, %v, and the warnings %q", tt.data, got, err, console.Warnings())
		}
	}
}

func TestWorkerFailure(t *testing.T) {
	timedOut := worker.Failed("was too slow")
	timedOut.TimedOut = true
	unreadable := errors.New("unreadable")

	for _, tt := range []struct {
		name string
		left settlement
		want ending
	}{
		{"no result", settlement{}, ending{}},
		{"done", settlement{hasResult: true, result: result{Status: "done"}}, ending{}},
		{
			"a crash counts for more than its result",
			settlement{outcome: worker.Failed("crashed"), hasResult: true, result: result{Status: "done"}},
			ending{status: record.Failed, summary: "its worker crashed", workerFault: "crashed"},
		},
		{
			"the limit counts for more than a half-written result",
			settlement{outcome: timedOut, resultErr: unreadable},
			ending{status: record.TimedOut, summary: "its worker was too slow", workerFault: "was too slow"},
		},
		{"a faulty result", settlement{resultErr: unreadable}, ending{status: record.Failed, summary: "unreadable"}},
		{
			"blocked without a word",
			settlement{hasResult: true, result: result{Status: "blocked"}},
			ending{status: record.Blocked, summary: "its worker gave no reason", workerFault: "gave no reason"},
		},
		{
			"a worker's own words are never taken for Belay's",
			settlement{hasResult: true, result: result{Status: "failed", Summary: "its worker pool leaks"}},
			ending{status: record.Failed, summary: "its worker pool leaks"},
		},
	} {
		got, failed := tt.left.workerFailure()
		if got != tt.want || failed != (tt.want != ending{}) {
			t.Errorf("%s: got %+v, %t; want %+v", tt.name, got, failed, tt.want)
		}
	}
}

func TestBeforeConflict(t *testing.T) {
	for _, tt := range []struct {
		data, want string
		wantFound  bool
	}{
		{"<<<<<<< HEAD\n", "", true},
		{"a\nb\n<<<<<<< HEAD\n", "a\nb\n", true},
		{"say <<<<<<< here\n", "", false},
		{"<<<<<<<<\n", "", false},
	} {
		got, found := beforeConflict([]byte(tt.data))
		if string(got) != tt.want || found != tt.wantFound {
			t.Errorf("beforeConflict(%q) = %q, %t", tt.data, got, found)
		}
	}
}

func TestRunInputIsChecked(t *testing.T) {
	ids := []string{"abc"}
	for _, tt := range []struct {
		in        runInput
		wantFault string
	}{
		{runInput{Intent: Assign, IDs: ids}, ""},
		{runInput{Intent: Assign}, "ids"},
		{runInput{Intent: Assign, IDs: ids, All: true}, "all"},
		{runInput{Intent: Assign, IDs: ids, Thread: "m"}, "thread"},
		{runInput{Intent: Consult, Question: " "}, "question"},
		{runInput{Intent: Consult, Question: "Why?"}, ""},
		{runInput{Intent: Summarize}, "ids"},
		{runInput{Intent: Summarize, Thread: "m"}, ""},
	} {
		var issues fault.Issues
		tt.in.Check(&issues)

		got := ""
		for _, issue := range issues {
			got += issue.Path
		}
		if got != tt.wantFault {
			t.Errorf("%+v has faults in %q, want %q", tt.in, got, tt.wantFault)
		}
	}
}
