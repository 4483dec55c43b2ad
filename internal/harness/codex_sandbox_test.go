package harness

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestCodexKeepsTheNetworkThatItsUserChose(t *testing.T) {
	tests := map[string]struct {
		file, text string
		args       []string
		isChosen   bool
	}{
		"no settings":    {},
		"other settings": {file: "config.toml", text: "model = 'm'"},
		"on":             {file: "config.toml", text: "sandbox_workspace_write.network_access = true", isChosen: true},
		"off, in the project": {
			file:     "tree/.codex/config.toml",
			text:     "[sandbox_workspace_write]\nnetwork_access = false",
			isChosen: true,
		},
		"by an argument": {args: []string{"-c", "sandbox_workspace_write.network_access=true"}, isChosen: true},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("CODEX_HOME", dir)
			if tt.file != "" {
				if err := fsx.Save(filepath.Join(dir, tt.file), []byte(tt.text)); err != nil {
					t.Fatal(err)
				}
			}

			args := codexSandbox(Job{Args: tt.args, Worktree: filepath.Join(dir, "tree")})
			hasProxy := slices.Contains(args, codexProxy)
			hasSockets := slices.Contains(args, "sandbox_workspace_write.network_access=true")
			want := !tt.isChosen && runtime.GOOS == "linux"
			if hasProxy != want || hasSockets != want {
				t.Errorf("its arguments are %q", args)
			}
		})
	}
}
