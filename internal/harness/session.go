package harness

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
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

// sessionVariable holds a stamp, or only a harness's name.
const sessionVariable = "BELAY_SESSION"

// Stamp spells a session as one word, which a hook can put into a call.
func (s Session) Stamp() string {
	return s.Harness + ":" + strings.Join(append(s.Ancestors[:len(s.Ancestors):len(s.Ancestors)], s.ID), "/")
}

// FromStamp reads a stamp.
func FromStamp(stamp string) (s Session, ok bool) {
	name, path, _ := strings.Cut(stamp, ":")
	if Find(name) == nil || path == "" {
		return s, false
	}
	ids := strings.Split(path, "/")
	return Session{Harness: name, ID: ids[len(ids)-1], Ancestors: ids[:len(ids)-1]}, true
}

// FromEnv finds the session that started this process. Harness is empty
// outside one.
func FromEnv(getenv func(string) string) Session {
	stamped, isStamp := FromStamp(getenv(sessionVariable))
	switch {
	case getenv("CODEX_THREAD_ID")+getenv("CODEX_SESSION_ID") != "":
		return Codex(getenv("CODEX_THREAD_ID"), getenv("CODEX_SESSION_ID"))
	case getenv("CLAUDE_CODE_SESSION_ID") != "":
		return Session{Harness: "claude", ID: getenv("CLAUDE_CODE_SESSION_ID")}
	case getenv("GEMINI_SESSION_ID") != "":
		return Session{Harness: "gemini", ID: getenv("GEMINI_SESSION_ID")}
	case getenv("GEMINI_CLI") != "":
		pid := process(setter("GEMINI_CLI"))
		return Session{Harness: "gemini", ID: pid, Process: pid}
	case isStamp:
		return stamped
	case getenv("OPENCODE_PID") != "":
		return Session{Harness: "opencode", ID: process(getenv("OPENCODE_PID"))}
	case getenv("CLAUDECODE")+getenv("CLAUDE_PID") != "":
		pid := process(getenv("CLAUDE_PID"))
		return Session{Harness: "claude", ID: pid, Process: pid}
	case Find(getenv(sessionVariable)) != nil:
		return Session{Harness: getenv(sessionVariable)}
	case getenv("CURSOR_AGENT") != "":
		return Session{Harness: "cursor"}
	default:
		return Session{}
	}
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

// Parent names the process that started this one.
func Parent() string { return process(strconv.Itoa(os.Getppid())) }

// hookProcess names the harness's process from inside its hook, if it can.
func hookProcess(h *Harness, getenv func(string) string) string {
	switch {
	case h == &claude:
		return process(getenv("CLAUDE_PID"))
	case h == &gemini && getenv("GEMINI_SESSION_ID") != "":
		return process(setter("GEMINI_SESSION_ID"))
	default:
		return ""
	}
}

// process adds a process's start time to its id, since ids are used again, and in every container.
func process(pid string) string {
	const startTime = 19 // fields after the command's name
	if pid == "" {
		return ""
	}
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // not every system has it
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > startTime {
		return pid + "@" + fields[startTime]
	}
	return pid
}

// setter returns the id of the process that set a variable: the nearest
// ancestor that was started without it. It returns "" where there is no /proc.
func setter(variable string) string {
	for pid := os.Getppid(); pid > 1; {
		environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if err != nil {
			break
		}
		if !bytes.Contains(append([]byte{0}, environ...), []byte("\x00"+variable+"=")) {
			return strconv.Itoa(pid)
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, parent, _ := strings.Cut(string(status), "\nPPid:")
		if _, err := fmt.Sscan(parent, &pid); err != nil {
			break
		}
	}
	return ""
}
