// Package setup puts Belay into a repository and its harnesses, takes it out
// again, and proves that the wiring works.
package setup

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Actions returns init, uninstall, service and plugin.
func Actions(version func() string) []*action.Action {
	spec := func(name string, effect action.Effect, arg, summary, help string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Help: help, Category: action.Setup, Tier: action.Admin, Effect: effect, Args: []string{arg}, Idempotent: true, Anywhere: true}
	}
	return []*action.Action{
		action.Define(spec("init", action.Adds, "harness", "Set Belay up in this repository or fresh clone, and in your harnesses.",
			"It installs the MCP server, hooks, skills and a few instructions. It is safe to repeat, and commits nothing."), initialise),
		action.Define(spec("uninstall", action.Replaces, "harness", "Take Belay out of your harnesses' settings.",
			"It removes only what init wrote. The store and .belay stay."), uninstall),
		action.Define(action.Spec{
			Name: "service", Summary: "Write a systemd or launchd unit of your own that keeps belay serve running.", Category: action.Setup, Tier: action.Admin, Effect: action.Replaces, Idempotent: true, PersonOnly: true,
		}, service),
		action.Define(spec("plugin", action.Adds, "path", "Write Belay as plugins for Claude Code and Codex, in a folder that is their marketplace.", ""),
			func(c *action.Call, in pluginInput) (report, error) {
				return writePlugins(c.Ctx, c.Workspace, in, version())
			}),
	}
}

func named(names []harness.Name) []*harness.Harness {
	return slices.DeleteFunc(harness.All(), func(h *harness.Harness) bool { return !slices.Contains(names, harness.Name(h.Name)) })
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func userFiles(h *harness.Harness) (harness.Files, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return harness.Files{}, fault.New(fault.IO, "there is no home folder: %v", err).WithHint("Set HOME.")
	}
	return asFound(h.User(home)), nil
}

// asFound prefers a .jsonc file that the user has to a new .json one.
func asFound(files harness.Files) harness.Files {
	if filepath.Base(files.Server) == "opencode.json" && !exists(files.Server) && exists(files.Server+"c") {
		files.Server += "c"
	}
	return files
}

// projectFiles names a harness's files for the caller's worktree.
func projectFiles(repo git.Repo, h *harness.Harness) harness.Files {
	files := asFound(h.In(repo.Root))
	if main, ok := repo.Sibling(git.MainWorktree); ok && h.Name == "codex" { // it reads no other worktree's hooks
		files.Hooks = h.In(main.Root).Hooks
	}
	return files
}

// detected returns the harnesses that this user has, or that this repository shows signs of.
func detected(repo git.Repo) []*harness.Harness {
	return slices.DeleteFunc(harness.All(), func(h *harness.Harness) bool {
		user, _ := userFiles(h) // without a home, the other signs remain
		onPath := func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		}
		inProject := func(sign string) bool { return repo.Root != "" && exists(repo.Path(sign)) }
		return !exists(user.Home) && !slices.ContainsFunc(h.Programs, onPath) && !slices.ContainsFunc(h.Signs, inProject)
	})
}

// instructionFile picks the file that the harness reads, since a new one could hide the user's own.
func instructionFile(files harness.Files) string {
	if slices.ContainsFunc([]string{"CLAUDE.local.md", ".claude/rules"}, func(name string) bool { return exists(filepath.Join(files.Home, name)) }) &&
		filepath.Base(cmp.Or(files.Instructions...)) == "CLAUDE.md" { // with these, it no longer reads AGENTS.md
		files.Instructions = files.Instructions[:min(len(files.Instructions), 2)]
	}
	if i := slices.IndexFunc(files.Instructions, exists); i >= 0 {
		return files.Instructions[i]
	}
	return cmp.Or(files.Instructions...)
}
