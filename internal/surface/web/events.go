package web

import (
	"crypto/rand"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	minEventGap = time.Second / 10 // so that a burst of writes makes one event
	maxEventGap = 15 * time.Second // since leases lapse without a write
)

// serveEvents streams server-sent events for as long as the caller's token is good. An event only says that something
// may have changed, so a client that was away has missed nothing.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")

	for s.identify(r).isAuthenticated {
		changed := s.changes.next() // before the event, so that no change falls between the two
		if err := writeChangeEvent(w); err != nil {
			return
		}
		time.Sleep(minEventGap)

		select {
		case <-changed:
		case <-time.After(maxEventGap):
		case <-r.Context().Done():
			return
		case <-s.serving.Done():
			return
		}
	}
}

func writeChangeEvent(w http.ResponseWriter) error {
	stream := http.NewResponseController(w)
	_ = stream.SetWriteDeadline(time.Now().Add(timeLimit)) // the write reports a failure

	if _, err := io.WriteString(w, "event: change\ndata: {}\n\n"); err != nil {
		return err
	}
	return stream.Flush()
}

// changeSignal wakes all who wait for the next change. Its zero value is ready for use.
type changeSignal struct {
	mu      sync.Mutex
	waiting chan struct{} // nil while nobody waits
	latest  string        // names the latest change
}

// state returns a text that no other state has, also in another run of the server.
func (s *changeSignal) state() string {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.latest
}

// next returns a channel that the next broadcast closes.
func (s *changeSignal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()

	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *changeSignal) broadcast() {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.latest = rand.Text()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
