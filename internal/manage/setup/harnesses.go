package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func namedHarnesses(names []harness.Name) []*harness.Harness {
	return slices.DeleteFunc(harness.All(), func(h *harness.Harness) bool {
		return !slices.Contains(names, harness.Name(h.Name))
	})
}

// detectedHarnesses returns the harnesses that this user has, or that this repository shows signs of.
func detectedHarnesses(repo git.Repo) []*harness.Harness {
	isInWorktree := func(sign string) bool { return repo.Root != "" && fsx.Exists(repo.Path(sign)) }

	var detected []*harness.Harness
	for _, h := range harness.All() {
		user, _ := userFiles(h) // without a home, the other signs remain
		if fsx.Exists(user.Home) || h.IsOnPath() || slices.ContainsFunc(h.Signs, isInWorktree) {
			detected = append(detected, h)
		}
	}
	return detected
}

// userFiles names a harness's files in the home folder.
func userFiles(h *harness.Harness) (harness.Files, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return harness.Files{}, fault.New(fault.IO, "there is no home folder: %v", err).WithHint("Set HOME.")
	}
	return preferJSONC(h.User(home)), nil
}

// projectFiles names a harness's files for the caller's worktree.
func projectFiles(repo git.Repo, h *harness.Harness) harness.Files {
	files := preferJSONC(h.In(repo.Root))
	if !h.HooksInMainWorktree {
		return files
	}

	if main, ok := repo.Sibling(git.MainWorktree); ok {
		files.Hooks = h.In(main.Root).Hooks
	}
	return files
}

// preferJSONC takes the opencode.jsonc that the user has, in place of a new opencode.json.
func preferJSONC(files harness.Files) harness.Files {
	jsonc := files.Server + "c"
	if filepath.Base(files.Server) == "opencode.json" && !fsx.Exists(files.Server) && fsx.Exists(jsonc) {
		files.Server = jsonc
	}
	return files
}

// instructionFile picks the file that the harness reads, since a new one could hide the user's own.
func instructionFile(files harness.Files) string {
	if len(files.Instructions) == 0 {
		return ""
	}
	preferred := files.Instructions[0]

	// With either of these, Claude Code does not fall back on AGENTS.md.
	hasClaudeRules := fsx.Exists(filepath.Join(files.Home, "CLAUDE.local.md")) ||
		fsx.Exists(filepath.Join(files.Home, ".claude/rules"))
	ignoresAgentsFile := hasClaudeRules && filepath.Base(preferred) == "CLAUDE.md"

	for _, name := range files.Instructions {
		isIgnored := ignoresAgentsFile && filepath.Base(name) == "AGENTS.md"
		if !isIgnored && fsx.Exists(name) {
			return name
		}
	}
	return preferred
}

// fileHas reports whether a file, as it is on disk, holds any of the parts.
func fileHas(name string, parts ...settings.Part) bool {
	data, _ := fsx.ReadFile(name, schema.MaxSettings) // one that cannot be read holds none
	return settings.Has(data, parts...)
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
