// Package vm runs one command in a QEMU microVM. Belay itself is the guest's first process, and all that
// passes between the two goes over one virtio port, so any stock kernel and any root file system will do.
package vm

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
)

// stream says what a frame is part of. An empty frame ends its stream.
type stream uint32

const (
	hello    stream = iota // guest: it is up
	order                  // host: what to run, as JSON
	root                   // host: the root file system, as a tar file
	worktree               // host: the worktree; guest: what has changed in it
	stdout
	stderr
	outcome     // guest: how it ended, as JSON
	connections // and each number after it: one connection to Belay's socket
)

const maxFrame = 64 << 10

// command is what the guest is to run.
type command struct {
	Args, Env         []string
	Dir, Self, Socket string
	Input             []byte
	Network           bool
}

type ending struct {
	Exit  int
	Fault string // why it did not run
}

// wire carries streams over the port, in both directions.
type wire struct {
	in  *bufio.Reader
	out io.Writer

	sending sync.Mutex
	open    sync.Map // of net.Conn, by stream
}

func newWire(port io.ReadWriter) *wire {
	return &wire{in: bufio.NewReaderSize(port, maxFrame), out: port}
}

func (w *wire) send(s stream, data []byte) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	_, err := w.out.Write(append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(s)), uint32(len(data))), data...))
	return err
}

func (w *wire) receive() (s stream, data []byte, err error) {
	var head [8]byte
	if _, err := io.ReadFull(w.in, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[4:])
	if size > maxFrame {
		return 0, nil, errors.New("a frame is too large")
	}
	data = make([]byte, size)
	_, err = io.ReadFull(w.in, data)
	return stream(binary.BigEndian.Uint32(head[:])), data, err
}

// sender writes one stream.
type sender struct {
	*wire
	stream
}

func (s sender) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		piece := p[n:min(n+maxFrame, len(p))]
		n, err = n+len(piece), s.send(s.stream, piece)
	}
	return n, err
}

// sendAll sends what write writes as a whole stream.
func (w *wire) sendAll(s stream, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(sender{w, s}, maxFrame)
	return errors.Join(write(buffered), buffered.Flush(), w.send(s, nil))
}

// receiver reads a stream to its end. The frames of other streams go to other.
type receiver struct {
	*wire
	stream
	other func(stream, []byte)
	rest  []byte
	ended bool
}

func (r *receiver) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.ended {
			return 0, io.EOF
		}
		s, data, err := r.receive()
		switch {
		case errors.Is(err, io.EOF):
			return 0, io.ErrUnexpectedEOF
		case err != nil:
			return 0, err
		case s == r.stream:
			r.rest, r.ended = data, len(data) == 0
		case r.other != nil:
			r.other(s, data)
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// receiveAll has read read a stream, and passes over what it leaves.
func (w *wire) receiveAll(s stream, other func(stream, []byte), read func(io.Reader) error) error {
	r := &receiver{wire: w, stream: s, other: other}
	if err := read(r); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, r)
	return err
}

// carry sends on all that comes from a connection.
func (w *wire) carry(s stream, conn net.Conn) {
	w.open.Store(s, conn)
	go func() {
		_, _ = io.Copy(sender{w, s}, conn) // either side may hang up
		_, _ = w.send(s, nil), conn.Close()
	}()
}

// deliver passes a frame to its connection, and reports whether there is one.
func (w *wire) deliver(s stream, data []byte) bool {
	conn, known := w.open.Load(s)
	if unix, ok := conn.(*net.UnixConn); ok && len(data) == 0 {
		_ = unix.CloseWrite() // it may have hung up
	} else if ok {
		_, _ = unix.Write(data)
	}
	return known
}
