package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
)

// The harnesses that say more in a call than their name.
const (
	claude = "claude"
	codex  = "codex"
)

// identify works out who makes one request.
func identify[P sdk.Params](s *Server, req *sdk.ServerRequest[P]) app.Identity {
	if s.who.Remote { // no hook of this machine has seen its session
		return s.who
	}

	var client string
	if info := req.ClientInfo(); info != nil {
		client = harness.FromClient(info.Name)
	}
	return s.callerOf(client, req.Params.GetMeta())
}

// callerOf corrects what the environment says by what the client says. One server may serve many agents, and its
// environment may be that of another harness above this one.
func (s *Server) callerOf(client string, meta map[string]any) app.Identity {
	who := s.who

	// Codex gives a server no session of its own, so one in the environment is that of a Codex further up.
	if client != "" && (client != who.Harness || client == codex) {
		who.Session = harness.Session{Harness: client, Model: who.Model}
	}

	who.Call, _ = meta["claudecode/toolUseId"].(string)
	if who.Call != "" || who.Harness == claude {
		who.Harness = claude
		who.Process = s.parent // the id in the environment goes stale
	}

	thread, _ := meta["threadId"].(string)
	session, _ := meta["sessionId"].(string)
	if thread != "" || session != "" && who.Harness == codex {
		turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
		parent, _ := turn["parent_thread_id"].(string)
		who.Session = harness.Codex(thread, session, parent)
		who.Model = s.who.Model
	}
	return who
}
