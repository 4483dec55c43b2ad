package task

import (
	"testing"
)

func TestATaskIsUnblockedByTheLastOfItsPrerequisites(t *testing.T) {
	ws := newWorkspace(t)
	first := addTask(t, ws, "First")
	second := addTask(t, ws, "Second")
	both := addTask(t, ws, "After both", first, second)

	if got := mustWrite(t, ws, drop, moveInput{ID: first}).Unblocked; len(got) != 0 {
		t.Errorf("the first unblocks %v", got)
	}
	if got := mustWrite(t, ws, done, doneInput{ID: second}).Unblocked; len(got) != 1 || got[0].ID != both {
		t.Errorf("the second unblocks %v", got)
	}
	if got := mustWrite(t, ws, done, doneInput{ID: second}).Unblocked; len(got) != 0 {
		t.Errorf("closing it again unblocks %v", got)
	}
}
