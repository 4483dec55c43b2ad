package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

const testToken = "a-token-for-tests"

// isolate keeps a test from the user's own login, and from gh.
func isolate(t *testing.T) {
	t.Helper()
	for _, name := range []string{
		"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST", "GITHUB_API_URL",
		"GH_PATH", "PATH",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
}

// scripted returns a client of a host that has the repository o/n, and answers all else with a handler.
func scripted(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	isolate(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v3/repos/o/n", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
	mux.HandleFunc("/", handler)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("GITHUB_API_URL", server.URL)
	t.Setenv("GH_TOKEN", testToken)

	address, err := Named("o/n", "")
	if err != nil {
		t.Fatal(err)
	}
	client, err := Connect(t.Context(), address, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAShortRateLimitIsWaitedFor(t *testing.T) {
	calls := 0
	client := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		calls++
		switch {
		case calls == 2:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusForbidden)
		case r.FormValue("after") == "":
			w.Header().Set("Link", `<https://elsewhere.invalid/?after=c>; rel="next"`)
			fmt.Fprint(w, `[{"number": 1}, {"number": 2, "pull_request": {"url": "u"}}]`)
		default:
			fmt.Fprint(w, `[{"number": 3}]`)
		}
	})

	issues, err := client.Issues(t.Context(), nil, false)
	if err != nil || len(issues) != 2 || issues[1].Number != 3 || client.waited != time.Second {
		t.Errorf("got %+v, %v after %s", issues, err, client.waited)
	}
}

func TestALongRateLimitIsReported(t *testing.T) {
	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for name, headers := range map[string]map[string]string{
		"primary":   {"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": inAnHour},
		"secondary": {"Retry-After": "3600"},
	} {
		client := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
			for key, value := range headers {
				w.Header().Set(key, value)
			}
			w.WriteHeader(http.StatusForbidden)
		})

		_, err := client.Issues(t.Context(), nil, false)
		if !fault.Is(err, fault.Unreachable) || !strings.Contains(err.Error(), "rate limit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheTokenFollowsNoRedirectAndEntersNoError(t *testing.T) {
	var own, other string
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		other = "called" + r.Header.Get("Authorization")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"message": "%s is bad"}`, testToken)
	}))
	defer elsewhere.Close()
	client := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		own = r.Header.Get("Authorization")
		http.Redirect(w, r, elsewhere.URL, http.StatusFound)
	})

	_, err := client.Issues(t.Context(), nil, false)
	if own != "Bearer "+testToken || other != "called" {
		t.Errorf("its own host got %q, and the other %q", own, other)
	}
	if !fault.Is(err, fault.Unauthorized) || strings.Contains(err.Error(), testToken) {
		t.Errorf("got %v", err)
	}
}

// It makes no call.
func TestWhereARemoteLeads(t *testing.T) {
	isolate(t)
	t.Setenv("GH_TOKEN", testToken)
	for remote, want := range map[string]string{
		"git@github.com:o/n.git":            "o/n https://api.github.com/ " + testToken,
		"ssh://git@ssh.github.com:443/o/n":  "o/n https://api.github.com/ " + testToken,
		"https://me:pw@git.example/o/n.git": "o/n https://git.example/api/v3/ ",
		"https://github.com.example/o/n/":   "o/n https://github.com.example/api/v3/ ",
		"http://git.example/o/n":            "refused",
		"/srv/o/n.git":                      "refused",
		"https://git.example/o/..":          "refused",
	} {
		got := "refused"
		if a, err := OfRemote(remote, ""); err == nil {
			got = a.Name + " " + a.apiRoots()[0] + " " + a.token()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", remote, got, want)
		}
	}
}
