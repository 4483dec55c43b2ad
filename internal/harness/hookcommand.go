package harness

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
)

const windows = "windows"

// HookCommand is the command that the harness runs on this system. It blocks nothing if Belay is absent or crashes.
func (h *Harness) HookCommand() string { return h.hookCommandOn(runtime.GOOS) }

func (h *Harness) hookCommandOn(system string) string {
	if system == windows {
		return h.windowsHookCommand()
	}
	return h.unixHookCommand()
}

// unixHookCommand must never change, or Codex asks its users to review it again.
func (h *Harness) unixHookCommand() string {
	command := hookMark + h.Name + " 2>/dev/null || true"
	if h.hooksHaveNoShell {
		return "sh -c '" + command + "'"
	}
	return command
}

// windowsHookCommand means the same in PowerShell 5 and 7, Git Bash and sh. One entry may meet them all: Claude Code
// takes Git Bash where there is one, Copilot and Cursor run its hooks in PowerShell, and the file may be committed.
func (h *Harness) windowsHookCommand() string {
	if h.hooksHaveNoShell {
		return hookMark + h.Name
	}
	return hookMark + h.Name + "; exit 0"
}

// OwnHooks returns the HookWords of the commands that Belay writes, on any system.
func (h *Harness) OwnHooks() [][]string {
	return [][]string{h.HookWords(h.unixHookCommand()), h.HookWords(h.windowsHookCommand())}
}

// HookWords returns the program and the arguments with which the harness runs a hook's command on this system.
func (h *Harness) HookWords(command string) []string {
	switch {
	case runtime.GOOS != windows:
		return []string{"sh", "-c", command}
	case h.hooksHaveNoShell:
		return strings.Fields(command)
	default:
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", command}
	}
}

// Hooks returns the entries that install Belay's hook. One entry, such as a plugin, may serve several events.
func (h *Harness) Hooks() []settings.Part { return h.hooksOn(runtime.GOOS) }

func (h *Harness) hooksOn(system string) []settings.Part {
	var parts []settings.Part
	for _, s := range h.Events {
		part := h.hookOn(system, s)
		isRepeat := slices.ContainsFunc(parts, func(p settings.Part) bool { return reflect.DeepEqual(p, part) })
		if !isRepeat {
			parts = append(parts, part)
		}
	}
	return append(parts, h.hooksForMoreTools(system)...)
}

// hooksForMoreTools are entries apart from the others, since Codex skips a hook whose matcher has changed until its
// user has reviewed it again.
func (h *Harness) hooksForMoreTools(system string) []settings.Part {
	var parts []settings.Part
	for _, s := range h.Events {
		if s.Matcher == "" {
			continue
		}

		s.Matcher = h.moreTools
		if entry, isJSON := h.hookOn(system, s).(settings.JSON); isJSON {
			entry.Variant = h.moreTools
			entry.Outdated = []string{h.unixEntry(s)}
			parts = append(parts, entry)
		}
	}
	return parts
}

func (h *Harness) hookOn(system string, s Subscription) settings.Part {
	part := h.dialect.hookEntry(s, h.hookCommandOn(system))
	entry, isJSON := part.(settings.JSON)
	if !isJSON {
		return part
	}

	if h.windowsKey != "" {
		entry.Value = h.entryForAllSystems(s)
	}
	entry.Outdated = h.unixOnlyEntries(s)
	return entry
}

// entryForAllSystems has both commands, so it is the same whichever system wrote it.
func (h *Harness) entryForAllSystems(s Subscription) string {
	unix := fmt.Sprintf("%q", h.unixHookCommand())
	both := fmt.Sprintf("%s, %q: %q", unix, h.windowsKey, h.windowsHookCommand())
	return strings.Replace(h.unixEntry(s), unix, both, 1)
}

// unixOnlyEntries lists what Belay may have written for an event, on Unix or in an earlier release.
func (h *Harness) unixOnlyEntries(s Subscription) []string {
	entries := []string{h.unixEntry(s)}
	for _, matcher := range h.formerMatchers {
		s.Matcher = matcher
		entries = append(entries, h.unixEntry(s))
	}
	return entries
}

// unixEntry is only for a harness whose hooks are in JSON.
func (h *Harness) unixEntry(s Subscription) string {
	entry, _ := h.dialect.hookEntry(s, h.unixHookCommand()).(settings.JSON)
	return entry.Value
}
