package web

import (
	"net/http"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// view says how the dashboard may read with an action that is not simply one that reads, and is offered over HTTP.
type view struct {
	fields       []string // the only ones that may be given, with which the action writes nothing
	showsMachine bool     // it tells of the server's machine, and not only of the project
}

func specialViews() map[string]view {
	return map[string]view{
		"dispatch.workers":  {showsMachine: true, fields: []string{"limit", "offset"}},
		"doctor":            {showsMachine: true},
		"link.list":         {showsMachine: true, fields: []string{"limit", "offset"}},
		"mission.preflight": {showsMachine: true},
		"webhook.list":      {showsMachine: true, fields: []string{"limit", "offset"}},
	}
}

// IsForDashboard reports whether the dashboard can call an action, to read or to write.
func IsForDashboard(spec action.Spec) bool {
	_, isSpecial := specialViews()[spec.Name]
	return spec.OverHTTP || isSpecial
}

// serveView runs an action for the dashboard, which works nothing out by itself. Unlike the API, it only reads, and is
// no sign of life.
func (s *Server) serveView(w http.ResponseWriter, r *http.Request) {
	found := s.site.Actions.Find(r.PathValue("action"))
	if found == nil {
		writeError(w, fault.New(fault.NotFound, "there is no such action"))
		return
	}

	input, err := parseInput([]byte(r.URL.Query().Get("input")))
	if err != nil {
		writeError(w, err)
		return
	}
	who := callerOf(r.Context()).identity
	if err := checkView(found.Spec, input, who); err != nil {
		writeError(w, err)
		return
	}

	writeReply(w, s.run(r.Context(), app.Request{Action: found, Input: input, Who: who, Looks: true}))
}

// checkView refuses what might write, or show more than the caller may see.
func checkView(spec action.Spec, input schema.Object, who app.Identity) error {
	special, isSpecial := specialViews()[spec.Name]
	isPlainRead := spec.OverHTTP && spec.Effect == action.Reads
	if !isSpecial && !isPlainRead {
		return fault.New(fault.Refused, "the dashboard does not read with %s", spec.Name)
	}

	hasAgentsToken := who.Fixed && !who.Person && !who.ReadOnly
	if special.showsMachine && hasAgentsToken {
		return fault.New(fault.Refused, "the state of the server's machine is not shown to agents")
	}

	for _, member := range input {
		isListed := !isSpecial || slices.Contains(special.fields, member.Name)
		if !isListed || spec.IsLocal(member.Name) {
			return fault.Issues{{Path: member.Name, Message: "is not for the dashboard to read with"}}.As(fault.Refused)
		}
	}
	return nil
}
