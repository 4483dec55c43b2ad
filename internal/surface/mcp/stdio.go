package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

const readSize = 64 << 10 // what a pipe holds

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
	s := &stdio{
		in:       bufio.NewReaderSize(in, readSize),
		out:      out,
		incoming: make(chan jsonrpc.Message),
		closed:   make(chan struct{}),
		pending:  map[jsonrpc.ID]bool{},
	}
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
	for {
		line, err := s.readLine()
		isOpen := s.deliver(line) // the last line may lack its newline
		if !isOpen {
			return
		}
		if err != nil {
			s.awaitAnswers()
			return
		}
	}
}

// readLine returns the next line. One that is past a limit it reads to its end without keeping it, refuses, and
// returns as empty.
func (s *stdio) readLine() ([]byte, error) {
	line := &lineReader{in: s.in}
	var meter schema.Meter
	data, err := fsx.ReadAll(fsx.Limit(io.TeeReader(line, &meter), schema.MaxInput))
	if !fsx.IsTooLarge(err) && !errors.Is(err, schema.ErrLongString) {
		return data, line.inputErr
	}

	debug.FreeOSMemory() // an idle server would hold it for minutes
	rest := make([]byte, readSize)
	for !line.hasEnded {
		n, _ := line.Read(rest)
		_, _ = meter.Write(rest[:n]) // some clients send the id last
	}
	s.refuse(idOf(meter.Outline()), jsonrpc.CodeInvalidRequest, "the message "+err.Error())
	return nil, line.inputErr
}

// lineReader reads up to the end of one line.
type lineReader struct {
	in       *bufio.Reader
	hasEnded bool
	inputErr error // with which all of the input has ended
}

func (l *lineReader) Read(p []byte) (int, error) {
	if l.hasEnded {
		return 0, io.EOF
	}
	if _, l.inputErr = l.in.Peek(1); l.inputErr != nil {
		l.hasEnded = true
		return 0, io.EOF
	}

	part, _ := l.in.Peek(min(len(p), l.in.Buffered())) // that much is there
	if end := bytes.IndexByte(part, '\n'); end >= 0 {
		part = part[:end+1]
		l.hasEnded = true
	}
	return l.in.Read(p[:len(part)])
}

// deliver hands a line's message to Read, and reports whether the connection is still open.
func (s *stdio) deliver(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(text.BOM)))
	if len(line) == 0 {
		return true
	}

	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		s.refuseMalformed(line)
		return true
	}
	s.expectAnswer(message)

	select {
	case s.incoming <- message:
		return true
	case <-s.closed:
		return false
	}
}

func (s *stdio) expectAnswer(message jsonrpc.Message) {
	req, ok := message.(*jsonrpc.Request)
	if !ok || !req.IsCall() {
		return
	}
	if req.Method == "subscriptions/listen" { // it is answered only when it is cancelled
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending[req.ID] = true
}

func (s *stdio) awaitAnswers() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.pending) > 0 {
		s.idle.Wait()
	}
}

// refuseMalformed answers a line that is no message, by its id if it has one. It does not quote the line, which may
// hold anything.
func (s *stdio) refuseMalformed(line []byte) {
	if !json.Valid(line) {
		s.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
		return
	}

	why := fmt.Sprintf("the line is not one JSON-RPC 2.0 message, at most %d levels deep", schema.MaxDepth)
	s.refuse(idOf(line), jsonrpc.CodeInvalidRequest, why)
}

// idOf returns a message's id, or nil.
func idOf(message []byte) json.RawMessage {
	var request struct{ ID json.RawMessage }
	_ = json.Unmarshal(message, &request) // what is no object has no id
	return request.ID
}

func (s *stdio) refuse(id json.RawMessage, code int, why string) {
	if id == nil {
		id = json.RawMessage("null")
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintf(s.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, code, why)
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
	defer s.markAnswered(message) // also if it fails, or the end of the input would wait for ever

	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	_, err = s.out.Write(append(data, '\n'))
	return err
}

func (s *stdio) markAnswered(message jsonrpc.Message) {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, response.ID)
	s.idle.Broadcast()
}

// Close implements sdk.Connection.
func (s *stdio) Close() error {
	s.close.Do(func() { close(s.closed) })
	return nil
}

// SessionID implements sdk.Connection.
func (*stdio) SessionID() string { return "" }
