// Package harness knows the programs that run agents: how to tell their
// sessions apart, and where they look for MCP servers.
package harness

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Session is one run of an agent inside a harness.
type Session struct {
	Harness   string
	ID        string   // empty if the harness does not tell
	Ancestors []string // the sessions that started this one
	Model     string
}

// FromEnv finds the session that started this process. Harness is empty
// outside one.
func FromEnv(getenv func(string) string) Session {
	switch {
	case getenv("CODEX_THREAD_ID")+getenv("CODEX_SESSION_ID") != "":
		return Codex(getenv("CODEX_THREAD_ID"), getenv("CODEX_SESSION_ID"))
	case getenv("CLAUDE_CODE_SESSION_ID") != "":
		return Session{Harness: "claude", ID: getenv("CLAUDE_CODE_SESSION_ID")}
	case getenv("GEMINI_SESSION_ID")+getenv("GEMINI_CLI") != "":
		return Session{Harness: "gemini", ID: cmp.Or(getenv("GEMINI_SESSION_ID"), setter("GEMINI_CLI"))}
	case getenv("OPENCODE_PID") != "":
		return Session{Harness: "opencode", ID: getenv("OPENCODE_PID")}
	case getenv("CLAUDECODE")+getenv("CLAUDE_PID") != "":
		return Session{Harness: "claude", ID: getenv("CLAUDE_PID")}
	case getenv("CURSOR_AGENT") != "":
		return Session{Harness: "cursor"}
	default:
		return Session{}
	}
}

// Codex returns the session of a Codex thread, given the threads above it.
func Codex(thread string, above ...string) Session {
	s := Session{Harness: "codex", ID: cmp.Or(append([]string{thread}, above...)...)}
	for _, id := range above {
		if id != "" && id != s.ID {
			s.Ancestors = append(s.Ancestors, id)
		}
	}
	return s
}

// FromClient names the harness behind an MCP client, or returns "".
func FromClient(client string) string {
	for _, h := range all {
		if strings.HasPrefix(strings.ToLower(client), h.name) {
			return h.name
		}
	}
	return ""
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
