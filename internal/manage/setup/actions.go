// Package setup puts Belay into a repository and its harnesses, takes it out again, and proves that the harnesses can
// run what was installed.
//
// Each command first makes a plan of its edits to files, and writes only if all of them are possible.
package setup

import "github.com/belay-dev/belay/internal/action"

// Actions returns init, uninstall, service and plugin.
func Actions(version func() string) []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "init",
			Summary: "Set Belay up in this repository or fresh clone, and in your harnesses.",
			Help: "It installs the MCP server, hooks, skills and a few instructions. " +
				"It is safe to repeat, and commits nothing.",
			Category:       action.Setup,
			Tier:           action.Admin,
			Effect:         action.Adds,
			Args:           []string{"harness"},
			Idempotent:     true,
			Anywhere:       true,
			ChoosesBackend: true,
		}, initialise),
		action.Define(action.Spec{
			Name:       "uninstall",
			Summary:    "Take Belay out of your harnesses' settings.",
			Help:       "It removes only what init wrote. The store and .belay stay.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"harness"},
			Idempotent: true,
			Anywhere:   true,
		}, uninstall),
		action.Define(action.Spec{
			Name:       "service",
			Summary:    "Write a systemd or launchd unit of your own that keeps belay serve running.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Idempotent: true,
			PersonOnly: true,
		}, service),
		action.Define(action.Spec{
			Name:       "plugin",
			Summary:    "Write Belay as plugins for Claude Code and Codex, in a folder that is their marketplace.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Adds,
			Args:       []string{"path"},
			Idempotent: true,
			Anywhere:   true,
		}, func(c *action.Call, in pluginInput) (report, error) {
			return writePlugins(c.Workspace, in.Path, version())
		}),
	}
}
