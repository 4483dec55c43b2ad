package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// hooks measures Claude Code's events for an edit of a 200-line file that the agent has read.
func (p project) hooks(words prose, runs int) error {
	fmt.Printf("\nhook claude: an edit of a 200-line file, while the leases above are live\n\n")
	name := filepath.Join(p.dir, "edited.txt")
	var body strings.Builder
	for range 199 {
		body.WriteString(words.text(8) + "\n")
	}
	var failed error
	event := func(moment, tool, file string, run int) string {
		type input struct {
			Path string `json:"file_path"`
			Old  string `json:"old_string"`
			New  string `json:"new_string"`
		}
		given, _ := json.Marshal(input{file, fmt.Sprintf("version %d.", run), fmt.Sprintf("version %d.", run+1)}) // plain strings always encode
		return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"bench","cwd":%q,"tool_name":%q,"tool_use_id":"%d","tool_input":%s}`, moment, p.dir, tool, run, given)
	}
	send := func(event string) {
		hook := p
		hook.stdin = event
		_, err := hook.measure("belay", "hook", "claude")
		failed = errors.Join(failed, err)
	}
	write := func(version int) {
		failed = errors.Join(failed, os.WriteFile(name, fmt.Appendf(nil, "version %d.\n%s", version, &body), 0o666))
	}
	write(0)
	send(event("PostToolUse", "Read", name, 0))
	_, err := p.measure("belay", "lease", "take", "leased.txt", "--agent", "rival")
	args := func(int) []string { return []string{"hook", "claude"} }
	_, missed := p.table(runs, []row{
		{name: "before an edit", goal: 9, args: args, reply: "{}", input: func(i int) string {
			if i > 0 {
				write(i)
				send(event("PostToolUse", "Edit", name, i-1))
			}
			return event("PreToolUse", "Edit", name, i)
		}},
		{name: "denying one", goal: 9, args: args, reply: "is leased by rival", input: func(i int) string { return event("PreToolUse", "Edit", "leased.txt", i) }},
		{name: "after an edit", args: args, reply: "{", input: func(i int) string {
			send(event("PreToolUse", "Edit", name, runs-1+i))
			write(runs + i)
			return event("PostToolUse", "Edit", name, runs-1+i)
		}},
	})
	// A hook exits 0 whatever happens, so a fast failure would pass for a fast answer.
	if log, _ := os.ReadFile(filepath.Join(p.dir, ".git", "belay", "hook-failures.log")); len(log) > 0 {
		failed = errors.Join(failed, errors.New(string(log)))
	}
	return errors.Join(err, failed, missed)
}
