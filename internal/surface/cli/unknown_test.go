package cli

import (
	"strings"
	"testing"
)

func TestAnUnknownCommandSuggestsWhatWasMeant(t *testing.T) {
	tests := map[string]string{
		"taks":        "did you mean task?",
		"plan":        "did you mean belay sequence add?",
		"dashboard":   "did you mean belay serve?",
		"reroute":     "did you mean belay dispatch reroute?",
		"task close":  "did you mean belay task done?",
		"task show":   "did you mean belay record get?",
		"change get":  "did you mean belay change show?",
		"lease xyzzy": `has no command "xyzzy"`,
	}
	for line, want := range tests {
		var stderr strings.Builder
		c := CLI{Err: &stderr}
		exit := c.Run(t.Context(), append(strings.Fields(line), "-C", t.TempDir()))

		message, _, _ := strings.Cut(stderr.String(), "\n")
		if exit != 2 || !strings.HasSuffix(message, want) {
			t.Errorf("belay %s exits with %d and says %q, want %q", line, exit, message, want)
		}
	}
}
