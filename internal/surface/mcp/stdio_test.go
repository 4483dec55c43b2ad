package mcp

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestALineThatIsNoMessageIsAnsweredAndTheNextIsRead(t *testing.T) {
	tests := []struct {
		line string
		want string
	}{
		{line: "", want: ""},
		{line: "\ufeff \r", want: ""},
		{line: `{"id": 7,`, want: `"id":null,"error":{"code":-32700`},
		{line: `{"id": 7}`, want: `"id":7,"error":{"code":-32600`},
		{line: `[1]`, want: `"id":null,"error":{"code":-32600`},
	}
	for _, tt := range tests {
		var out strings.Builder
		s := newStdio(strings.NewReader(tt.line+"\n"+`{"jsonrpc": "2.0", "method": "next"}`), &out)
		go s.pump()

		message, err := s.Read(t.Context())
		if err != nil {
			t.Fatalf("after %q: %v", tt.line, err)
		}
		if request, ok := message.(*jsonrpc.Request); !ok || request.Method != "next" {
			t.Errorf("after %q comes %v", tt.line, message)
		}
		if _, err := s.Read(t.Context()); !errors.Is(err, io.EOF) {
			t.Errorf("after %q, the input ends with %v", tt.line, err)
		}

		answer := out.String()
		if !strings.Contains(answer, tt.want) || (answer == "") != (tt.want == "") {
			t.Errorf("%q is answered with %q, want %q", tt.line, answer, tt.want)
		}
	}
}
