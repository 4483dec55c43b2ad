package web

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func TestTheStatusOfEachKindOfFailure(t *testing.T) {
	for code, want := range map[fault.Code]int{
		fault.Invalid:        400,
		fault.Unauthorized:   401,
		fault.Secret:         403,
		fault.NotInitialised: 404,
		fault.Leased:         409,
		fault.Damaged:        500,
		fault.Unreachable:    503,
	} {
		if got := Status(code); got != want {
			t.Errorf("%s is %d, want %d", code, got, want)
		}
	}
}

func TestWhichNamesAServerGoesBy(t *testing.T) {
	local := &Server{isLoopback: true, Options: Options{Addr: "127.0.0.1:8765", Host: []string{"belay.test"}}}
	public := &Server{Options: Options{Addr: ":8765"}}

	tests := []struct {
		server *Server
		host   string
		want   bool
	}{
		{server: local, host: "127.0.0.1:8765", want: true},
		{server: local, host: "[::1]:8765", want: true},
		{server: local, host: "LOCALHOST", want: true},
		{server: local, host: "belay.test:443", want: true},
		{server: local, host: "other.test:8765"},
		{server: local, host: "localhost.other.test"},
		{server: local, host: "192.0.2.1:8765"},
		{server: public, host: "192.0.2.1:8765", want: true},
		{server: public, host: "other.test"},
		{server: public, host: ""},
	}
	for _, tt := range tests {
		if got := tt.server.goesBy(tt.host); got != tt.want {
			t.Errorf("the server on %s goes by %q: %t, want %t", tt.server.Addr, tt.host, got, tt.want)
		}
	}
}

func TestWhichPagesMayCall(t *testing.T) {
	tests := []struct {
		name, path, origin, site string
		isRefused                bool
	}{
		{name: "no browser", path: "/view/status"},
		{name: "the dashboard", path: "/view/status", origin: "http://localhost:8765", site: "same-origin"},
		{name: "another port", path: "/view/status", origin: "http://localhost:3000", isRefused: true},
		{name: "a page without an origin", path: "/view/status", origin: "null", isRefused: true},
		{name: "another site's image", path: "/view/status", site: "cross-site", isRefused: true},
		{name: "a sibling site's image", path: "/view/status", site: "same-site", isRefused: true},
		{name: "another site's link to the dashboard", path: "/", site: "cross-site"},
	}
	for _, tt := range tests {
		r := httptest.NewRequest(http.MethodGet, "http://localhost:8765"+tt.path, nil)
		r.Header.Set("Origin", tt.origin)
		r.Header.Set("Sec-Fetch-Site", tt.site)

		if err := checkOrigin(r); fault.Is(err, fault.Refused) != tt.isRefused {
			t.Errorf("%s: the error is %v", tt.name, err)
		}
	}
}

func TestWhoIsTakenForTheOwner(t *testing.T) {
	site := app.Site{Repo: wstest.New(t).Repo}

	tests := []struct {
		name       string
		ownerToken string
		isLoopback bool
		header     string
		want       bool
	}{
		{name: "no token is set, on loopback", isLoopback: true, want: true},
		{name: "no token is set, on another address"},
		{name: "the token", ownerToken: "right", header: "Bearer right", want: true},
		{name: "the token, spelt loosely", ownerToken: "right", header: "bearer  right ", want: true},
		{name: "another token", ownerToken: "right", isLoopback: true, header: "Bearer wrong"},
		{name: "another scheme", ownerToken: "right", isLoopback: true, header: "Basic right"},
		{name: "no header", ownerToken: "right", isLoopback: true},
	}
	for _, tt := range tests {
		s := &Server{site: site, ownerToken: tt.ownerToken, isLoopback: tt.isLoopback}
		s.ReadOnly = true
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("Authorization", tt.header)

		got := s.identify(r)
		if got.isAuthenticated != tt.want || !got.identity.Remote || !got.identity.ReadOnly {
			t.Errorf("%s: the caller is %+v", tt.name, got)
		}
	}
}

func TestABodyHoldsTheInputAndTheCallersName(t *testing.T) {
	tests := []struct {
		body      string
		wantName  string
		wantInput string
		isFaulty  bool
	}{
		{body: " \n", wantInput: `{}`},
		{body: `{"title": "Fix", "agent": "red"}`, wantName: "red", wantInput: `{"title":"Fix"}`},
		{body: `{"agent": 7}`, wantInput: `{}`, isFaulty: true},
	}
	for _, tt := range tests {
		req, err := newRequest(nil, app.Identity{}, []byte(tt.body))
		if err != nil {
			t.Fatal(err)
		}

		input, _ := schema.Marshal(req.Input)
		if req.Who.Name != tt.wantName || string(input) != tt.wantInput || req.Faults.Has("agent") != tt.isFaulty {
			t.Errorf("%s is %s from %q, with the faults %v", tt.body, input, req.Who.Name, req.Faults)
		}
	}
}
