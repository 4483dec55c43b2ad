package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"
)

const maxTranscript = 32 << 20 // bytes that are read, from the end

// Conversation returns the last size bytes of what a user and a model said to each other in a transcript, without
// what tools returned. If reading fails, it returns what came before that too.
func Conversation(transcript io.Reader, size int) (string, error) {
	if file, ok := transcript.(io.Seeker); ok {
		_, _ = file.Seek(-maxTranscript, io.SeekEnd) // a shorter one is read whole
	}

	var said []byte
	lines := bufio.NewScanner(io.LimitReader(transcript, maxTranscript))
	lines.Buffer(nil, maxTranscript+1)
	for lines.Scan() {
		var m message
		if err := decodeLeniently(lines.Bytes(), &m); err != nil {
			continue
		}

		said = append(said, m.paragraph()...)
		if len(said) > size {
			said = said[len(said)-size:]
		}
	}
	return string(bytes.ToValidUTF8(said, nil)), lines.Err()
}

// message has the fields of a line in each harness's transcript, which may wrap the message once.
type message struct {
	Type, Role       string
	Content          json.RawMessage
	Message, Payload *message
}

// paragraph returns who said what, or "" unless the user or the model said something.
func (m *message) paragraph() string {
	inner := cmp.Or(m.Message, m.Payload, m)
	said := strings.TrimSpace(inner.text())
	if said == "" {
		return ""
	}

	switch cmp.Or(inner.Role, inner.Type) {
	case "assistant", "gemini":
		return "assistant: " + said + "\n\n"
	case "user":
		if isPreamble(said) {
			return ""
		}
		return "user: " + said + "\n\n"
	default:
		return ""
	}
}

// text returns the content, which is a string or a list of parts.
func (m *message) text() string {
	var whole string
	if err := json.Unmarshal(m.Content, &whole); err == nil {
		return whole
	}

	var parts []struct{ Text string } // tools' input and output have other fields
	if err := decodeLeniently(m.Content, &parts); err != nil {
		return ""
	}

	var joined strings.Builder
	for _, part := range parts {
		joined.WriteString(part.Text + "\n")
	}
	return joined.String()
}

// isPreamble reports whether a message is one in which the harness speaks as the user.
func isPreamble(said string) bool {
	return strings.HasPrefix(said, "<") || strings.HasPrefix(said, "# AGENTS.md instructions")
}
