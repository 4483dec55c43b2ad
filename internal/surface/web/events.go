package web

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// bell wakes all who wait for the next change.
type bell struct {
	mu   sync.Mutex
	rung chan struct{}
}

func (b *bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}

// events only says that something has changed, so a client that was away has missed nothing. It also says so now and then, since leases lapse without a write.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(w)
	for s.identify(r).known {
		changed := s.bell.next()
		_ = stream.SetWriteDeadline(time.Now().Add(timeLimit)) // the write reports a failure
		if _, err := io.WriteString(w, "event: change\ndata: {}\n\n"); err != nil || stream.Flush() != nil {
			return
		}
		time.Sleep(time.Second / 10) // a burst makes one event
		select {
		case <-changed:
		case <-time.After(15 * time.Second):
		case <-r.Context().Done():
			return
		case <-s.closing.Done():
			return
		}
	}
}
