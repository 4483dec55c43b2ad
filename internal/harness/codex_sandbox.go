package harness

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

const codexProxy = "features.network_proxy={enabled=true, allow_local_binding=true}"

// codexSandbox returns the arguments for a sandbox in which a worker can run a project's tests. It makes no folder
// writable but the worktree: Belay's server runs outside the sandbox, and Belay commits what the worker leaves.
func codexSandbox(j Job) []string {
	// A cache of its own, since the user's later builds would run whatever it put into theirs.
	cache := filepath.Join(j.Keep, "go-build")
	args := []string{
		"-c", `sandbox_mode="workspace-write"`,
		"-c", "shell_environment_policy.set.GOCACHE=" + asJSON(cache),
	}

	// Elsewhere, its loopback would be the machine's own, with every service that listens there.
	if runtime.GOOS != "linux" || hasChosenCodexNetwork(j) {
		return args
	}

	// A Codex without the proxy would overlook that setting, and open the whole network. An image's cannot be asked.
	if j.InImage || !codexHasProxy() {
		return args
	}

	// Tests listen on loopback. With the proxy on and no domain allowed, commands get a loopback of their own that
	// leads nowhere. Without allow_local_binding, curl and others would ask the proxy even for that.
	return append(args,
		"-c", codexProxy,
		"-c", "sandbox_workspace_write.network_access=true",
	)
}

// codexHasProxy asks the installed Codex for its features. One that cannot say has none.
func codexHasProxy() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	features, err := exec.CommandContext(ctx, "codex", "features", "list").Output()
	if err != nil {
		return false
	}
	for line := range strings.Lines(string(features)) {
		columns := strings.Fields(line) // a name, a stage, and whether it is on
		if len(columns) > 1 && columns[0] == "network_proxy" {
			return columns[1] != "removed"
		}
	}
	return false
}

// hasChosenCodexNetwork reports whether the worker's arguments or Codex's settings say if commands have a network.
func hasChosenCodexNetwork(j Job) bool {
	setsNetwork := func(arg string) bool { return strings.Contains(arg, "network_access") }
	if slices.ContainsFunc(j.Args, setsNetwork) {
		return true
	}

	home, _ := os.UserHomeDir() // without one, there are no settings in it
	return setsCodexNetwork(codex.User(home).Server) || setsCodexNetwork(codex.In(j.Worktree).Server)
}

func setsCodexNetwork(name string) bool {
	file, err := fsx.ReadFile(name, schema.MaxSettings)
	if err != nil {
		return false
	}

	var read struct {
		Sandbox struct {
			Network *bool `json:"network_access"`
		} `json:"sandbox_workspace_write"`
	}
	if err := settings.Decode(name, file, &read); err != nil {
		return false // Codex reports it
	}
	return read.Sandbox.Network != nil
}
