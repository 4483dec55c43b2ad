package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// stdio carries one JSON-RPC message on each line. The SDK's own transport
// ends the session at a malformed line, and drops the calls still running when
// its input ends; this one answers both.
type stdio struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    sync.Once

	mu      sync.Mutex
	out     io.Writer
	pending map[jsonrpc.ID]bool // calls that await their answer
	idle    *sync.Cond
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	s := &stdio{in: bufio.NewReader(in), out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), pending: map[jsonrpc.ID]bool{}}
	s.idle = sync.NewCond(&s.mu)
	return s
}

// Connect implements sdk.Transport.
func (s *stdio) Connect(context.Context) (sdk.Connection, error) {
	go s.pump()
	return s, nil
}

// pump reads apart from Read, because nothing can interrupt a read of stdin.
func (s *stdio) pump() {
	defer close(s.incoming)
	for more := true; more; {
		line, err := s.readLine()
		more = err == nil || errors.Is(err, errTooLong)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(text.BOM)))
		if len(line) == 0 && !errors.Is(err, errTooLong) {
			continue
		}
		message, malformed := jsonrpc.DecodeMessage(line)
		if malformed != nil {
			s.refuse(line, err)
			continue
		}
		// A listener is answered only when it is cancelled, so nothing waits for it.
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
			s.mu.Lock()
			s.pending[req.ID] = true
			s.mu.Unlock()
		}
		select {
		case s.incoming <- message:
		case <-s.closed:
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) > 0 {
		s.idle.Wait()
	}
}

var errTooLong = errors.New("the message is longer than the limit of " + text.Size(schema.MaxInput))

func (s *stdio) readLine() (line []byte, err error) {
	for size := 0; ; {
		part, err := s.in.ReadSlice('\n')
		if size += len(part); size <= schema.MaxInput {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > schema.MaxInput:
			return nil, errTooLong
		default:
			return line, err
		}
	}
}

// refuse answers a line that is no message, by its id if it has one. It does
// not quote the line, which may hold anything.
func (s *stdio) refuse(line []byte, readErr error) {
	var request struct{ ID json.RawMessage }
	code, why := jsonrpc.CodeParseError, "the line is not JSON"
	if errors.Is(readErr, errTooLong) {
		why = readErr.Error()
	} else if json.Valid(line) {
		code, why = jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is not one JSON-RPC 2.0 message, at most %d levels deep", schema.MaxDepth)
	}
	if json.Unmarshal(line, &request) != nil || request.ID == nil {
		request.ID = json.RawMessage("null")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(s.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", request.ID, code, why)
}

// Read implements sdk.Connection.
func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.incoming:
		if ok {
			return message, nil
		}
	case <-s.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

// Write implements sdk.Connection.
func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		_, err = s.out.Write(append(data, '\n'))
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(s.pending, response.ID)
		s.idle.Broadcast()
	}
	return err
}

// Close implements sdk.Connection.
func (s *stdio) Close() error {
	s.close.Do(func() { close(s.closed) })
	return nil
}

// SessionID implements sdk.Connection.
func (*stdio) SessionID() string { return "" }
