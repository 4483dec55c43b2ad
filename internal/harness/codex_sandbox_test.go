package harness

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// fakeCodex makes a script the only program on PATH.
func fakeCodex(t *testing.T, script string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if err := os.WriteFile(filepath.Join(dir, "codex"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestACodexWithoutTheProxyGetsNoNetwork(t *testing.T) {
	for _, script := range []string{"echo shell_tool stable true", "echo network_proxy removed false", "exit 2"} {
		t.Setenv("CODEX_HOME", t.TempDir())
		fakeCodex(t, script)

		args := codexSandbox(Job{Worktree: t.TempDir()})
		if slices.Contains(args, "sandbox_workspace_write.network_access=true") {
			t.Errorf("after %q, its arguments are %q", script, args)
		}
	}
}

func TestThisMachinesCodexSaysNothingOfAnImages(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	fakeCodex(t, "echo network_proxy experimental false")

	args := codexSandbox(Job{Worktree: t.TempDir(), InImage: true})
	if slices.Contains(args, "sandbox_workspace_write.network_access=true") {
		t.Errorf("its arguments are %q", args)
	}
}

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
			fakeCodex(t, "echo network_proxy experimental false")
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
