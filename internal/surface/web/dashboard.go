package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

//go:embed ui
var ui embed.FS

const noSources = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// shell is the dashboard as one page, which holds nothing of the project.
type shell struct{ page, policy string }

func newShell() shell {
	read := func(names ...string) (all string) {
		for _, name := range names {
			data, _ := ui.ReadFile("ui/" + name) // it is embedded
			all += strings.ReplaceAll(string(data), "\r\n", "\n")
		}
		return all
	}
	hash := func(s string) string {
		sum := sha256.Sum256([]byte(s))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	style, script := read("style.css"), read("dom.js", "markdown.js", "draw.js", "decide.js", "pages.js", "main.js")
	return shell{
		strings.NewReplacer("{style}", style, "{script}", script).Replace(read("index.html")),
		fmt.Sprintf("%s; style-src %s; script-src %s; connect-src 'self'; img-src data:; require-trusted-types-for 'script'; trusted-types 'none'", noSources, hash(style), hash(script)),
	}
}

// serve gives an unknown caller the page too, since that is where a token is typed in.
func (s shell) serve(w http.ResponseWriter, known bool) {
	w.Header().Set("Content-Security-Policy", s.policy)
	if w.Header().Set("Content-Type", "text/html; charset=utf-8"); !known {
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	}
	_, _ = io.WriteString(w, s.page) // the caller may have gone
}

// pages lists the actions behind each page, with their input. A field that is ?NAME comes from the query, and an action is left out without it.
func pages() map[string][]string {
	return map[string][]string{
		"now":      {"status limit=1", "board limit=8 count_to=250", "who limit=30", "request.list", "proposal.list", "memory.pending limit=8", "denials limit=8"},
		"tasks":    {"board limit=15 count_to=250", "task.graph limit=60"},
		"memory":   {"search query=?q", "memory.list", "memory.health latest=100", "memory.pending"},
		"health":   {"memory.health limit=100"},
		"changes":  {"change.list", "why path=?q"},
		"missions": {"mission.list", "proposal.list"},
		"system":   {"link.list", "status limit=1", "mission.preflight", "webhook.list"},
		"doctor":   {"doctor"},
		"record":   {"record.get id=?id", "record.history id=?id limit=30", "task.review id=?id", "proposal.show id=?id"},
		"change":   {"change.show digest=?id"},
		"mission":  {"mission.show id=?id"},
		"runs":     {"dispatch.list task=?id limit=50"},
		"log":      {"dispatch.show id=?id log=20000"},
	}
}

// view answers with the envelope of each of a page's actions.
func (s *Server) view(w http.ResponseWriter, r *http.Request) {
	who, page := callerOf(r.Context()).who, r.PathValue("page")
	calls, found := pages()[page]
	if !found {
		fail(w, fault.New(fault.NotFound, "there is no such page"))
		return
	} else if (page == "doctor" || page == "system") && who.Fixed && !who.Person && !who.ReadOnly {
		fail(w, fault.New(fault.Refused, "the state of the server's machine is not shown to agents"))
		return
	}
	out := object("name", filepath.Base(s.site.Repo.Root), "read_only", who.ReadOnly)
	for _, call := range append(calls, "whoami") {
		words := strings.Fields(call)
		req, given := app.Request{Action: s.site.Actions.Find(words[0]), Who: who, Looks: true}, true
		for _, word := range words[1:] {
			field, value, _ := strings.Cut(word, "=")
			if name, asked := strings.CutPrefix(value, "?"); asked {
				value = r.URL.Query().Get(name)
			}
			req.Input, given = req.Input.With(field, schema.Typed{value}), given && value != ""
		}
		if given {
			out = out.With(words[0], s.run(r.Context(), req))
		}
	}
	body, err := schema.Marshal(out)
	if err != nil {
		fail(w, err)
		return
	}
	send(w, http.StatusOK, body)
}
