package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// caller is who has sent a request.
type caller struct {
	identity        app.Identity
	isAuthenticated bool
}

type callerKey struct{}

func withCaller(ctx context.Context, c caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// identify looks a token up anew each time, so that revoking it works at once.
func (s *Server) identify(r *http.Request) caller {
	token := bearerToken(r.Header.Get("Authorization"))

	identity, isAuthenticated := s.site.Holder(token)
	if !isAuthenticated && s.isOwner(token) {
		identity = s.owner
		isAuthenticated = true
	}

	identity.Remote = true
	identity.ReadOnly = identity.ReadOnly || s.ReadOnly
	return caller{identity: identity, isAuthenticated: isAuthenticated}
}

// bearerToken returns the token in an Authorization header, or "".
func bearerToken(header string) string {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// isOwner reports whether a caller with a token, which may be empty, is whoever started the server. As long as there is
// no token at all, anyone on this machine is.
func (s *Server) isOwner(token string) bool {
	if s.ownerToken == "" {
		return s.isLoopback && !s.site.HasTokens()
	}

	// Hashes are of one length, so the comparison does not give away the token's.
	given := sha256.Sum256([]byte(token))
	owners := sha256.Sum256([]byte(s.ownerToken))
	return subtle.ConstantTimeCompare(given[:], owners[:]) == 1
}

// authenticated lets only callers that the server knows through to a handler.
func authenticated(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !callerOf(r.Context()).isAuthenticated {
			writeError(w, fault.New(fault.Unauthorized, "this server needs a token that it knows").
				WithHint("Send it as Authorization: Bearer TOKEN. `belay token add NAME` makes one."))
			return
		}
		next(w, r)
	})
}
