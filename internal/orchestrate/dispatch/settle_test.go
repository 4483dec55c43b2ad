package dispatch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// leaveResult gives an assignment a folder with a result file, or for "" with none.
func leaveResult(t *testing.T, a *Assignment, content string) {
	t.Helper()
	a.Worktree = t.TempDir()
	if content == "" {
		return
	}
	if err := fsx.Save(a.resultFile(), []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func TestHowAnAssignmentEnds(t *testing.T) {
	ws := wstest.New(t)
	answered := worker.Outcome{Report: harness.Report{Answer: "Use a queue."}}
	timedOut := worker.Failed("was too slow")
	timedOut.TimedOut = true

	for _, tt := range []struct {
		intent      Intent
		outcome     worker.Outcome
		result      string
		wantStatus  string
		wantSummary string // its start
		wantTask    string
	}{
		{Assign, answered, "", "failed", "its worker changed no file and left no result", "open"},
		{Assign, worker.Failed("crashed"), `{}`, "failed", "its worker crashed", "open"},
		{Assign, timedOut, "", "timed_out", "its worker was too slow", "open"},
		{Assign, answered, `{"status": "failed", "summary": "Too hard."}`, "failed", "Too hard.", "open"},
		{Assign, answered, `{"status": "blocked", "questions": ["Which?"]}`, "blocked", "Which?", "blocked"},
		{Assign, answered, `{"status": `, "failed", "its result cannot be read", "open"},
		{Review, answered, `{"summary": "Fine."}`, "failed", "its worker gave no verdict", "open"},
		{Consult, answered, "", "succeeded", "Use a queue.", "open"},
		{Consult, answered, `{"summary": "Use a list."}`, "succeeded", "Use a list.", "open"},
		{Consult, answered, `{"status": "blocked"}`, "blocked", "its worker gave no reason", "open"},
		{Summarize, worker.Outcome{}, "", "failed", "its worker gave no answer", "open"},
	} {
		a := assignNewTask(t, ws, tt.intent)
		leaveResult(t, &a, tt.result)

		a, err := settle(t.Context(), ws, a, tt.outcome)
		if err != nil || a.Status != tt.wantStatus || !strings.HasPrefix(a.Summary, tt.wantSummary) {
			t.Errorf("%s with %q ends as %s: %s, %v", tt.intent, tt.result, a.Status, a.Summary, err)
		}

		task := loadTask(t, ws, a.Task)
		if _, isClaimed := task.Claim(); isClaimed || task.Standing() != tt.wantTask {
			t.Errorf("%s with %q leaves its task %s, and claimed: %t", tt.intent, tt.result, task.Standing(), isClaimed)
		}
	}
}

func loadTask(t *testing.T, ws *workspace.Workspace, id string) *record.Record {
	t.Helper()
	var task *record.Record
	wstest.View(t, ws, func(tx *store.Tx) error {
		var err error
		task, err = tx.Load(id)
		return err
	})
	return task
}

func TestChangedFilesAreHandedInWithoutAResult(t *testing.T) {
	ws := newProject(t)
	d := newDispatcher(ws, saveTask(t, ws, taskSpec{title: "a"}))
	d.Manual = true
	d.Timeout = time.Hour
	out, err := d.dispatch(t.Context(), ws)
	if err != nil {
		t.Fatal(err)
	}

	a := out.Items[0]
	if err := fsx.Save(filepath.Join(a.Worktree, "new.txt"), []byte("work\n")); err != nil {
		t.Fatal(err)
	}
	a, err = settle(t.Context(), ws, a, worker.Outcome{})
	if err != nil || a.Status != record.Succeeded {
		t.Fatalf("it ends as %s: %s, %v", a.Status, a.Summary, err)
	}

	if status := loadTask(t, ws, a.Task).Standing(); status != record.InReview {
		t.Errorf("its task is %s", status)
	}
	branch := worktree.Prefix + filepath.Base(a.Worktree)
	if got := wstest.Git(t, ws, "show", branch+":new.txt"); got != "work\n" {
		t.Errorf("its branch has %q", got)
	}
}

func TestWhichFileIsAResult(t *testing.T) {
	write := func(name string) error { return fsx.Save(name, []byte("{}")) }

	for _, tt := range []struct {
		name      string
		leave     func(resultFile string) error
		wantFound bool
		wantCode  fault.Code
	}{
		{"its own", write, true, ""},
		{"an earlier attempt's", func(name string) error { return write(strings.Replace(name, "-new.", "-old.", 1)) }, false, ""},
		{"a folder", func(name string) error { return os.MkdirAll(name, 0o777) }, false, fault.Invalid},
		{
			"one that is too large",
			func(name string) error { return fsx.Save(name, []byte("{}"+strings.Repeat(" ", schema.MaxText))) },
			false, fault.Invalid,
		},
	} {
		a := Assignment{Item: record.Item{ID: "new"}, Worktree: t.TempDir()}
		if err := tt.leave(a.resultFile()); err != nil {
			t.Fatal(err)
		}

		_, found, err := a.readResult(workspace.NewConsole(workspace.Unwatched{}))
		if found != tt.wantFound || codeOf(err) != tt.wantCode {
			t.Errorf("%s: found is %t, %v", tt.name, found, err)
		}
	}
}

func TestWhenAWorkerWithoutADispatcherHasEnded(t *testing.T) {
	ws := wstest.New(t)
	offered := assignNewTask(t, ws, Assign)

	for _, tt := range []struct {
		name      string
		isManual  bool
		age       time.Duration // of an hour that it may take
		result    string
		wantEnded bool
		wantFault string
		wantCode  fault.Code
	}{
		{name: "it left a result", result: "{}", wantEnded: true},
		{name: "it left none", wantEnded: true, wantFault: "went with its dispatcher"},
		{name: "manual, and at work", isManual: true},
		{name: "manual, with a result to correct", isManual: true, result: "{", wantCode: fault.Invalid},
		{name: "manual, with a late result", isManual: true, age: 2 * time.Hour, result: "{}", wantEnded: true},
		{
			name: "manual, and too late", isManual: true, age: 2 * time.Hour,
			wantEnded: true, wantFault: "left no result within 1h0m0s",
		},
	} {
		a := offered
		a.order.Manual = tt.isManual
		a.At = time.Now().Add(-tt.age)
		leaveResult(t, &a, tt.result)

		out, hasEnded, err := a.unsupervisedOutcome(t.Context(), ws)
		if hasEnded != tt.wantEnded || out.Fault != tt.wantFault || codeOf(err) != tt.wantCode {
			t.Errorf("%s: got %+v, %t, %v", tt.name, out, hasEnded, err)
		}
	}
}
