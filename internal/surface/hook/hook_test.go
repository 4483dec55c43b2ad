package hook_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/surface/hook"
)

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("out of order") }

func TestAFailureIsLoggedAndAnsweredWithNothing(t *testing.T) {
	tests := []struct {
		name   string
		event  io.Reader
		logged string
	}{
		{name: "broken input", event: iotest.ErrReader(errors.New("no more")), logged: "no more"},
		{name: "no JSON", event: strings.NewReader("{"), logged: "claude"},
		{name: "a panic", event: panickingReader{}, logged: "out of order"},
		{name: "an unknown event is no failure", event: strings.NewReader(`{"hook_event_name":"Later"}`)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			repo := wstest.New(t).Repo
			h := hook.Hook{
				Harness: harness.Find("claude"),
				Dir:     repo.Root,
				Getenv:  func(string) string { return "" },
			}

			if reply := h.Answer(t.Context(), tt.event); len(reply) > 0 {
				t.Errorf("the reply is %s", reply)
			}

			lines, err := statedir.Of(repo).HookFailures().Lines()
			if err != nil {
				t.Fatal(err)
			}
			log := strings.Join(lines, "\n")
			if !strings.Contains(log, tt.logged) || (log == "") != (tt.logged == "") {
				t.Errorf("the log holds %q, want %q", log, tt.logged)
			}
		})
	}
}
