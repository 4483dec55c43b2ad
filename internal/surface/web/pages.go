package web

import (
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// page is the data behind one page of the dashboard. The dashboard works nothing out by itself: it shows the replies of
// the same actions that the command line has, and ui/pages.js draws them.
type page struct {
	calls        []pageCall
	showsMachine bool // it tells of the server's machine, and not only of the project
}

// pageCall is one action that a page shows.
type pageCall struct {
	action    string
	input     fields // values, as they would be typed on a command line
	fromQuery fields // the names of the URL's parameters that hold values; without one, the call is left out
}

// fields has something for some fields of an action's input, by their names.
type fields map[string]string

func pages() map[string]page {
	byID := fields{"id": "id"}

	return map[string]page{
		"now": {calls: []pageCall{
			{action: "status", input: fields{"limit": "1"}},
			{action: "board", input: fields{"limit": "8", "count_to": "250"}},
			{action: "who", input: fields{"limit": "30"}},
			{action: "request.list"},
			{action: "proposal.list"},
			{action: "memory.pending", input: fields{"limit": "8"}},
			{action: "denials", input: fields{"limit": "8"}},
		}},
		"tasks": {calls: []pageCall{
			{action: "board", input: fields{"limit": "15", "count_to": "250"}},
			{action: "task.graph", input: fields{"limit": "60"}},
		}},
		"memory": {calls: []pageCall{
			{action: "search", fromQuery: fields{"query": "q"}},
			{action: "memory.list"},
			{action: "memory.health", input: fields{"latest": "100"}},
			{action: "memory.pending"},
		}},
		"health": {calls: []pageCall{
			{action: "memory.health", input: fields{"limit": "100"}},
		}},
		"changes": {calls: []pageCall{
			{action: "change.list"},
			{action: "why", fromQuery: fields{"path": "q"}},
		}},
		"missions": {calls: []pageCall{
			{action: "mission.list"},
			{action: "proposal.list"},
		}},
		"system": {showsMachine: true, calls: []pageCall{
			{action: "link.list"},
			{action: "status", input: fields{"limit": "1"}},
			{action: "mission.preflight"},
			{action: "webhook.list"},
		}},
		"doctor": {showsMachine: true, calls: []pageCall{
			{action: "doctor"},
		}},
		"record": {calls: []pageCall{
			{action: "record.get", fromQuery: byID},
			{action: "record.history", fromQuery: byID, input: fields{"limit": "30"}},
			{action: "task.review", fromQuery: byID},
			{action: "proposal.show", fromQuery: byID},
		}},
		"change": {calls: []pageCall{
			{action: "change.show", fromQuery: fields{"digest": "id"}},
		}},
		"mission": {calls: []pageCall{
			{action: "mission.show", fromQuery: byID},
		}},
		"runs": {calls: []pageCall{
			{action: "dispatch.list", fromQuery: fields{"task": "id"}, input: fields{"limit": "50"}},
		}},
		"log": {calls: []pageCall{
			{action: "dispatch.show", fromQuery: byID, input: fields{"log": "20000"}},
		}},
	}
}

// servePageData answers with the reply of each of a page's actions, under the action's name.
func (s *Server) servePageData(w http.ResponseWriter, r *http.Request) {
	p, exists := pages()[r.PathValue("page")]
	if !exists {
		writeError(w, fault.New(fault.NotFound, "there is no such page"))
		return
	}

	who := callerOf(r.Context()).identity
	hasAgentsToken := who.Fixed && !who.Person && !who.ReadOnly
	if p.showsMachine && hasAgentsToken {
		writeError(w, fault.New(fault.Refused, "the state of the server's machine is not shown to agents"))
		return
	}

	data := object("name", filepath.Base(s.site.Repo.Root), "read_only", who.ReadOnly)
	for _, call := range append(p.calls, pageCall{action: "whoami"}) {
		input, isComplete := call.inputFor(r.URL.Query())
		if !isComplete {
			continue
		}

		req := app.Request{Action: s.site.Actions.Find(call.action), Input: input, Who: who, Looks: true}
		data = data.With(call.action, s.run(r.Context(), req))
	}
	writeObject(w, data)
}

// inputFor returns the call's input, unless the URL's query lacks part of it.
func (c pageCall) inputFor(query url.Values) (schema.Object, bool) {
	values := fields{}
	maps.Copy(values, c.input)
	for field, parameter := range c.fromQuery {
		values[field] = query.Get(parameter)
		if values[field] == "" {
			return nil, false
		}
	}

	var input schema.Object
	for _, field := range slices.Sorted(maps.Keys(values)) {
		input = input.With(field, schema.Typed{values[field]})
	}
	return input, true
}
