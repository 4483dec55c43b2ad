package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Asked names the variable that marks a harness which Belay itself has started. Hooks are silent in it.
const Asked = "BELAY_ASKED"

// Answer runs the user's harness headless, in an empty folder, and returns what its model says to a prompt.
func (h *Harness) Answer(ctx context.Context, prompt string, more []string, limit time.Duration) ([]byte, error) {
	dir, err := os.MkdirTemp("", "belay-ask-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out, err := proc.Command{
		Args: slices.Concat(h.Ask, more), Dir: dir, Env: append(Apart(), Asked+"=1", "GEMINI_CLI_TRUST_WORKSPACE=true"),
		Input: []byte(prompt), Timeout: limit, Keep: 256 << 10, OnlyStdout: true,
	}.Run(ctx)
	switch {
	case err != nil:
		return nil, fault.New(fault.IO, "%s could not be run: %v", h.Title, err)
	case out.TimedOut:
		return nil, fault.New(fault.IO, "%s did not answer within %s", h.Title, limit)
	case out.Exit != 0:
		return nil, fault.New(fault.IO, "%s ended with status %d", h.Title, out.Exit)
	}
	return out.Output, nil
}

// turn has the fields of a message in each harness's transcript, which may wrap it once.
type turn struct {
	Type, Role       string
	Content          json.RawMessage
	Message, Payload *turn
}

func (t *turn) text() string {
	if inner := cmp.Or(t.Message, t.Payload); inner != nil {
		t = inner
	}
	role := strings.Replace(cmp.Or(t.Role, t.Type), "gemini", "assistant", 1)
	var (
		said  string
		parts []struct{ Text string } // tools' input and output have other fields
	)
	if json.Unmarshal(t.Content, &said) != nil && lenient(t.Content, &parts) == nil {
		for _, part := range parts {
			said += part.Text + "\n"
		}
	}
	said = strings.TrimSpace(said)
	isPreamble := strings.HasPrefix(said, "<") || strings.HasPrefix(said, "# AGENTS.md instructions") // a harness speaks as the user
	if said == "" || role != "user" && role != "assistant" || role == "user" && isPreamble {
		return ""
	}
	return role + ": " + said + "\n\n"
}

// Conversation returns the end of what a user and a model said to each other in a transcript, without what tools returned.
func Conversation(transcript io.Reader, size int) (string, error) {
	const tail = 32 << 20
	if f, ok := transcript.(io.Seeker); ok {
		_, _ = f.Seek(-tail, io.SeekEnd) // a shorter one is read whole
	}
	var said []byte
	lines := bufio.NewScanner(io.LimitReader(transcript, tail))
	lines.Buffer(nil, tail+1)
	for lines.Scan() {
		var t turn
		if lenient(lines.Bytes(), &t) == nil {
			said = append(said[max(len(said)-size, 0):], t.text()...)
		}
	}
	return string(bytes.ToValidUTF8(said[max(len(said)-size, 0):], nil)), lines.Err()
}
