package demo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheStoryEndsAtItsFirstFailure(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "belay")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var narration strings.Builder

	_, err := Run(t.Context(), missing, Options{}, &narration)

	if err == nil || !strings.Contains(err.Error(), "belay init gave no reply") {
		t.Errorf("got %v", err)
	}
	if strings.Count(narration.String(), "\n") != 1 {
		t.Errorf("it went on:\n%s", narration.String())
	}
	left, err := os.ReadDir(temp)
	if err != nil || len(left) > 0 {
		t.Errorf("it left %v: %v", left, err)
	}
}
