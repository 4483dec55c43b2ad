package harness

import (
	"slices"
	"strings"
)

// Session is one run of an agent inside a harness.
type Session struct {
	Harness   string
	ID        string   // empty if the harness does not tell
	Ancestors []string // the sessions that started this one, the first one first
	Model     string

	// Where the ID is missing or may be stale, a hook may have said what these belong to.
	Call    string // a tool call
	Process string // the harness's own
}

// The ways in which a stamp reaches Belay.
const (
	sessionVariable = "BELAY_SESSION" // it may also hold only a harness's name
	sessionFlag     = "--session="
)

// Stamp spells a session as one word, which a hook can put into a call.
func (s Session) Stamp() string {
	ids := append(slices.Clip(s.Ancestors), s.ID)
	return s.Harness + ":" + strings.Join(ids, "/")
}

// FromStamp reads a stamp.
func FromStamp(stamp string) (Session, bool) {
	name, path, _ := strings.Cut(stamp, ":")
	if Find(name) == nil || path == "" {
		return Session{}, false
	}

	ids := strings.Split(path, "/")
	last := len(ids) - 1
	return Session{Harness: name, ID: ids[last], Ancestors: ids[:last]}, true
}

// rank says how a session was found in the environment. A harness that another has started inherits the other's
// variables, so there may be several: the highest rank wins and, of equals, the harness that is first in All.
type rank int

const (
	noSession      rank = iota
	byMarker            // a harness's variable says only that it runs
	byName              // sessionVariable names a harness
	byProcessAlone      // a harness that usually gives its session's id gives only its process
	byProcess           // a harness gives its process
	byStamp             // sessionVariable holds a stamp
	bySession           // a harness tells its session
	byThread            // a harness tells its thread, which may be a subagent's
)

// FromEnv finds the session that started this process. Harness is empty outside one.
func FromEnv(getenv func(string) string) Session {
	best, bestRank := fromSessionVariable(getenv(sessionVariable))
	for _, h := range All() {
		session, itsRank := h.dialect.sessionFromEnv(getenv)
		if itsRank > bestRank {
			best = session
			bestRank = itsRank
		}
	}
	return best
}

func fromSessionVariable(value string) (Session, rank) {
	if session, ok := FromStamp(value); ok {
		return session, byStamp
	}
	if Find(value) != nil {
		return Session{Harness: value}, byName
	}
	return Session{}, noSession
}

// FromClient names the harness behind an MCP client, or returns "".
func FromClient(client string) string {
	for _, h := range All() {
		if strings.HasPrefix(strings.ToLower(client), h.Name) {
			return h.Name
		}
	}
	return ""
}
