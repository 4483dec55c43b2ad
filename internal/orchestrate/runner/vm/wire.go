// Package vm runs one command in a QEMU microVM. Belay itself is the guest's first process, and all that passes
// between the two goes over one virtio port, so any stock kernel and any root file system will do.
//
// The host's side is in host.go, and the guest's in guest_linux.go.
package vm

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
)

// stream says what a frame is part of. An empty frame ends its stream.
type stream uint32

// The streams, in the order in which they start.
const (
	helloStream    stream = iota // guest: it is up
	commandStream                // host: a command, as JSON
	rootStream                   // host: the root file system, as a tar file
	worktreeStream               // host: the worktree, as a tar file; at the end, guest: what has changed in it
	stdoutStream
	stderrStream
	logStream       // guest: each frame is a logPiece, as JSON
	resultStream    // guest: a result, as JSON
	firstConnection // and each number after it: one connection to Belay's socket
)

// A frame is its stream and its size, as four bytes each, and then its data.
const (
	headerSize = 8
	maxFrame   = 64 << 10
)

// command is what the guest is to run.
type command struct {
	Args, Env         []string
	Dir, Self, Socket string
	Input             []byte
	Network           bool
	Followed          string
}

// result is how the command ended.
type result struct {
	Exit  int
	Fault string // why it did not run
}

// wire carries streams over the port, in both directions. Several goroutines may send, and one may receive.
type wire struct {
	in  *bufio.Reader
	out io.Writer

	sending     sync.Mutex
	connections sync.Map // of net.Conn, by stream
}

func newWire(port io.ReadWriter) *wire {
	return &wire{in: bufio.NewReaderSize(port, maxFrame), out: port}
}

func (w *wire) sendFrame(s stream, data []byte) error {
	frame := binary.BigEndian.AppendUint32(nil, uint32(s))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(data)))
	frame = append(frame, data...)

	w.sending.Lock()
	defer w.sending.Unlock()

	_, err := w.out.Write(frame)
	return err
}

func (w *wire) endStream(s stream) error { return w.sendFrame(s, nil) }

func (w *wire) receiveFrame() (stream, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(w.in, header[:]); err != nil {
		return 0, nil, err
	}
	s := stream(binary.BigEndian.Uint32(header[:4]))
	size := binary.BigEndian.Uint32(header[4:])
	if size > maxFrame {
		return 0, nil, errors.New("a frame is too large")
	}

	data := make([]byte, size)
	if _, err := io.ReadFull(w.in, data); err != nil {
		return 0, nil, err
	}
	return s, data, nil
}

// sender writes one stream.
type sender struct {
	wire   *wire
	stream stream
}

func (w *wire) sender(s stream) io.Writer { return sender{wire: w, stream: s} }

func (s sender) Write(p []byte) (int, error) {
	sent := 0
	for sent < len(p) {
		piece := p[sent:min(sent+maxFrame, len(p))]
		if err := s.wire.sendFrame(s.stream, piece); err != nil {
			return sent, err
		}
		sent += len(piece)
	}
	return sent, nil
}

// sendStream sends all that write writes. After a failure the stream gets no end, so that the other side cannot take
// a part of it for the whole; the caller then hangs up.
func (w *wire) sendStream(s stream, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w.sender(s), maxFrame)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return w.endStream(s)
}

func (w *wire) sendJSON(s stream, value any) error {
	return w.sendStream(s, func(out io.Writer) error { return json.NewEncoder(out).Encode(value) })
}

// frameHandler takes the frames of other streams that arrive while one is being read.
type frameHandler func(s stream, data []byte)

func dropFrame(stream, []byte) {}

// receiver reads one stream to its end.
type receiver struct {
	wire   *wire
	stream stream
	other  frameHandler
	unread []byte
	ended  bool
}

func (r *receiver) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.ended {
			return 0, io.EOF
		}
		if err := r.nextFrame(); err != nil {
			return 0, err
		}
	}

	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *receiver) nextFrame() error {
	s, data, err := r.wire.receiveFrame()
	if errors.Is(err, io.EOF) { // the other side hung up before the stream's end
		return io.ErrUnexpectedEOF
	}
	if err != nil {
		return err
	}

	if s != r.stream {
		r.other(s, data)
		return nil
	}
	r.unread = data
	r.ended = len(data) == 0
	return nil
}

// receiveStream gives a stream to read, and passes over what that leaves of it.
func (w *wire) receiveStream(s stream, other frameHandler, read func(io.Reader) error) error {
	r := &receiver{wire: w, stream: s, other: other}
	if err := read(r); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, r)
	return err
}

// receiveFiles unpacks a stream into a folder.
func (w *wire) receiveFiles(s stream, other frameHandler, dir string) error {
	return w.receiveStream(s, other, func(r io.Reader) error { return unpack(r, dir) })
}

// forward sends on all that comes from a connection, as the given stream.
func (w *wire) forward(s stream, conn net.Conn) {
	w.connections.Store(s, conn)
	go func() {
		defer conn.Close()

		_, _ = io.Copy(w.sender(s), conn) // either side may hang up
		_ = w.endStream(s)
	}()
}

func (w *wire) isForwarding(s stream) bool {
	_, known := w.connections.Load(s)
	return known
}

// deliver passes a frame to its connection, if it has one. That may have hung up, which is no failure.
func (w *wire) deliver(s stream, data []byte) {
	stored, _ := w.connections.Load(s)
	conn, known := stored.(*net.UnixConn)
	if !known {
		return
	}

	if len(data) == 0 {
		_ = conn.CloseWrite()
		return
	}
	_, _ = conn.Write(data)
}
