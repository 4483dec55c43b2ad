package share

import (
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestARenameTakesNoLineThatAnotherRemoved(t *testing.T) {
	const head = "one\ntwo\nthree\nfour\n"
	tests := []struct{ name, old, replacement, want string }{
		{"a replacement", "two", "Red", "tangled with red"},
		{"a deletion", "two\n", "", "tangled with red"},
		{"an addition", "two", "two\nRed", head},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, map[string]string{"old": head})
			s.edit("red", "old", tt.old, tt.replacement)
			s.write("blue", "other", "Blue\n")
			s.run("blue", shell.Anything, func() { s.must(os.Rename(s.ws.Repo.Path("old"), s.ws.Repo.Path("new"))) })

			blue := Claim{Agent: agent("blue")}
			if got := s.outcome(blue, "new"); got != tt.want {
				t.Errorf("blue gets %q, want %q", got, tt.want)
			}
			if got := s.outcome(blue, "other"); got != "Blue\n" {
				t.Errorf("of another file, blue gets %q", got)
			}
			blue.With = []timeline.Agent{agent("red")}
			if got := s.outcome(blue, "new"); got != s.read("new") {
				t.Errorf("with red, blue gets %q", got)
			}
		})
	}
}
