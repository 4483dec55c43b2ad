package worker

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestWhichWorkerANameMeans(t *testing.T) {
	ws := wstest.New(t)
	settings := config.Config{Workers: []config.Worker{
		{Name: "fast", Harness: "claude", Model: "claude-haiku-4-5"},
		{Name: "command", Command: []string{"./agent.sh"}},
		{Name: "args", Harness: "claude", Args: []string{"--verbose"}},
		{Name: "env", Harness: "claude", Env: []string{"A=b"}},
		{Name: "approved", Command: []string{"./approved.sh"}},
	}}
	if err := guard.Trust(ws.Repo, config.Program{Name: "approved", Command: []string{"./approved.sh"}}); err != nil {
		t.Fatal(err)
	}

	dir, err := config.UserDir()
	if err != nil {
		t.Fatal(err)
	}
	const usersOwn = "[[worker]]\nname = 'fast'\ncommand = ['a']\n[[worker]]\nname = 'gemini'\ncommand = ['b']\n"
	if err := fsx.Save(filepath.Join(dir, "config.toml"), []byte(usersOwn)); err != nil {
		t.Fatal(err)
	}

	for name, want := range map[string]string{
		"fast": "project", "approved": "project", "gemini": "user", "Codex": "built in",
	} {
		got, err := Named(ws.Repo, settings, name)
		if err != nil || got[0].Origin != want {
			t.Errorf("%s is %+v, %v; want the origin %s", name, got, err, want)
		}
	}
	for name, want := range map[string]fault.Code{
		"command": fault.Refused, "args": fault.Refused, "env": fault.Refused, "nobody": fault.NotFound,
	} {
		if _, err := Named(ws.Repo, settings, name); !fault.Is(err, want) {
			t.Errorf("%s gives %v, want %s", name, err, want)
		}
	}
}

func TestTheDefaultIsTheFirstTrustedHarnessOnPath(t *testing.T) {
	ws := wstest.New(t)
	settings := config.Config{Workers: []config.Worker{{Name: "untrusted", Harness: "codex", Args: []string{"-x"}}}}
	bin := t.TempDir()
	t.Setenv("PATH", bin)

	if _, err := Chosen(ws.Repo, settings, nil); !fault.Is(err, fault.NotFound) {
		t.Errorf("with none installed, it gives %v", err)
	}

	for _, name := range []string{"opencode", "codex", "claude"} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
		got, err := Chosen(ws.Repo, settings, nil)
		if err != nil || got[0].Name != name {
			t.Errorf("once %s is installed, it gives %q, %v", name, Names(got), err)
		}
	}
}

func TestEachRunIsAnAgentOfItsOwn(t *testing.T) {
	for model, want := range map[string]string{"": "claude", "claude-haiku-4-5": "claude-haiku-4-5"} {
		w := Worker{Worker: config.Worker{Name: "fast", Harness: "claude", Model: model}}
		got := w.Actor("3f2a1b9c00")
		if got.Name != "fast-3f2a1b" || got.Model != want || got.ID == w.Actor("4f2a1b9c00").ID {
			t.Errorf("with the model %q, it is %+v", model, got)
		}
	}
}
