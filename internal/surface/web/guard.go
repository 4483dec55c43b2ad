package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

type caller struct {
	who   app.Identity
	known bool
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// identify looks a token up anew each time, so that revoking it works at once.
func (s *Server) identify(r *http.Request) caller {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	given, own := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.token))
	who, found := s.site.Holder(token)
	if !found && (s.token != "" && subtle.ConstantTimeCompare(given[:], own[:]) == 1 || s.token == "" && s.loopback && !s.site.HasTokens()) {
		who, found = s.owner, true
	}
	who.Remote, who.ReadOnly = true, who.ReadOnly || s.ReadOnly
	return caller{who, found}
}

func known(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if callerOf(r.Context()).known {
			next(w, r)
		} else {
			fail(w, fault.New(fault.Unauthorized, "this server needs a token that it knows").WithHint("Send it as Authorization: Bearer TOKEN. `belay token add NAME` makes one."))
		}
	})
}

// isOwn refuses a name that someone else may have pointed at this machine. An address cannot be such a name.
func (s *Server) isOwn(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if ip := net.ParseIP(host); ip != nil && (ip.IsLoopback() || !s.loopback) {
		return true
	}
	listening, _, _ := net.SplitHostPort(s.Addr) // it was resolved
	return host != "" && slices.ContainsFunc(append([]string{"localhost", listening}, s.Host...), func(name string) bool {
		return strings.EqualFold(name, host) || strings.EqualFold(name, hostPort)
	})
}

func (s *Server) checkPlace(r *http.Request) error {
	if !s.isOwn(r.Host) {
		return fault.New(fault.Refused, "this server does not go by that name").WithHint("Start it with --host NAME if it should.")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || !strings.EqualFold(u.Host, r.Host) {
			return fault.New(fault.Refused, "a page of another origin may not call this server").WithHint("Use the dashboard, or send no Origin.")
		}
	} else if site := r.Header.Get("Sec-Fetch-Site"); strings.HasSuffix(site, "-site") && r.URL.Path != "/" {
		return fault.New(fault.Refused, "a page of another site may only link to the dashboard").WithHint("Use the dashboard.")
	}
	return nil
}

// recorder notes a reply's status for the log.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap serves http.ResponseController.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// guard is what every request goes through. Its log has no query and no body, which may hold anything.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w, began, c := &recorder{plain, http.StatusOK}, time.Now(), s.identify(r)
		defer func() {
			s.log.Info("request", "method", r.Method, "path", text.Clip(r.URL.Path, 100), "status", w.status, "ms", time.Since(began).Milliseconds(), "caller", cmp.Or(c.who.Name, c.who.Label))
		}()
		for name, value := range map[string]string{
			"Content-Security-Policy": noSources, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		if err := s.checkPlace(r); err != nil {
			fail(w, err)
			return
		}
		select {
		case s.open <- struct{}{}:
			defer func() { <-s.open }()
		default:
			fail(w, fault.New(fault.Unreachable, "this server has %d requests open", maxOpen).WithHint("Try again."))
			return
		}
		ctx := context.WithValue(r.Context(), callerKey{}, c)
		if r.URL.Path != "/events" {
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, timeLimit)
			defer cancel()
		}
		r.Body = http.MaxBytesReader(plain, r.Body, maxBody)
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}
