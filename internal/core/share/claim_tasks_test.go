package share

import (
	"crypto/rand"
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

// workFor is a command of red's, while it holds some tasks.
func (s scene) workFor(tasks []string, does func()) {
	s.t.Helper()
	call := timeline.Call{ID: rand.Text(), Agent: agent("red"), Kind: timeline.Running, Via: "run", Tasks: tasks}
	s.must(s.timeline().With(s.t.Context(), func(r *timeline.Recorder) error {
		err := r.Look(s.t.Context())
		r.Begin(call)
		return err
	}))
	does()
	s.must(s.timeline().EndWrite(s.t.Context(), call.ID, true))
}

func TestATasksNextHolderInheritsItsLines(t *testing.T) {
	s := newScene(t, map[string]string{"f": "a\nb\nc\nd\n", "old": "x\n"})
	s.workFor([]string{"login"}, func() {
		s.save("f", "Login\nb\nc\nd\n")
		s.must(os.Remove(s.ws.Repo.Path("old")))
	})
	s.workFor([]string{"search"}, func() { s.save("f", "Login\nSearch\nc\nd\n") })
	s.workFor([]string{"login", "search"}, func() { s.save("f", "Login\nSearch\nEither\nd\n") })
	s.edit("blue", "f", "d", "Blue")

	heir := Claim{Agent: agent("blue"), Tasks: []string{"login"}}
	byPath := heir
	byPath.Paths = []string{"f"}
	tests := []struct {
		name       string
		claim      Claim
		path, want string
	}{
		{"without the task", Claim{Agent: agent("blue")}, "f", "a\nb\nc\nBlue\n"},
		{"with it", heir, "f", "Login\nb\nc\nBlue\n"},
		{"a deletion", heir, "old", "deleted"},
		{"what may be for either task", byPath, "f", "Login\nb\nEither\nBlue\n"},
	}
	for _, tt := range tests {
		if got := s.outcome(tt.claim, tt.path); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
