package web

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// noSources is the Content-Security-Policy under which a browser loads and runs nothing.
const noSources = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard is what every request goes through. It identifies the caller, refuses what another site has sent, and bounds
// the number, the size and the time of requests.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(original http.ResponseWriter, r *http.Request) {
		began := time.Now()
		w := &statusRecorder{ResponseWriter: original, status: http.StatusOK}
		c := s.identify(r)
		defer func() { s.logRequest(r, c, w.status, time.Since(began)) }()

		setSecurityHeaders(w.Header())
		if err := s.checkHost(r.Host); err != nil {
			writeError(w, err)
			return
		}
		if err := checkOrigin(r); err != nil {
			writeError(w, err)
			return
		}

		select {
		case s.openRequests <- struct{}{}:
			defer func() { <-s.openRequests }()
		default:
			writeError(
				w,
				fault.New(fault.Unreachable, "this server has %d requests open", maxOpen).WithHint("Try again."),
			)
			return
		}

		ctx := withCaller(r.Context(), c)
		if r.URL.Path != eventsPath {
			limited, cancel := context.WithTimeout(ctx, timeLimit)
			defer cancel()
			ctx = limited
		}
		r.Body = http.MaxBytesReader(original, r.Body, maxBody)

		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// logRequest leaves out the query and the body, which may hold anything.
func (s *Server) logRequest(r *http.Request, c caller, status int, took time.Duration) {
	if r.URL.Path == pulsePath && status == http.StatusOK {
		return
	}
	s.log.Info("request",
		"method", r.Method,
		"path", text.Clip(r.URL.Path, 100),
		"status", status,
		"ms", took.Milliseconds(),
		"caller", cmp.Or(c.identity.Name, c.identity.Label),
	)
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", noSources)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
}

// checkHost refuses a name that the server was not given. Someone else may have pointed it at this machine, so that a
// browser takes the server for part of their site.
func (s *Server) checkHost(hostPort string) error {
	if s.goesBy(hostPort) {
		return nil
	}
	return fault.New(fault.Refused, "this server does not go by that name").
		WithHint("Start it with --host NAME if it should.")
}

func (s *Server) goesBy(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if host == "" {
		return false
	}

	// Unlike a name, an IP address cannot be pointed elsewhere.
	ip := net.ParseIP(host)
	if ip != nil && (ip.IsLoopback() || !s.isLoopback) {
		return true
	}

	listeningOn, _, _ := net.SplitHostPort(s.Addr) // Listen has resolved it
	for _, name := range append([]string{"localhost", listeningOn}, s.Host...) {
		if strings.EqualFold(name, host) || strings.EqualFold(name, hostPort) {
			return true
		}
	}
	return false
}

// checkOrigin refuses what a browser sends for another site's page, unless it follows a link to the dashboard.
func checkOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	if origin != "" {
		u, err := url.Parse(origin)
		if err != nil || !strings.EqualFold(u.Host, r.Host) {
			return fault.New(fault.Refused, "a page of another origin may not call this server").
				WithHint("Use the dashboard, or send no Origin.")
		}
		return nil
	}

	isFromOtherPage := strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site") // same-site or cross-site
	if isFromOtherPage && r.URL.Path != "/" {
		return fault.New(fault.Refused, "a page of another site may only link to the dashboard").
			WithHint("Use the dashboard.")
	}
	return nil
}

// statusRecorder notes a reply's status for the log.
type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap serves http.ResponseController.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
